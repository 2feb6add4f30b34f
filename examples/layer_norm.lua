-- A layer norm over the rows of a 3x70x100 tensor. A frame is 32 rows, which take 4 tiles.
local tanto = require "tanto"
local x = tanto.randn({ 3, 70, 100 }, { dtype = "float32", seed = 1 })
x = x:to(tanto.default_device(), { layout = "tile" })
local y, average = tanto.empty_like(x), tanto.full({ 100, 32 }, 1 / 100, { dtype = "float32" })

-- Puts each row's mean in every column of a slot. `average` is padded with rows of zeros, so the
-- product leaves out the padding of the data.
local function mean(k, m, rows, slot)
  for i = 0, 3 do
    m:matmul(rows, k.average, i, i, slot, false)
  end
end

-- Pushes (x - mean)^2 to the pipe, or once it has those squares, (x - mean) / deviation.
local function pass(k, rows, squares, pipe)
  local frame <close> = pipe:back()
  for tile = 0, 3 do
    local m <close> = k.math()
    m:copy(rows, tile, 0)
    mean(k, m, rows, 1)
    m:sub_dst(0, 1)
    if squares then
      mean(k, m, squares, 2)
      m:add_scalar(2, 1e-5)
      m:rsqrt(2)
    end
    m:mul_dst(0, squares and 2 or 0)
    m:pack(0, frame)
  end
end

tanto.launch {
  frame_size = 4,
  pipes = { x = { from = x }, average = { constant = average }, t = "intermed", y = { to = y } },
  math = function(k)
    k.average:wait_front()
    for _ = 1, k.count do
      local rows <close> = k.x:front()
      pass(k, rows, nil, k.t)
      local squares <close> = k.t:front()
      pass(k, rows, squares, k.y)
    end
  end,
}
print(y)
return x, y
