-- Places inits. It follows the state of the engines through the kernel, and gives each call and each
-- loop the `inits` that must precede it and the `uninits` that must follow.
--
-- A loop that needs one state of a unit has it set before the loop starts. Where paths meet, a
-- unit's state is known only if they agree.
local demand = require "tanto.compiler.translate.demand"
local flow = require "tanto.compiler.translate.flow"

---The known states, by unit.
---@alias tanto.EngineState table<string, string|false>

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

local inits = {}

function inits.meet(a, b)
  local state = {}
  for unit, key in pairs(a) do
    state[unit] = b[unit] == key and key or nil
  end
  return state
end

function inits.enter(block, state)
  prepare(block, block.is_loop and hoisted(block) or {}, state)
end

function inits.leave(node, state)
  if node.metal then
    prepare(node, node.metal.needs, state)
  end
  for _, need in ipairs(node.uninits or {}) do
    state[need.unit] = false
  end
end

function inits.follows(callee)
  return next(demand.of(callee.body).units) ~= nil
end

function inits.resume(state, after, callee)
  for unit in pairs(demand.of(callee.body).units) do
    state[unit] = after[unit]
  end
  return state
end

---@param functions tanto.Node[] `kernel` first
---@param start tanto.EngineState
local function place(functions, start)
  flow(functions, start, inits)
end

return place
