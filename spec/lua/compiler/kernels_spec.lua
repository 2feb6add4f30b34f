-- What the language has beyond C++, and what it defines where C++ does not.
local language = require "spec.support.language"
local support = require "spec.support"
local tanto = require "tanto"

local results = language.results
local MIN = -0x80000000

describe("a Tanto kernel", function()
  it("divides by zero, and overflows a division, as RISC-V does", function()
    assert.same(
      { -1, -1, 7, MIN, 0, -1, 7, MIN, 0, -1 },
      results [[
        int none = zero, minus = none - 1; int64 wide = minus;
        put(out, 7 / none); put(out, 7 / zero); put(out, 7 % none);
        put(out, INT32_MIN / minus); put(out, INT32_MIN % minus);
        put(out, 7ll / none); put(out, 7ull % zero);
        put(out, INT64_MIN / wide >> 32); put(out, INT64_MIN % wide); put(out, 7 / 0);
      ]]
    )
  end)

  it("wraps shift counts and saturates conversions, whether or not they are folded", function()
    local statements = [[
      put(out, 1 << (33 + Z)); put(out, 1ll << (65 + Z)); put(out, int(3e9f + Z));
      put(out, int(-3e9 + Z)); put(out, uint32(-5.f + Z)); put(out, int(0.f / Z));
      put(out, int64(-1e30 + Z) >> 32); put(out, uint64(1e30 + Z) >> 32);
    ]]
    for _, zero in ipairs { "zero", "0" } do
      assert.same({ 2, 2, ~MIN, MIN, 0, ~MIN, MIN, -1 }, results((statements:gsub("Z", zero))))
    end
  end)

  it("evaluates a compound assignment's right side first", function()
    assert.same({ 1 }, results "int i = zero + 1, a[2] = {}; a[i++] += i; put(out, a[1]);")
  end)

  it("rounds to bfloat16 to nearest even, and computes on it as float", function()
    local statements = [[
      bfloat16 down = 257 + Z, up = 259.f + Z, nan = 0.f / Z;
      put(out, down); put(out, up); put(out, std::bit_cast<uint16>(nan));
      put(out, down + bfloat16(1 + Z)); up += 0.5; put(out, int(-up)); put(out, sizeof(up));
    ]]
    for _, zero in ipairs { "zero", "0" } do
      assert.same({ 256, 260, 0x7FC0, 257, -260, 2 }, results((statements:gsub("Z", zero))))
    end
  end)

  it("starts variables at zero, and static ones afresh at each launch", function()
    local source = "static int n = 4; int a, b[3]; put(out, ++n); put(out, a + b[zero + 2]);"
    assert.same({ 5, 0 }, results(source))
    assert.same({ 5, 0 }, results(source))
  end)

  it("takes params in order and by name, signed and float ones too", function()
    local source = [[
      param<uint32> a; param<int64> b, c; param<float> d; param<bool> e;
      void test(Output &out, uint32) { put(out, a); put(out, b >> 40); put(out, c); put(out, d * 4); put(out, e); }
    ]]
    assert.same({ 1, -1, 3, 6, 1 }, language.run(source, { 1, -2, 0x3FC00000, c = 3, e = true }))
  end)

  it("takes 64-bit and float arguments, and gets and sets elements by value", function()
    local rig = support.rig()
    local result = rig.global("bfloat16", 1024)
    local scratch = tanto.Local(rig.program, rig.grid, "bfloat16", 1024)
    local source = [[
      void kernel(int64 a, float b, global<bfloat16> result, local<bfloat16> scratch) {
        scratch.set(0, a / (1ll << 40));
        scratch.set(1, scratch.get(0) * b);
        scratch.set(2, std::bit_cast<bfloat16>(uint16(0xFF81)));
        bfloat16 signalling = scratch.get(2);
        scratch.set(3, signalling);
        scratch.write(0, result, 0, 4);
        write_barrier();
      }
    ]]
    rig.kernel("writer", source, { -3 << 40, 0.5, result, scratch })
    rig.run()
    local bytes = rig.queue:enqueue_read(result):sub(1, 8)
    assert.equal(("<I2I2I2I2"):pack(0xC040, 0xBFC0, 0xFF81, 0xFF81), bytes)
  end)

  it("releases DST on every way out of a math object's scope", function()
    local rig = support.rig()
    local source = [[
      uint32 early(uint32 i) { math<float> m; if (i) return i; return 0; }
      void use(math<float> m) { auto same = m; same.fill(0, 1.f); }
      void kernel(uint32 count) {
        for (uint32 i = 0; i < count; i++) {
          early(i);
          switch (i) { case 0: { math<float> m; break; } case 1: { math<float> m; continue; } }
          math<float> m;
          while (true) break;
          if (i == 2) continue;
          use(m);
          if (i == 3) break;
        }
        math<float> last;
      }
    ]]
    rig.kernel("math", source, { 5 })
    assert.same({}, rig.run().warnings)
  end)

  for name, case in pairs {
    ["an index outside an array"] = {
      "int a[3];\na[zero - 1] = 1;",
      "out_of_bounds",
      "index 4294967295 is outside an array of 3",
    },
    ["a 64-bit index"] = {
      "int a[3];\na[(1ll << 32) + zero]++;",
      "out_of_bounds",
      "index 4294967296",
    },
    ["a constant index"] = { "int a[3];\nput(out, a[-1]);", "out_of_bounds", "index -1 is outside" },
    ["an index outside an array parameter"] = {
      "int a[2]; last(a);",
      "out_of_bounds",
      "index 8 is outside an array of 2",
      "\nvoid last(int a[9]) { a[8] = 0; }",
    },
    ["endless recursion"] = {
      "down(0);",
      "out_of_bounds",
      "the stack overflowed",
      "\nint down(int n) { int a[9] = {n}; return down(n + 1) + a[0]; }",
    },
    ["a missing return"] = {
      "none(zero);",
      "illegal_instruction",
      "ends without returning a value",
      "int none(int n) { if (n) return 1;\n}",
    },
    ["an object without a value"] = {
      "struct { pipe<float> p; } s;\ns.p.pop_front();",
      "bad_argument",
      "none of the kernel's arguments",
    },
    ["a false assertion"] = {
      'assert(zero == 0);\nassert(zero > 0 && "why", "zero is", zero);',
      "assertion",
      'assert(zero > 0 && "why") failed: zero is 0',
    },
  } do
    it("is stopped at the line of " .. name, function()
      local failure = support.fails(case[2], function()
        results(case[1], case[4])
      end, case[3])
      assert.equal(4, failure.line)
    end)
  end
end)

describe("the Tanto compiler", function()
  local function code(source, options)
    return language.compile(source, options).code
  end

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
      code "void kernel(pipe<float> p) { p.set_frame(7); }",
      code(source, { params = { 3 } })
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
    -- and, add, add, branch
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

describe("print", function()
  local function output(kind, source, cores)
    local text, status = support.script(([[
      package.path = "./?/init.lua;" .. package.path
      local rig = require("spec.support").rig(%q)
      rig.kernel(%q, %q, { rig.pipe("output", "bfloat16", 2, 2) })
      rig.run()
    ]]):format(cores or "1,2", kind, source))
    assert(status == 0, text)
    return text
  end

  it("shows each type, tagged with the core and the kernel", function()
    local source = [[
      #define SHOW(x) print(#x " is", x)
      void kernel(pipe<bfloat16> p) {
        print(-5, 4000000000u, INT64_MIN, UINT64_MAX, true, 0.1f, 0.1, 1e100, bfloat16(3.14), hex(int8(-1)), "100%");
        print("two\nlines\n");
        SHOW(1 + 2);
      }
    ]]
    assert.equal(
      "(1,2) writer: -5 4000000000 -9223372036854775808 18446744073709551615 true 0.1 0.1 1e+100 3.140625 0xff 100%\n"
        .. "(1,2) writer: two\n(1,2) writer: lines\n(1,2) writer: 1 + 2 is 3\n",
      output("writer", source)
    )
  end)

  it("shows a pipe's tile by rows, whole even when several cores print", function()
    local source = [[
      void kernel(pipe<bfloat16> p) {
        p.reserve_back();
        for (uint32 i = 0; i < 1024; i++) p.set(1024 + i, i / 256);
        p.print_back(1);
        p.push_back();
        p.wait_front();
        p.print(1);
      }
    ]]
    local text = output("reader", source, "0-1,0")
    for _, frame in ipairs { "write", "read" } do
      local lines = { ("tile 1 of the %s frame of 'p' (bfloat16)"):format(frame) }
      for row = 0, 31 do
        local face = row // 16 * 2
        lines[row + 2] = ("  %2d:%s%s"):format(
          row,
          (" " .. face):rep(16),
          (" " .. face + 1):rep(16)
        )
      end
      assert.matches(table.concat(lines, "\n(1,0) reader: "), text, 1, true)
    end
  end)

  it("shows a DST slot", function()
    local text = output(
      "math",
      "void kernel(pipe<bfloat16> p) { math<float> m; m.fill(1, -2.5f); m.print(1); }"
    )
    assert.matches(
      "(1,2) math: DST slot 1\n(1,2) math:    0:" .. (" -2.5"):rep(32) .. "\n",
      text,
      1,
      true
    )
  end)
end)

describe("a string", function()
  it("has C++'s escapes, and continues after a backslash at the end of a line", function()
    local source = 'void kernel() { assert(false, "\\x41\\102\\\\ con\\\ntinued", 1); }'
    local _, failure = pcall(tanto.launch, { reader = { source = source } })
    assert.matches("failed: AB\\ continued 1", failure.message, 1, true)
  end)
end)

describe("tanto-lua compile", function()
  it("prints signatures, and takes defines, params and folders", function()
    local folder <close> = support.folder()
    folder:write(
      "include/n.h",
      "param<uint32> a, b; param<float> c; static_assert(a == 4 && b == 5 && c == 1.5 && ON);"
    )
    local first =
      folder:write("a.cpp", '#include "n.h"\nvoid kernel(pipe<T> p, int64 n) { math<T> m; }')
    local second = folder:write("b_writer.cpp", '#include "n.h"\nvoid kernel(global<T> g) {}')
    local text, status = support.run {
      support.program,
      "compile",
      first,
      second,
      "-DT=bfloat16",
      "-D",
      "ON",
      "-P1=5",
      "-P0=4",
      "-P",
      "c=1.5",
      "-I",
      folder.path .. "/include",
    }
    local expected =
      "%s: math kernel(pipe<bfloat16> p, int64 n)\n%s: writer kernel(global<bfloat16> g)\n"
    assert.same({ expected:format(first, second), 0 }, { text, status })
  end)

  it("exits with 1 after an error, having tried every file", function()
    local folder <close> = support.folder()
    local bad, good =
      folder:write("bad.cpp", "void kernel() { read_barrier(); }"),
      folder:write("good.cpp", "void kernel() {}")
    local text, status = support.run {
      support.program,
      "compile",
      "--kind",
      "math",
      bad,
      folder.path .. "/none.cpp",
      good,
    }
    assert.equal(1, status)
    assert.matches(bad .. ":1:17: a math kernel cannot call read_barrier", text, 1, true)
    assert.matches("none.cpp", text, 1, true)
    assert.matches(good .. ": math kernel()", text, 1, true)
    for flag, message in pairs {
      ["-Pn=x"] = "must be a number of 32 bits",
      ["-P1=2"] = "but not param 0",
    } do
      text, status = support.run { support.program, "compile", flag, good }
      assert.equal(1, status)
      assert.matches(message, text, 1, true)
    end
  end)
end)
