-- Tilizes and untilizes a random tensor on all cores, and checks that every bit came back.
--   tanto-lua examples/tilize_untilize.lua [SHAPE, such as 4064x4096] [DTYPE]
local tanto = require "tanto"

local text, dtype = arg[1] or "4064x4096", arg[2] or "bfloat16"
local shape = {}
for size in text:gmatch "[^x]+" do
  shape[#shape + 1] = math.tointeger(tonumber(size))
    or error("'" .. text .. "' is no shape like 64x128", 0)
end

local device = tanto.default_device()
local x = tanto.rand(shape, { dtype = dtype, seed = 1 }):to(device, { layout = "row_major" })

local rows = 1
for i = 1, #shape - 1 do
  rows = rows * shape[i]
end
local split = tanto.split_blocks(("%dx%d"):format(device:worker_grid_size()), (rows + 31) // 32)
print(split)

local y, best = nil, math.huge
for _ = 1, 5 do
  local start = tanto.clock()
  y = tanto.ops.tilize_untilize(x, { cores = split.all })
  best = math.min(best, tanto.clock() - start)
end
assert(y:equal(x), "the result differs from the input")
print(
  ("%s %s is bit-exact: %.2f ms at best, %.1f GB/s"):format(
    text,
    dtype,
    best * 1e3,
    x:global():bytes() / best / 1e9
  )
)
