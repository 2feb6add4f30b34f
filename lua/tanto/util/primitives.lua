-- The catalogue of primitives. sim/tables/primitive.h says what a row's fields mean.
local catalogue = require "tanto.catalogue"
local tables = require "tanto.tables"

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
---@field indexes boolean?
---@field moves_rows boolean?
---@field needs string?
---@field produces string?
---@field deprecation string?

local primitives = {}

---A kernel calls few of them, so each is made when it is first asked for. `ipairs` gives them all.
---@type tanto.Primitive[]
primitives.all = setmetatable({}, {
  __index = function(all, position)
    local row = catalogue.row(position)
    if row then
      -- They come as positions.
      row.init, row.sfpu = all[row.init], row.sfpu and tables.sfpu_ops[row.sfpu]
      all[position] = row
    end
    return row
  end,
})

---@param api string
---@param receiver string? nil for a function
---@param name string
---@return tanto.Primitive[]? # they differ in their number of parameters
function primitives.find(api, receiver, name)
  local found = catalogue.find(api, receiver or "", name)
  for i, position in ipairs(found) do
    found[i] = primitives.all[position]
  end
  return found[1] and found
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
