-- The catalogue of primitives. sim/tables/primitive.h says what a row's fields mean.
local sfpu_ops = require("tanto.tables").sfpu_ops

---@alias tanto.PrimitiveParameter { name: string, type: string, is_slot: boolean?, objects: table<string, boolean>? }

---@class tanto.Primitive
---@field number integer
---@field api "tanto"|"metal"|"headers"|"contract"|"compilers"
---@field name string
---@field receivers table<string, boolean>?
---@field parameters tanto.PrimitiveParameter[]
---@field result string a type's name
---@field kinds table<string, boolean>
---@field effect string
---@field sfpu tanto.SfpuOp?
---@field init tanto.Primitive?
---@field undoes boolean?
---@field moves_rows boolean?
---@field needs string?
---@field produces string?
---@field deprecation string?

local primitives = {
  ---@type tanto.Primitive[]
  all = require "tanto.catalogue",
}

---@type table<string, tanto.Primitive[]>
local overloads = {}

for _, primitive in ipairs(primitives.all) do
  -- They come as positions.
  primitive.init, primitive.sfpu = primitives.all[primitive.init], sfpu_ops[primitive.sfpu]
  for receiver in pairs(primitive.receivers or { [""] = true }) do
    local key = ("%s %s.%s"):format(primitive.api, receiver, primitive.name)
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

---@param primitive tanto.Primitive
---@return string # its parameters, as a declaration has them
function primitives.declared(primitive)
  local list = {}
  for i, parameter in ipairs(primitive.parameters) do
    list[i] = parameter.type .. " " .. parameter.name
  end
  return table.concat(list, ", ")
end

return primitives
