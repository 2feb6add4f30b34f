-- A function that m:map runs must give the bits of the same function written in SFPI.
local tanto = require "tanto"

-- Each case is a Lua expression, and the body of its SFPI function.
-- stylua: ignore
local CASES = {
  { "(0.3 * x + 0.7) * x - 1.1", "return (0.3f * x + 0.7f) * x - 1.1f" },
  { "x * 0.3 + 127", "return x * 0.3f + 127.0f" },
  { "0.1 * x * x - 3 * x", "return 0.1f * x * x - 3.0f * x" },
  { "0.7 - x * x + -x * 0.9", "return 0.7f - x * x + -x * 0.9f" },
  { "x ^ 3 + x:abs() * 0.1", "return x * x * x + abs(x) * 0.1f" },
  { "x:lt(0):where(0, x * x * (3 - 2 * x))", "vFloat y = x * x * (3.0f - 2.0f * x); v_if(x < 0.0f) { y = 0.0f; } v_endif; return y" },
  { "(x:gt(-0.3) & x:le(1)):where(x * x + 1, 3 * x + 0.1)", "vFloat a = x * x + 1.0f, b = 3.0f * x + 0.1f; v_if(x > -0.3f && x <= 1.0f) { b = a; } v_endif; return b" },
  { "x:with_exponent(x:mantissa() & 3):to_bfloat16()", "return reinterpret<vFloat>(float_to_fp16b(setexp(x, (exman9(x) & 3) + 127), 0))" },
}

-- Compiling is slow, so one kernel has all the cases, and its second argument picks one.
local branches = {}
for i, case in ipairs(CASES) do
  branches[i] = ("case %d: { %s; }"):format(i, case[2])
end
local KERNEL = ([[
  #include "compute_kernel_api/eltwise_unary/eltwise_unary.h"
  #include "compute_kernel_api/tile_move_copy.h"
  #ifdef TRISC_MATH
  sfpi_inline vFloat FUNCTION(vFloat x) {
    switch (get_arg_val<uint32_t>(1)) { %s }
    return x;
  }
  #endif
  #include "tiles.h"]]):format(table.concat(branches, "\n"))

local function launch(x, kernel)
  local y = tanto.empty_like(x)
  tanto.launch {
    split = tanto.split_blocks("1x1", x:size() // 1024),
    pipes = { a = { "input", from = x }, b = { "output", to = y } },
    math = kernel,
  }
  return y:to_bytes()
end

describe("m:map and SFPI", function()
  for i, case in ipairs(CASES) do
    local expression = case[1]
    it("give the same bits for " .. expression, function()
      local f = assert(load("local x = ... return " .. expression))
      -- With so many tiles, the simulator computes bfloat16 through a lookup table.
      for dtype, rows in pairs { float32 = 64, bfloat16 = 1024 } do
        local x = tanto.randn({ rows, 96 }, { seed = 1, dtype = dtype })
        x = x:to(tanto.default_device(), { layout = "tile" })
        local by_map = launch(x, function(k)
          for _ = 1, k.count do
            local a <close> = k.a:front()
            local b <close> = k.b:back()
            local m <close> = k.math()
            m:copy(a, 0, 0)
            m:map(0, f)
            m:pack(0, b)
          end
        end)
        assert(by_map == launch(x, {
          source = KERNEL,
          format = "metal",
          include_folders = { "bench/sfpi" },
          params = { "a", "b" },
          args = { "count", i },
          fp32_dst = dtype == "float32",
        }), dtype)
      end
    end)
  end
end)
