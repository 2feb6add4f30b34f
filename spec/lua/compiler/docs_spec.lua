local language = require "spec.support.language"
local support = require "spec.support"

describe("docs/kernel-language.md", function()
  local file <close> = assert(io.open "docs/kernel-language.md")
  local page = file:read "a"

  it("has current tables", function()
    local fresh = support.run { support.program, "tools/kernel_tables.lua" }
    assert.matches("| `matmul(", fresh, 1, true)
    assert(fresh == page, "run: make kernel-tables")
  end)

  it("starts with a kernel that compiles", function()
    local options = { kind = "math", params = { 4 }, defines = { T = "bfloat16" } }
    assert.equal(4, #language.compile(page:match "```cpp\n(.-)```", options).parameters)
  end)
end)
