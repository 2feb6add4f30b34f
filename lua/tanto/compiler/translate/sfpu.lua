-- What each SFPU method is in Metal. On floats, most are their op's own call, in its precise form.
local fail = require("tanto.compiler.diagnostic").fail
local integers = require "tanto.compiler.translate.integers"
local recipe = require "tanto.compiler.translate.recipe"
local sections = require "tanto.compiler.translate.sections"
local set_of = require("tanto.util.keywords").set_of
local slots = require "tanto.compiler.translate.slots"
local tables = require "tanto.tables"

local call_of, join, formats = recipe.call, recipe.join, tables.formats

local ops = {}
for _, op in ipairs(tables.sfpu_ops) do
  ops[op.name] = op
end

-- These approximate unless their call and their init both say not to.
local APPROXIMATE = { gelu = true, erf = true, erfc = true, recip = true }

-- These take -0 for a negative number, and adding 0 makes it +0.
local TESTS_ZERO = set_of "eqz nez ltz lez gtz gez sign heaviside logical_not"

-- On 16-bit integers, these can give a result of more than 16 bits.
local CARRIES = set_of "add_dst sub_dst rsub_dst mul_dst negative square fill_int"

---@param op tanto.SfpuOp
---@param arguments string
---@return tanto.Recipe
local function own_call(op, arguments)
  local mode = APPROXIMATE[op.name] and "<false>" or ""
  return join(
    TESTS_ZERO[op.name] and own_call(ops.add_scalar, "$1, 0") or {},
    { call_of(op.init .. mode, "%s%s(%s)", op.metal, mode, arguments) }
  )
end

---By an op's name. Each is given the kind that its slots hold.
---@type table<string, fun(call: tanto.Node, facts: tanto.KernelFacts, kind: integer): tanto.Recipe>
local special = {}

function special.round()
  return own_call(ops.round, "$1, 0")
end

-- asin_tile and acos_tile are short series, which are 15% off at 1.
for name, line in pairs { asin = "asin_by_atan($1, $S, $N)", acos = "acos_by_atan($1, $S)" } do
  special[name] = function(_, facts)
    facts.notes[name .. " is worked out from atan, which can change the last bits."] = true
    return { line }
  end
end

function special.i0(_, facts)
  facts.notes["a card's i0 is a series, which is 1% off at 13 and far off beyond."] = true
  return own_call(ops.i0, "$1")
end

function special.relu_min()
  return own_call(ops.threshold, "$1, float_below($2), 0")
end

function special.relu_max(call)
  local limit = call.arguments[2]
  local is_plain = limit.value and limit.value >= 0 and limit.value < 1 << 31
  return is_plain and own_call(ops.relu_max, "$1, $2") or { "relu_up_to($1, $2)" }
end

-- At run time, the logarithm takes some 10,000 cycles in software.
function special.log_with_base(call, facts)
  facts.notes["log_with_base multiplies by 1 / log(base), which can change the last bit."] = true
  local form = call.arguments[2].value and "std::integral_constant<uint32_t, %s>()" or "%s"
  return own_call(ops.scaled_log, "$1, " .. form:format "inverse_log($2)")
end

-- power_tile has only the accuracy of a bfloat16, and gives NaN for a negative power of 0.
function special.power(call, facts)
  local exponent = call.arguments[2].value
  if exponent and exponent >= 0 then
    return { call_of("power_iterative_tile_init", "power_iterative_tile($1, float_bits($2))") }
  end
  facts.notes["a negative power is the inverse of a product, which can change the last bit."] = true
  return { "whole_power($1, $2)" }
end

-- Metal's div_unary_tile only multiplies. A true division needs the divisor in a slot, which is
-- not worth full sync.
function special.div_scalar(call, facts)
  if facts.fp32_dst and sections.first_above(call, "own") < facts.capacity then
    return { "divide_by($1, $2, $S)" }
  end
  local divisor = call.arguments[2].type.kind == "float" and call.arguments[2].value
  if not (divisor and divisor ~= 0 and math.log(math.abs(divisor), 2) % 1 == 0) then
    facts.notes["div_scalar multiplies by the divisor's inverse, which can change the last bit."] =
      true
  end
  return own_call(ops.mul_scalar, "$1, inverse($2)")
end

function special.copy(_, facts, kind)
  return integers.copy(kind, facts, "$2", "$1")
end

-- The chip takes -0 for true, and has no call for integers of 16 bits.
function special.where(call, facts, kind)
  local condition = call.slots.reads[2]
  local format = integers.format_in_dst(facts.fp32_dst and kind or slots.FLOATS, facts)
  return join(
    recipe.by_kind(condition.holds, { condition }, function(held)
      return held == slots.FLOATS and own_call(ops.add_scalar, "$1, 0") or {}
    end),
    { call_of("where_tile_init", "where_tile<DataFormat::%s>($1, $2, $3, $1)", format.metal_name) }
  )
end

function special.fill_int(call, facts)
  local value = call.arguments[2].value
  return integers.fill(facts, "$1", "$2", value and value >= 0 and value < 256)
end

function special.dropout(call)
  return { call.arguments[2] and "dropout_tile($1, $2, $3)" or "dropout_kernel_init($1)" }
end

function special.typecast(call, facts, kind)
  local _, to = slots.cast_of(call)
  ---@cast to -nil
  local rounds = to == formats.bfloat16 and facts.fp32_dst
  if to.float and to ~= formats.float32 and to ~= formats.bfloat16 then
    facts.notes[("a card rounds to %s only when it packs."):format(to.name)] = true
  end
  return join(
    integers.convert(call, kind, to, facts, "$1", "$1") or {},
    rounds and integers.typecast(formats.float32, to, "$1") or {}
  )
end

---@param call tanto.Node
---@return integer # the kinds that it may have to work on, of those that it takes
local function kinds_of(call)
  local use, op = call.slots, call.primitive.sfpu
  local wanted = not op.takes_integers and slots.FLOATS
  if op.name == "typecast" then
    local from, to = slots.cast_of(call)
    if not (from and to) then
      local text = "in Metal, the formats of a typecast must be constants from 0 to %d"
      return fail(call.at, text, #formats - 1)
    end
    wanted = slots.kind_of(from)
  end
  local takes = wanted == slots.FLOATS and wanted or wanted and slots.INTEGERS or -1
  for _, slot in ipairs(use.reads) do
    if slot.holds ~= 0 and slot.holds & (takes | slots.EMPTY) == 0 then
      local text = "this slot holds %s, which %s does not take here: typecast it first"
      fail(call.at, text, takes == slots.FLOATS and "integers" or "floats", call.primitive.name)
    end
  end
  local kinds = wanted or use.reads[1] and slots.joined(use) or use.blank
  if kinds == 0 and use.reads[1].holds ~= 0 then
    fail(call.at, "one of these slots holds integers and the other floats: typecast one")
  end
  return kinds
end

---@param call tanto.Node
---@param facts tanto.KernelFacts
---@return tanto.Step
local function sfpu(call, facts)
  local op, reads = call.primitive.sfpu, call.slots.reads
  local deciding = { reads[1], reads[2] and reads[#reads] }
  return recipe.step(recipe.by_kind(kinds_of(call), deciding, function(kind)
    local arguments = op.shape == "pair" and ("$1, %s, $1"):format(reads[2].text)
      or call.arguments[2] and "$1, $2"
      or "$1"
    local list = special[op.name] and special[op.name](call, facts, kind)
      or kind == slots.FLOATS and own_call(op, arguments)
      or integers.op(call, kind, facts)
    local may_carry = kind ~= slots.FLOATS and CARRIES[op.name]
    return join(recipe.zeroes(reads, kind), list, may_carry and integers.cut(facts, "$1") or {})
  end))
end

return sfpu
