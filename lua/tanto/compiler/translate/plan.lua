-- Gives each call of a primitive its `metal` step, has the inits placed, and works out how the host
-- must configure the kernel.
local compute = require "tanto.compiler.translate.compute"
local dataflow = require "tanto.compiler.translate.dataflow"
local demand = require "tanto.compiler.translate.demand"
local fail = require("tanto.compiler.diagnostic").fail
local formats = require("tanto.tables").formats
local pipes = require "tanto.compiler.translate.pipes"
local place = require "tanto.compiler.translate.place"
local recipe = require "tanto.compiler.translate.recipe"
local sections = require "tanto.compiler.translate.sections"
local slots = require "tanto.compiler.translate.slots"
local tree = require "tanto.compiler.tree"

---The options with which a math kernel runs as Tanto.
---@class tanto.TranslateOptions
---@field fp32_dst boolean?
---@field full_sync boolean?

---@class tanto.KernelPlan
---@field calls tanto.Node[] of primitives
---@field notes table<string, boolean>
---@field startup tanto.Node[]? the pipes to configure the engines with: a, b and out
---@field fp32_dst boolean?
---@field full_sync boolean?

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

---@param call tanto.Node
---@return boolean # whether its first argument can go straight to DST
local function only_copies(call)
  local name = call.primitive.name
  return name == "copy"
    or name == "tilize_block"
    or name:find "untilize_block$" ~= nil and (call.arguments[2].value or 0) > 0
end

---@param kernel tanto.Node
---@param test fun(format: tanto.FormatRow): boolean
---@return boolean
local function has_pipe(kernel, test)
  for _, parameter in ipairs(kernel.parameters) do
    if parameter.type.kind == "pipe" and test(pipes.format(parameter)) then
      return true
    end
  end
  return false
end

---Metalium chooses the engines' exponents from the formats of all the core's buffers.
---@param kernel tanto.Node
---@return boolean
local function has_bfloat(kernel)
  return has_pipe(kernel, function(format)
    return format == formats.bfloat16 or format.block
  end)
end

---@param call tanto.Node of the engines, with its `slots`
---@return boolean # whether it compares, reduces or broadcasts integers, which takes a 32-bit DST
local function needs_32_bits(call)
  local use, name = call.slots, call.primitive.name
  local kinds = use and use.writes and slots.result(use) or 0
  return kinds & slots.INTEGERS ~= 0
    and (name:find "^max" or name:find "^min" or name:find "^reduce_" or name:find "_bcast_")
      ~= nil
end

---@param call tanto.Node of the engines
---@return boolean
local function only_moves_bytes(call)
  return not (call.primitive.sfpu or call.primitive.parameters[5])
    and not tree.any(call, function(node)
      return node.type.kind == "pipe" and pipes.format(node) ~= formats.uint8
    end)
end

---@param calls tanto.Node[] those of the engines, with their `slots`
---@param used tanto.Usage
---@param options tanto.TranslateOptions
---@param notes table<string, boolean>
---@return tanto.KernelFacts
local function facts_of(calls, used, options, notes)
  local seen, wide = pipes.formats_used(calls), used.fp32_dst or options.fp32_dst or false
  local widens, only_bytes, has_floats = seen[formats.uint8] ~= nil, true, false
  for _, call in ipairs(calls) do
    widens = widens or needs_32_bits(call)
    only_bytes = only_bytes and only_moves_bytes(call)
    has_floats = has_floats or call.slots and (call.slots.gives or 0) & slots.FLOATS ~= 0
  end
  local facts = {
    fp32_dst = wide or widens,
    wraps = not wide,
    full_sync = options.full_sync,
    only_bytes = not wide and only_bytes,
    capacity = (wide and 4 or 8) * (options.full_sync and 2 or 1),
    switches_int8 = false,
    sets_relu = used.called.pack_relu_config,
    notes = notes,
  }
  if widens and has_floats and not wide then
    notes["DST has 32 bits for the sake of integers, which can change the last bits of floats."] =
      true
  end
  -- With no such buffer, a card's 16-bit DST would hold float16, whose range is far less.
  if
    not (facts.fp32_dst or seen[formats.uint16] or has_bfloat(used.functions[1])) and next(seen)
  then
    facts.fp32_dst = true
    notes["DST has 32 bits, since no pipe is of bfloat16, which can change the last bits."] = true
  end
  for format, call in pairs(seen) do
    local is_int8_mode = format == formats.int32 or format == formats.uint8
    if not is_int8_mode and (seen[formats.int32] or seen[formats.uint8]) then
      facts.switches_int8 = facts.fp32_dst
    end
    if not format.float and format.bits == 32 and not wide then
      fail(
        call.at,
        "a card keeps %s only in a 32-bit DST: use a math<%s>",
        format.name,
        format.name
      )
    end
  end
  return facts
end

---@param calls tanto.Node[] those of the engines
---@param functions tanto.Node[]
---@param facts tanto.KernelFacts
local function route_floats(calls, functions, facts)
  local lossy = pipes.choose_direct(functions, calls, function(call)
    return facts.fp32_dst and only_copies(call)
  end)
  local is_mixed = has_pipe(functions[1], function(format)
    return format ~= formats.float32
  end)
  for _, call in ipairs(lossy) do
    local name = call.primitive.name
    if facts.fp32_dst and not call.primitive.parameters[5] then
      facts.notes[("on a card, %s keeps 10 bits of a float32's fraction here."):format(name)] = true
    end
    if is_mixed and not has_bfloat(functions[1]) then
      facts.notes["a card unpacks float32 as float16, unless the core has a buffer of bfloat16."] =
        true
    end
  end
  local tilized, goes_direct = false, false
  for _, call in ipairs(calls) do
    local pipe = call.arguments[1]
    local format = pipe.type.kind == "pipe" and pipes.format(pipe)
    tilized = tilized or call.primitive.name == "tilize_block"
    if format and (pipe.is_direct or format.bits == 32 and not format.float) then
      goes_direct = true
    end
  end
  if tilized and goes_direct then
    facts.notes["tilize_block takes its format from circular buffer 0, so make that its input."] =
      true
  end
end

---@param call tanto.Node that writes a slot
---@return string? # what `held` has for that slot afterwards, unless the call's helper sets it
local function held_after(call)
  local use, op, value = call.slots, call.primitive.sfpu or {}, (call.arguments[2] or {}).value
  local kinds = slots.result(use)
  local first = recipe.HELD[kinds & -kinds]
  if (use.gives or 0) & slots.PARTIAL ~= 0 then
    return nil
  elseif op.name == "fill" and value == 0 then
    return "Held::Reduced"
  elseif recipe.HELD[kinds & ~slots.PARTIAL] then
    return first
  end
  return op.name == "fill_int" and "int32_t($2) < 0 ? Held::Signed : Held::Unsigned"
    or first and recipe.held(use.reads, first)
end

---Keeps `held` up to date in the sections that read it, and marks those whose packs convert.
---@param list tanto.Section[]
local function track(list)
  for _, section in ipairs(list) do
    for _, call in ipairs(section.calls) do
      local reduces = (call.slots.gives or 0) & slots.PARTIAL ~= 0
      local text, acquire = table.concat(call.metal.lines), section.acquire
      acquire.is_tracked = acquire.is_tracked or reduces or text:find "held%[" ~= nil
      acquire.converts = acquire.converts or text:find "is_first_pack" ~= nil
    end
  end
  local done = {}
  for _, section in ipairs(list) do
    for _, call in ipairs(section.acquire.is_tracked and section.calls or {}) do
      local kind = not done[call] and call.slots.writes and held_after(call)
      if kind then
        table.insert(call.metal.lines, ("held[%s] = %s"):format(call.slots.writes.text, kind))
      end
      done[call] = true
    end
  end
end

---@param calls tanto.Node[] those of the engines
---@param used tanto.Usage
---@param options tanto.TranslateOptions
---@param plan tanto.KernelPlan
local function plan_engines(calls, used, options, plan)
  slots.follow(used.functions, calls, used.fp32_dst or options.fp32_dst or false)
  local facts = facts_of(calls, used, options, plan.notes)
  local half = facts.fp32_dst and 4 or 8
  route_floats(calls, used.functions, facts)
  local list = sections.find(used.functions, calls, facts.capacity)
  facts.capacity = math.min(facts.capacity, options.full_sync and 2 * half or half)
  for _, call in ipairs(calls) do
    call.facts = facts
    call.metal = compute(call)
  end
  sections.allot(calls, facts.capacity, 2 * half)
  track(list)
  plan.fp32_dst, plan.full_sync = facts.fp32_dst, options.full_sync or false
  for _, section in ipairs(list) do
    plan.full_sync = plan.full_sync or section.top > half
    if section.top > 2 * half then
      fail(section.acquire.at, "on a card, this kernel's DST has at most %d slots", 2 * half)
    end
  end
end

---Every pipe comes from the kernel's arguments, and to the engines only its format matters.
---@param kernel tanto.Node
---@param first tanto.Need? the first need of the unit to be configured
---@return tanto.Node?
local function pipe_for(kernel, first)
  local found
  for _, parameter in ipairs(kernel.parameters) do
    if parameter.type.kind == "pipe" and (not first or pipes.key(parameter) == first.key) then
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
---@param plan tanto.KernelPlan
local function place_inits(used, plan)
  local kernel = used.functions[1]
  local units, start, startup = demand.of(kernel.body).units, { mask = "none" }, {}
  for i, unit in ipairs { "a", "b", "out" } do
    local first = units[unit] and units[unit].first
    -- Only a startup that sees uint16 prepares a 32-bit DST for it.
    local short = unit == "b"
      and plan.fp32_dst
      and pipe_for(kernel, { unit = unit, key = "uint16" })
    startup[i] = short or first and pipe_for(kernel, first) or startup[1] or pipe_for(kernel)
    start[unit] = startup[i] and pipes.key(startup[i])
  end
  place(used.functions, start)
  plan.startup = startup[1] and startup
end

---@param used tanto.Usage
---@param options tanto.TranslateOptions
---@return tanto.KernelPlan
local function plan_of(used, options)
  local plan, engines = { calls = primitive_calls(used.functions), notes = {} }, {}
  for _, call in ipairs(plan.calls) do
    if call.primitive.kinds.reader then
      call.metal = dataflow(call, used)
    else
      engines[#engines + 1] = call
    end
  end
  if used.kind == "math" then
    plan_engines(engines, used, options, plan)
    for _, call in ipairs(engines) do
      for i, need in ipairs(call.metal.needs) do
        call.metal.needs[i] = bind(call, need)
      end
    end
    place_inits(used, plan)
  end
  return plan
end

return plan_of
