-- From allocated three-address code to RV32IM.
--
-- The first ten words of a call go in a0 onwards, as an ecall's do, and the rest on the stack.
-- From sp upwards a frame holds: those further words, the slots, the variables and the saved registers.
local Assembler = require "tanto.compiler.assemble"
local limits = require "tanto.compiler.limits"

local RA, SP, T0, T1, T2, A0 = 1, 2, 5, 6, 7, 10
local REGISTER_ARGUMENTS = 10
local WORD = { bytes = 4 }

local commutes = { add = true, ["and"] = true, ["or"] = true, xor = true }
local shifts = { sll = true, srl = true, sra = true }

---@class tanto.Emitter
---@field out tanto.Assembler
---@field slots_at integer
---@field variables_at integer
---@field saved_at integer
---@field frame_bytes integer
---@field saved integer[]
---@field detours { instruction: tanto.Instruction, rd: integer, back: table }[] for bad indices
local Emitter = {}
Emitter.__index = Emitter

---@param rd integer
---@param base integer
---@param offset integer
function Emitter:add_offset(rd, base, offset)
  if Assembler.is_small(offset) then
    self.out:immediate("add", rd, base, offset)
  else
    self.out:constant(T0, offset)
    self.out:operate("add", rd, base, T0)
  end
end

---@param access "load"|"store"
---@param register integer
---@param base integer
---@param offset integer
---@param type tanto.Type? if not a word
function Emitter:memory(access, register, base, offset, type)
  if not Assembler.is_small(offset) then
    self:add_offset(T0, base, offset)
    base, offset = T0, 0
  end
  self.out[access](self.out, register, base, offset, type or WORD)
end

---@param operand tanto.Operand
---@param scratch integer where to bring it, unless it is in a register
---@return integer
function Emitter:read(operand, scratch)
  if operand.register or operand.constant == 0 then
    return operand.register or 0
  elseif operand.constant then
    self.out:constant(scratch, operand.constant)
  else
    self:memory("load", scratch, SP, self.slots_at + 4 * operand.slot)
  end
  return scratch
end

---@param operand tanto.Operand
---@param register integer holds its new value
function Emitter:write(operand, register)
  if operand.slot then
    self:memory("store", register, SP, self.slots_at + 4 * operand.slot)
  elseif operand.register ~= register then
    self.out:immediate("add", operand.register, register, 0)
  end
end

---@param register integer
---@param operand tanto.Operand
function Emitter:fetch(register, operand)
  self:write({ register = register }, self:read(operand, register))
end

---A rule that has a result returns the register that holds it. Using `rd` saves a move.
---@type table<string, fun(emitter: tanto.Emitter, i: tanto.Instruction, rd: integer): integer?>
local rules = {}

function rules.operation(emitter, i, rd)
  local op, a, b = i.op, i.a, i.b
  if a.constant and commutes[op] then
    a, b = b, a
  elseif b.constant and op == "sub" then
    op, b = "add", { constant = -b.constant }
  end
  if b.constant and shifts[op] then
    emitter.out:immediate(op, rd, emitter:read(a, T1), b.constant & 31)
  elseif b.constant and commutes[op] and Assembler.is_small(b.constant) then
    emitter.out:immediate(op, rd, emitter:read(a, T1), b.constant)
  else
    emitter.out:operate(op, rd, emitter:read(a, T1), emitter:read(b, T2))
  end
  return rd
end

function rules.branch(emitter, i)
  emitter.out:branch(i.op, emitter:read(i.a, T1), emitter:read(i.b, T2), i.label)
end

function rules.move(emitter, i, rd)
  return emitter:read(i.a, rd)
end

---@param i tanto.Instruction
---@return integer base
---@return integer offset
function Emitter:place_of(i)
  if i.a then
    return self:read(i.a, T1), i.offset
  end
  return SP, self.variables_at + i.offset
end

function rules.load(emitter, i, rd)
  local base, offset = emitter:place_of(i)
  emitter:memory("load", rd, base, offset, i.type)
  return rd
end

function rules.store(emitter, i)
  local base, offset = emitter:place_of(i)
  emitter:memory("store", emitter:read(i.b, T2), base, offset, i.type)
end

function rules.address(emitter, i, rd)
  emitter:add_offset(rd, emitter:place_of(i))
  return rd
end

function rules.parameter(emitter, i, rd)
  if i.index <= REGISTER_ARGUMENTS then
    return A0 + i.index - 1
  end
  emitter:memory("load", rd, SP, emitter.frame_bytes + 4 * (i.index - REGISTER_ARGUMENTS - 1))
  return rd
end

function rules.call(emitter, i)
  for index, argument in ipairs(i.arguments) do
    if index <= REGISTER_ARGUMENTS then
      emitter:fetch(A0 + index - 1, argument)
    else
      emitter:memory("store", emitter:read(argument, T1), SP, 4 * (index - REGISTER_ARGUMENTS - 1))
    end
  end
  if i.routine then
    emitter.out:jump(RA, i.routine)
  else
    emitter.out:constant(T0, i.number)
    emitter.out:ecall()
  end
  return A0
end
rules.ecall = rules.call

-- The local's address is in `a`, and its number of elements in `b`.
function rules.element(emitter, i, rd)
  local out, index, value = emitter.out, i.arguments[1], i.arguments[2]
  local detour = { instruction = i, rd = rd, back = {} }
  table.insert(emitter.detours, detour)
  out.call = i.primitive.name
  local skipped = emitter:read(index, T1)
  out:branch("bgeu", skipped, emitter:read(i.b, T2), detour)
  local base = emitter:read(i.a, T2)
  local address = rd == base and T1 or rd
  if i.type.bytes > 1 then
    out:immediate("sll", address, skipped, i.type.bytes // 2)
    skipped = address
  end
  out:operate("add", address, skipped, base)
  if value then
    out:store(emitter:read(value, T2), address, 0, i.type)
  else
    out:load(rd, address, 0, i.type)
  end
  out.call = nil
  out:place(detour.back)
  return rd
end

---After the routine's code: for each inline `get` or `set`, the call that reports a bad index.
function Emitter:emit_detours()
  for _, detour in ipairs(self.detours) do
    local i = detour.instruction
    self.out.at = i.at
    self.out:place(detour)
    local arguments = { i.seldom, table.unpack(i.arguments) }
    rules.ecall(self, { number = i.primitive.number, arguments = arguments }, A0)
    self:write({ register = detour.rd }, A0)
    self.out:jump(0, detour.back)
  end
end

---@param access "load"|"store"
function Emitter:move_saved(access)
  for index, register in ipairs(self.saved) do
    self:memory(access, register, SP, self.saved_at + 4 * (index - 1))
  end
end

rules["return"] = function(emitter, i)
  for index, word in ipairs(i.arguments) do
    emitter:fetch(A0 + index - 1, word)
  end
  emitter:move_saved "load"
  emitter:add_offset(SP, SP, emitter.frame_bytes)
  emitter.out:leave()
end

function rules.jump(emitter, i)
  emitter.out:jump(0, i.label)
end

function rules.label(emitter, i)
  emitter.out:place(i.label)
end

function rules.point(emitter, i)
  emitter.out:point(i.label)
end

function rules.statement(emitter, i)
  emitter.out:begin_statement(i.place, i.is_first)
end

-- These only guide the allocator.
function rules.loop() end
rules.end_loop, rules.keep = rules.loop, rules.loop

---@param out tanto.Assembler
---@param routine tanto.Routine
---@param is_entry boolean it has no caller whose registers matter
local function emit_routine(out, routine, is_entry)
  local self = setmetatable({ out = out, slots_at = 0, detours = {} }, Emitter)
  local is_leaf = true
  for _, i in ipairs(routine.code) do
    is_leaf = is_leaf and not i.routine
    self.slots_at =
      math.max(self.slots_at, i.arguments and 4 * (#i.arguments - REGISTER_ARGUMENTS) or 0)
  end
  self.saved = is_entry and {} or { table.unpack(routine.saved) }
  self.saved[#self.saved + 1] = not is_leaf and RA or nil
  self.variables_at = self.slots_at + 4 * routine.slots
  self.saved_at = self.variables_at + routine.variable_bytes
  self.frame_bytes = self.saved_at + 4 * #self.saved
  limits.check(routine.at, "stack_bytes", self.frame_bytes)

  out.at, routine.frame = routine.at, self
  out:place(routine)
  self:add_offset(SP, SP, -self.frame_bytes)
  self:move_saved "store"
  for _, i in ipairs(routine.code) do
    out.at = i.at or out.at
    local rule = rules[i.op] or Assembler.is_branch[i.op] and rules.branch or rules.operation
    local register = rule(self, i, i.result and i.result.register or T1)
    if i.result and register then
      self:write(i.result, register)
    end
    if i.high then
      self:write(i.high, A0 + 1)
    end
  end
  self:emit_detours()
end

---@param routines tanto.Routine[] the entry first
---@return tanto.Image
local function emit(routines)
  local out = Assembler.new(routines[1].at)
  for i, routine in ipairs(routines) do
    emit_routine(out, routine, i == 1)
  end
  return out:finish()
end

return emit
