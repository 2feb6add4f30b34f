local measure = require "bench.measure"
local tanto = require "tanto"

local x <close> = tanto.rand({ 4096, 4096 }):to(tanto.default_device(), { layout = "tile" })
local y <close> = tanto.empty_like(x)

local function kernel(name, params, args)
  return { "examples/metal/" .. name .. ".cpp", format = "metal", params = params, args = args }
end

local program = tanto.build {
  split = tanto.split_work("8x8", 128 * 128),
  args = { x = x, y = y },
  pipes = { tiles = { "input" }, results = { "output" } },
  reader = kernel("reader", { "tiles", x:accessor_args() }, { "x", "first", "count" }),
  math = kernel("exp", { "tiles", "results" }, { "count" }),
  writer = kernel("writer", { "results", y:accessor_args() }, { "y", "first", "count" }),
}

measure.ratio {
  name = "Metal exp 4096x4096",
  work = function()
    program:run { x = x, y = y }
  end,
  baseline_name = "ops.exp",
  baseline = function()
    tanto.ops.exp(x, { out = y })
  end,
  target = 1.5,
}
