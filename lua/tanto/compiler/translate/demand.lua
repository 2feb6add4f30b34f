-- Sums up what a piece of the checked tree needs of each unit, and which inits could precede it.
local tree = require "tanto.compiler.tree"

---@class tanto.UnitDemand
---@field key string|false the one state that it needs or brings about, or false if several
---@field need tanto.Need? one that can be met before the piece
---@field first tanto.Need?

---@class tanto.Demand
---@field units table<string, tanto.UnitDemand>
---@field returns boolean?

local demand = {}

demand.UNITS = { "a", "b", "out", "mask", "mode", "op", "sfpu" } -- in the order to set them

---@param need tanto.Need
---@param map fun(argument: tanto.Node): tanto.Node?
---@return tanto.Need? # with other arguments, if each has one value throughout its scope
local function rebind(need, map)
  local arguments = {}
  for position, argument in pairs(need.arguments) do
    local new = argument.tag == "constant" and argument or map(argument)
    local variable = new and new.tag == "variable" and new.variable
    local is_steady = variable
      and not (variable.is_changed or variable.by_reference or variable.is_static)
    if not (is_steady or new and new.tag == "constant") then
      return nil
    end
    arguments[position] = new
  end
  return setmetatable({ arguments = arguments }, getmetatable(need))
end

---@param total tanto.Demand
---@param unit string
---@param part tanto.UnitDemand
local function add(total, unit, part)
  local before = total.units[unit] or part
  total.units[unit] = {
    key = before.key == part.key and part.key,
    need = before.need or part.need,
    first = before.first or part.first,
  }
end

---@param total tanto.Demand
---@param call tanto.Node
local function add_needs(total, call)
  for _, need in ipairs(call.metal.needs) do
    local movable = need.init
      and not need.stays
      and rebind(need, function(argument)
        return argument
      end)
    add(total, need.unit, { key = need.key, need = movable or nil, first = need })
    for unit, key in pairs(need.effects or {}) do
      add(total, unit, { key = key })
    end
  end
end

---@param total tanto.Demand
---@param call tanto.Node
local function add_callee(total, call)
  local given = {}
  for i, parameter in ipairs(call.callee.parameters) do
    given[parameter] = call.arguments[i]
  end
  for unit, part in pairs(demand.of(call.callee.body).units) do
    local need = part.need
      and not part.need.uninit
      and rebind(part.need, function(argument)
        return given[argument.variable]
      end)
    add(total, unit, { key = part.key, need = need or nil, first = part.first })
  end
end

---@param total tanto.Demand
---@param block tanto.Node
local function keep_in_scope(total, block)
  local declared = {}
  for _, statement in ipairs(block.statements) do
    declared[statement.variable or statement] = true
  end
  for _, part in pairs(total.units) do
    part.need = part.need
      and rebind(part.need, function(argument)
        return not declared[argument.variable] and argument or nil
      end)
  end
end

-- The demand of a function that is still being summed up. Only a recursive call sees this value.
local ANYTHING = { units = {} }
for _, unit in ipairs(demand.UNITS) do
  ANYTHING.units[unit] = { key = false }
end

---@param node tanto.Node
---@return tanto.Demand
function demand.of(node)
  if node.demand then
    return node.demand
  end
  local total = { units = {}, returns = node.tag == "return" }
  node.demand = ANYTHING
  tree.each_child(node, function(child)
    local part = demand.of(child)
    total.returns = total.returns or part.returns
    for unit, entry in pairs(part.units) do
      add(total, unit, entry)
    end
  end)
  if node.metal then
    add_needs(total, node)
  elseif node.callee then
    add_callee(total, node)
  elseif node.tag == "block" then
    keep_in_scope(total, node)
  end
  node.demand = total
  return total
end

return demand
