local measure = require "bench.measure"
local tanto = require "tanto"

local function kernel(path, params, args)
  return { path .. ".cpp", format = "metal", params = params, args = args }
end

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

---@param code string|function a Metal kernel's path, or a Lua kernel
---@return fun() # runs that math kernel over x, between the same reader and writer
local function runner(code, x, y)
  local math_kernel = type(code) == "function" and { code }
    or kernel(code, { "tiles", "results" }, { "count" })
  math_kernel.fp32_dst = x:dtype() == "float32"
  local program = tanto.build {
    split = tanto.split_work("8x8", 128 * 128),
    args = { x = x, y = y },
    pipes = { tiles = { "input" }, results = { "output" } },
    reader = kernel(
      "examples/metal/reader",
      { "tiles", x:accessor_args() },
      { "x", "first", "count" }
    ),
    math = math_kernel,
    writer = kernel(
      "examples/metal/writer",
      { "results", y:accessor_args() },
      { "y", "first", "count" }
    ),
  }
  return function()
    program:run { x = x, y = y }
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
    work = runner("bench/sfpi/exp", x, y),
    baseline_name = "exp_tile",
    baseline = runner("examples/metal/exp", x, expected),
    target = target,
    repeats = 9,
  }
  assert(y:allclose(expected, { rtol = dtype == "float32" and 1e-6 or 2e-2 }))
  measure.ratio {
    name = "A polynomial by m:map, " .. dtype,
    work = runner(polynomial_by_map, x, y),
    baseline_name = "SFPI",
    baseline = runner("bench/sfpi/polynomial", x, expected),
    target = 1.5,
    repeats = 9,
  }
  assert(y:equal(expected))
end
