local support = require "spec.support"

describe("docs/kernel-language.md", function()
  local file <close> = assert(io.open "docs/kernel-language.md")
  local page = file:read "a"

  it("has current tables", function()
    local fresh = support.run { support.program, "tools/kernel_tables.lua" }
    assert.matches("| `matmul(", fresh, 1, true)
    assert(fresh == page, "run: make kernel-tables")
  end)
end)
