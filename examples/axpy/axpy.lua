-- axpy(a, x, y) is a * x + y.
local tanto = require "tanto"

return tanto.op(function(a, x, y, options)
  assert(x:shape() == y:shape(), "the shapes differ")
  local sum = options.output(x:shape(), x:dtype(), { layout = "tile" })
  return {
    split = tanto.split_work(options.grid, tanto.tile_count(sum:global():size())),
    pipes = { xs = { "input", from = x }, ys = { "input", from = y }, out = { "output", to = sum } },
    args = { a = a },
    math = { "axpy.cpp", defines = { T = x:dtype() } },
  }
end, { name = "axpy", upload = { layout = "tile" } })
