-- Gives each call of a primitive its `metal` step, and has the inits placed.
local compute = require "tanto.compiler.translate.compute"
local dataflow = require "tanto.compiler.translate.dataflow"
local demand = require "tanto.compiler.translate.demand"
local place = require "tanto.compiler.translate.place"
local tree = require "tanto.compiler.tree"

local FEWEST_SLOTS = 4

---@param functions tanto.Node[]
---@return tanto.Node[]
local function primitive_calls(functions)
  local calls = {}
  local function visit(node)
    calls[#calls + 1] = node.primitive and node
    tree.each_child(node, visit)
  end
  for _, definition in ipairs(functions) do
    visit(definition.body)
  end
  return calls
end

---@param node tanto.Node
---@return number
local function largest(node)
  if node.tag == "choice" then
    return math.max(largest(node.yes), largest(node.no))
  end
  return node.tag == "convert" and largest(node.operand)
    or node.value and node.value >= 0 and node.value
    or math.huge
end

---@param call tanto.Node of a math method
---@return number
local function slots_used(call)
  local primitive, arguments, most = call.primitive, call.arguments, 0
  if primitive.moves_rows and primitive.receivers then
    return largest(arguments[1]) * (arguments[3] and largest(arguments[2]) or 1)
  end
  local takes_next = primitive.sfpu and primitive.sfpu.shape == "pair" and #arguments == 1
  for i, parameter in ipairs(primitive.parameters) do
    if parameter.is_slot then
      most = math.max(most, largest(arguments[i]) + (takes_next and 2 or 1))
    end
  end
  return most
end

---@param call tanto.Node
---@return boolean
local function is_compute(call)
  return not call.primitive.kinds.reader
end

---@param calls tanto.Node[]
---@param used tanto.Usage
---@return tanto.KernelFacts
local function facts_of(calls, used)
  local facts, slots = { fp32_dst = used.fp32_dst, casts = false }, 0
  for _, call in ipairs(calls) do
    slots = math.max(slots, is_compute(call) and slots_used(call) or 0)
    facts.casts = facts.casts or (call.primitive.sfpu or {}).name == "typecast"
  end
  facts.spare_slot = slots < FEWEST_SLOTS and slots or nil
  return facts
end

---@param call tanto.Node
---@param need tanto.Need
---@return tanto.Need
local function bind(call, need)
  local arguments = {}
  for position in ((need.init or "") .. (need.uninit or "")):gmatch "%$(%d)" do
    arguments[tonumber(position)] = call.arguments[tonumber(position)]
  end
  return setmetatable({ arguments = arguments }, { __index = need })
end

---Every pipe comes from the kernel's arguments, and to the engines only its format matters.
---@param kernel tanto.Node
---@param first tanto.Need? the unit's first
---@return tanto.Node?
local function pipe_for(kernel, first)
  local found
  for _, parameter in ipairs(kernel.parameters) do
    if
      parameter.type.kind == "pipe" and (not first or parameter.type.element.format == first.key)
    then
      local _, argument = next(first and first.arguments or {})
      if argument and argument.variable and argument.variable.name == parameter.name then
        return parameter
      end
      found = (not found or first and first.unit == "out") and parameter or found
    end
  end
  return found
end

---@param used tanto.Usage
---@return tanto.Node[]? # the pipes to configure the engines with: a, b and out
local function plan(used)
  local calls, kernel = primitive_calls(used.functions), used.functions[1]
  local facts = facts_of(calls, used)
  for _, call in ipairs(calls) do
    call.metal = is_compute(call) and compute(call, facts) or dataflow(call, used.kind)
    for i, need in ipairs(call.metal.needs) do
      call.metal.needs[i] = bind(call, need)
    end
  end
  if used.kind ~= "math" then
    return nil
  end
  local units, start, pipes = demand.of(kernel.body).units, { mask = "none" }, {}
  for i, unit in ipairs { "a", "b", "out" } do
    local first = units[unit] and units[unit].first
    pipes[i] = first and pipe_for(kernel, first) or pipes[1] or pipe_for(kernel)
    start[unit] = pipes[i] and pipes[i].type.element.format
  end
  place(used.functions, start)
  return pipes[1] and pipes
end

return plan
