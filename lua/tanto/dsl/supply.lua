-- Adds to a layout what its streams imply: a split, pipes over shards, a reader and a writer.
local cores = require "tanto.util.cores"
local expect = require "tanto.util.expect"
local streams = require "tanto.dsl.streams"
local supplied = require "tanto.dsl.supplied"

local KEYS = { reader = "`from` or `constant`", writer = "`to`" }

---@param layout tanto.Layout
---@param inputs tanto.Inputs
---@return tanto.Stream[] # those that the split shares out
local function attach(layout, inputs)
  local pipes, shared = {}, {}
  for _, pipe in ipairs(layout.pipes) do
    pipes[pipe.name] = pipe
  end
  for _, stream in ipairs(inputs.streams) do
    streams.attach(stream, pipes[stream.name], layout.device)
    if stream.role == "constant" then
      inputs.uploads[#inputs.uploads + 1] = streams.prepare_constant(stream, layout.device)
    else
      shared[#shared + 1] = stream
    end
  end
  return shared
end

---@param layout tanto.Layout
---@param inputs tanto.Inputs
---@param kind "reader"|"writer"
local function add_kernel(layout, inputs, kind)
  local draft = supplied.kernel(kind, inputs.streams, inputs.split, layout.device)
  if not draft then
    return
  end
  for _, other in ipairs(layout.kernels) do
    if other.kind == kind then
      local text = "a pipe with %s makes the launch supply the %s, so you cannot give one too"
      expect.fail(text, KEYS[kind], kind)
    end
  end
  table.insert(layout.kernels, {
    kind = kind,
    format = "tanto",
    code = ("tanto:ops/<supplied %s>"):format(kind),
    options = { source = draft.source },
    is_supplied = true,
  })
  inputs.kernel_args[#layout.kernels] = draft.args
  table.move(draft.locals, 1, #draft.locals, #layout.locals + 1, layout.locals)
  table.move(draft.pipes, 1, #draft.pipes, #layout.pipes + 1, layout.pipes)
end

---@param layout tanto.Layout
---@param inputs tanto.Inputs
---@param grid tanto.Cores? the launch's, if it names one
return function(layout, inputs, grid)
  local shared = attach(layout, inputs)
  if shared[1] and not inputs.split then
    inputs.split = streams.default_split(shared[1], grid or cores.of_device(layout.device))
  end
  for _, stream in ipairs(shared) do
    streams.fit(stream, inputs, not grid or grid == inputs.split.all)
    if stream.form == "in place" then
      local pipe = stream.pipe
      pipe.size, pipe.covers, pipe.has_default_size = pipe.frame_size, true, nil
      inputs.over[stream.name] = stream.argument or stream.tensor
    end
  end
  add_kernel(layout, inputs, "reader")
  add_kernel(layout, inputs, "writer")
end
