local support = require "spec.support"
local tanto = require "tanto"

describe("a refused value of the setting allow", function()
  it("is answered with the codes that the setting takes", function()
    local _, failure = pcall(tanto.configure, { allow = "deadlock" })
    local listed = assert(failure.message:match "these can be allowed: (.*)")
    finally(function()
      tanto.configure { allow = "none" }
    end)
    tanto.configure { allow = listed }
    assert.matches("^out_of_bounds, misaligned, .*, lane_flags$", listed)
    support.fails("bad_argument", function()
      tanto.configure { allow = "illegal_instruction" }
    end)
  end)
end)
