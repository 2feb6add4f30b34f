-- Works out what each DST slot may hold at each call. Tanto's methods know that when they run, but
-- the chip has other calls for floats and for each kind of integer, and its SFPU cannot read a slot
-- that is empty.
local flow = require "tanto.compiler.translate.flow"
local formats = require("tanto.tables").formats
local tree = require "tanto.compiler.tree"

---One of the slots that a call names.
---@class tanto.Slot
---@field text string as a template spells it
---@field key integer|tanto.Node? its number, or the variable that has it
---@field holds integer a set of the kinds below, before the call

---@class tanto.SlotUse
---@field reads tanto.Slot[]
---@field writes tanto.Slot?
---@field gives integer? the kinds that it writes, unless they follow from what it reads
---@field blank integer? the kind of zero that empty slots alone stand for

local EMPTY, FLOATS, UNSIGNED, SIGNED = 1, 2, 4, 8
local PARTIAL = 16 -- with another kind: a reduction has left only a part of it defined
local MOST_SLOTS = 16

local slots =
  { EMPTY = EMPTY, FLOATS = FLOATS, UNSIGNED = UNSIGNED, SIGNED = SIGNED, PARTIAL = PARTIAL }
slots.INTEGERS = UNSIGNED | SIGNED

---@param format tanto.FormatRow
---@return integer
function slots.kind_of(format)
  return format.float and FLOATS or format.signed and SIGNED or UNSIGNED
end

---@param call tanto.Node
---@return tanto.FormatRow? from
---@return tanto.FormatRow? to
function slots.cast_of(call)
  local name, arguments = call.primitive.name, call.arguments
  if name == "typecast" then
    return formats[(arguments[2].value or -1) + 1], formats[(arguments[3].value or -1) + 1]
  elseif name == "cast_bf16_u16" then
    return formats.bfloat16, formats.uint16
  end
  return formats.uint16, formats.bfloat16
end

---Signed wins over unsigned, an empty slot takes its partner's kind, and floats pair only with floats.
---@param use tanto.SlotUse whose first and last reads decide
---@return integer # the kinds in which the SFPU may have to work on them
function slots.joined(use)
  local a, b = use.reads[1].holds, use.reads[#use.reads].holds
  local function pair(kind, partners)
    return (a & kind ~= 0 and b & partners ~= 0 or b & kind ~= 0 and a & partners ~= 0) and kind
      or 0
  end
  return pair(FLOATS, FLOATS | EMPTY)
    | pair(UNSIGNED, UNSIGNED | EMPTY)
    | pair(SIGNED, SIGNED | UNSIGNED | EMPTY)
    | (a & b & EMPTY ~= 0 and use.blank or 0)
end

---@param argument tanto.Node
---@param position integer
---@return tanto.Slot
local function slot_of(argument, position)
  local variable = (argument.tag == "convert" and argument.operand or argument).variable
  local is_own = variable and not (variable.by_reference or variable.is_static)
  local number = argument.value and argument.value < MOST_SLOTS and argument.value
  return { text = "$" .. position, key = number or is_own and variable or nil, holds = 0 }
end

---@param call tanto.Node of an SFPU method
---@param named tanto.Slot[]
---@param wide boolean
---@return tanto.SlotUse
local function sfpu_use(call, named, wide)
  local op, first = call.primitive.sfpu, named[1]
  if op.name == "copy" then
    return { reads = { named[2] }, writes = first }
  elseif op.name == "where" then
    return { reads = { named[2], first, named[3] }, writes = first }
  elseif op.name == "fill" then
    return { reads = {}, writes = first, gives = FLOATS }
  elseif op.name == "fill_int" then
    local value = call.arguments[2].value
    local gives = not value and SIGNED | UNSIGNED or value < 0 and SIGNED or UNSIGNED
    return { reads = {}, writes = first, gives = wide and gives or UNSIGNED }
  elseif op.name == "typecast" then
    local _, to = slots.cast_of(call)
    return { reads = named, writes = first, gives = to and slots.kind_of(to) or FLOATS }
  elseif op.shape == "pair" and not named[2] then
    named[2] = { text = "@1 + 1", key = call.arguments[1].value and first.key, holds = 0 }
    named[2].key = named[2].key and named[2].key + 1
  end
  return { reads = named, writes = first, gives = not op.takes_integers and FLOATS or nil }
end

---@param call tanto.Node of a math method
---@param wide boolean
---@return tanto.SlotUse
local function use_of(call, wide)
  local primitive, named, from_pipes = call.primitive, {}, 0
  for i, argument in ipairs(call.arguments) do
    if primitive.parameters[i].is_slot then
      named[#named + 1] = slot_of(argument, i)
    elseif argument.type.kind == "pipe" then
      from_pipes = math.max(from_pipes, slots.kind_of(formats[argument.type.element.format]))
    end
  end
  if primitive.sfpu then
    return sfpu_use(call, named, wide)
  elseif primitive.moves_rows then
    local across, down = call.arguments[1].value, not call.arguments[3] and 1
    down = down or call.arguments[2].value
    for i = 1, across and down and math.min(across * down, MOST_SLOTS) or 0 do
      named[i] = { text = "slot", key = i - 1, holds = 0 }
    end
    return { reads = named[1] and named or { { text = "slot", holds = 0 } } }
  elseif from_pipes == 0 or primitive.parameters[1].is_slot then
    return { reads = named }
  end
  local reduces = primitive.name:find "^reduce_"
  local accumulates = reduces or primitive.name:find "^mul" or primitive.name == "matmul"
  local gives = from_pipes | (reduces and PARTIAL or 0)
  return { reads = accumulates and named or {}, writes = named[1], gives = gives }
end

-- A state has the kinds of each slot by its number. The slot that a variable last named for writing
-- is kept apart, as `focus` and `in_focus`, so that `m.copy(p, i, i); m.abs(i)` is known exactly.

---@param state table
local function blur(state)
  for slot = 0, state.focus and MOST_SLOTS - 1 or -1 do
    state[slot] = state[slot] | state.in_focus
  end
  state.focus, state.in_focus = nil, nil
end

---@param state table
---@param key integer|tanto.Node?
---@return integer
local function read(state, key)
  local kinds = state.in_focus or 0
  if key and key == state.focus then
    return kinds
  end
  for slot = 0, MOST_SLOTS - 1 do
    kinds = kinds | ((slot == key or type(key) ~= "number") and state[slot] or 0)
  end
  return kinds
end

---@param state table
---@param key integer|tanto.Node?
---@param kinds integer
local function write(state, key, kinds)
  if type(key) == "number" then
    state[key], state.in_focus = kinds, state.focus and state.in_focus | kinds
    return
  elseif key ~= state.focus then
    blur(state)
  end
  state.focus, state.in_focus = key or true, kinds
  if not key then
    blur(state)
  end
end

---@param state table
---@return table
local function cleared(state)
  for slot = 0, MOST_SLOTS - 1 do
    state[slot] = EMPTY
  end
  state.focus, state.in_focus = nil, nil
  return state
end

---@param use tanto.SlotUse
---@return integer # the kinds that it may write
function slots.result(use)
  local kinds = use.gives or slots.joined(use)
  for _, slot in ipairs(use.reads) do
    kinds = kinds | slot.holds & PARTIAL
  end
  return kinds
end

local analysis = {}

function analysis.meet(a, b)
  local state, other = table.move(a, 0, MOST_SLOTS - 1, 0, {}), a.focus ~= b.focus
  local blurred = other and (a.in_focus or 0) | (b.in_focus or 0) or 0
  for slot = 0, MOST_SLOTS - 1 do
    state[slot] = state[slot] | b[slot] | blurred
  end
  if a.focus and not other then
    state.focus, state.in_focus = a.focus, a.in_focus | b.in_focus
  end
  return state
end

function analysis.leave(node, state)
  local use, changed = node.slots, node.tag == "declare" and node or node.target
  if use then
    for _, slot in ipairs(use.reads) do
      slot.holds = slot.holds | read(state, slot.key)
    end
    if use.writes then
      write(state, use.writes.key, slots.result(use))
    end
  elseif node.tag == "acquire" then
    cleared(state)
  elseif node.callee then
    blur(state)
  elseif changed and state.focus then
    local variable = changed.variable
    if not variable or variable == state.focus or variable.by_reference then
      blur(state)
    end
  end
end

function analysis.follows(callee)
  if callee.has_slots == nil then
    callee.has_slots = true -- the answer for a recursive call
    callee.has_slots = tree.any(callee.body, function(node)
      return node.slots or node.callee and analysis.follows(node.callee)
    end)
  end
  return callee.has_slots
end

function analysis.resume(_, after)
  local state = analysis.meet(after, after)
  blur(state)
  return state
end

---Gives each call of a math method its `slots`.
---@param functions tanto.Node[] `kernel` first
---@param calls tanto.Node[]
---@param wide boolean whether Tanto's DST has 32 bits
function slots.follow(functions, calls, wide)
  local kinds = 0
  for _, call in ipairs(calls) do
    call.slots = call.receiver and call.receiver.type.kind == "math" and use_of(call, wide) or nil
    kinds = kinds | (call.slots and call.slots.gives or 0)
  end
  for _, call in ipairs(calls) do
    if call.slots then
      call.slots.blank = kinds == 0 and FLOATS or kinds & -kinds
    end
  end
  flow(functions, cleared {}, analysis)
end

return slots
