-- Turns rows into tiles and back on 64 cores. Each takes two blocks of 32 rows; the last takes one.
local tanto = require "tanto"
local x = tanto.rand({ 127 * 32, 1024 }, { seed = 1 }):to(tanto.default_device())
local y, split = tanto.empty_like(x), tanto.split_blocks("8x8", 127)
local report = tanto.launch {
  split = split,
  frame_size = 32, -- 32 tiles, or 32 rows of 1024
  pipes = { rows = { "input", from = x }, tiles = "intermed", out = { "output", to = y } },
  math = function(k)
    for _ = 1, k.count do
      k.compute.ez_tilize(k.rows, k.tiles, 32, 1)
      k.compute.ez_untilize(k.tiles, k.out, 32, 1)
    end
  end,
}
print(("%s\n%s\nbit-exact: %s"):format(split, report, assert(y:equal(x))))
