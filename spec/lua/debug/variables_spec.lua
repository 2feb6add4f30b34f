local tanto = require "tanto"

-- The last stop at the line with the comment "stop". `extra` has more keys for the kernel's table,
-- and its fp32_dst makes the kernel a math kernel.
local function stop_in(format, source, extra)
  local line = select(2, source:match("^(.-)[/-][/-] stop"):gsub("\n", "")) + 1
  local kernel, found = { "k.src", format = format, source = source }, nil
  for key, value in pairs(extra or {}) do
    kernel[key] = value
  end
  tanto.debug(function()
    tanto.launch {
      pipes = { p = { "input", format = "float32" } },
      args = { seed = 7 },
      [extra and extra.fp32_dst and "math" or "reader"] = kernel,
    }
  end, {
    at = "k.src:" .. line,
    on_stop = function(stop)
      found = stop
    end,
  })
  return assert(found)
end

local function from_zero(...)
  return table.move({ ... }, 1, select("#", ...), 0, {})
end

describe("a Tanto kernel's variables", function()
  it("have every type's value", function()
    local variables = stop_in(
      "tanto",
      [[
      param<uint32> WIDTH;
      constexpr float HALF = 0.5f;
      uint32 calls = 3;
      struct Point { int16 x; float y[2]; bool on; };
      void kernel(pipe<float> p, uint32 seed) {
        int8 small = -int8(seed);
        int64 wide = -(int64(seed) << 40);
        double precise = seed / 3.0;
        bfloat16 brief = bfloat16(seed + HALF);
        Point point = {-2, {1.5f, float(seed)}, true};
        uint32 grid[2][2] = {{1, 2}, {3, seed}};
        uint32 &corner = grid[1][1];
        const uint32 fixed = WIDTH + 1;
        uint32 unchanged = 9;
        calls++, corner++;
        small++; // stop
        uint32 later = 1;
      }]],
      { params = { WIDTH = 4 } }
    ).variables
    assert.same({
      WIDTH = 4,
      HALF = 0.5,
      calls = 4,
      p = { type = "pipe", index = 0 },
      seed = 7,
      small = -7,
      wide = -(7 << 40),
      precise = 7 / 3,
      brief = 7.5,
      point = { x = -2, y = from_zero(1.5, 7), on = true },
      grid = from_zero(from_zero(1, 2), from_zero(3, 8)),
      corner = 8,
      fixed = 5,
      unchanged = 9,
    }, variables)
  end)

  it("last to their scope's end, however many there are, and in each caller", function()
    local declarations = {}
    for i = 1, 40 do
      declarations[i] = ("uint32 v%d = n * 100 + %d;"):format(i, i)
    end
    local stop = stop_in(
      "tanto",
      ([[
      uint32 descend(uint32 n, uint32 trail[], uint32 &total) {
        %s
        trail[n] = n + 1, total += n;
        if (n > 0) return descend(n - 1, trail, total);
        return 0; // stop
      }
      void kernel(uint32 seed) {
        uint32 trail[3], total = seed;
        for (uint32 seed = 2; seed < 3; seed++)
          descend(seed, trail, total);
      }]]):format(table.concat(declarations, " "))
    )
    assert.equal(4, #stop.stack)
    for n = 0, 2 do
      local variables = stop.stack[n + 1].variables
      for i = 1, #declarations do
        assert.equal(n * 100 + i, variables["v" .. i])
      end
      assert.same({ n, from_zero(1, 2, 3), 10 }, { variables.n, variables.trail, variables.total })
    end
    assert.same({ seed = 2, trail = from_zero(1, 2, 3), total = 10 }, stop.stack[4].variables)
  end)
end)

describe("a Metal kernel's variables", function()
  it("have every type's value", function()
    local variables = stop_in(
      "metal",
      [[
      constexpr int64_t FAR = -(1ll << 40);
      namespace tuning { static uint16_t calls = 3; }
      enum class Side : uint8_t { LEFT, RIGHT };
      struct Base { int base = -1; };
      struct Packed : Base { uint8_t low : 3; int8_t high : 4; union { float real; uint32_t bits; }; };
      void kernel_main() {
        uint32_t seed = get_arg_val<uint32_t>(0);
        static uint64_t total = 1;
        Packed packed{{}, 5, -3, {1.0f}};
        Side side = Side::RIGHT;
        bool is_odd = seed % 2;
        int16_t grid[2][2] = {{1, -2}, {3, int16_t(seed)}};
        volatile uint32_t *pointer = (volatile uint32_t *)0x20000;
        uint32_t &in_l1 = *(uint32_t *)get_write_ptr(0);
        in_l1 = 41, tuning::calls++, total += FAR;
        seed++; // stop
        uint32_t later = 1;
      }]],
      { args = { "seed" } }
    ).variables
    assert.same({
      FAR = -(1 << 40),
      calls = 4,
      seed = 7,
      total = 1 - (1 << 40),
      packed = { base = -1, low = 5, high = -3, real = 1, bits = 0x3F800000 },
      side = 1,
      is_odd = true,
      grid = from_zero(from_zero(1, -2), from_zero(3, 7)),
      pointer = 0x20000,
      in_l1 = 41,
    }, variables)
  end)

  it("are found in methods, lambdas, templates and inlined calls", function()
    local stop = stop_in(
      "metal",
      [[
      struct Counter {
        uint32_t count;
        FORCE_INLINE void add(uint32_t amount) {
          count += amount; // stop
        }
      };
      template <uint32_t N> FORCE_INLINE void repeat(Counter &counter, uint32_t step) {
        for (uint32_t i = 0; i < N; i++)
          counter.add(step + i);
      }
      void kernel_main() {
        Counter tally{10};
        uint32_t seed = get_arg_val<uint32_t>(0);
        auto twice = [&](uint32_t extra) {
          repeat<2>(tally, seed + extra);
        };
        twice(1);
      }]],
      { args = { "seed" } }
    )
    local names, lines = {}, {}
    for i, frame in ipairs(stop.stack) do
      names[i], lines[i] = frame.name, frame.line
    end
    assert.same({ "add", "repeat<2UL>", "operator()", "kernel_main" }, names)
    assert.same({ 4, 9, 15, 17 }, lines)
    assert.same({ this = { count = 18 }, count = 18, amount = 9 }, stop.variables)
    assert.same({ counter = { count = 18 }, step = 8, i = 1 }, stop.stack[2].variables)
    assert.same({ 7, 1 }, { stop.stack[3].variables.seed, stop.stack[3].variables.extra })
  end)

  it("are found in SFPU code, at each of its calls", function()
    local stop = stop_in(
      "metal",
      [[
      #include "compute_kernel_api/eltwise_unary/eltwise_unary.h"
      #ifdef TRISC_MATH
      inline void fill(float value) {
        for (int i = 0; i < 8; i++) {
          vFloat vector = value;
          dst_reg[i] = vector; // stop
        }
      }
      #endif
      void kernel_main() {
        init_sfpu(0, 0);
        acquire_dst();
        for (int pass = 0; pass < 3; pass++) {
          MATH(_llk_math_eltwise_unary_sfpu_params_<false>(fill, 0, VectorMode::RC, 2.5f));
        }
        release_dst();
      }]],
      { args = {}, fp32_dst = true }
    )
    assert.same({ 7, 2.5 }, { stop.variables.i, stop.variables.value })
    assert.equal("<vector of the SFPU>", tostring(stop.variables.vector))
    assert.same({ 2, 14, 2 }, { #stop.stack, stop.stack[2].line, stop.stack[2].variables.pass })
    assert.equal(2.5, stop.core:dst(0):get(32, 32))
  end)
end)

describe("a Lua kernel's variables", function()
  it("have every type's value, and are cut short where they are endless", function()
    local variables = stop_in(
      "lua",
      [[
      local outer = false
      return function(k)
        local text, ratio, nothing, pipe = "a\0b", 0.5, nil, k.p
        local list, ring, long = { 1, { outer }, call = print }, {}, {}
        ring.next = ring
        for i = 1, 5000 do long[i] = i end
        local text = text .. "c"
        return nothing -- stop
      end]]
    ).variables
    assert.same({ false, "a\0bc", 0.5 }, { variables.outer, variables.text, variables.ratio })
    assert.same({ { 1, { false } }, 7 }, { variables.list, variables.k.seed })
    assert.same({ type = "pipe", index = 0 }, variables.pipe)
    assert.equal("<table>", tostring(variables.ring.next.next.next.next.next.next))
    assert.same({ 4096, "<more items>" }, { #variables.long, tostring(variables.long["..."]) })
  end)
end)
