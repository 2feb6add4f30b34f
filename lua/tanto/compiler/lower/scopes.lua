-- For a debugger: marks each statement, and notes which variables there are, and where they live.
local diagnostic = require "tanto.compiler.diagnostic"

---@class tanto.Lowering
---@field scope tanto.LoweredScope? nil unless the code is for a debugger
---@field marked table<string, boolean> the lines of the routine that have a statement so far
---@field body tanto.Node the routine's, whose variables last until it returns
local Lowering = require "tanto.compiler.lower.builder"

---A point is a label that nothing jumps to.
---@class tanto.LoweredScope
---@field first table a point
---@field last table likewise
---@field names table<string, tanto.Node>? its symbols, for the constants and statics among them
---@field variables { symbol: tanto.Node, home: tanto.Operand, from: table }[]
---@field scopes tanto.LoweredScope[]
---@field outer tanto.LoweredScope?

---@return table
function Lowering:point()
  local point = {}
  self:add { op = "point", label = point }
  return point
end

---@param at tanto.Place
function Lowering:mark(at)
  if self.scope then
    local line = ("%s:%d"):format(diagnostic.place(at))
    self:add { op = "statement", place = at, is_first = not self.marked[line] }
    self.marked[line] = true
  end
end

---@param variable tanto.Node which has just got its home and its value
function Lowering:note(variable)
  if self.scope and variable.name and variable.type.kind ~= "math" then
    local noted = { symbol = variable, home = self.homes[variable], from = self:point() }
    table.insert(self.scope.variables, noted)
  end
end

---@param names table<string, tanto.Node>?
function Lowering:open_scope(names)
  local scope =
    { first = self:point(), names = names, variables = {}, scopes = {}, outer = self.scope }
  table.insert(self.scope and self.scope.scopes or {}, scope)
  self.scope = scope
end

---Keeps each variable's register reserved until the end of the scope, for the debugger to read.
function Lowering:close_scope()
  local scope = self.scope --[[@as tanto.LoweredScope]]
  for _, variable in ipairs(scope.variables) do
    local home = variable.home
    if home.base or not home.offset then
      self:add { op = "keep", a = home.base or home.low or home, b = home.high }
    end
  end
  scope.last, self.scope = self:point(), scope.outer
end
