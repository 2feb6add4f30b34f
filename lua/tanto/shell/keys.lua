-- The keys that a table may have, from the declared type of the parameter that it is being typed for.
local declarations = require "tanto.shell.declarations"
local op = require "tanto.dsl.op"
local tanto = require "tanto"

local keys = {}

---@param type string?
---@return table<string, string> # the type of each key
local function fields_of(type)
  local fields, class = {}, declarations.keyed_class(type)
  local inline = type and type:match "%b{}"
  if inline then
    for name, own in inline:gmatch "([%w_]+)%??: ([^,}]*)" do
      fields[name] = own
    end
  elseif
    class and not (type --[[@as string]]):find "^table<"
  then
    for name, member in pairs(declarations.classes[class].members) do
      fields[name] = member.type
    end
  end
  return fields
end

---@param callee any
---@param position integer
---@return string? # the type of that argument
local function argument_type(callee, position)
  local described, declared = op.describe(callee), declarations.of_function(callee)
  if described then
    local common, fields = fields_of "tanto.CommonOptions", {}
    for i, name in ipairs(position > described.inputs and described.options or {}) do
      fields[i] = name .. ": " .. (common[name] or "any")
    end
    return "{" .. table.concat(fields, ", ") .. "}"
  end
  local parameters = declared and declared.parameters or {}
  return parameters[1] and parameters[math.min(position, #parameters)].type
end

---@param open tanto.Opening[]
---@param depth integer the table's position in `open`
---@param value_of fun(name: string): any
---@return string?
local function table_type(open, depth, value_of)
  local own, outer = open[depth], open[depth - 1] or {}
  if own.is_returned then
    for _, opening in ipairs(open) do
      if opening.callee and value_of(opening.callee) == tanto.op then
        return "tanto.LaunchTable"
      end
    end
  elseif own.callee then
    return argument_type(value_of(own.callee), 1)
  elseif outer.mark == "(" and outer.callee then
    return argument_type(value_of(outer.callee), outer.position)
  elseif outer.mark == "{" then
    local type = table_type(open, depth - 1, value_of)
    -- A list of kernels holds kernels.
    return type
      and (
        type:match "^table<string, (.*)>"
        or not outer.key and type
        or fields_of(type)[outer.key]
      )
  end
end

---@param open tanto.Opening[] whose last is a table
---@param value_of fun(name: string): any
---@return table<string, string>
function keys.of(open, value_of)
  return fields_of(table_type(open, #open, value_of))
end

return keys
