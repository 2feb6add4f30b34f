-- What silicon numerics cost, against the same op under IEEE's at the default fidelity.
local measure = require "bench.measure"
local tanto = require "tanto"

local device, ops = tanto.default_device(), tanto.ops

local function on_device(side, seed)
  return tanto.randn({ side, side }, { seed = seed }):to(device, { layout = "tile" })
end

local function compare(name, target, op, side, options)
  local a <close> = on_device(side, 1)
  local b <close> = on_device(side, 2)
  local function under(numerics, given)
    return function()
      tanto.configure { numerics = numerics }
      op(a, b, given):release()
    end
  end
  measure.ratio {
    name = "silicon " .. name,
    work = under("silicon", options),
    baseline_name = "the same under ieee",
    baseline = under "ieee",
    target = target,
    repeats = 11,
  }
end

compare("matmul 1024^3 at HiFi4", 20, ops.matmul, 1024, { fidelity = "hifi4" })
compare("matmul 1024^3 at LoFi", 7, ops.matmul, 1024, { fidelity = "lofi" })
compare("add 4096x4096", 3, ops.add, 4096)
