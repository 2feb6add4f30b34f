-- However a source reaches us, a byte order mark is skipped and UTF-16 is refused by name.
local support = require "spec.support"
local tanto = require "tanto"

local MARK, UTF_16 = "\xEF\xBB\xBF", { "\xFF\xFEv\0", "\xFE\xFF\0v" }

describe("source text", function()
  it("may start with a byte order mark in a kernel of any format, and in its header", function()
    local folder <close> = support.folder()
    folder:write("seven.h", MARK .. "#define SEVEN 7\n")
    for format, text in pairs {
      tanto = '#include "seven.h"\nvoid kernel() { assert(SEVEN == 7); }',
      metal = '#include "seven.h"\nvoid kernel_main() { static_assert(SEVEN == 7); }',
      lua = "#!/usr/bin/env lua\nreturn function() end",
    } do
      for _, kernel in ipairs {
        { folder:write("k", MARK .. text) },
        { folder.path .. "/k", source = MARK .. text },
      } do
        kernel.format = format
        assert.equal(1, tanto.launch({ grid = "0,0", reader = kernel }).cores)
      end
    end
  end)

  it("is refused as UTF-16 in a header, with the header's name", function()
    local folder <close> = support.folder()
    local header, kernel =
      folder:write("wide.h", UTF_16[1]), folder:write("k.cpp", '#include "wide.h"')
    local failure = support.fails("compile", function()
      tanto.launch { grid = "0,0", reader = kernel }
    end, "the file is UTF-16: save it as UTF-8")
    assert.equal(header, failure.file)
  end)

  it("does not keep `compile` from the next file, if a header is UTF-16", function()
    local folder <close> = support.folder()
    folder:write("wide.h", UTF_16[1])
    local bad, good =
      folder:write("a.cpp", '#include "wide.h"'), folder:write("b.cpp", "void kernel() {}")
    local output, status = support.run { support.program, "compile", bad, good }
    assert.equal(1, status)
    assert.matches("UTF%-16.*b%.cpp: reader kernel", output)
  end)

  it("may be a compiled script after a line with #!", function()
    assert.same({ "7\n", 0 }, { support.script("#!/bin/lua\n" .. string.dump(load "print(7)")) })
  end)

  it("is treated alike in a script, and by the commands", function()
    local folder <close> = support.folder()
    assert.same(
      { "2\n", 0 },
      { support.script(MARK .. "#!/bin/lua\nprint(debug.getinfo(1).currentline)") }
    )
    local marked = folder:write("reader.cpp", MARK .. "void kernel() {}")
    support.output_of { support.program, "compile", marked }
    support.output_of { support.program, "translate", marked }
    for _, text in ipairs(UTF_16) do
      local path = folder:write("wide", text)
      for _, words in ipairs { { path }, { "compile", path }, { "translate", path } } do
        local output, status = support.run { support.program, table.unpack(words) }
        assert.equal(1, status)
        assert.matches("wide:1: the file is UTF-16: save it as UTF-8", output, 1, true)
      end
    end
  end)
end)
