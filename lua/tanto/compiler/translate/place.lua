-- Places inits. It follows the state of the engines through the kernel, and gives each call and each
-- loop the `inits` that must precede it and the `uninits` that must follow.
--
-- A loop that needs one state of a unit has it set before its first lap. Where paths meet, a unit's
-- state is known only if they agree. Passes are repeated until no loop or function learns less.
local demand = require "tanto.compiler.translate.demand"
local tree = require "tanto.compiler.tree"

---The known states, by unit. No state at all is that of code which is not reached.
---@alias tanto.EngineState table<string, string|false>

---@class tanto.Placer
---@field joins table<tanto.Node, tanto.EngineState> at the heads of loops and functions
---@field ends table<tanto.Node, tanto.EngineState> of functions
---@field jumps table<string, tanto.EngineState> what break, continue and return carry
---@field entry tanto.EngineState? that of the switch's cases
---@field changed boolean
local Placer = {}
Placer.__index = Placer

---@param a tanto.EngineState?
---@param b tanto.EngineState?
---@return tanto.EngineState? # always a new one
local function meet(a, b)
  local state = (a or b) and {}
  for unit, key in pairs(a or b or {}) do
    state[unit] = (not b or b[unit] == key) and key or nil
  end
  return state
end

---@param known table<tanto.Node, tanto.EngineState>
---@param node tanto.Node
---@param state tanto.EngineState?
---@return tanto.EngineState?
function Placer:merge(known, node, state)
  local before = known[node]
  local after = meet(before, state)
  self.changed = self.changed or (after and not before) or false
  for unit in pairs(before or {}) do
    self.changed = self.changed or not after or not after[unit]
  end
  known[node] = after
  return meet(after)
end

---@param node tanto.Node
---@param needs tanto.Need[]
---@param state tanto.EngineState
local function prepare(node, needs, state)
  node.inits, node.uninits = {}, {}
  for _, need in ipairs(needs) do
    if state[need.unit] ~= need.key then
      state[need.unit] = need.key
      node.inits[#node.inits + 1] = need.init and need
      node.uninits[#node.uninits + 1] = need.uninit and need
      for unit, key in pairs(need.effects or {}) do
        state[unit] = key
      end
    end
  end
end

---@param node tanto.Node
---@param state tanto.EngineState?
---@return tanto.EngineState?
local function finish(node, state)
  for _, need in ipairs(state and node.uninits or {}) do
    state[need.unit] = false
  end
  return state
end

---@param block tanto.Node a loop with its own variables
---@return tanto.Need[]
local function hoisted(block)
  local total, needs = demand.of(block), {}
  local mask = total.units.mask
  for _, unit in ipairs(demand.UNITS) do
    local part = total.units[unit]
    local need = part and part.key and part.need
    -- An uninit must be reached, and nothing may come between it and its init.
    local is_safe = need and not (need.uninit and (total.returns or mask and not mask.key))
    needs[#needs + 1] = is_safe and need or nil
  end
  return needs
end

---A rule may change the state that it is given.
---@type table<string, fun(placer: tanto.Placer, node: tanto.Node, state: tanto.EngineState): tanto.EngineState?>
local rules = {}

---@param node tanto.Node?
---@param state tanto.EngineState?
---@return tanto.EngineState?
function Placer:flow(node, state)
  if not node or not (state or node.tag == "case") then
    return state
  end
  return (rules[node.tag] or rules.children)(self, node, state --[[@as tanto.EngineState]])
end

function rules.children(placer, node, state)
  local current = state ---@type tanto.EngineState?
  tree.each_child(node, function(child)
    current = placer:flow(child, current)
  end)
  return current
end

function rules.block(placer, node, state)
  prepare(node, node.is_loop and hoisted(node) or {}, state)
  return finish(node, rules.children(placer, node, state))
end

function rules.choice(placer, node, state)
  local before = placer:flow(node.condition, state)
  return meet(placer:flow(node.yes, meet(before)), placer:flow(node.no, before))
end
rules["if"] = rules.choice

function rules.loop(placer, node, state)
  local jumps = placer.jumps
  local outer_break, outer_continue = jumps["break"], jumps.continue
  jumps["break"], jumps.continue = nil, nil
  local current, left = placer:merge(placer.joins, node, state), nil
  if not node.tests_last then
    current = placer:flow(node.condition, current)
    left = meet(current)
  end
  current = placer:flow(node.body, current)
  current =
    placer:flow(node.tests_last and node.condition or node.step, meet(current, jumps.continue))
  placer:merge(placer.joins, node, current)
  left = meet(left or current, jumps["break"])
  jumps["break"], jumps.continue = outer_break, outer_continue
  return left
end

function rules.switch(placer, node, state)
  local jumps, outer_entry = placer.jumps, placer.entry
  local outer_break, entry = jumps["break"], placer:flow(node.operand, state)
  jumps["break"], placer.entry = not node.cases.default and entry or nil, entry
  local current = nil
  for _, statement in ipairs(node.body.statements) do
    current = placer:flow(statement, current)
  end
  current = meet(current, jumps["break"])
  jumps["break"], placer.entry = outer_break, outer_entry
  return current
end

function rules.case(placer, _, state)
  return meet(placer.entry, state)
end

function rules.continue(placer, node, state)
  local carried = rules.children(placer, node, state)
  placer.jumps[node.tag] = meet(placer.jumps[node.tag], carried)
  return nil
end
rules["break"], rules["return"] = rules.continue, rules.continue

function rules.call(placer, node, state)
  local current, callee = rules.children(placer, node, state), node.callee
  local units = callee and demand.of(callee.body).units
  if current and node.metal then
    prepare(node, node.metal.needs, current)
    return finish(node, current)
  elseif not current or next(units) == nil then
    return current
  end
  placer:merge(placer.joins, callee, current)
  local after = placer.ends[callee]
  for _, unit in ipairs(after and demand.UNITS or {}) do
    if units[unit] or unit == "op" and units.mask and units.mask.key ~= "none" then
      current[unit] = after[unit]
    end
  end
  return after and current
end

---@param functions tanto.Node[] `kernel` first
---@param start tanto.EngineState
local function place(functions, start)
  local placer = setmetatable({ joins = { [functions[1]] = start }, ends = {} }, Placer)
  repeat
    placer.changed = false
    for _, definition in ipairs(functions) do
      placer.jumps = {}
      local state = placer:flow(definition.body, meet(placer.joins[definition]))
      placer:merge(placer.ends, definition, meet(state, placer.jumps["return"]))
    end
  until not placer.changed
end

return place
