-- Builds the program of a layout, and keeps recent ones.
local core = require "tanto.core"
local expect = require "tanto.util.expect"
local memo = require "tanto.util.memo"

local program = {}

---@class tanto.Parts
---@field device tanto.Device
---@field program tanto.Program
---@field queue tanto.Queue
---@field pipes table<string, tanto.Pipe>
---@field covering table<string, boolean?> the pipes that take the size of what they are over
---@field locals table<string, tanto.Local>
---@field private_locals table<string, tanto.Local> the supplied kernels' own
---@field semaphores table<string, tanto.Semaphore>
---@field kernels tanto.BuiltKernel[]
---@field is_running boolean?

---@class tanto.BuiltKernel
---@field kernel tanto.Kernel
---@field device tanto.Device
---@field kind string
---@field format string
---@field cores tanto.Cores
---@field parameters string[]? of a Tanto kernel
---@field is_supplied boolean?
---@field place string? its file and line

---Calls a constructor. If that fails, the message also says what was being made.
local function create(what, name, constructor, ...)
  local ok, made = pcall(constructor, ...)
  if not ok and type(made) == "table" and made.message and not made.file then
    made.message = ("%s\n  while making the %s"):format(made.message, what:format(name))
  end
  return ok and made or core.rethrow(made)
end

---A pipe's name in a kernel's list stands for its buffer index.
local function resolve_pipes(params, pipes, what)
  if type(params) ~= "table" then
    return params
  end
  local resolved = {}
  for key, value in pairs(params) do
    if type(value) == "string" then
      value = pipes[expect.one_of(value, "a pipe's name in " .. what, expect.keys(pipes))]:index()
    end
    resolved[key] = value
  end
  return resolved
end

---@param layout tanto.Layout
---@return tanto.Parts
function program.build(layout)
  local own, grids = core.Program(layout.device), {}
  local parts =
    { pipes = {}, covering = {}, locals = {}, private_locals = {}, semaphores = {}, kernels = {} }
  parts.device, parts.program, parts.queue = own:device(), own, core.Queue(layout.device, 0)
  local function make(what, constructor, entry, ...)
    grids[entry.grid] = grids[entry.grid] or core.Grid(own, entry.grid)
    return create(what, entry.name or entry.kind, constructor, own, grids[entry.grid], ...)
  end

  for _, entry in ipairs(layout.locals) do
    local locals = entry.is_private and parts.private_locals or parts.locals
    locals[entry.name] = make("local '%s'", core.Local, entry, entry.format, entry.size)
  end
  for _, entry in ipairs(layout.semaphores) do
    parts.semaphores[entry.name] = make("semaphore '%s'", core.Semaphore, entry, entry.value)
  end
  -- Pipes that ask for an index go first, so that no other takes it.
  for _, has_index in ipairs { true, false } do
    for _, p in ipairs(layout.pipes) do
      if (p.index ~= nil) == has_index then
        local options = { index = p.index, page_bytes = p.page_bytes, tile = p.tile }
        parts.pipes[p.name] =
          make("pipe '%s'", core.Pipe, p, p.kind, p.format, p.size, p.frame_size, options)
        parts.covering[p.name] = p.covers
        core.dsl.label(parts.pipes[p.name], p.name, p.has_default_size)
      end
    end
  end
  for i, k in ipairs(layout.kernels) do
    local params = resolve_pipes(k.params, parts.pipes, "params")
    local options = { folder = layout.folder }
    for name, value in pairs(k.options) do
      options[name] = name == "unpack_to_dest" and resolve_pipes(value, parts.pipes, name) or value
    end
    local kernel = make("%s", core.Kernel, k, k.kind, k.format, k.code, params, k.defines, options)
    local built = { kernel = kernel, kind = k.kind, format = k.format, cores = k.grid }
    built.device, built.is_supplied = parts.device, k.is_supplied
    built.parameters, built.place = core.dsl.parameters(kernel)
    parts.kernels[i] = built
  end
  return parts
end

---A file may have been edited since the last launch. The compilers' own caches notice that.
---@param kernel table
---@return boolean
local function reads_files(kernel)
  local source = kernel.options.source
  if source ~= nil and not kernel.is_supplied then
    return type(source) ~= "string" or source:find("include", 1, true) ~= nil
  end
  return type(kernel.code) ~= "string" or kernel.code:sub(1, 6) ~= "tanto:"
end

-- stylua: ignore
local FIELDS = {
  pipes = { "name", "kind", "format", "size", "frame_size", "index", "page_bytes", "tile", "covers", "has_default_size" },
  locals = { "name", "format", "size" },
  semaphores = { "name", "value" },
  kernels = { "kind", "format", "code", "params", "defines", "options" },
}
local PARTS = expect.keys(FIELDS)

---@param layout tanto.Layout
---@return string? # nil if the program must be built each time
local function key_of(layout)
  for _, kernel in ipairs(layout.kernels) do
    if reads_files(kernel) then
      return nil
    end
  end
  local words = {}
  for _, part in ipairs(PARTS) do
    for _, entry in ipairs(layout[part]) do
      local digest = core.dsl.digest(entry, FIELDS[part])
      if not digest then
        return nil
      end
      words[#words + 1] = digest .. entry.grid.text
    end
    words[#words + 1] = part
  end
  return table.concat(words, "|")
end

local cache = memo.new(64)

---@param layout tanto.Layout
---@return tanto.Parts
function program.cached(layout)
  local key = key_of(layout)
  local parts = key and cache:get(key)
  if parts and parts.device == layout.device and not parts.is_running then
    return parts
  end
  parts = program.build(layout)
  return key and cache:put(key, parts) or parts
end

return program
