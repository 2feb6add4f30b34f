-- A kernel's own SFPU code, in SFPI and by m:map, between the same reader and writer.
local measure = require "bench.measure"
local tanto = require "tanto"
local work = require "bench.work"

local function polynomial_by_map(k)
  local function polynomial(x)
    return (((0.0417 * x + 0.1667) * x + 0.4999) * x + 1.0001) * x + 0.9999
  end
  for _ = 1, k.count do
    local tile <close> = k.tiles:front()
    local result <close> = k.results:back()
    local m <close> = k.math()
    m:copy(tile, 0, 0)
    m:map(0, polynomial)
    m:pack(0, result)
  end
end

for _, case in ipairs { { "bfloat16", 3 }, { "float32", 25 } } do
  local dtype, target = table.unpack(case)
  local x <close> = tanto
    .randn({ 4096, 4096 }, { dtype = dtype })
    :to(tanto.default_device(), { layout = "tile" })
  local y <close> = tanto.empty_like(x)
  local expected <close> = tanto.empty_like(x)
  measure.ratio {
    name = "exp in SFPI, " .. dtype,
    work = work.through_math("bench/sfpi/exp.cpp", x, y),
    baseline_name = "exp_tile",
    baseline = work.through_math("examples/metal/exp.cpp", x, expected),
    target = target,
    repeats = 9,
  }
  assert(y:allclose(expected, { rtol = dtype == "float32" and 1e-6 or 2e-2 }))
  measure.ratio {
    name = "A polynomial by m:map, " .. dtype,
    work = work.through_math(polynomial_by_map, x, y),
    baseline_name = "SFPI",
    baseline = work.through_math("bench/sfpi/polynomial.cpp", x, expected),
    target = 1.5,
    repeats = 9,
  }
  assert(y:equal(expected))
end
