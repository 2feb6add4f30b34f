local support = require "spec.support"

describe("a call of a misspelt name", function()
  local function error_of(code)
    local output = support.run { support.program, "-e", code }
    assert.matches("attempt to call a nil value", output)
    return output
  end

  it("gets a suggestion if an op or a tensor's method is near", function()
    assert.matches("did you mean 'softmax'%?", error_of "ops.softmx(1)")
    assert.matches("did you mean 'totable'%?", error_of "tanto.ones { 1 }:to_table()")
  end)

  it("gets none if no name is near, or if the object is not a tensor", function()
    assert.no_matches("did you mean", error_of "ops.zzz(1)")
    assert.no_matches("did you mean", error_of "local x, t = tanto.ones { 1 }, {} t:to_table(x)")
  end)
end)
