-- What a breakpoint costs when it is never reached.
local measure = require "bench.measure"
local tanto = require "tanto"

local x <close> = tanto.randn({ 4096, 4096 }):to(tanto.default_device(), { layout = "tile" })
local y <close> = tanto.empty_like(x)

-- The breakpoint is on line 2 of each kernel, which never runs. The exp kernels spend their time in
-- primitives, and the xorshift kernels in their own code.
local CASES = {
  {
    "exp, Tanto",
    format = "tanto",
    math = [[
      void kernel(pipe<bfloat16> a, pipe<bfloat16> b, uint32 count) { if (count == 0)
          return;
        for (uint32 i = 0; i < count; i++) {
          a.wait_front(), b.reserve_back();
          math<bfloat16> m;
          m.copy(a, 0, 0);
          m.exp(0);
          m.pack(0, b);
          b.push_back(), a.pop_front();
        }
      }]],
  },
  {
    "exp, Lua",
    format = "lua",
    math = [[
      return function(k) if k.count == 0 then
          return end
        for _ = 1, k.count do
          local a <close> = k.a:front()
          local b <close> = k.b:back()
          local m <close> = k.math()
          m:copy(a, 0, 0)
          m:exp(0)
          m:pack(0, b)
        end
      end]],
  },
  {
    "xorshift, Tanto",
    format = "tanto",
    reader = [[
      void kernel(uint32 x) { if (x == 0)
          return;
        for (uint32 i = 0; i < 5000000; i++) {
          x ^= x << 13;
          x ^= x >> 17;
          x ^= x << 5;
        }
        assert(x != 0);
      }]],
  },
  {
    "xorshift, Lua",
    format = "lua",
    reader = [[
      return function(k) local x = k.x if x == 0 then
          return end
        for _ = 1, 1000000 do
          x = x ~ x << 13 & 0xFFFFFFFF
          x = x ~ x >> 17
          x = x ~ x << 5 & 0xFFFFFFFF
        end
        assert(x ~= 0)
      end]],
  },
}

tanto.configure { threads = 1, native = false } -- as they are under a debugger
for _, case in ipairs(CASES) do
  local kernel = { "kernel.src", format = case.format, source = case.math or case.reader }
  local program = tanto.build(
    case.math and { pipes = { a = { from = x }, b = { to = y } }, math = kernel }
      or { args = { x = 1 }, reader = kernel }
  )
  local function run()
    program:run()
  end
  measure.ratio {
    name = "an idle breakpoint: " .. case[1],
    work = function()
      tanto.debug(run, { at = "kernel.src:2", on_stop = error })
    end,
    baseline_name = "one thread",
    baseline = run,
    target = 3,
    repeats = 9,
  }
end
