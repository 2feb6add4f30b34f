-- What GCC takes and some versions of clang refuse.
local metal = require "spec.support.metal"
local support = require "spec.support"

describe("#pragma GCC unroll 0", function()
  it("compiles in a kernel and in its includes, which keep their names and lines", function()
    local folder <close> = support.folder()
    local loop = "#pragma GCC unroll 0\nfor (int i = 0; i < n; i++) sum += %d;\n"
    local function write(name, body)
      local text = "#pragma once\ninline void %s(int n, int &sum) {\n%s}\n"
      folder:write(name .. ".h", text:format(name, body))
    end
    -- More than clang reports before it gives up, and so before it sees the second file.
    write("first", loop:format(1):rep(8))
    write("second", loop:format(10) .. "ASSERT(sum != 2 * (8 + 10));\n")
    local function run()
      local rig = metal.rig()
      local source = [[#include "first.h"
        #include "second.h"
        #include "./second.h"
        void kernel_main() {
          int sum = 0;
          constexpr int none = 0;
          #  pragma GCC  unroll(none)
          for (int i = 0; i < 1; i++) first(2, sum);
          ONCE second(2, sum);
          ASSERT(std::string_view("GCC unroll")[4] != 'u');
          #define HINT(words) _Pragma(#words)
          HINT(GCC unroll 0) for (int i = 0; i < 1; i++) {}
        }]]
      local defines = { ONCE = '_Pragma("GCC unroll 0") for (int i = 0; i < 1; i++)' }
      rig.metal("reader", source, { path = folder.path .. "/kernel.cpp", defines = defines })
      rig.run()
    end
    support.fails("assertion", run, "second.h:5")
    write("second", loop:format(11))
    support.fails("assertion", run, "kernel.cpp:10")
    write("second", loop:format(11) .. "mistake;\n")
    assert.equal(5, support.fails("compile", run, "second.h:5", "mistake").line)
  end)
end)
