-- tilize_untilize with three Lua kernels.
local tanto = require "tanto"
local x = tanto.rand({ 4096, 4096 }, { seed = 1 }):to(tanto.default_device())
local y, blocks, width = tanto.empty_like(x), 4096 // 32, 4096 // 32
local function step(from, convert, to)
  from:wait_front()
  to:reserve_back()
  convert(from, width, to)
  to:push_back()
  from:pop_front()
end
print(tanto.launch {
  split = tanto.split_blocks("8x8", blocks),
  frame_size = width,
  pipes = { rows = "input", tiles = { "intermed", frames = 1 }, out = "output" },
  args = { x = x, y = y },
  reader = function(k)
    for block = k.first, k.first + k.count - 1 do
      k.rows:reserve_back()
      k.rows:read(0, k.x, block * width * 1024, width * 1024)
      k.read_barrier()
      k.rows:push_back()
    end
  end,
  math = function(k)
    for _ = 1, k.count do
      step(k.rows, k.tilize_block, k.tiles)
      step(k.tiles, k.untilize_block, k.out)
    end
  end,
  writer = function(k)
    for block = k.first, k.first + k.count - 1 do
      k.out:wait_front()
      k.out:write(0, k.y, block * width * 1024, width * 1024)
      k.write_barrier()
      k.out:pop_front()
    end
  end,
})
assert(y:equal(tanto.ops.tilize_untilize(x)), "the result differs from the op's")
