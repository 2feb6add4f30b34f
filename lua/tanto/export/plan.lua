-- The objects that an exported host creates, under names that suit C++ and any file system.
local buffers = require "tanto.export.buffers"
local dtypes = require "tanto.tensor.dtypes"
local expect = require "tanto.util.expect"

local LONGEST_NAME = 40

---@class tanto.Plan
---@field layout tanto.Layout
---@field inputs tanto.Inputs
---@field parts tanto.Parts
---@field buffers tanto.ExportedBuffer[] in the order of their first use
---@field pipes table[]
---@field semaphores table[]
---@field kernels tanto.ExportedKernel[]
---@field files table<string, string> by their paths in the project
---@field taken table<string, boolean>
local Plan = {}
Plan.__index = Plan

---@param layout tanto.Layout
---@param inputs tanto.Inputs
---@param parts tanto.Parts
---@return tanto.Plan
function Plan.new(layout, inputs, parts)
  local plan = setmetatable({ layout = layout, inputs = inputs, parts = parts }, Plan)
  plan.buffers, plan.pipes, plan.semaphores, plan.kernels = {}, {}, {}, {}
  plan.files, plan.taken = {}, {}
  for i, entry in ipairs(layout.semaphores) do
    plan.semaphores[i] = {
      variable = plan:identifier(entry.name, "_semaphore"),
      handle = parts.semaphores[entry.name],
      grid = entry.grid,
      value = entry.value,
    }
  end
  return plan
end

---The ending keeps a user's name apart from keywords and from the harness's names.
---@param name string
---@param ending string
---@return string identifier that no other has, in any case of letters
---@return string stem that without the ending
function Plan:identifier(name, ending)
  local plain = name:sub(1, LONGEST_NAME):gsub("[^A-Za-z0-9]+", "_"):gsub("^_", ""):gsub("_$", "")
  plain = plain:find "^[A-Za-z]" and plain or "n" .. plain
  local stem, count = plain, 1
  while self.taken[stem:lower() .. ending] do
    count = count + 1
    stem = plain .. "_" .. count
  end
  self.taken[stem:lower() .. ending] = true
  return stem .. ending, stem
end

---@param list { handle: any }[]
---@param handle any
---@return any
local function find(list, handle)
  for _, item in ipairs(list) do
    if item.handle == handle then
      return item
    end
  end
end

---@param handle tanto.Global|tanto.Local
---@return string? name the launch's name for the buffer
---@return any value what the launch has under that name
---@return tanto.Cores? grid of a program's local
function Plan:source_of(handle)
  for _, name in ipairs(expect.keys(self.inputs.args)) do
    if buffers.handle_of(self.inputs.args[name]) == handle then
      return name, self.inputs.args[name]
    end
  end
  for _, stream in ipairs(self.inputs.streams) do
    if buffers.handle_of(stream.tensor) == handle then
      return stream.name, stream.tensor
    end
  end
  for _, entry in ipairs(self.layout.locals) do
    if self.parts[entry.is_private and "private_locals" or "locals"][entry.name] == handle then
      return entry.name, handle, entry.grid
    end
  end
end

---@param value any a tensor, a Global or a Local
---@return tanto.ExportedBuffer # nil until its first use
function Plan:find_buffer(value)
  return find(self.buffers, buffers.handle_of(value))
end

---Gives the buffer of a tensor, a Global or a Local, which it adds at its first use.
---@param value any
---@param fallback string its name, if the launch has none for it
---@param use "fills"|"feeds"|"any" whether a supplied writer, a supplied reader or another uses it
---@return tanto.ExportedBuffer
function Plan:buffer(value, fallback, use)
  local buffer = self:find_buffer(value)
  if not buffer then
    local name, named, grid = self:source_of(buffers.handle_of(value))
    value = expect.class_of(value) == "tanto.Tensor" and value or named or value
    buffer = buffers.describe(value, name or fallback, grid)
    buffer.variable, buffer.stem = self:identifier(buffer.name, "_buffer")
    table.insert(self.buffers, buffer)
  end
  buffer.use = (buffer.use or use) == use and use or "any"
  return buffer
end

---@param handle tanto.Pipe|tanto.Semaphore
---@return table
function Plan:part(handle)
  return find(self.pipes, handle) or find(self.semaphores, handle)
end

---Call this once the launch is bound, since a pipe that lies over a buffer has no size before.
function Plan:add_pipes()
  for i, entry in ipairs(self.layout.pipes) do
    local pipe, over = self.parts.pipes[entry.name], self.inputs.over[entry.name]
    over = type(over) == "string" and (self.inputs.args[over] or self.parts.locals[over]) or over
    self.pipes[i] = {
      variable = self:identifier(entry.name, "_cb"),
      handle = pipe,
      grid = entry.grid,
      format = dtypes.of[entry.format],
      page_bytes = entry.page_bytes or dtypes.tile_bytes(entry.format, entry.tile),
      tile = entry.tile,
      over = over and self:buffer(over, entry.name, "any"),
    }
  end
end

return Plan
