local support = require "spec.support"
local tanto = require "tanto"

local fails = support.fails

describe("configure", function()
  it("keeps all the settings if one change is refused", function()
    for _, wrong in ipairs { "threads", "check", "allow", "schedule", "profile", "absent" } do
      fails("bad_argument", function()
        tanto.configure { arch = "blackhole", [wrong] = "?" }
      end)
      assert.equal("wormhole", tanto.default_device():arch())
    end
  end)

  it("names a bad value, a bad variable, and the settings that exist", function()
    fails("bad_argument", function()
      tanto.configure { threads = 0 }
    end, "threads is '0'")
    fails("bad_argument", function()
      tanto.configure { thread = 1 }
    end, "no setting 'thread'", "threads, step_limit")
    local output, status =
      support.run { "env", "TANTO_ARCH=grayskull", support.program, "examples/tilize_untilize.lua" }
    assert.equal(1, status)
    assert.matches("TANTO_ARCH is 'grayskull'", output)
  end)

  it("answers a refused value of allow with the codes that can be allowed", function()
    local failure = fails("bad_argument", function()
      tanto.configure { allow = "deadlock" }
    end)
    local listed = assert(failure.message:match "these can be allowed: (.*)")
    finally(function()
      tanto.configure { allow = "none" }
    end)
    tanto.configure { allow = listed }
    assert.matches("^out_of_bounds, misaligned, .*, lane_flags$", listed)
    fails("bad_argument", function()
      tanto.configure { allow = "illegal_instruction" }
    end)
  end)
end)
