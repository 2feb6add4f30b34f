-- Lowers arithmetic, conversions and comparisons. What the cores lack becomes a runtime call.
local types = require "tanto.compiler.types"

---@class tanto.Lowering
local Lowering = require "tanto.compiler.lower.builder"

local rules, ZERO, named = Lowering.rules, Lowering.ZERO, types.named

---A register holds a narrow integer extended to 32 bits, and a bfloat16 as its 16 bits.
---@param word tanto.Operand
---@param type tanto.Type
---@param at tanto.Place
---@param into tanto.Operand?
---@return tanto.Operand
function Lowering:narrow(word, type, at, into)
  if type.bits >= 32 then
    return word
  elseif type.bits <= 8 and not type.signed then
    return self:compute("and", word, { constant = (1 << type.bits) - 1 }, at, into)
  end
  local spare = { constant = 32 - type.bits }
  local raised = self:compute("sll", word, spare, at)
  return self:compute(type.signed and "sra" or "srl", raised, spare, at, into)
end

---@param integer tanto.Operand
---@param type tanto.Type
---@param at tanto.Place
---@return tanto.Operand # of 64 bits
function Lowering:widen(integer, type, at)
  if integer.low then
    return integer
  end
  return {
    low = integer,
    high = type.signed and self:compute("sra", integer, { constant = 31 }, at) or ZERO,
  }
end

---@param type tanto.Type
---@return string # libgcc's name for it
local function mode(type)
  return (type.bits == 64 and "d" or "s") .. (type.kind == "float" and "f" or "i")
end

function rules.convert(lowering, node, into)
  local from, to, at = node.operand.type, node.type, node.at
  local operand = lowering:lower(node.operand)
  local function call(name)
    return lowering:runtime(name, { operand }, at, lowering.fresh(to))
  end
  if from == named.bfloat16 then
    return lowering:compute("sll", operand, { constant = 16 }, at, into)
  elseif types.is_short_float(from) or types.is_short_float(to) then
    return call(to == named.float and "__from_" .. from.name or "__to_" .. to.name)
  elseif from.kind == "float" and to.kind == "float" then
    return call(to.bits == 32 and "__truncdfsf2" or "__extendsfdf2")
  elseif to.kind == "float" then
    return call("__float" .. (from.signed and "" or "un") .. mode(from) .. mode(to))
  elseif from.kind == "float" then
    local name = "__fix" .. (types.promote(to).signed and "" or "uns") .. mode(from) .. mode(to)
    return lowering:narrow(call(name), to, at, into)
  elseif to.bits == 64 then
    return lowering:widen(operand, from, at)
  end
  local low, high = types.range(to)
  local from_low, from_high = types.range(from)
  local fits = low <= from_low and from_high <= high
  return fits and operand or lowering:narrow(operand.low or operand, to, at, into)
end

function rules.reinterpret(lowering, node, into)
  local operand = lowering:lower(node.operand)
  local is_same = not node.type.signed == not node.operand.type.signed
  return is_same and operand or lowering:narrow(operand, node.type, node.at, into)
end

function rules.negate(lowering, node, into)
  local operand = lowering:lower(node.operand)
  local top =
    lowering:compute("xor", operand.high or operand, { constant = 1 << 31 }, node.at, into)
  return operand.low and { low = operand.low, high = top } or top
end

local operations = {
  ["+"] = "add",
  ["-"] = "sub",
  ["*"] = "mul",
  ["/"] = "div",
  ["%"] = "rem",
  ["&"] = "and",
  ["|"] = "or",
  ["^"] = "xor",
  ["<<"] = "sll",
  [">>"] = "sra",
}
local unsigned_forms = { div = "divu", rem = "remu", sra = "srl" }
local wide_routines = {
  mul = "__muldi3",
  div = "__divdi3",
  divu = "__udivdi3",
  rem = "__moddi3",
  remu = "__umoddi3",
  sll = "__ashldi3",
  srl = "__lshrdi3",
  sra = "__ashrdi3",
}

function rules.arithmetic(lowering, node, into)
  local type, at, op = node.type, node.at, operations[node.operator]
  local a, b = lowering:lower(node.left), lowering:lower(node.right)
  if type.kind == "float" then
    return lowering:runtime(
      "__" .. op .. mode(type) .. "3",
      { a, b },
      at,
      into or lowering.fresh(type)
    )
  end
  op = not type.signed and unsigned_forms[op] or op
  if type.bits == 32 then
    return lowering:compute(op, a, b, at, into)
  elseif wide_routines[op] then
    return lowering:runtime(wide_routines[op], { a, b }, at, lowering.fresh(type))
  end
  local low, high = lowering:compute(op, a.low, b.low, at), lowering:compute(op, a.high, b.high, at)
  local carry = op == "add" and lowering:compute("sltu", low, a.low, at)
    or op == "sub" and lowering:compute("sltu", a.low, b.low, at)
  return { low = low, high = carry and lowering:compute(op, high, carry, at) or high }
end

local relations =
  { ["=="] = "eq", ["!="] = "ne", ["<"] = "lt", ["<="] = "le", [">"] = "gt", [">="] = "ge" }
local negated = { eq = "ne", ne = "eq", lt = "ge", ge = "lt", gt = "le", le = "gt" }
local mirrored = { gt = "lt", le = "ge" }

---Jumps to `label` if a comparison's value is `when`.
---@param node tanto.Node
---@param when boolean
---@param label table
function Lowering:branch_on_comparison(node, when, label)
  local type, at, relation = node.left.type, node.at, relations[node.operator]
  local a, b, signed = self:lower(node.left), self:lower(node.right), type.signed
  if type.kind == "float" then
    a, b, signed = self:runtime("__" .. relation .. mode(type) .. "2", { a, b }, at, {}), ZERO, true
  end
  relation = when and relation or negated[relation]
  if mirrored[relation] then
    relation, a, b = mirrored[relation], b, a
  end
  local op = "b" .. relation
  local unsigned_op = (relation == "eq" or relation == "ne") and op or op .. "u"
  if not a.low then
    self:add { op = signed and op or unsigned_op, a = a, b = b, label = label, at = at }
    return
  end
  local by_high, done = {}, {}
  self:add { op = "bne", a = a.high, b = b.high, label = by_high, at = at }
  self:add { op = unsigned_op, a = a.low, b = b.low, label = label, at = at }
  self:jump(done, at)
  self:place(by_high)
  self:add { op = signed and op or unsigned_op, a = a.high, b = b.high, label = label, at = at }
  self:place(done)
end
