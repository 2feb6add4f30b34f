-- A host may set a locale, which changes how C formats and parses numbers.
local support = require "spec.support"

describe("a locale with a decimal comma", function()
  it("changes no kernel, define or JSON", function()
    local folder <close> = support.folder()
    local definition = folder:write(
      "comma",
      'LC_NUMERIC\ndecimal_point "<U002C>"\nthousands_sep ""\ngrouping -1\nEND LC_NUMERIC\n'
    )
    support.run {
      "localedef",
      "--force",
      "-i",
      definition,
      "-f",
      folder:write(
        "ascii",
        "<code_set_name> ASCII\nCHARMAP\n<U0000>..<U007F> \\x00\nEND CHARMAP\n"
      ),
      folder.path .. "/xx",
    }
    local script = [[
      assert(os.setlocale("xx", "numeric") and ("%.1f"):format(1.5) == "1,5", "the locale is not in force")
      local tanto = require "tanto"
      local report = tanto.launch {
        reader = { source = "void kernel() { assert(1.5f * 4 == 6 && HALF * 4 == 2); }", defines = { HALF = 0.5 } },
      }
      assert(not report:to_json():find '"seconds": ?%d+,%d')
      local y = tanto.ops.mul(tanto.full({ 2, 2 }, 1.5), 2.5)
      assert(y:get(1, 1) == 3.75 and tanto.ops.leaky_relu(tanto.full({ 1 }, -2), 0.25):get(1) == -0.5)
    ]]
    support.output_of { "env", "LOCPATH=" .. folder.path, support.program, "-e", script }
  end)
end)
