-- Lowers a local's get and set to loads and stores. A local is a handle: its position among the
-- kernel's arguments. A table in the kernel's data has each one's address and number of elements.
local types = require "tanto.compiler.types"

---@class tanto.Lowering
local Lowering = require "tanto.compiler.lower.builder"

local ROW_BYTES, uint64 = 8, types.named.uint64

---Fills the table. Its first row stays empty, for the handle -1 of a local that was never set.
---@param parameters tanto.Node[] the kernel's
---@param at tanto.Place
function Lowering:list_locals(parameters, at)
  local rows = 1
  for position, parameter in ipairs(parameters) do
    rows = parameter.type.kind == "local" and position + 1 or rows
  end
  local start = self:static(parameters, function()
    return ("\0"):rep(ROW_BYTES * rows)
  end, at)
  for position, parameter in ipairs(parameters) do
    if parameter.type.kind == "local" then
      local handle = { constant = position - 1 }
      local extent = self:runtime("tanto_extent", { handle }, at, self.fresh(uint64))
      self:store(self.beyond(start, ROW_BYTES * position), extent, uint64, at)
    end
  end
  self.unit.extra_bytes = ROW_BYTES * rows
  self.unit.locals = self:address(self.beyond(start, ROW_BYTES), at)
end

---@param handle tanto.Operand
---@param at tanto.Place
---@return tanto.Operand # its address in `low`, and its number of elements in `high`
function Lowering:extent(handle, at)
  local skipped = self:compute("mul", handle, { constant = ROW_BYTES }, at)
  local row = self:compute("add", skipped, self.unit.locals, at)
  return self:load({ base = row, offset = 0 }, uint64, at)
end

---Looks a local up once, if its variable never changes.
---@param variable tanto.Node
---@param handle tanto.Operand
function Lowering:keep_extent(variable, handle)
  if self.unit.locals and variable.is_indexed and not variable.is_changed then
    self.extents[variable] = not self.in_memory(variable) and self:extent(handle, variable.at)
      or nil
  end
end

---An index beyond the end still makes the call, which reports it.
---@param call tanto.Node
---@param values tanto.Operand[] the handle, the index, and what is stored
---@param into tanto.Operand?
---@return tanto.Operand?
function Lowering:index_local(call, values, into)
  local extent = self.extents[call.receiver.variable] or self:extent(values[1], call.at)
  return self:add {
    op = "element",
    a = extent.low,
    b = extent.high,
    arguments = { values[2], values[3] },
    seldom = values[1],
    primitive = call.primitive,
    type = call.receiver.type.element,
    result = not values[3] and (into or {}) or nil,
    at = call.at,
  }
end
