-- Three-address code over any number of registers, and the state of the routine being lowered.
local limits = require "tanto.compiler.limits"
local primitives = require "tanto.util.primitives"
local types = require "tanto.compiler.types"

---A `constant`, or a virtual register, which `allocate` gives a `register` or a stack `slot`.
---A value of two words has an operand for each: `low` and `high`. That of an array or a struct
---is its address: an `offset` from a `base` operand, or without one from the routine's variables.
---@alias tanto.Operand table<string, any>

---Reads `a`, `b` and `arguments`, then writes `result` and `high`. Besides RV32's register
---operations and branches, `op` is one of: move, load, store and address (at `offset` from `a`, or
---among the variables), parameter (number `index`), call (`routine`), ecall (`number`), return,
---element (of a local), jump, label, loop, end_loop; and for a debugger statement, point and keep.
---An `element` also reads the local's handle, `seldom`, but only to report a bad index.
---@alias tanto.Instruction table<string, any>

---@class tanto.Routine
---@field at tanto.Place
---@field code tanto.Instruction[]
---@field variable_bytes integer of stack
---@field slots integer? words of stack for values that got no register
---@field saved integer[]? the registers that it uses
---@field name string
---@field scope tanto.LoweredScope? for a debugger
---@field frame tanto.Emitter? once it is emitted
---@field index integer? of its first instruction, once it is assembled

---@class tanto.Unit
---@field routines table<tanto.Node, tanto.Routine> by function
---@field data string[]
---@field data_bytes integer
---@field extra_bytes integer? of the data, which a card would not have
---@field addresses table<any, integer> of what is in the data
---@field instructions integer
---@field for_debugger boolean?
---@field locals tanto.Operand? the address of the table of locals, if `get` and `set` are inlined

---@class tanto.Lowering
---@field unit tanto.Unit
---@field routine tanto.Routine
---@field homes table<tanto.Node, tanto.Operand> a variable's value, or its address if in memory
---@field extents table<tanto.Node, tanto.Operand> of the variables that are locals
---@field exits table<string, { label: table, math: tanto.Node? }> where break and continue go
---@field math tanto.Node? the statement that acquired DST
---@field top integer the bytes of variables in use
---@field result tanto.Operand? where to build an array or struct that is returned
local Lowering = {}
Lowering.__index = Lowering

Lowering.ZERO = { constant = 0 }

---A rule may leave its result in `into`, but writes that only after it has read all else.
---@type table<string, fun(lowering: tanto.Lowering, node: tanto.Node, into: tanto.Operand?): any>
Lowering.rules = {}

---@param instruction tanto.Instruction
---@return tanto.Operand # its result
function Lowering:add(instruction)
  table.insert(self.routine.code, instruction)
  if instruction.at then
    self.unit.instructions = self.unit.instructions + 1
    limits.check(instruction.at, "instructions", self.unit.instructions)
  end
  return instruction.result
end

local identities = { add = 0, sub = 0, xor = 0, ["or"] = 0, sll = 0, srl = 0, sra = 0, mul = 1 }
local exponents = {}
for exponent = 0, 31 do
  exponents[1 << exponent] = { constant = exponent }
end

---@param op string
---@param a tanto.Operand
---@param b tanto.Operand?
---@param at tanto.Place
---@param into tanto.Operand?
---@return tanto.Operand
function Lowering:compute(op, a, b, at, into)
  local constant = b and b.constant
  if constant and constant == identities[op] then
    op, b = "move", nil
  elseif exponents[constant] and (op == "mul" or op == "divu") then
    op, b = op == "mul" and "sll" or "srl", exponents[constant]
  elseif exponents[constant] and op == "remu" then
    op, b = "and", { constant = constant - 1 }
  end
  return self:add { op = op, a = a, b = b, result = into or {}, at = at }
end

---@param type tanto.Type
---@return tanto.Operand
function Lowering.fresh(type)
  return types.is_wide(type) and { low = {}, high = {} } or {}
end

---@param value tanto.Operand
---@param into tanto.Operand
---@param at tanto.Place
---@return tanto.Operand into
function Lowering:move(value, into, at)
  if into.low then
    self:move(value.low, into.low, at)
    self:move(value.high, into.high, at)
  elseif value ~= into then
    self:compute("move", value, nil, at, into)
  end
  return into
end

---@param node tanto.Node
---@param into tanto.Operand? where a value that is no array or struct must end up
---@return tanto.Operand
function Lowering:lower(node, into)
  local value = self.rules[node.tag](self, node, into and not into.low and into or nil)
  return into and self:move(value, into, node.at) or value
end

---@param label table
function Lowering:place(label)
  self:add { op = "label", label = label }
end

---@param label table
---@param at tanto.Place
function Lowering:jump(label, at)
  self:add { op = "jump", label = label, at = at }
end

---@param call tanto.Instruction
---@param values tanto.Operand[]
---@param result tanto.Operand?
---@return tanto.Operand result
function Lowering:invoke(call, values, result)
  call.arguments = {}
  for _, value in ipairs(values) do
    table.insert(call.arguments, value.low or value)
    call.arguments[#call.arguments + 1] = value.high
  end
  call.result, call.high = result and (result.low or result), result and result.high
  self:add(call)
  return result --[[@as tanto.Operand]]
end

---@param name string of a routine in sim/api/runtime
---@param values tanto.Operand[]
---@param at tanto.Place
---@param result tanto.Operand?
---@return tanto.Operand result
function Lowering:runtime(name, values, at, result)
  local number = assert(primitives.find("compilers", nil, name), name)[1].number
  return self:invoke({ op = "ecall", number = number, at = at }, values, result)
end

return Lowering
