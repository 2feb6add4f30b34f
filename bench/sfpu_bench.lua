-- Times each SFPU op in bfloat16, and then the slowest against exp at full size: once among the ops,
-- and once among Metal's calls, of which there are more.
local measure = require "bench.measure"
local primitives = require "tanto.util.primitives"
local sfpu = require "tanto.ops.sfpu"
local tanto = require "tanto"
local work = require "bench.work"

local SURVEY_SIDE, FINALISTS = 2048, 3

---@param side integer
---@return tanto.Tensor[]
local function operands(side)
  return { work.on_device({ side, side }, "tile", 1), work.on_device({ side, side }, "tile", 2) }
end

local small, large = operands(SURVEY_SIDE), operands(4096)

---@param run fun()
---@return boolean # false for an op that takes only integers, or needs a 32-bit DST
local function takes_floats(run)
  local ok, problem = pcall(run)
  return ok or not tostring(problem):find "^format_mismatch" and error(problem, 0)
end

---@param title string
---@param works table<string, fun(x: tanto.Tensor, y: tanto.Tensor)>
---@param exp string
local function slowest(title, works, exp)
  local function on(name, pair)
    return function()
      works[name](table.unpack(pair))
    end
  end
  local names, ratios, worst = {}, {}, nil
  for name in pairs(works) do
    if takes_floats(on(name, small)) then
      local time, base = measure.pair(on(name, small), on(exp, small), 3)
      names[#names + 1], ratios[name] = name, time / base
    end
  end
  table.sort(names, function(a, b)
    return ratios[a] > ratios[b]
  end)
  for i = 1, FINALISTS do
    local time, base = measure.pair(on(names[i], large), on(exp, large), 11)
    if not worst or time / base > worst.time / worst.base then
      worst = { name = names[i], time = time, base = base }
    end
  end
  local name = ("slowest of %d %s: %s"):format(#names, title, worst.name)
  measure.report({ name = name, baseline_name = exp, target = 3 }, worst.time, worst.base)
end

local ops = {}
for _, rows in ipairs { sfpu.on_one_slot, sfpu.on_two_slots } do
  for name, row in pairs(rows) do
    ops[name] = function(x, y)
      tanto.ops[name](x, ({ scalar = 0.75, exponent = 5, pair = y })[row.shape]):release()
    end
  end
end
slowest("ops", ops, "exp")

-- The arguments of Metal's calls, by a parameter's name or else by its type. A float is passed as
-- its bits.
-- stylua: ignore
local ARGUMENTS = {
  idst = 0, idst0 = 0, odst = 0, idst1 = 1, next = 1, idst2 = 1, vector_mode = 4, decimals = 2, rounding = 0,
  seed = 1, probability = 1 << 29, legacy = 1, bool = 0,
  float = tanto.float_bits(0.75), exponent = tanto.float_bits(2.5),
}

-- One kernel has all the calls, so that clang runs once.
local METAL = [[
  #include "compute_kernel_api.h"
  #include "compute_kernel_api/eltwise_unary/eltwise_unary.h"
  #include "compute_kernel_api/tile_move_copy.h"
  namespace NAMESPACE {
  void MAIN {
    constexpr uint32_t a = get_compile_time_arg_val(0), b = get_compile_time_arg_val(1),
                       out = get_compile_time_arg_val(2);
    uint32_t count = get_arg_val<uint32_t>(0), which = get_arg_val<uint32_t>(1);
    init_sfpu(a, out);
    switch (which) { %s }
    for (uint32_t i = 0; i < count; i++) {
      cb_wait_front(a, 1); cb_wait_front(b, 1); cb_reserve_back(out, 1);
      tile_regs_acquire(); copy_tile(a, 0, 0); copy_tile(b, 0, 1);
      switch (which) { %s }
      tile_regs_commit(); tile_regs_wait(); pack_tile(0, out); tile_regs_release();
      cb_push_back(out, 1); cb_pop_front(a, 1); cb_pop_front(b, 1);
    }
  }
  }]]

---@param row tanto.Primitive
---@return string? # nil if ARGUMENTS lacks one of the call's parameters
local function call_of(row)
  local words = {}
  for i, parameter in ipairs(row.parameters) do
    words[i] = ARGUMENTS[parameter.name] or ARGUMENTS[parameter.type]
    if not words[i] then
      return nil
    end
  end
  return ("_sim::%s(%s); break;"):format(row.name, table.concat(words, ", "))
end

local works, inits, calls, source = {}, {}, {}, nil
for i, row in ipairs(primitives.all) do
  local which = i * i -- too sparse for a jump table, which would fill the kernel's memory
  local is_in_dst = row.api == "metal" and row.sfpu and row.init and (row.needs or ""):find "DST"
  local init, call = is_in_dst and call_of(row.init), call_of(row)
  if init and call and row.name ~= "rand_tile" then -- which needs a 32-bit DST
    table.insert(inits, ("case %d: %s"):format(which, init))
    table.insert(calls, ("case %d: %s"):format(which, call))
    works[row.name] = function(x, y)
      local z <close> = tanto.empty_like(x)
      tanto.launch {
        pipes = { a = { from = x }, b = { from = y }, out = { to = z } },
        args = { which = which },
        math = {
          source = source,
          format = "metal",
          params = { "a", "b", "out" },
          args = { "count", "which" },
        },
      }
    end
  end
end
source = METAL:format(table.concat(inits, "\n"), table.concat(calls, "\n"))
slowest("Metal calls", works, "exp_tile")
