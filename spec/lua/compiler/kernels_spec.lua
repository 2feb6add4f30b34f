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

  it("has C++'s escapes in a string, which continues after a backslash at a line's end", function()
    local source = 'void kernel() { assert(false, "\\x41\\102\\\\ con\\\ntinued", 1); }'
    support.fails("assertion", function()
      tanto.launch { reader = { source = source } }
    end, "failed: AB\\ continued 1")
  end)

  -- Each case has statements, an error's code, a part of its message, and any declarations.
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
