-- axpy(a, x, y) is a * x + y.
local tanto = require "tanto"

local function reader(k)
  for tile = k.first, k.first + k.count - 1 do
    k.xs:reserve_back()
    k.ys:reserve_back()
    k.xs:read(0, k.x, tile * 1024, 1024)
    k.ys:read(0, k.y, tile * 1024, 1024)
    k.read_barrier()
    k.xs:push_back()
    k.ys:push_back()
  end
end

local function writer(k)
  for tile = k.first, k.first + k.count - 1 do
    k.out:wait_front()
    k.out:write(0, k.sum, tile * 1024, 1024)
    k.write_barrier()
    k.out:pop_front()
  end
end

local function tiled(x)
  return x:placement().layout == "tile" and x or tanto.ops.tilize(x)
end

return tanto.op(function(a, x, y, options)
  assert(table.concat(x:shape(), "x") == table.concat(y:shape(), "x"), "the shapes differ")
  local sum = options.output(x:shape(), x:dtype(), { layout = "tile" })
  return {
    split = tanto.split_work(options.grid, tanto.tile_count(sum:global():size())),
    pipes = { xs = "input", ys = "input", out = "output" },
    args = { a = a, x = tiled(x), y = tiled(y), sum = sum },
    reader = reader,
    math = { "axpy.cpp", defines = { T = x:dtype() } },
    writer = writer,
  }
end, { name = "axpy", upload = { layout = "tile" } })
