-- The op library. Each op is a plan for `tanto.op`, with its kernels under kernels/ops/.
-- lua/meta/ops.lua says what each does.
local binary = require "tanto.ops.binary"
local layout = require "tanto.ops.layout"
local reduce = require "tanto.ops.reduce"
local sfpu = require "tanto.ops.sfpu"
local tensor = require "tanto.tensor"
local transpose = require "tanto.ops.transpose"
local unary = require "tanto.ops.unary"

---@type table<string, function>
local ops = {
  tilize = layout.tilize,
  untilize = layout.untilize,
  tilize_untilize = layout.tilize_untilize,
  transpose = transpose.transpose,
  convert_to_chw = transpose.convert_to_chw,
  convert_to_hwc = transpose.convert_to_hwc,
  chain = unary.chain,
  map = require "tanto.ops.map",
  typecast = unary.typecast,
  dropout = unary.dropout,
  sum = reduce.sum,
  max = reduce.max,
  mean = reduce.mean,
  softmax = require "tanto.ops.softmax",
  argmax = require "tanto.ops.argmax",
  matmul = require "tanto.ops.matmul",
}
for name, op in pairs(binary) do
  ops[name] = op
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

return ops --[[@as tanto.Ops]]
