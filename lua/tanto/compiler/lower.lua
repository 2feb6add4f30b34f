-- From the checked tree to three-address code over any number of registers.
local primitives = require "tanto.primitives"
local types = require "tanto.compiler.types"

---A constant, or a virtual register, which `allocate` gives a `register` or a stack `slot`.
---@class tanto.Operand
---@field constant integer?
---@field register integer?
---@field slot integer?

---Reads `a`, `b` and `arguments`, then writes `result`. Besides RV32's register-to-register
---operations and branches, `op` is one of: move, load, store, address (of `slot`), parameter
---(number `index`), call (`routine`), ecall (`number`), return, jump, label, loop, end_loop.
---@alias tanto.Instruction table<string, any>

---@class tanto.Routine
---@field at tanto.Place
---@field code tanto.Instruction[]
---@field slots integer words of stack
---@field saved integer[]? the registers that it uses

local ZERO, ONE = { constant = 0 }, { constant = 1 }

---@class tanto.Lowering
---@field routine tanto.Routine
---@field routine_for fun(callee: tanto.Node): tanto.Routine
---@field homes table<tanto.Node, tanto.Operand> a variable's value, or its address if in memory
---@field exits table<string, table> where break and continue go
local Lowering = {}
Lowering.__index = Lowering

---@param instruction tanto.Instruction
---@return tanto.Operand # its result
function Lowering:add(instruction)
  table.insert(self.routine.code, instruction)
  return instruction.result
end

---@param op string
---@param a tanto.Operand
---@param b tanto.Operand?
---@param at tanto.Place
---@param into tanto.Operand?
---@return tanto.Operand
function Lowering:compute(op, a, b, at, into)
  return self:add { op = op, a = a, b = b, result = into or {}, at = at }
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

---A rule may leave its result in `into`, but writes that only after it has read all else.
---@type table<string, fun(self: tanto.Lowering, node: tanto.Node, into: tanto.Operand?): any>
local rules = {}

---@param node tanto.Node
---@param into tanto.Operand? where the value must end up
---@return tanto.Operand
function Lowering:lower(node, into)
  local value = rules[node.tag](self, node, into)
  return into and value ~= into and self:compute("move", value, nil, node.at, into) or value
end

local branches = { ["=="] = "beq", ["!="] = "bne", ["<"] = "blt", [">="] = "bge" }
local mirrored = { [">"] = "<", ["<="] = ">=" }
local negated = { ["=="] = "!=", ["!="] = "==", ["<"] = ">=", [">="] = "<" }

---Jumps to `label` if the condition's value is `when`, and otherwise goes on.
---@param node tanto.Node
---@param when boolean
---@param label table
function Lowering:branch(node, when, label)
  if node.tag == "constant" then
    if (node.value ~= 0) == when then
      self:jump(label, node.at)
    end
  elseif node.tag == "compare" then
    local operator, a, b = node.operator, self:lower(node.left), self:lower(node.right)
    if mirrored[operator] then
      operator, a, b = mirrored[operator], b, a
    end
    local op = branches[when and operator or negated[operator]]
    local unsigned = not node.left.type.signed and (op == "blt" or op == "bge")
    self:add { op = unsigned and op .. "u" or op, a = a, b = b, label = label, at = node.at }
  elseif node.tag == "choice" then
    local no, done = {}, {}
    self:branch(node.condition, false, no)
    self:branch(node.yes, when, label)
    self:jump(done, node.at)
    self:place(no)
    self:branch(node.no, when, label)
    self:place(done)
  else
    self:add {
      op = when and "bne" or "beq",
      a = self:lower(node),
      b = ZERO,
      label = label,
      at = node.at,
    }
  end
end

function rules.constant(_, node)
  return { constant = node.value }
end

---@param variable tanto.Node
---@return boolean
local function in_memory(variable)
  return variable.in_memory or variable.by_reference
end

function rules.variable(self, node, into)
  local home = self.homes[node.variable]
  return in_memory(node.variable) and self:compute("load", home, nil, node.at, into) or home
end

function rules.address(self, node)
  return self.homes[node.variable]
end

-- A register holds a narrow integer extended to 32 bits, so only narrowing takes any work.
function rules.convert(self, node, into)
  local low, high = types.range(node.type)
  local from_low, from_high = types.range(node.operand.type)
  if node.type.bits == 32 or (low <= from_low and from_high <= high) then
    return self:lower(node.operand, into)
  end
  local spare = { constant = 32 - node.type.bits }
  local raised = self:compute("sll", self:lower(node.operand), spare, node.at)
  return self:compute(node.type.signed and "sra" or "srl", raised, spare, node.at, into)
end

local arithmetic = {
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

function rules.arithmetic(self, node, into)
  local op = arithmetic[node.operator]
  op = not node.type.signed and unsigned_forms[op] or op
  return self:compute(op, self:lower(node.left), self:lower(node.right), node.at, into)
end

---@param condition tanto.Node
---@param yes fun()
---@param no fun()
function Lowering:fork(condition, yes, no)
  local otherwise, done = {}, {}
  self:branch(condition, false, otherwise)
  yes()
  self:jump(done, condition.at)
  self:place(otherwise)
  no()
  self:place(done)
end

function rules.compare(self, node, into)
  local result = into or {}
  self:fork(node, function()
    self:compute("move", ONE, nil, node.at, result)
  end, function()
    self:compute("move", ZERO, nil, node.at, result)
  end)
  return result
end

function rules.choice(self, node, into)
  local result = into or node.type ~= types.named.void and {} or nil
  self:fork(node.condition, function()
    self:lower(node.yes, result)
  end, function()
    self:lower(node.no, result)
  end)
  return result
end
rules["if"] = function(self, node)
  rules.choice(
    self,
    { condition = node.condition, yes = node.yes, no = node.no, type = types.named.void }
  )
end

function rules.sequence(self, node, into)
  self:lower(node.left)
  return self:lower(node.right, into)
end

function rules.assign(self, node)
  local old = node.yields_old
    and self:lower({ tag = "variable", variable = node.variable, at = node.at }, {})
  local home = self.homes[node.variable]
  local value = self:lower(node.source, not in_memory(node.variable) and home or nil)
  if value ~= home then
    self:add { op = "store", a = home, b = value, at = node.at }
  end
  return old or value
end

function rules.call(self, node, into)
  local call = { op = node.primitive and "ecall" or "call", arguments = {}, at = node.at }
  for i, argument in ipairs(node.arguments) do
    call.arguments[i] = self:lower(argument)
  end
  call.number = node.primitive and node.primitive.number
  call.routine = node.callee and self.routine_for(node.callee)
  call.result = node.type ~= types.named.void and (into or {}) or nil
  return self:add(call)
end

---@param variable tanto.Node
---@param value tanto.Operand a register of its own
function Lowering:settle(variable, value)
  if variable.in_memory and not variable.by_reference then
    local address =
      self:add { op = "address", slot = self.routine.slots, result = {}, at = variable.at }
    self.routine.slots = self.routine.slots + 1
    self:add { op = "store", a = address, b = value, at = variable.at }
    value = address
  end
  self.homes[variable] = value
end

function rules.declare(self, node)
  self:settle(node.variable, self:lower(node.source, {}))
end

---@param node tanto.Node
function Lowering:discard(node)
  node.yields_old = nil
  self:lower(node)
end

function rules.evaluate(self, node)
  self:discard(node.expression)
end

function rules.block(self, node)
  for _, statement in ipairs(node.statements) do
    self:lower(statement)
  end
end

function Lowering:runtime(name, at, ...)
  local number = primitives.find("runtime", nil, name)[1].number
  self:add { op = "ecall", number = number, arguments = { ... }, at = at }
end

function rules.acquire(self, node)
  self:runtime(
    "math_begin",
    node.at,
    { constant = types.format_number(node.variable.type.element) }
  )
  self.homes[node.variable], self.math = ZERO, { exits = self.exits, at = node.at }
end

function rules.scope(self, node)
  local outer = self.math
  rules.block(self, node)
  if self.math ~= outer then
    self:runtime("math_end", node.last or self.math.at)
  end
  self.math = outer
end

-- The test is at the bottom, so that a lap takes one branch.
function rules.loop(self, node)
  local outer, top, test = self.exits, {}, {}
  self.exits = { ["break"] = {}, continue = {} }
  self:jump(test, node.at)
  self:add { op = "loop" }
  self:place(top)
  self:lower(node.body)
  self:place(self.exits.continue)
  if node.step then
    self:discard(node.step)
  end
  self:place(test)
  self:branch(node.condition, true, top)
  self:add { op = "end_loop" }
  self:place(self.exits["break"])
  self.exits = outer
end

rules["break"] = function(self, node)
  if self.math and self.math.exits == self.exits then
    self:runtime("math_end", node.at)
  end
  self:jump(self.exits[node.tag], node.at)
end
rules.continue = rules["break"]

rules["return"] = function(self, node)
  local result = node.result and self:lower(node.result)
  if self.math then
    self:runtime("math_end", node.at)
  end
  self:add { op = "return", a = result, at = node.at }
end

---The first routine fetches the runtime arguments from L1 and runs `kernel` in line.
---@param program tanto.CheckedProgram
---@return tanto.Routine[] # only those that can be reached
local function lower(program)
  local routines, functions, known =
    { { code = {}, slots = 0, at = program.kernel.at } }, { program.kernel }, {}
  local function routine_for(callee)
    if not known[callee] then
      known[callee] = { code = {}, slots = 0, at = callee.at }
      table.insert(routines, known[callee])
      table.insert(functions, callee)
    end
    return known[callee]
  end
  for i, definition in ipairs(functions) do
    local self =
      setmetatable({ routine = routines[i], routine_for = routine_for, homes = {} }, Lowering)
    local base = i == 1
      and self:add { op = "parameter", index = 1, result = {}, at = definition.at }
    for index, parameter in ipairs(definition.parameters) do
      local fetch = base and { op = "load", a = base, offset = 4 * (index - 1) }
        or { op = "parameter", index = index }
      fetch.result, fetch.at = {}, parameter.at
      self:settle(parameter, self:add(fetch))
    end
    self:lower(definition.body)
    self:add { op = "return", at = definition.last }
  end
  return routines
end

return lower
