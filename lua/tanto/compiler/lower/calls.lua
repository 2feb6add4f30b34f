-- Lowers calls, print and assert.
local fold = require "tanto.compiler.fold"
local primitives = require "tanto.util.primitives"
local types = require "tanto.compiler.types"

---@class tanto.Lowering
local Lowering = require "tanto.compiler.lower.builder"

local rules, named = Lowering.rules, types.named

---The catalogue has a separate primitive for untilizing with a width that is not a constant.
---@param call tanto.Node
---@return integer
local function number_of(call)
  local primitive = call.primitive
  if primitive.moves_rows and not call.arguments[call.receiver and 1 or 2].value then
    local others = primitives.find("compilers", call.receiver and "math", primitive.name)
    for _, other in ipairs(others or {}) do
      primitive = #other.parameters == #call.arguments and other or primitive
    end
  end
  return primitive.number
end

---A struct is passed as the address of a copy, and is returned through a hidden first argument.
function rules.call(lowering, node, into)
  local type, at, values = node.type, node.at, {}
  local place = types.is_aggregate(type) and lowering:reserve(type.bytes, at)
  if place then
    values[1] = lowering:address(place, at)
  elseif node.receiver then
    local receiver = lowering:lower(node.receiver)
    values[1] = node.receiver.type.kind ~= "math" and receiver or nil
  end
  for _, argument in ipairs(node.arguments) do
    local is_copied = types.is_aggregate(argument.type)
    table.insert(
      values,
      is_copied and lowering:address(lowering:temporary(argument), at) or lowering:lower(argument)
    )
  end
  if node.indexes_local and lowering.unit.locals then
    return lowering:index_local(node, values, into)
  end
  local call = node.primitive and { op = "ecall", number = number_of(node), at = at }
    or { op = "call", routine = lowering.unit.routines[node.callee], at = at }
  local has_result = type.kind ~= "void" and not place
  return lowering:invoke(call, values, has_result and (into or lowering.fresh(type)) or nil)
    or place
    or nil
end

-- As sim/api/runtime/diagnostics.c reads them: each item is its kind, then two words.
local ITEM_BYTES = 12
local kinds = { text = 0, signed = 1, unsigned = 2, hex = 3, bool = 4, float = 5, double = 6 }

---@param item { source: tanto.Node, in_hex: boolean? }
---@return string kind
---@return tanto.Operand
function Lowering:printed(item)
  local source = item.source
  local type, at = source.type, source.at
  if source.tag == "string" then
    local place = self:static(source.text, function()
      return source.text
    end, at)
    return "text", { low = place.base, high = { constant = #source.text } }
  elseif type.kind == "float" then
    type = types.promote(type)
    return type.name, self:widen(self:lower(fold.convert(source, type)), type, at)
  end
  local kind = item.in_hex and "hex" or type == named.bool and "bool" or type.signed and "signed"
  type = item.in_hex and named["uint" .. type.bytes * 8] or type
  return kind or "unsigned", self:widen(self:lower(fold.convert(source, type, true)), type, at)
end

---@param routine string
---@param items { source: tanto.Node, in_hex: boolean? }[]
---@param at tanto.Place
function Lowering:report(routine, items, at)
  local list = self:reserve(#items * ITEM_BYTES, at)
  for i, item in ipairs(items) do
    local place, kind, words = self.beyond(list, (i - 1) * ITEM_BYTES), self:printed(item)
    self:store(place, { constant = kinds[kind] }, named.uint32, at)
    self:store(self.beyond(place, 4), words, named.uint64, at)
  end
  self:runtime(routine, { self:address(list, at), { constant = #items } }, at)
end

function rules.print(lowering, node)
  lowering:report("tanto_print", node.items, node.at)
end

function rules.assert(lowering, node)
  local holds, text = {}, ("assert(%s) failed%s"):format(node.text, node.items[1] and ":" or "")
  local items = { { source = { tag = "string", text = text, at = node.at } } }
  lowering:branch(node.condition, true, holds)
  lowering:report("tanto_assert", table.move(node.items, 1, #node.items, 2, items), node.at)
  lowering:place(holds)
end
