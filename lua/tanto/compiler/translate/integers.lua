-- The recipes for slots that hold integers, and for conversions. A 32-bit DST keeps every integer as
-- an int32 or a uint32, and a 16-bit one as a uint16.
--
-- Metal's eqz_tile_int32, ltz_tile_int32 and their like load a slot as a sign and a magnitude, and
-- so take INT32_MIN for 0. The calls here load its bits.
local fail = require("tanto.compiler.diagnostic").fail
local formats = require("tanto.tables").formats
local recipe = require "tanto.compiler.translate.recipe"
local slots = require "tanto.compiler.translate.slots"

local call_of, join = recipe.call, recipe.join

local integers = {}

---@param kind integer
---@param facts tanto.KernelFacts
---@return tanto.FormatRow # in which DST keeps that kind
function integers.format_in_dst(kind, facts)
  if kind == slots.FLOATS then
    return facts.fp32_dst and formats.float32 or formats.bfloat16
  end
  return not facts.fp32_dst and formats.uint16
    or kind == slots.SIGNED and formats.int32
    or formats.uint32
end

---@param facts tanto.KernelFacts
---@return string # the template argument of the calls that treat signed and unsigned alike
local function typed(facts)
  return ("<DataFormat::%s>"):format(integers.format_in_dst(slots.SIGNED, facts).metal_name)
end

---@param from tanto.FormatRow
---@param to tanto.FormatRow
---@param slot string
---@return tanto.Recipe
function integers.typecast(from, to, slot)
  local pair = "<uint32_t(DataFormat::%s), uint32_t(DataFormat::%s)>"
  pair = pair:format(from.metal_name, to.metal_name)
  return { call_of("typecast_tile_init" .. pair, "typecast_tile%s(%s)", pair, slot) }
end

---@param kind integer
---@param facts tanto.KernelFacts
---@param from string
---@param to string
---@return tanto.Recipe
function integers.copy(kind, facts, from, to)
  local format = integers.format_in_dst(kind == slots.FLOATS and kind or slots.SIGNED, facts)
  local form = "copy_dest_values<DataFormat::%s>(%s, %s)"
  return {
    from ~= to and call_of("copy_dest_values_init", form, format.metal_name, from, to) or nil,
  }
end

---@param name "add"|"sub"|"rsub"|"mul"
---@param facts tanto.KernelFacts
---@param arguments string three slots
---@return tanto.Recipe
function integers.arithmetic(name, facts, arguments)
  local init = name .. "_int_tile_init" .. (name == "mul" and typed(facts) or "")
  return { call_of(init, "%s_int_tile%s(%s)", name, typed(facts), arguments) }
end

---@param slot string in a 32-bit DST
---@param value string
---@return tanto.Recipe
function integers.add_scalar(slot, value)
  return { call_of("binop_with_scalar_tile_init", "add_unary_tile_int32(%s, %s)", slot, value) }
end

---fill_tile_int stores 32 bits, so a 16-bit DST gets its integers by way of bfloat16.
---@param facts tanto.KernelFacts
---@param slot string
---@param value string
---@param is_byte boolean?
---@return tanto.Recipe
function integers.fill(facts, slot, value, is_byte)
  if facts.fp32_dst then
    return { call_of("fill_tile_init", "fill_tile_int(%s, %s)", slot, value) }
  end
  return { (is_byte and "fill_byte(%s, %s)" or "fill_uint16(%s, %s, $S)"):format(slot, value) }
end

---@param facts tanto.KernelFacts
---@param slot string
---@return tanto.Recipe # that wraps a result as Tanto's DST does, where the card's is wider
function integers.cut(facts, slot)
  return { facts.wraps and facts.fp32_dst and ("keep_low_bits(%s, 16)"):format(slot) or nil }
end

---@param name string
---@param bound integer
---@return tanto.Recipe
local function limit(name, bound)
  local form = "unary_%s_int32_tile($1, %s)"
  local text = bound < 0 and ("uint32_t(%d)"):format(bound) or bound
  return { call_of(("unary_%s_tile_init"):format(name), form, name, text) }
end

---@param name "eqz"|"nez"
---@param facts tanto.KernelFacts
---@return tanto.Recipe
local function test(name, facts)
  if name == "eqz" and facts.fp32_dst then -- eqz_tile_uint32 ignores the top bit
    return { call_of("logical_not_unary_tile_init", "logical_not_unary_tile_uint32($1)") }
  end
  return { call_of(name .. "_tile_init", "%s_tile_uint%d($1)", name, facts.fp32_dst and 32 or 16) }
end

local SIGN_BIT = { call_of("signbit_tile_init", "signbit_tile_int32($1)") }

---By the name of an op on one slot.
---@type table<string, fun(is_signed: boolean, facts: tanto.KernelFacts): tanto.Recipe>
local unary = {}

function unary.abs(is_signed)
  return { is_signed and call_of("abs_tile_init", "abs_tile_int32($1)") or nil }
end

function unary.negative(_, facts)
  return facts.fp32_dst
      and { call_of("rsub_unary_int32_tile_init", "rsub_unary_int32_tile($1, 0)") }
    or join(integers.fill(facts, "$S", "0", true), integers.arithmetic("sub", facts, "$S, $1, $1"))
end

function unary.square(_, facts)
  return integers.arithmetic("mul", facts, "$1, $1, $1")
end

function unary.relu(is_signed)
  return is_signed and limit("max", 0) or {}
end

function unary.sign(is_signed, facts)
  return is_signed and join(limit("max", -1), limit("min", 1)) or test("nez", facts)
end

function unary.eqz(_, facts)
  return test("eqz", facts)
end
unary.logical_not = unary.eqz

function unary.nez(_, facts)
  return test("nez", facts)
end

function unary.ltz(is_signed, facts)
  return is_signed and SIGN_BIT or integers.fill(facts, "$1", "0", true)
end
unary.signbit = unary.ltz

function unary.gez(is_signed, facts)
  return is_signed and join(SIGN_BIT, test("eqz", facts)) or integers.fill(facts, "$1", "1", true)
end

function unary.gtz(is_signed, facts)
  return join(unary.relu(is_signed, facts), test("nez", facts))
end

function unary.lez(is_signed, facts)
  return join(unary.relu(is_signed, facts), test("eqz", facts))
end

---@param call tanto.Node of an SFPU method that takes integers
---@param kind integer
---@param facts tanto.KernelFacts
---@return tanto.Recipe
function integers.op(call, kind, facts)
  local op, reads = call.primitive.sfpu, call.slots.reads
  if unary[op.name] then
    return unary[op.name](kind == slots.SIGNED, facts)
  end
  local name, pair = op.name:match "^(.*)_dst$", "$1, " .. reads[2].text
  if name ~= "max" and name ~= "min" then
    return integers.arithmetic(name, facts, pair .. ", $1")
  elseif kind == slots.UNSIGNED and not facts.wraps then
    -- pick_unsigned changes the other slot for a moment, so a slot that may be packed is copied.
    local other = call.follows_pack and not facts.full_sync and "$S" or reads[2].text
    local line = ("pick_unsigned<%s>($1, %s)"):format(name == "max", other)
    return join(integers.copy(kind, facts, reads[2].text, other), { line })
  end
  return { call_of(op.init, "binary_%s_int32_tile(%s, $1)", name, pair) }
end

---@param bits integer
---@param facts tanto.KernelFacts
---@param from string
---@param to string
---@return tanto.Recipe # that keeps so many low bits
local function wrap(bits, facts, from, to)
  if from == to and facts.fp32_dst then
    return { ("keep_low_bits(%s, %d)"):format(to, bits) }
  end
  local mask = from == to and "$S" or to
  local form = "bitwise_and_binary_tile%s(%s, %s, %s)"
  return join(
    integers.fill(facts, mask, ("0x%X"):format((1 << bits) - 1), true),
    { call_of("binary_bitwise_tile_init", form, typed(facts), from, mask, to) }
  )
end

---@param to tanto.FormatRow
---@param facts tanto.KernelFacts
---@param slot string
---@return tanto.Recipe
local function from_floats(to, facts, slot)
  local held = integers.format_in_dst(slots.kind_of(to), facts)
  local highest = ("float_bits(%d)"):format((1 << to.bits) - 1)
  return join(
    {
      to.bits < held.bits
          and call_of("unary_min_tile_init", "unary_min_tile(%s, %s)", slot, highest)
        or nil,
    },
    -- Only the conversion to uint16 rounds to nearest.
    { held.bits == 16 and call_of("rounding_op_tile_init", "trunc_tile(%s)", slot) or nil },
    integers.typecast(integers.format_in_dst(slots.FLOATS, facts), held, slot)
  )
end

---Converts by Tanto's rules: floats go towards 0 and saturate, and integers wrap.
---@param call tanto.Node
---@param kind integer of the slot `from`
---@param format tanto.FormatRow
---@param facts tanto.KernelFacts
---@param from string
---@param to string
---@return tanto.Recipe? # nil if no value would change
function integers.convert(call, kind, format, facts, from, to)
  local held, copy = integers.format_in_dst(kind, facts), integers.copy(kind, facts, from, to)
  if format == formats.int8 then
    fail(call.at, "a card has no conversion to int8")
  elseif not format.float and format.bits == 32 and facts.wraps then
    fail(call.at, "a card keeps %s only in a 32-bit DST: use a math<%s>", format.name, format.name)
  elseif format.float then
    local float = integers.format_in_dst(slots.FLOATS, facts)
    if held == formats.uint32 and not facts.wraps then
      facts.notes["a card may round a uint32 above INT32_MAX to the next float."] = true
    end
    return not held.float and join(copy, integers.typecast(held, float, to)) or nil
  elseif held.float then
    facts.notes["on a card, NaN does not become 0 when it is converted to an integer."] = true
    if format == formats.int32 and from == to then
      return { ("saturate_to_int32(%s, $S)"):format(to) }
    elseif format == formats.int32 then
      facts.notes["a card packs a float above INT32_MAX as INT32_MIN, unless it is typecast first."] =
        true
    end
    return join(copy, from_floats(format, facts, to))
  end
  return format.bits < held.bits and wrap(format.bits, facts, from, to) or nil
end

return integers
