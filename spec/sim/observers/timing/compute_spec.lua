-- What the timing model charges for the calls of a math kernel.
local compute = require "spec.support.compute"
local tanto = require "tanto"
local timing = require "spec.support.timing"
local translated = require "spec.support.translated"

describe("the timing model", function()
  -- The cycles of the three threads of a math kernel that makes these Metal calls.
  local function threads_of(llk, fidelity)
    local tiles = ("\0"):rep(8 * 2048)
    local _, report = timing.profiled(function()
      return compute.run { llk = llk, fidelity = fidelity, a = tiles, b = tiles }
    end)
    return timing.find(report.kernels, { kernel = "math" }).threads
  end

  it("prices each pass of a product, and none of a maximum", function()
    local function busy(fidelity, calls)
      local llk = "%s tile_regs_acquire() for _ = 1, 100 do %s end tile_regs_commit()"
      local threads = threads_of(llk:format(calls[1], calls[2]), fidelity)
      return threads.math.busy / 100, threads.unpack.busy / 100
    end
    local START = "compute_kernel_hw_startup(A, B, OUT) "
    local BLOCK = { "mm_block_init(A, B, OUT, 0, 4, 2, 1)", "matmul_block(A, B, 0, 0, 0, 4, 2, 1)" }
    -- An init and a call, and the cycles that each further pass of fidelity adds to the call.
    for calls, pass in pairs {
      [{ "mm_init(A, B, OUT)", "matmul_tiles(A, B, 0, 0, 0)" }] = 16,
      [BLOCK] = 8 * 16,
      [{ START .. "mul_tiles_init(A, B)", "mul_tiles(A, B, 0, 0, 0)" }] = 8,
      [{ START .. "reduce_init(0, 1, A, B, OUT)", "reduce_tile(0, 1, A, B, 0, 0, 0)" }] = 8,
      [{ START .. "reduce_init(2, 1, A, B, OUT)", "reduce_tile(2, 1, A, B, 0, 0, 0)" }] = 0,
    } do
      for more, fidelity in ipairs { "hifi2", "hifi3", "hifi4" } do
        assert.near(more * pass, busy(fidelity, calls) - busy("lofi", calls), 0.1)
      end
    end
    -- Upstream's loop unpacks 2 + 4 tiles for such a block, and not 16.
    timing.assert_between(6 * 32, 7 * 32, select(2, busy("lofi", BLOCK)))
  end)

  it("prices an init on the threads that run it", function()
    local function busy(inits)
      local llk = "compute_kernel_hw_startup(A, B, OUT) for _ = 1, 100 do %s end "
      local threads = threads_of(llk:format(inits))
      return { threads.unpack.busy, threads.math.busy, threads.pack.busy }
    end
    local none = busy ""
    -- From docs/profiling.md.
    for inits, costs in pairs {
      ["add_tiles_init(A, B)"] = { 50, 50, 0 },
      ["exp_tile_init()"] = { 0, 20, 0 },
      ["reconfig_data_format_srca(B) pack_reconfig_data_format(OUT)"] = { 25, 0, 50 },
    } do
      for thread, cycles in ipairs(busy(inits)) do
        assert.equal(100 * costs[thread], cycles - none[thread])
      end
    end
  end)
end)

local MATH = [[
void kernel(pipe<T> a, pipe<U> y, uint32 n) {
  a.wait_front();
  for (uint32 i = 0; i < 16; i++) { y.reserve_back(); { %s } y.push_back(); }
  a.pop_front();
}]]

-- The cycles of 16 rounds of `case[1]`. The input pipe holds `tiles` tiles of `value` in the format
-- `from`, and the output pipe has the format `to`.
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
      local EXP_INSTRUCTIONS = 29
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
        local more_per_vector = (cycles { body } - exp) / (16 * 2 * 32)
        assert.near(instructions - EXP_INSTRUCTIONS, more_per_vector, 0.5, call)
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
    { in_dst "m.copy(a, 0, 0); m.copy(a, 0, 1); m.max(0); m.min(0); m.max(0);", from = "uint16" },
    { in_dst "m.add_bcast_scalar(a, a, 0, 0, 0);", from = "uint16" },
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
