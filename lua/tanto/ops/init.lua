-- The op library. Each op is a plan for `tanto.op`, with its kernels under kernels/ops/.
-- lua/meta/ops.lua says what each does.
local dtypes = require "tanto.tensor.dtypes"
local elements = require "tanto.tensor.elements"
local expect = require "tanto.util.expect"
local layout = require "tanto.ops.layout"
local matmul = require "tanto.ops.matmul"
local reduce = require "tanto.ops.reduce"
local sfpu = require "tanto.ops.sfpu"
local tensor = require "tanto.tensor"
local unary = require "tanto.ops.unary"

local L1_FOR_RESHAPE = 64 << 10 -- with less, the host does it

---@type table<string, function>
local ops = {
  tilize = layout.tilize,
  untilize = layout.untilize,
  tilize_untilize = layout.tilize_untilize,
  embedding = require "tanto.ops.embedding",
  chain = unary.chain,
  map = require "tanto.ops.map",
  typecast = unary.typecast,
  dropout = unary.dropout,
  sum = reduce.sum,
  mean = reduce.mean,
  max = reduce.max,
  min = reduce.min,
  softmax = require "tanto.ops.softmax",
  argmax = require "tanto.ops.argmax",
  matmul = matmul.matmul,
  linear = matmul.linear,
  rope = require "tanto.ops.rope",
  attention = require "tanto.ops.attention",
  conv2d = require "tanto.ops.conv",
}
for _, family in ipairs { "transpose", "arrange", "combine", "norm", "pool" } do
  for name, op in pairs(require("tanto.ops." .. family)) do
    ops[name] = op
  end
end
for name in pairs(sfpu.on_one_slot) do
  ops[name] = ops[name] or unary.single(name)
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
---Without options it keeps the layout, tile and memory, but not shards, and a host tensor stays there.
---@param dims integer[]
---@param options table? those of every op
---@return tanto.Tensor
function Tensor:reshape(dims, options)
  local suits_op = tensor.check(self).buffer
    and not (self.place.tile or dtypes.of[self.format].block)
    and self:device():free_l1_bytes() >= L1_FOR_RESHAPE
  if options == nil and not suits_op then
    return elements.reshape(self, dims)
  end
  return ops.reshape(self, dims, options)
end

---Joins a tensor, or a list of them, on to this one, along the option `dim` (1).
---@param others tanto.Tensor|tanto.Tensor[]
---@param options table?
---@return tanto.Tensor
function Tensor:concat(others, options)
  local list = tensor.is(others) and { others } or expect.list(others, "what concat joins")
  return ops.concat(table.move(list, 1, #list, 2, { self }), options)
end

for name, op in pairs(ops) do
  Tensor[name] = Tensor[name] or op
end

return ops --[[@as tanto.Ops]]
