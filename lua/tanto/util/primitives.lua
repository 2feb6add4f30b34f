-- The catalogue of primitives, with its names and signatures taken apart.
local catalogue = require "tanto.catalogue"

---@class tanto.Primitive
---@field number integer for ecall
---@field api string
---@field name string without its receiver
---@field receivers table<string, boolean>? the types that it is a method of
---@field parameters { name: string, type: string }[]
---@field result string a type's name
---@field kinds table<string, boolean> the kinds of kernel that may call it
---@field effect string
---@field needs string[] states
---@field produces string[]
---@field deprecation string?

local primitives = {
  ---@type tanto.Primitive[]
  all = {},
}

---@param list string types joined by "|"
---@return table<string, boolean>
function primitives.alternatives(list)
  local set = {}
  for name in list:gmatch "[^|]+" do
    set[name] = true
  end
  return set
end

---@param list string?
---@return string[]
local function states(list)
  local found = {}
  for state in (list or ""):gmatch "[^, ][^,]*" do
    table.insert(found, state)
  end
  return found
end

---@type table<string, tanto.Primitive[]>
local overloads = {}

for i, row in ipairs(catalogue) do
  local receivers, name = row.name:match "^(.*)%.(.*)$"
  local primitive = {
    number = row.number,
    api = row.api,
    name = name or row.name,
    receivers = receivers and primitives.alternatives(receivers),
    parameters = {},
    result = row.signature:match "%->%s*(%S+)" or "void",
    kinds = row.kinds,
    effect = row.effect,
    needs = states(row.needs),
    produces = states(row.produces),
    deprecation = row.deprecation,
  }
  for type, parameter in row.signature:gsub("%->.*", ""):gmatch "([%w_|]+) ([%w_]+)" do
    table.insert(primitive.parameters, { name = parameter, type = type })
  end
  primitives.all[i] = primitive
  for receiver in pairs(primitive.receivers or { [""] = true }) do
    local key = ("%s %s.%s"):format(row.api, receiver, primitive.name)
    overloads[key] = overloads[key] or {}
    table.insert(overloads[key], primitive)
  end
end

---@param api string
---@param receiver string? nil for a function
---@param name string
---@return tanto.Primitive[]? # they differ in their number of parameters
function primitives.find(api, receiver, name)
  return overloads[("%s %s.%s"):format(api, receiver or "", name)]
end

return primitives
