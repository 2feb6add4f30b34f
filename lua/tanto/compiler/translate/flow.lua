-- Carries a state forward through a kernel's branches, loops and calls. Passes are repeated until
-- the states stop changing. A state is a flat table, and nil is the state of unreachable code.
local tree = require "tanto.compiler.tree"

---@class tanto.Analysis
---@field meet fun(a: table, b: table): table a new state, for where two paths join
---@field enter fun(block: tanto.Node, state: table)? changes the state before a block
---@field leave fun(node: tanto.Node, state: table) changes it after a node's children
---@field follows fun(callee: tanto.Node): boolean whether the function can change a state
---@field resume fun(state: table, after: table, callee: tanto.Node): table the caller's, given the callee's last

---@class tanto.Flow
---@field analysis tanto.Analysis
---@field joins table<tanto.Node, table> at the heads of loops and functions
---@field ends table<tanto.Node, table> of functions
---@field jumps table<string, table> what break, continue and return carry
---@field entry table? that of the switch's cases
---@field changed boolean
local Flow = {}
Flow.__index = Flow

---@param a table?
---@param b table?
---@return table? # always a new one
function Flow:meet(a, b)
  return (a or b) and self.analysis.meet(a or b or {}, b or a or {})
end

---@param a table
---@param b table
---@return boolean
local function includes(a, b)
  for key, value in pairs(b) do
    if a[key] ~= value then
      return false
    end
  end
  return true
end

---@param known table<tanto.Node, table>
---@param node tanto.Node
---@param state table?
---@return table?
function Flow:merge(known, node, state)
  local before = known[node]
  local after = self:meet(before, state)
  if after and not (before and includes(before, after) and includes(after, before)) then
    self.changed = true
  end
  known[node] = after
  return self:meet(after)
end

---A rule may change the state that it is given.
---@type table<string, fun(flow: tanto.Flow, node: tanto.Node, state: table): table?>
local rules = {}

---@param node tanto.Node?
---@param state table?
---@return table?
function Flow:through(node, state)
  if not node or not (state or node.tag == "case") then
    return state
  end
  return (rules[node.tag] or rules.children)(self, node, state --[[@as table]])
end

function rules.children(flow, node, state)
  local current = state ---@type table?
  tree.each_child(node, function(child)
    current = flow:through(child, current)
  end)
  if current then
    flow.analysis.leave(node, current)
  end
  return current
end

function rules.block(flow, node, state)
  if flow.analysis.enter then
    flow.analysis.enter(node, state)
  end
  return rules.children(flow, node, state)
end

function rules.choice(flow, node, state)
  local before = flow:through(node.condition, state)
  return flow:meet(flow:through(node.yes, flow:meet(before)), flow:through(node.no, before))
end
rules["if"] = rules.choice

function rules.loop(flow, node, state)
  local jumps = flow.jumps
  local outer_break, outer_continue = jumps["break"], jumps.continue
  jumps["break"], jumps.continue = nil, nil
  local current, left = flow:merge(flow.joins, node, state), nil
  if not node.tests_last then
    current = flow:through(node.condition, current)
    left = flow:meet(current)
  end
  current = flow:meet(flow:through(node.body, current), jumps.continue)
  current = flow:through(node.tests_last and node.condition or node.step, current)
  flow:merge(flow.joins, node, current)
  left = flow:meet(left or current, jumps["break"])
  jumps["break"], jumps.continue = outer_break, outer_continue
  return left
end

function rules.switch(flow, node, state)
  local jumps, outer_entry = flow.jumps, flow.entry
  local outer_break, entry = jumps["break"], flow:through(node.operand, state)
  jumps["break"], flow.entry = not node.cases.default and entry or nil, entry
  local current = nil
  for _, statement in ipairs(node.body.statements) do
    current = flow:through(statement, current)
  end
  current = flow:meet(current, jumps["break"])
  jumps["break"], flow.entry = outer_break, outer_entry
  return current
end

function rules.case(flow, _, state)
  return flow:meet(flow.entry, state)
end

function rules.continue(flow, node, state)
  local carried = rules.children(flow, node, state)
  flow.jumps[node.tag] = flow:meet(flow.jumps[node.tag], carried)
  return nil
end
rules["break"], rules["return"] = rules.continue, rules.continue

function rules.call(flow, node, state)
  local current, callee = rules.children(flow, node, state), node.callee
  if not (current and callee and flow.analysis.follows(callee)) then
    return current
  end
  flow:merge(flow.joins, callee, current)
  local after = flow.ends[callee]
  return after and flow.analysis.resume(current, after, callee)
end

---@param functions tanto.Node[] `kernel` first
---@param start table
---@param analysis tanto.Analysis
local function run(functions, start, analysis)
  local flow =
    setmetatable({ analysis = analysis, joins = { [functions[1]] = start }, ends = {} }, Flow)
  repeat
    flow.changed = false
    for _, definition in ipairs(functions) do
      flow.jumps = {}
      local state = flow:through(definition.body, flow:meet(flow.joins[definition]))
      flow:merge(flow.ends, definition, flow:meet(state, flow.jumps["return"]))
    end
  until not flow.changed
end

return run
