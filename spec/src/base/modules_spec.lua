-- Where the library's own Lua modules come from.
local support = require "spec.support"

describe("the first use of an op", function()
  it("works after a script has locked `require` down", function()
    local output = support.script [[
      local x = require("tanto").ones { 2, 2 }
      package.searchers, require = {}, nil
      print((x + x):get(1, 1))]]
    assert.equal("2.0\n", output)
  end)

  it("does not load an LPeg from the current folder", function()
    local folder <close> = support.folder()
    folder:write("lpeg.lua", "print 'mine ran' os.exit(1)")
    local command =
      'T=$(realpath "$1") && cd "$2" && "$T" -e "print((tanto.ones { 1 } + 1):get(1))"'
    assert.equal(
      "2.0\n",
      support.output_of { "sh", "-c", command, "sh", support.program, folder.path }
    )
  end)
end)
