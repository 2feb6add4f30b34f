local support = require "spec.support"

describe("an op that is first used once `require` is locked down", function()
  it("still loads", function()
    local output = support.script [[
      local x = require("tanto").ones { 2, 2 }
      package.searchers, require = {}, nil
      print((x + x):get(1, 1))]]
    assert.equal("2.0\n", output)
  end)
end)
