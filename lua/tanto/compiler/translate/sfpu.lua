-- What each SFPU method is in Metal. Most are their op's own Metal call, with the same arguments.
local fail = require("tanto.compiler.diagnostic").fail
local tables = require "tanto.tables"

local formats, ops = tables.formats, {}
for _, op in ipairs(tables.sfpu_ops) do
  ops[op.name] = op
end

---@param init string
---@param line string
---@param header string?
---@return tanto.Step
local function step(init, line, header)
  return {
    needs = { { unit = "sfpu", key = init, init = init } },
    lines = { line },
    header = header,
  }
end

---@param op tanto.SfpuOp
---@param arguments string
---@param name string? of another spelling
---@return tanto.Step
local function call_of(op, arguments, name)
  return step(op.init .. "()", ("%s(%s)"):format(name or op.metal, arguments), op.header)
end

---For lines that make their own inits.
---@param header string?
---@param line string
---@return tanto.Step
local function self_contained(header, line)
  return { needs = { { unit = "sfpu", key = "other" } }, lines = { line }, header = header }
end

---@type table<string, fun(call: tanto.Node, facts: tanto.KernelFacts): tanto.Step>
local methods = {}

function methods.round()
  return call_of(ops.round, "$1, 0")
end

function methods.gelu()
  return step("gelu_tile_init<false>()", "gelu_tile<false>($1)", ops.gelu.header)
end

function methods.relu_min()
  return call_of(ops.threshold, "$1, float_below($2), 0")
end

function methods.log_with_base()
  local result = call_of(ops.scaled_log, "$1, inverse_log($2)")
  result.note = "log_with_base multiplies by 1 / log(base), which can change the last bit."
  return result
end

function methods.power(call)
  local exponent = call.arguments[2].value
  if exponent and exponent > 0 then
    return step("power_iterative_tile_init()", "power_iterative_tile($1, $2)")
  end
  return self_contained(nil, "whole_power($1, $2)")
end

-- Metal's div_unary_tile only multiplies. A true division needs the divisor in a slot.
function methods.div_scalar(call, facts)
  if facts.spare_slot and facts.fp32_dst then
    return self_contained(nil, ("divide_by($1, $2, %d)"):format(facts.spare_slot))
  end
  local result = call_of(ops.mul_scalar, "$1, inverse($2)")
  local divisor = call.arguments[2].type.kind == "float" and call.arguments[2].value
  if not (divisor and divisor ~= 0 and math.log(math.abs(divisor), 2) % 1 == 0) then
    result.note = "div_scalar multiplies by the divisor's inverse, which can change the last bit."
  end
  return result
end

function methods.copy_dst(call)
  local format = formats[call.receiver.type.element.format].metal_name
  local line = ("copy_dest_values<DataFormat::%s>($2, $1)"):format(format)
  return step("copy_dest_values_init()", line, "copy_dest_values.h")
end

---@param from tanto.FormatRow
---@param to tanto.FormatRow
---@return tanto.Step
local function typecast(from, to)
  local pair = ("<uint32_t(DataFormat::%s), uint32_t(DataFormat::%s)>"):format(
    from.metal_name,
    to.metal_name
  )
  return step(
    ops.typecast.init .. pair .. "()",
    "typecast_tile" .. pair .. "($1)",
    ops.typecast.header
  )
end

function methods.typecast(call)
  local from, to =
    formats[(call.arguments[2].value or -1) + 1], formats[(call.arguments[3].value or -1) + 1]
  if not (from and to) then
    fail(
      call.at,
      "in Metal, the formats of a typecast must be constants from 0 to %d",
      #formats - 1
    )
  end
  return typecast(from, to)
end

function methods.cast_bf16_u16()
  return typecast(formats.bfloat16, formats.uint16)
end

function methods.cast_u16_bf16()
  return typecast(formats.uint16, formats.bfloat16)
end

function methods.dropout_init()
  return self_contained(ops.dropout.header, "dropout_kernel_init($1)")
end

function methods.dropout()
  return { needs = {}, lines = { "dropout_tile($1, $2, $3)" }, header = ops.dropout.header }
end

-- The chip has other instructions for slots that hold integers: some for any, and some for int32.
local INTEGER_HEADERS = { add_dst = "add", sub_dst = "sub", rsub_dst = "sub", mul_dst = "mul" }
local ON_INT32 = { max_dst = "binary_max_int32_tile", min_dst = "binary_min_int32_tile" }
for _, name in ipairs { "abs", "negative", "relu", "eqz", "nez", "ltz", "lez", "gtz", "gez" } do
  ON_INT32[name] = ops[name].metal .. "_int32"
end

---@param call tanto.Node
---@param facts tanto.KernelFacts
---@return tanto.Step
local function sfpu(call, facts)
  if methods[call.primitive.name] then
    return methods[call.primitive.name](call, facts)
  end
  local op, element =
    call.primitive.sfpu, --[[@as tanto.SfpuOp]]
    call.receiver.type.element
  local integers = element.kind == "integer" and not facts.casts and formats[element.format]
  local arguments = call.arguments[2] and "$1, $2" or "$1"
  if op.shape == "pair" then
    arguments = call.arguments[2] and "$1, $2, $1" or "$1, @1 + 1, $1"
  end
  if integers and INTEGER_HEADERS[op.name] then
    local typed = ("<DataFormat::%s>"):format(integers.metal_name)
    local init = ("%s_int_tile_init%s()"):format(op.stem, op == ops.mul_dst and typed or "")
    local line = ("%s_int_tile%s(%s)"):format(op.stem, typed, arguments)
    return step(init, line, INTEGER_HEADERS[op.name] .. "_int_sfpu.h")
  end
  return call_of(op, arguments, integers == formats.int32 and ON_INT32[op.name] or nil)
end

return sfpu
