-- What the compiler makes of a source and its includes.
local language = require "spec.support.language"
local support = require "spec.support"

describe("the Tanto compiler", function()
  it("folds constants, and drops dead branches and unused functions", function()
    local source = [[
      param<uint32> mode;
      constexpr uint32 twice(uint32 n) { return 2 * n; }
      void unused(pipe<uint32> p) { math<float> m; m.pack(0, p); }
      void kernel(pipe<uint32> p) {
        if (mode == 1) unused(p);
        if constexpr (mode == 1) static_assert(false);
        switch (mode) { case 1: unused(p); }
        p.set_frame(mode > 1 ? twice(mode) + 1 : p.get(0));
      }
    ]]
    assert.equal(
      language.compile("void kernel(pipe<float> p) { p.set_frame(7); }").code,
      language.compile(source, { params = { 3 } }).code
    )
  end)

  it("keeps a hot loop in registers, among many cold variables", function()
    local cold = {}
    for i = 1, 40 do
      cold[i] = "v" .. i
    end
    local function instructions(laps)
      local rig = support.rig()
      local source = "void kernel(uint32 n) { uint32 %s = n, sum = 0;"
        .. " for (uint32 i = 0; i < n; i++) sum += i %% 8; assert(sum + %s); }"
      rig.kernel(
        "reader",
        source:format(table.concat(cold, " = n, "), table.concat(cold, "+")),
        { laps }
      )
      return rig.run().instructions
    end
    -- A lap is an and, two adds and a branch.
    assert.equal(4 * 100, instructions(200) - instructions(100))
  end)

  it("gives DST 32 bits if a reachable math object or tilized pipe has them", function()
    local function is_wide(statements)
      local source = "void kernel(pipe<bfloat16> h, pipe<float> f) {" .. statements .. "}"
      return language.compile(source, { kind = "math" }).fp32_dst
    end
    assert.is_false(is_wide "math<bfloat16> m; m.copy(f, 0, 0); m.pack(0, f);")
    assert.is_false(is_wide "if (false) { math<float> m; } tilize_block(h, 1, h);")
    assert.is_true(is_wide "math<int32> m;")
    assert.is_true(is_wide "untilize_block(h, 1, f); math<bfloat16> m;")
    assert.is_true(is_wide "pack_untilize_block(f, 1, h);")
  end)

  it("compiles a file alike however it was saved", function()
    local source =
      "#define N 1 + \\\n  2\n// note\nvoid kernel(pipe<float> p) {\n  p.set_frame(N);\n}\n"
    local plain = language.compile(source)
    for _, variant in ipairs {
      (source:gsub("\n", "\r\n")),
      (source:gsub("\n", "\r")),
      (source:gsub("  ", "\t")),
      (source:gsub("note", "über \u{1F600} \xE9")),
      (source:gsub("\n", " \n")),
      (source:gsub("  ", "\u{A0}")),
      source:sub(1, -2),
    } do
      local compiled = language.compile(variant)
      assert.same({ plain.code, plain.lines }, { compiled.code, compiled.lines })
    end
  end)

  it(
    "finds includes beside their includer, then in the folders, and honours #pragma once",
    function()
      local files = {
        ["lib/a.h"] = '#pragma once\n#include "b.h"\n#include "../lib/./a.h"\nconst int a = b + 1;',
        ["lib/b.h"] = "const int b = 2;",
        ["more/b.h"] = "#error not this one",
        ["more/c.h"] = "#ifndef C\n#define C\nvoid c(pipe<float> p) {\n p.set_frame(a);\n}\n#endif",
      }
      local source = [[
      #include <cstdint>
      #include "lib/a.h"
      #include "lib/a.h"
      #define NAME <c.h>
      #include NAME
      #include "c.h"
      void kernel(pipe<float> p) { static_assert(a == 3 && __LINE__ == 7); c(p); }
    ]]
      local compiled = language.compile(source, { files = files, include_folders = { "more" } })
      assert.same({ "k.cpp", "more/c.h" }, compiled.files)
    end
  )
end)
