-- A Tanto kernel costs about what its translation to Metal does.
local tanto = require "tanto"
local timing = require "spec.support.timing"
local translated = require "spec.support.translated"

local MATH = [[
void kernel(pipe<T> a, pipe<U> y, uint32 n) {
  a.wait_front();
  for (uint32 i = 0; i < 16; i++) { y.reserve_back(); { %s } y.push_back(); }
  a.pop_front();
}]]

local function cycles(case)
  local from, tiles = case.from or "bfloat16", case.tiles or 1
  local x <close> = tanto
    .full({ 32 * tiles, 32 }, case.value or 1, { dtype = from })
    :to(tanto.default_device(), { layout = "tile" })
  return tanto.launch({
    frame_size = tiles,
    pipes = { a = { "input", format = from }, y = { "output", format = case.to or from } },
    defines = { T = from, U = case.to or from },
    args = { x = x, n = tiles },
    reader = function(k)
      k.a:reserve_back()
      k.a:read(0, k.x, 0, 1024 * k.n)
      k.read_barrier()
      k.a:push_back()
    end,
    math = { "math.cpp", source = MATH:format(case[1]) },
    writer = function(k)
      for _ = 1, 16 do
        k.y:wait_front()
        k.y:pop_front()
      end
    end,
  }).cycles
end

local function in_dst(calls)
  return "math<T> m; " .. calls .. " m.pack(0, y);"
end

describe("a modelled SFPU op", function()
  -- The instructions of upstream's code for each of a tile's 32 vectors, as it runs under `sfpu = checkout`.
  it("takes as long as its code", function()
    timing.profiled(function()
      local exp = cycles { in_dst "m.copy(a, 0, 0); m.exp(0); m.exp(0);" }
      for call, instructions in pairs {
        ["gelu(0)"] = 71,
        ["erfc(0)"] = 110,
        ["erfinv(0)"] = 139,
        ["i0(0)"] = 43,
        ["power(0, 5)"] = 11,
        ["power(0, 31)"] = 18,
      } do
        local body = in_dst(("m.copy(a, 0, 0); m.%s; m.%s;"):format(call, call))
        assert.near(instructions - 29, (cycles { body } - exp) / (16 * 2 * 32), 0.5, call)
      end
    end)
  end)
end)

describe("a Tanto call's modelled cost is its translation's", function()
  for _, case in ipairs {
    { "pack_untilize_block(a, 4, y);", tiles = 4 },
    { "pack_untilize_block(a, n, y);", tiles = 4 },
    { "pack_untilize_block(a, 17, y);", tiles = 17 },
    { "untilize_block(a, 6, y);", tiles = 6, from = "int32" },
    { "math<T> m; m.copy(a, 0, 0); m.pack_untilize(n, y);" },
    { in_dst "m.add(a, a, 0, 0, 0); m.mul(a, a, 0, 0, 0);" },
    { in_dst "m.add(a, a, 0, 0, 0); m.mul(a, a, 0, 0, 0);", from = "int32" },
    { in_dst "m.reduce_sum_rows(a, a, 0, 0, 0);", value = 2 },
    { in_dst "m.reduce_max_scalar(a, a, 0, 0, 0);", from = "int32", value = 2 },
    { in_dst "m.copy(a, 0, 0); m.asin(0); m.acos(0);" },
    { in_dst "m.copy(a, 0, 0); m.gtz(0); m.div_scalar(0, 3.0f); m.log_with_base(0, 3.0f);" },
    { in_dst "m.copy(a, 0, 0); m.eqz(0); m.logical_not(0); m.sign(0); m.heaviside(0, 0.5f);" },
    { in_dst "m.copy(a, 0, 0);", to = "uint16" },
  } do
    it(("for %s on %s"):format(case[1], case.from or "bfloat16"), function()
      timing.profiled(function()
        local translation = translated.with(function()
          return cycles(case)
        end)
        assert.near(1, cycles(case) / translation, 0.25)
      end)
    end)
  end
end)
