-- Finds spare DST slots for the calls that need some. A section is the life of one math object, and
-- a slot is spare if nothing in the section can name it. If too few are, the kernel is run in full
-- sync, which doubles DST.
local fail = require("tanto.compiler.diagnostic").fail
local tree = require "tanto.compiler.tree"

---@class tanto.Section
---@field acquire tanto.Node
---@field calls tanto.Node[] of math methods
---@field late_calls tanto.Node[] the calls that may follow a pack
---@field own integer the number of slots that the calls can name
---@field top integer that number, plus the spare slots given out

local sections = {}

---@param node tanto.Node
---@return number
local function largest(node)
  if node.tag == "choice" then
    return math.max(largest(node.yes), largest(node.no))
  end
  return node.tag == "convert" and largest(node.operand)
    or node.value and node.value >= 0 and node.value
    or math.huge
end

---@param call tanto.Node of a math method
---@param capacity integer
---@return integer # one more than the highest slot that it can name
local function reach(call, capacity)
  local primitive, arguments, most = call.primitive, call.arguments, 0
  if primitive.moves_rows then
    most = largest(arguments[1]) * (arguments[3] and largest(arguments[2]) or 1)
  end
  local takes_next = primitive.sfpu and primitive.sfpu.shape == "pair" and #arguments == 1
  for i, parameter in ipairs(primitive.parameters) do
    if parameter.is_slot then
      most = math.max(most, largest(arguments[i]) + (takes_next and 2 or 1))
    end
  end
  return most < math.huge and most or capacity
end

---@param call tanto.Node of a math method
---@return boolean
local function is_pack(call)
  return call.arguments[#call.arguments].type.kind == "pipe"
end

---@param statements tanto.Node[]
---@param first integer
---@param last integer
---@return tanto.Node[] # the calls of math methods that those can make
local function calls_in(statements, first, last)
  local calls, seen = {}, {}
  local function visit(node)
    if node.slots then
      calls[#calls + 1] = node
    elseif node.callee and not seen[node.callee] then
      seen[node.callee] = true
      visit(node.callee.body)
    end
    tree.each_child(node, visit)
  end
  for i = first, last do
    visit(statements[i])
  end
  return calls
end

---@param statements tanto.Node[]
---@param first integer
---@return tanto.Node[] # the calls from the first of the statements that packs
local function calls_from_first_pack(statements, first)
  for i = first, #statements do
    for _, call in ipairs(calls_in(statements, i, i)) do
      if is_pack(call) then
        return calls_in(statements, i, #statements)
      end
    end
  end
  return {}
end

---A packed slot is never written again. So a pack can convert the slot itself, unless that may
---then be read, or be packed to another format.
---@param section tanto.Section
---@return boolean
local function keeps_packed(section)
  local format, packed, borrowed = nil, {}, {}
  for _, call in ipairs(section.late_calls) do
    local packs, last = is_pack(call), call.arguments[#call.arguments].type
    if packs and last.element ~= (format or last.element) then
      return true
    end
    format = packs and last.element or format
    local writes, set = call.slots.writes or {}, packs and packed or borrowed
    for _, slot in ipairs(call.slots.reads) do
      if slot ~= writes and not (slot.key and slot.key == writes.key) then
        set[type(slot.key) == "number" and slot.key or "any"] = true
      end
    end
  end
  for slot in pairs(borrowed) do
    if slot == "any" or packed[slot] or packed.any then
      return true
    end
  end
  return false
end

---Sections that share a pack, through a function, must convert in the same way.
---@param section tanto.Section
local function make_packs_copy(section)
  for _, call in ipairs(section.calls) do
    if is_pack(call) and not call.packs_copy then
      call.packs_copy = true
      for _, other in ipairs(call.sections) do
        make_packs_copy(other)
      end
    end
  end
end

---@param statements tanto.Node[]
---@param first integer the position of the math object
---@param capacity integer
---@return tanto.Section
local function section_of(statements, first, capacity)
  local section = {
    acquire = statements[first],
    calls = calls_in(statements, first + 1, #statements),
    late_calls = calls_from_first_pack(statements, first + 1),
    own = 0,
  }
  for _, call in ipairs(section.calls) do
    table.insert(call.sections, section)
    section.own = math.max(section.own, reach(call, capacity))
  end
  for _, call in ipairs(section.late_calls) do
    call.follows_pack = true
  end
  section.top = section.own
  return section
end

---Gives each call of a math method its `sections` and `follows_pack`, and sets `packs_copy` on the
---packs that must leave their slots as they are.
---@param functions tanto.Node[]
---@param calls tanto.Node[]
---@param capacity integer the slots that the kernel may use
---@return tanto.Section[]
function sections.find(functions, calls, capacity)
  local list = {}
  local function visit(node)
    for i, statement in ipairs(node.statements or {}) do
      list[#list + 1] = statement.tag == "acquire" and section_of(node.statements, i, capacity)
        or nil
    end
    tree.each_child(node, visit)
  end
  for _, call in ipairs(calls) do
    call.sections = {}
  end
  for _, definition in ipairs(functions) do
    visit(definition.body)
  end
  for _, section in ipairs(list) do
    if keeps_packed(section) then
      make_packs_copy(section)
    end
  end
  return list
end

---@param call tanto.Node
---@param bound "own"|"top"
---@return integer # the first slot above that bound in all its sections
function sections.first_above(call, bound)
  local first = 0
  for _, section in ipairs(call.sections) do
    first = math.max(first, section[bound])
  end
  return first
end

---@param call tanto.Node
---@param first integer
---@param count integer
---@param limit integer
local function take(call, first, count, limit)
  if first + count > limit then
    local text =
      "on a card, %s needs %d spare DST slot%s here, and only %d of %d are left: use fewer slots"
    local left = math.max(0, limit - first)
    fail(call.at, text, call.primitive.name, count, count > 1 and "s" or "", left, limit)
  end
  for _, section in ipairs(call.sections) do
    section.top = math.max(section.top, first + count)
  end
  for i, line in ipairs(call.metal.lines) do
    call.metal.lines[i] = line:gsub("%$S", first):gsub("%$N", first + 1)
  end
end

---Numbers the spare slots in the calls' lines. Calls share their scratch slots. All packs come
---after all of a section's math, so a pack that converts a copy needs slots that no call reuses.
---@param calls tanto.Node[]
---@param capacity integer
---@param limit integer the slots in full sync
function sections.allot(calls, capacity, limit)
  for _, keeps in ipairs { false, true } do
    for _, call in ipairs(calls) do
      local text, copies = call.slots and table.concat(call.metal.lines) or "", call.metal.copies
      if text:find "%$S" and keeps == (copies ~= nil) then
        local count = copies == "each" and reach(call, capacity) or text:find "%$N" and 2 or 1
        take(call, sections.first_above(call, keeps and "top" or "own"), count, limit)
      end
    end
  end
end

return sections
