-- A whole network, and the ops that only move data.
local baselines = require "baselines"
local measure = require "bench.measure"
local resnet = dofile "examples/resnet18/network.lua"
local tanto = require "tanto"

local device, ops = tanto.default_device(), tanto.ops

-- ResNet-18 multiplies and adds 1,814 million times for an image, as a product of squares this wide does.
local SIDE = 1220
local a, b, c =
  baselines.buffer(4 * SIDE * SIDE),
  baselines.buffer(4 * SIDE * SIDE),
  baselines.buffer(4 * SIDE * SIDE)
local function against_blas(name, model)
  local image <close> = tanto.randn({ 1, 224, 224, 3 }, { seed = 1 })
  measure.ratio {
    name = name,
    work = function()
      resnet.forward(model, image):release()
    end,
    baseline_name = "OpenBLAS " .. baselines.blas_kernel(),
    baseline = function()
      baselines.sgemm(c, a, b, SIDE, 2)
    end,
    target = 8,
    repeats = 9,
  }
end
against_blas("a warm ResNet-18 image", resnet.prepare(resnet.seeded_weights(), "bfloat16"))

baselines.spawn(
  os.getenv "TANTO_BUILD" .. "/tanto-lua",
  "-e",
  [[
  local tanto, resnet = require "tanto", dofile "examples/resnet18/network.lua"
  local weights = resnet.seeded_weights()
  local model, image = resnet.prepare(weights, "bfloat16"), tanto.randn { 1, 224, 224, 3 }
  for _ = 1, 10 do
    resnet.forward(model, image)
  end
  local peak = io.open("/proc/self/status"):read("a"):match "VmHWM:%s*(%d+) kB" * 1024e-6
  print(("%-36s %9.1f MB  (target 400 MB: %s)"):format("its peak resident memory", peak, peak < 400 and "met" or "MISSED"))
]]
)

-- Every result has 32 MiB, in rows of 1 KiB unless its shape is given.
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
    local host <close> = tanto.rand(case[2], { seed = 1 })
    local x <close> = host:to(device, { layout = layout })
    measure.ratio {
      name = ("%s, %s"):format(case[1], layout),
      work = function()
        case[3](x, table.unpack(case, 4)):release()
      end,
      baseline_name = "memcpy of 32 MiB",
      baseline = measure.memcpy,
      target = 5,
      repeats = 9,
    }
  end
end
