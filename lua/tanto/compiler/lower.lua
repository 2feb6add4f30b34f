-- From the checked tree to three-address code. Each part of the language adds its rules.
local Lowering = require "tanto.compiler.lower.builder"
local types = require "tanto.compiler.types"
require "tanto.compiler.lower.calls"
require "tanto.compiler.lower.control"
require "tanto.compiler.lower.locals"
require "tanto.compiler.lower.memory"
require "tanto.compiler.lower.numbers"
require "tanto.compiler.lower.scopes"

---@param unit tanto.Unit
---@param definition tanto.Node
---@param used tanto.Usage
local function lower_function(unit, definition, used)
  local routine, is_entry = unit.routines[definition], definition == used.functions[1]
  local self = setmetatable(
    { unit = unit, routine = routine, homes = {}, extents = {}, exits = {}, top = 0 },
    Lowering
  )
  if unit.for_debugger then
    self:open_scope(definition.body.names)
    routine.scope, self.marked, self.body = self.scope, {}, definition.body
  end
  local at, words = definition.at, 0
  -- The arguments of `kernel` are in L1, at the address that it is given.
  local base = is_entry and self:add { op = "parameter", index = 1, result = {}, at = at }
  local function next_word()
    words = words + 1
    return base and self:load({ base = base, offset = 4 * (words - 1) }, types.named.uint32, at)
      or self:add { op = "parameter", index = words, result = {}, at = at }
  end

  -- A debugger finds a variable by the range of code in which it lives. An inline index check would
  -- jump out of that range, so code for a debugger calls `get` and `set` instead.
  if is_entry and used.indexes_locals and not unit.for_debugger then
    self:list_locals(definition.parameters, at)
  end
  self.result = types.is_aggregate(definition.type) and { base = next_word(), offset = 0 } or nil
  for _, parameter in ipairs(definition.parameters) do
    local is_wide = types.is_wide(parameter.type) and not parameter.by_reference
    self:settle(parameter, is_wide and { low = next_word(), high = next_word() } or next_word())
  end
  self:lower(definition.body)
  if definition.type.kind == "void" then
    self:invoke({ op = "return", at = definition.body.closer }, {})
  else
    self:runtime("tanto_no_result", {}, definition.body.closer)
  end
  if self.scope then
    self:close_scope()
  end
end

---@param used tanto.Usage
---@param for_debugger boolean?
---@return tanto.Routine[] # in the order of the functions
---@return tanto.Unit
local function lower(used, for_debugger)
  local functions = used.functions
  local unit = { routines = {}, data = {}, data_bytes = 0, addresses = {}, instructions = 0 }
  unit.for_debugger = for_debugger
  local routines = {}
  for i, definition in ipairs(functions) do
    routines[i] = { code = {}, variable_bytes = 0, at = definition.at, name = definition.name }
    unit.routines[definition] = routines[i]
  end
  for _, definition in ipairs(functions) do
    lower_function(unit, definition, used)
  end
  return routines, unit
end

return lower
