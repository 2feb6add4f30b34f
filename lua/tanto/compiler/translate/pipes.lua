-- What a card needs to know of a math kernel's pipes: which formats its engines cannot take, and
-- which pipes must bypass the source registers, where a float32 keeps only 10 bits of its fraction.
local fail = require("tanto.compiler.diagnostic").fail
local formats = require("tanto.tables").formats
local tree = require "tanto.compiler.tree"

local pipes = {}

---@param node tanto.Node a pipe, or the variable of one
---@return tanto.FormatRow
function pipes.format(node)
  return formats[node.type.element.format]
end

---@param calls tanto.Node[] those of the engines
---@return table<tanto.FormatRow, tanto.Node> # the first call that has a pipe of each format
function pipes.formats_used(calls)
  local used = {}
  for _, call in ipairs(calls) do
    for _, argument in ipairs(call.arguments) do
      if argument.type.kind == "pipe" then
        used[pipes.format(argument)] = used[pipes.format(argument)] or call
      end
    end
  end
  if used[formats.int8] then
    local text = "a card's engines take int8 as a sign and a magnitude: give %s a pipe<int32>"
    fail(used[formats.int8].at, text, used[formats.int8].primitive.name)
  end
  for _, name in ipairs(used[formats.float16] and { "bfloat16", "bfloat8_b", "bfloat4_b" } or {}) do
    if used[formats[name]] then
      fail(
        used[formats.float16].at,
        "on a card, a core cannot have pipes of both float16 and %s",
        name
      )
    end
  end
  return used
end

---@param functions tanto.Node[] `kernel` first
---@return fun(pipe: tanto.Node): table<tanto.Node, true> # the kernel's parameters that it may be
local function tracer(functions)
  local sources = {}
  local function visit(node)
    for i, parameter in ipairs(node.callee and node.callee.parameters or {}) do
      sources[parameter] = sources[parameter] or {}
      table.insert(sources[parameter], node.arguments[i])
    end
    if node.tag == "declare" then
      sources[node.variable] = { node.source }
    end
    tree.each_child(node, visit)
  end
  for _, definition in ipairs(functions) do
    visit(definition.body)
  end
  local function trace(node, found, seen)
    local variable = node.tag == "variable" and node.variable
    if not variable or variable.is_changed or variable.is_static then
      for _, parameter in ipairs(functions[1].parameters) do
        found[parameter] = parameter.type == node.type or found[parameter] or nil
      end
    elseif not seen[variable] then
      seen[variable], found[variable] = true, not sources[variable] or nil
      for _, source in ipairs(sources[variable] or {}) do
        trace(source, found, seen)
      end
    end
    return found
  end
  return function(pipe)
    return trace(pipe, {}, {})
  end
end

---A pipe that is unpacked straight to DST can serve nothing else. Sets `is_direct` on each such
---parameter of the kernel, and on each argument that is one of them.
---@param functions tanto.Node[] `kernel` first
---@param calls tanto.Node[] those of the engines
---@param copies fun(call: tanto.Node): boolean whether it only copies its first argument to DST
---@return tanto.Node[] # the copies that must go through the source registers after all
function pipes.choose_direct(functions, calls, copies)
  local origins, uses, barred = tracer(functions), {}, {}
  for _, call in ipairs(calls) do
    for i, argument in ipairs(call.arguments) do
      local is_input = call.primitive.parameters[i].name ~= "dst"
      if
        is_input
        and argument.type.kind == "pipe"
        and pipes.format(argument) == formats.float32
      then
        uses[#uses + 1] = { call = call, pipe = argument, from = origins(argument) }
      end
    end
  end
  repeat
    local changed = false
    for _, use in ipairs(uses) do
      use.pipe.is_direct = copies(use.call)
      for parameter in pairs(use.from) do
        use.pipe.is_direct = use.pipe.is_direct and not barred[parameter]
      end
      for parameter in pairs(use.from) do
        parameter.is_direct = use.pipe.is_direct
        changed = changed or not (use.pipe.is_direct or barred[parameter])
        barred[parameter] = not use.pipe.is_direct
      end
    end
  until not changed
  local lossy = {}
  for _, use in ipairs(uses) do
    lossy[#lossy + 1] = not use.pipe.is_direct and use.call or nil
  end
  return lossy
end

---@param node tanto.Node a pipe, or the variable of one
---@return string # the same for two pipes if the unpacker is set up alike for them
function pipes.key(node)
  return node.type.element.format .. (node.is_direct and " to DST" or "")
end

return pipes
