-- The op library. Each op is a plan for `tanto.op`, with its kernels under kernels/ops/.
-- lua/meta/ops.lua says what each does.
local dtypes = require "tanto.tensor.dtypes"
local elements = require "tanto.tensor.elements"
local expect = require "tanto.util.expect"
local op = require "tanto.dsl.op"
local sfpu = require "tanto.ops.sfpu"
local tensor = require "tanto.tensor"

local L1_FOR_RESHAPE = 64 << 10 -- with less free L1, the host reshapes

-- The ops of each module, which is a table of them or else its one op.
local MODULES = {
  argmax = "argmax",
  arrange = "broadcast_to concat pad permute reshape slice",
  attention = "attention",
  combine = "add sub mul div power eq ne lt le gt ge where clamp",
  conv = "conv2d",
  embedding = "embedding",
  layout = "tilize untilize tilize_untilize",
  map = "map",
  matmul = "matmul linear",
  norm = "layer_norm rms_norm",
  pool = "avg_pool2d max_pool2d",
  reduce = "sum mean max min",
  rope = "rope",
  softmax = "softmax",
  transpose = "transpose convert_to_chw convert_to_hwc",
  unary = "chain typecast dropout",
}

---@type table<string, function>
local ops = {}

---@param module string
---@param name string
local function offer(module, name)
  ops[name] = op.on_demand(function()
    local loaded = require("tanto.ops." .. module)
    return type(loaded) == "table" and loaded[name] or loaded
  end)
end

for name in pairs(sfpu.on_one_slot) do
  ops[name] = op.on_demand(function()
    return require("tanto.ops.unary").single(name)
  end)
end
for name in pairs(sfpu.on_two_slots) do
  offer("combine", name)
end
for module, names in pairs(MODULES) do
  for name in names:gmatch "%S+" do
    offer(module, name)
  end
end

---@class tanto.Tensor
local Tensor = tensor.Tensor
Tensor.__add, Tensor.__sub, Tensor.__mul, Tensor.__div = ops.add, ops.sub, ops.mul, ops.div
Tensor.__pow = ops.power

-- Lua passes the operand twice.
function Tensor.__unm(x)
  return ops.negative(x)
end

---Returns a copy with the same elements in another shape, of which one dimension may be -1.
---Without options, the copy keeps the layout, tile and memory but not the shards, and a host tensor
---stays on the host.
---@param dims integer[] the new shape
---@param options table? the options that every op takes
---@return tanto.Tensor
function Tensor:reshape(dims, options)
  local suits_op = tensor.check(self).buffer
    and not (self.place.tile or dtypes.of[self.format].block)
    and self:device():free_l1_bytes() >= L1_FOR_RESHAPE
  if options == nil and not suits_op then
    return op.named("reshape", elements.reshape, self, dims)
  end
  return ops.reshape(self, dims, options)
end

---Joins a tensor, or a list of them, on to this one, along the option `dim` (1).
---@param others tanto.Tensor|tanto.Tensor[]
---@param options table?
---@return tanto.Tensor
function Tensor:concat(others, options)
  local list = tensor.is(others) and { others }
    or op.named("concat", expect.list, others, "the tensors to join")
  return ops.concat(table.move(list, 1, #list, 2, { self }), options)
end

for name, method in pairs(ops) do
  Tensor[name] = Tensor[name] or method
end

return ops --[[@as tanto.Ops]]
