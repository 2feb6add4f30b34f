-- A whole network, and the ops that only move data.
local measure = require "bench.measure"
local resnet = dofile "examples/resnet18/network.lua"
local tanto = require "tanto"
local work = require "bench.work"

local ops = tanto.ops

do
  -- An image takes 1,814 million multiply-adds, as does a product of two squares with this side.
  local SIDE = 1220
  local model = resnet.prepare(resnet.seeded_weights(), "bfloat16")
  local image <close> = tanto.randn({ 1, 224, 224, 3 }, { seed = 1 })
  measure.ratio {
    name = "a warm ResNet-18 image",
    work = work.calling(resnet.forward, model, image),
    baseline_name = measure.SGEMM_NAME,
    baseline = measure.sgemm(SIDE),
    target = 8,
    repeats = 9,
  }
end

local TEN_IMAGES = [[
  local tanto, resnet = require "tanto", dofile "examples/resnet18/network.lua"
  local weights = resnet.seeded_weights()
  local model, image = resnet.prepare(weights, "bfloat16"), tanto.randn { 1, 224, 224, 3 }
  for _ = 1, 10 do
    resnet.forward(model, image)
  end]]
measure.peak(TEN_IMAGES, 400)

-- Every result has 32 MiB, in rows of 1 KiB, or of 2 KiB for the concat of columns. A case has a
-- name, the input's shape, the op and the op's other arguments.
local ROWS, WIDTH = 32768, 512
local ids = tanto.arange(ROWS, { dtype = "uint32" }):map(function(id)
  return id * 7919 % ROWS
end)
-- stylua: ignore
local MOVES = {
  { "slice of rows", { ROWS + 70, WIDTH }, ops.slice, 1, 6, ROWS + 5 },
  { "slice of columns", { ROWS, WIDTH + 70 }, ops.slice, 2, 6, WIDTH + 5 },
  { "concat of rows", { ROWS // 2, WIDTH }, function(x) return ops.concat { x, x } end },
  { "concat of columns", { ROWS // 2, WIDTH }, function(x) return ops.concat({ x, x }, { dim = 2 }) end },
  { "pad", { ROWS - 2, WIDTH - 2 }, ops.pad, { { 1, 1 }, { 1, 1 } } },
  { "permute of rows", { 64, 512, WIDTH }, ops.permute, { 2, 1, 3 } },
  { "permute, the last two", { 64, 512, WIDTH }, ops.permute, { 1, 3, 2 } },
  { "permute, reversed", { 512, 64, WIDTH }, ops.permute, { 3, 2, 1 } },
  { "reshape", { ROWS // 2, 2 * WIDTH }, ops.reshape, { ROWS, WIDTH } },
  { "broadcast_to of a row", { 1, WIDTH }, ops.broadcast_to, { ROWS, WIDTH } },
  { "broadcast_to of a column", { ROWS, 1 }, ops.broadcast_to, { ROWS, WIDTH } },
  { "embedding", { ROWS, WIDTH }, function(x) return ops.embedding(ids, x) end },
}
for _, layout in ipairs { "row_major", "tile" } do
  for _, case in ipairs(MOVES) do
    local x <close> = work.on_device(case[2], layout)
    measure.against_memcpy {
      name = ("%s, %s"):format(case[1], layout),
      work = work.calling(case[3], x, table.unpack(case, 4)),
      target = 5,
      repeats = 9,
    }
  end
end
