-- What a debugger needs to read a kernel's variables: the text of a tanto.Scope, as Lua code.
local diagnostic = require "tanto.compiler.diagnostic"
local formats = require("tanto.tables").formats
local types = require "tanto.compiler.types"
local value = require "tanto.compiler.value"

local SP = 2

---A table that is used twice is written once, so nested types do not multiply.
---@param root table
---@return string
local function serialize(root)
  local lines, names = { "local t = {}" }, {}
  local function spell(item)
    if type(item) ~= "table" then
      return ("%q"):format(item)
    elseif not names[item] then
      local fields = {}
      for key, field in pairs(item) do
        fields[#fields + 1] = ("[%q]=%s"):format(key, spell(field))
      end
      names[item] = ("t[%d]"):format(#lines)
      lines[#lines + 1] = ("%s={%s}"):format(names[item], table.concat(fields, ","))
    end
    return names[item]
  end
  local name = spell(root)
  return table.concat(lines, "\n") .. "\nreturn " .. name
end

---@param type tanto.Type
---@param known table<tanto.Type, tanto.TypeLayout>
---@return tanto.TypeLayout
local function layout_of(type, known)
  if known[type] then
    return known[type]
  end
  local kind = types.is_object(type) and "object" or type.bits == 1 and "bool" or type.kind
  local layout = { kind = kind, bytes = type.bytes, signed = type.signed, length = type.length }
  known[type] = layout
  layout.format = types.is_short_float(type) and formats[type.format].number or nil
  layout.element = kind ~= "object" and type.element and layout_of(type.element, known) or nil
  for i, member in ipairs(type.members or {}) do
    layout.members = layout.members or {}
    layout.members[i] =
      { name = member.name, offset = member.offset, layout = layout_of(member.type, known) }
  end
  return layout
end

---@param operand tanto.Operand
---@param routine tanto.Routine
---@param offset integer to add to its value
---@return tanto.Path
local function path_to(operand, routine, offset)
  if operand.slot then
    return { register = SP, routine.frame.slots_at + 4 * operand.slot, offset }
  end
  return { register = operand.register, (operand.constant or 0) + offset }
end

---@param variable tanto.Variable
---@param home tanto.Operand
---@param routine tanto.Routine
local function place(variable, home, routine)
  if not home.offset then
    local high = home.high and path_to(home.high, routine, 0)
    variable.words = { path_to(home.low or home, routine, 0), high }
  elseif home.base then
    variable.address = path_to(home.base, routine, home.offset)
  else
    variable.address = { register = SP, routine.frame.variables_at + home.offset }
  end
end

---An array or a struct that the code never reads is left out.
---@param names table<string, tanto.Node>?
---@param unit tanto.Unit
---@param known table<tanto.Type, tanto.TypeLayout>
---@param is_local boolean?
---@return tanto.Variable[]
local function statics_of(names, unit, known, is_local)
  local variables = {}
  for name, symbol in pairs(names or {}) do
    local address = unit.addresses[symbol]
    local is_fixed = symbol.tag == "constant" or symbol.is_static
    if address or is_fixed and types.is_number(symbol.type) then
      variables[#variables + 1] = {
        name = name,
        layout = layout_of(symbol.type, known),
        address = address and { address },
        bytes = not address and value.encode(symbol.value, symbol.type) or nil,
        line = is_local and select(2, diagnostic.place(symbol.at)) or nil,
      }
    end
  end
  table.sort(variables, function(a, b)
    return a.name < b.name
  end)
  return variables
end

---@param scope tanto.LoweredScope
---@param routine tanto.Routine
---@param unit tanto.Unit
---@param known table<tanto.Type, tanto.TypeLayout>
---@return tanto.Scope
local function describe(scope, routine, unit, known)
  local variables, scopes = statics_of(scope.names, unit, known, true), {}
  for i, noted in ipairs(scope.variables) do
    local symbol = noted.symbol
    local variable =
      { name = symbol.name, layout = layout_of(symbol.type, known), from = noted.from.index }
    place(variable, noted.home, routine)
    table.insert(variables, i, variable)
  end
  for i, inner in ipairs(scope.scopes) do
    scopes[i] = describe(inner, routine, unit, known)
  end
  return { ranges = { scope.first.index, scope.last.index }, variables = variables, scopes = scopes }
end

---@param routines tanto.Routine[] which have been assembled
---@param unit tanto.Unit
---@param names table<string, tanto.Node> the file's symbols
---@return string
local function symbols(routines, unit, names)
  local known, scopes = {}, {}
  for i, routine in ipairs(routines) do
    local scope, saved = describe(routine.scope, routine, unit, known), {}
    local frame = routine.frame --[[@as tanto.Emitter]]
    for position, register in ipairs(frame.saved) do
      saved[register] = frame.saved_at + 4 * (position - 1) - frame.frame_bytes
    end
    scope.frame =
      { top = { register = SP, frame.frame_bytes }, saved = saved, saved_by = scope.ranges[1] }
    scope.name, scope.ranges[1] = routine.name, routine.index
    scopes[i] = scope
  end
  return serialize { variables = statics_of(names, unit, known), scopes = scopes }
end

return symbols
