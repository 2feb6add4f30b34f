local support = require "spec.support"

local function page(name)
  return (support.run { "cat", "docs/" .. name })
end

describe("docs/llk.md", function()
  it("shows what the command prints", function()
    local name, shown = page("llk.md"):match "%$ tanto%-lua llk (%S+)\n(.-)```"
    assert.equal(shown, (support.run { support.program, "llk", name }))
  end)
end)
