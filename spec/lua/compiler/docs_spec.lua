local support = require "spec.support"

describe("docs/kernel-language.md", function()
  it("has current tables", function()
    local fresh = support.run { support.program, "tools/kernel_tables.lua" }
    assert.matches("| `matmul(", fresh, 1, true)
    assert(fresh == support.read "docs/kernel-language.md", "run: make kernel-tables")
  end)
end)
