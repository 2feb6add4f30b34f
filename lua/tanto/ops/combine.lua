-- The ops on two or three operands, element by element: arithmetic, comparisons, where and clamp.
local arrange = require "tanto.ops.arrange"
local broadcast = require "tanto.ops.broadcast"
local common = require "tanto.ops.common"
local dtypes = require "tanto.tensor.dtypes"
local expect = require "tanto.util.expect"
local op = require "tanto.dsl.op"
local operands = require "tanto.ops.operands"
local sfpu = require "tanto.ops.sfpu"
local tensor = require "tanto.tensor"
local unary = require "tanto.ops.unary"

-- What each gives if its first operand is the lesser, and if its second is.
local COMPARISONS =
  { eq = { 0, 0 }, ne = { 1, 1 }, lt = { 1, 0 }, le = { 1, 0 }, gt = { 0, 1 }, ge = { 0, 1 } }

local combine = {}

---@param ... any
---@return string # the result's format
local function format_of(...)
  return common.shared_format(operands.tensors(table.pack(...)))
end

---The FPU adds a product to +0, which loses the sign of -0. So under IEEE numerics it multiplies only
---to show a lower fidelity. Under silicon's it also takes what loses nothing on its way there.
---@param a tanto.Tensor|number
---@param b tanto.Tensor|number
---@param format string the result's
---@param options tanto.OpOptions
---@return string? # nil if the SFPU multiplies
local function fidelity_of_product(a, b, format, options)
  local lower = common.fidelity(options)
  if not dtypes.of[format].float then
    return lower and expect.fail("only floats are multiplied at a fidelity, not %s", format)
  elseif
    not lower and (options.fidelity or format == "bfloat16" and tensor.is(a) and tensor.is(b))
  then
    return common.is_silicon() and "hifi4" or nil
  end
  return lower
end

---The FPU multiplies whole tiles, so rows, columns and numbers are spread first.
---@param values (tanto.Tensor|number)[]
---@param format string
---@param fidelity string
---@param options tanto.OpOptions
---@return table
local function plan_product_on_fpu(values, format, fidelity, options)
  local list = operands.as_tensors(values, format)
  local dims = broadcast.dims(list[1].dims, list[2].dims, 0)
  for i, x in ipairs(list) do
    if broadcast.spread(x.dims, dims) > 0 then
      local whole = broadcast.dims(x.dims, { table.unpack(dims, math.max(1, #dims - 1)) }, 0)
      list[i] = options.temporary(arrange.broadcast_to(x, whole, { cores = options.cores }))
    end
  end
  local plan = operands.plan(list, {
    format = format,
    direct = function()
      return "mul"
    end,
  }, options)
  plan.math.fidelity = fidelity
  return plan
end

for name, row in pairs(sfpu.on_two_slots) do
  -- The FPU is direct only for bfloat16, which is all that it takes whole on silicon.
  local function direct(dst, is_spread)
    return (name == "add" or name == "sub") and dst == "bfloat16" and not is_spread and name or nil
  end
  combine[name] = op.new(function(a, b, options)
    local exponent = name == "power" and math.type(b) and math.tointeger(b)
    if exponent and tensor.is(a) and exponent >= -64 and exponent <= 64 then
      return unary.plan_power(a, exponent, options)
    end
    local format = format_of(a, b)
    if not row.takes_integers then
      common.floats(tensor.is(a) and a or b, "each operand")
    end
    local fidelity = name == "mul" and fidelity_of_product(a, b, format, options)
    if fidelity then
      return plan_product_on_fpu({ a, b }, format, fidelity, options)
    end
    local steps = ("m.%s(a, b);"):format(row.name)
    return operands.plan({ a, b }, { format = format, steps = steps, direct = direct }, options)
  end, { name = name, options = { name == "mul" and "fidelity" or nil }, upload = false })
end

---@param x any
---@return boolean
local function holds_integers(x)
  return tensor.is(x) and not dtypes.of[tensor.check(x, "an operand").format].float
end

---No format holds both a uint32 and a negative number, so those are dealt with apart.
---@param name string a comparison
---@param pair tanto.Tensor[] of different integer formats
---@param options tanto.OpOptions
---@return tanto.Tensor
local function compare_unlike(name, pair, options)
  local here, alike = { cores = options.cores }, {}
  local other = pair[1].format == "uint32" and 2 or pair[2].format == "uint32" and 1 or nil
  for i, x in ipairs(pair) do
    alike[i] = unary.widened(x, other and "uint32" or "int32", options)
  end
  if not (other and dtypes.of[pair[other].format].signed) then
    return combine[name](alike[1], alike[2], common.handed_on(options))
  end
  local is_negative <close> = combine.lt(pair[other], 0, here)
  local otherwise <close> = combine[name](alike[1], alike[2], here)
  return combine.where(is_negative, COMPARISONS[name][other], otherwise, common.handed_on(options))
end

for name in pairs(COMPARISONS) do
  combine[name] = op.new(function(a, b, options)
    if holds_integers(a) and holds_integers(b) and a.format ~= b.format then
      return compare_unlike(name, { a, b }, options)
    end
    local how = { format = format_of(a, b), steps = "COMPARE_" .. name .. ";", spare_slots = 2 }
    return operands.plan({ a, b }, how, options)
  end, { name = name, upload = false })
end

combine.where = op.new(function(condition, a, b, options)
  local tensors = operands.tensors(table.pack(tensor.check(condition, "the condition"), a, b))
  table.remove(tensors, 1)
  local format = tensors[1] and common.shared_format(tensors) or "float32"
  if common.plain(condition.format) ~= format then
    condition = options.temporary(unary.truth(condition, format, { cores = options.cores }))
  end
  return operands.plan(
    { condition, a, b },
    { format = format, steps = "m.where(a, b, c);" },
    options
  )
end, { name = "where", upload = false })

combine.clamp = op.new(function(x, low, high, options)
  tensor.check(x, "the input")
  if low == nil and high == nil then
    expect.fail "this op needs a low or a high bound"
  elseif low == nil or high == nil then
    local limit = low == nil and combine.minimum or combine.maximum
    return limit(x, low == nil and high or low, common.handed_on(options))
  end
  local how = { format = format_of(x, low, high), steps = "m.max_dst(a, b); m.min_dst(a, c);" }
  return operands.plan({ x, low, high }, how, options)
end, { name = "clamp", upload = false })

return combine
