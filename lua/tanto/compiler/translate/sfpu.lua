-- What each SFPU method is in Metal.
local fail = require("tanto.compiler.diagnostic").fail
local llk = require "tanto.dsl.llk"
local types = require "tanto.compiler.types"

-- The values of Metal's DataFormat, by those of tanto_data_format.
local DATA_FORMATS =
  { [0] = "UInt8", "UInt16", "UInt32", "Int32", "Float32", "Float16_b", "Bfp8_b" }

-- The other ops are in compute_kernel_api.h.
local headers = {}
for header, names in pairs {
  ["binary_max_min.h"] = "binary_max binary_min",
  ["eltwise_binary_sfpu.h"] = "add_binary sub_binary rsub_binary mul_binary div_binary power_binary",
  ["eltwise_unary/binop_with_scalar.h"] = "add_unary sub_unary rsub_unary mul_unary div_unary",
  ["eltwise_unary/comp.h"] = "eqz nez ltz lez gtz gez",
  ["eltwise_unary/erf_erfc.h"] = "erf erfc",
  ["eltwise_unary/isinf_isnan.h"] = "isfinite isinf isnan isneginf isposinf",
  ["eltwise_unary/logical_not_noti.h"] = "logical_not_unary",
  ["eltwise_unary/relu.h"] = "relu relu_max leaky_relu",
  ["eltwise_unary/rounding.h"] = "ceil floor round trunc",
  ["eltwise_unary/trigonometry.h"] = "acos asin atan cos sin tan",
  ["eltwise_unary/%s.h"] = "elu erfinv exp fill gelu i0 log1p negative recip rsqrt sqrt threshold",
} do
  for name in names:gmatch "%S+" do
    headers[name] = header:format(name)
  end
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

---@param name string without "_tile"
---@param arguments string
---@param ending string?
---@return tanto.Step
local function tile_op(name, arguments, ending)
  local inits = llk.init_sequence(name .. (name == "fill" and "_tile_bitcast" or "_tile"))
  return step(
    inits[#inits] .. "()",
    ("%s_tile%s(%s)"):format(name, ending or "", arguments),
    headers[name]
  )
end

---For lines that make their own inits.
---@param header string?
---@param ... string
---@return tanto.Step
local function self_contained(header, ...)
  return { needs = { { unit = "sfpu", key = "other" } }, lines = { ... }, header = header }
end

---@type table<string, fun(call: tanto.Node, facts: tanto.KernelFacts): tanto.Step>
local methods = {}

for name, form in pairs {
  logical_not = { "logical_not_unary", "$1" },
  round = { "round", "$1, 0" },
  fill = { "fill", "$1, $2", "_bitcast" },
  fill_int = { "fill", "$1, $2", "_int" },
} do
  methods[name] = function()
    return tile_op(table.unpack(form))
  end
end

function methods.gelu()
  return step("gelu_tile_init<false>()", "gelu_tile<false>($1)", headers.gelu)
end

function methods.relu_min()
  return step("threshold_tile_init()", "threshold_tile($1, float_below($2), 0)", headers.threshold)
end

function methods.log_with_base()
  local result = tile_op("log_with_base", "$1, inverse_log($2)")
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
  local result = tile_op("mul_unary", "$1, inverse($2)")
  local divisor = call.arguments[2].type.kind == "float" and call.arguments[2].value
  if not (divisor and divisor ~= 0 and math.log(math.abs(divisor), 2) % 1 == 0) then
    result.note = "div_scalar multiplies by the divisor's inverse, which can change the last bit."
  end
  return result
end

function methods.copy_dst(call)
  local format = DATA_FORMATS[types.format_numbers[call.receiver.type.element.format]]
  local line = ("copy_dest_values<DataFormat::%s>($2, $1)"):format(format)
  return step("copy_dest_values_init()", line, "copy_dest_values.h")
end

---@param from string
---@param to string
---@return tanto.Step
local function typecast(from, to)
  local formats = ("<uint32_t(DataFormat::%s), uint32_t(DataFormat::%s)>"):format(from, to)
  return step(
    "typecast_tile_init" .. formats .. "()",
    "typecast_tile" .. formats .. "($1)",
    "eltwise_unary/typecast.h"
  )
end

function methods.typecast(call)
  local from, to = DATA_FORMATS[call.arguments[2].value], DATA_FORMATS[call.arguments[3].value]
  if not (from and to) then
    fail(
      call.at,
      "in Metal, the formats of a typecast must be constants from 0 to %d",
      #DATA_FORMATS
    )
  end
  return typecast(from, to)
end

function methods.cast_bf16_u16()
  return typecast("Float16_b", "UInt16")
end

function methods.cast_u16_bf16()
  return typecast("UInt16", "Float16_b")
end

function methods.dropout_init()
  return self_contained("eltwise_unary/dropout.h", "dropout_kernel_init($1)")
end

function methods.dropout()
  return { needs = {}, lines = { "dropout_tile($1, $2, $3)" }, header = "eltwise_unary/dropout.h" }
end

local with_integer_forms = " abs negative relu eqz nez ltz lez gtz gez "

---The chip has other instructions for slots that hold integers.
---@param name string
---@param format string
---@return tanto.Step?
local function on_integers(name, format)
  local op = name:match "^(%a+)_dst$"
  if op == "add" or op == "sub" or op == "rsub" or op == "mul" then
    local typed = ("<DataFormat::%s>"):format(format)
    local init = ("%s_int_tile_init%s()"):format(op, op == "mul" and typed or "")
    return step(init, op .. "_int_tile" .. typed .. "($1, $2, $1)", op:sub(-3) .. "_int_sfpu.h")
  elseif with_integer_forms:find(" " .. name .. " ", 1, true) and format == "Int32" then
    return tile_op(name, "$1", "_int32")
  end
  return nil
end

---@param call tanto.Node
---@param facts tanto.KernelFacts
---@return tanto.Step
local function sfpu(call, facts)
  local name, element = call.primitive.name, call.receiver.type.element
  local format = element.kind == "integer"
    and not facts.casts
    and DATA_FORMATS[types.format_numbers[element.format]]
  local special = methods[name] and methods[name](call, facts)
    or format and on_integers(name, format)
  local extreme, op, ending = name:match "^m[ai][xn]", name:match "^(%a+)_(%a+)$"
  if special then
    return special
  elseif extreme then
    local result = tile_op("binary_" .. extreme, ending and "$1, $2, $1" or "$1, @1 + 1, $1")
    result.lines[1] = format == "Int32" and result.lines[1]:gsub("_tile", "_int32_tile")
      or result.lines[1]
    return result
  elseif ending == "dst" then
    return tile_op(op .. "_binary", "$1, $2, $1")
  end
  return tile_op(
    ending == "scalar" and op .. "_unary" or name,
    call.arguments[2] and "$1, $2" or "$1"
  )
end

return sfpu
