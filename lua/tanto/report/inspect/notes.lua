-- Reads what src/reports/postmortem.c noted of a failed launch.
local notes = {}

local KINDS = { [0] = "reader", "writer", "math" }
local FORMATS = require("tanto.tables").formats

---@class tanto.StoppedKernel
---@field x integer
---@field y integer
---@field kernel string
---@field state "not started"|"running"|"waiting"|"failed"|"returned"|string
---@field file string?
---@field line integer?
---@field call string? The primitive that the kernel is in.
---@field waits_for string? What a waiting kernel needs.
---@field stack { file: string, line: integer }[] The call frames, innermost first.
---@field args table The arguments, by position and by name. An object is a table that describes it.
---@field names table<integer, string> The name of each argument that has one, by position.

---@param list table[]
---@param index integer
---@param name string?
local function give_name(list, index, name)
  for _, item in ipairs(list) do
    item.name = item.name or item.index == index and name or nil
  end
end

---@param kernel tanto.StoppedKernel
---@param name string?
---@param value any
local function add_argument(kernel, name, value)
  table.insert(kernel.args, value)
  if name then
    kernel.args[name], kernel.names[#kernel.args] = value, name
  end
end

---@type table<string, fun(found: table, text: string?, ...: integer)>
local READERS = {
  failure = function(found, text)
    found.message = text
  end,
  core = function(found, _, index, x, y)
    found.core =
      { index = index, x = x, y = y, kernels = {}, pipes = {}, semaphores = {}, locals = {} }
    table.insert(found.cores, found.core)
  end,
  dst = function(found, _, slots)
    found.core.dst_slots = slots
  end,
  pipe = function(found, format, index, address, page_bytes, pages, filled, front, height, width)
    table.insert(found.core.pipes, {
      index = index,
      format = format,
      address = address,
      page_bytes = page_bytes,
      pages = pages,
      filled = filled,
      front = front,
      tile = { height, width },
    })
  end,
  ["pipe name"] = function(found, name, index)
    give_name(found.core.pipes, index, name)
  end,
  semaphore = function(found, _, index, value)
    table.insert(found.core.semaphores, { index = index, value = value })
  end,
  kernel = function(found, state, kind)
    local core = found.core
    found.kernel = {
      x = core.x,
      y = core.y,
      kernel = KINDS[kind],
      state = state,
      stack = {},
      args = {},
      names = {},
    }
    core.kernels[KINDS[kind]] = found.kernel
  end,
  frame = function(found, file, line)
    local kernel = found.kernel
    table.insert(kernel.stack, { file = file or "?", line = line })
    kernel.file, kernel.line = kernel.stack[1].file, kernel.stack[1].line
  end,
  call = function(found, name)
    found.kernel.call = name
  end,
  wait = function(found, text)
    found.kernel.waits_for = tostring(text)
  end,
  ["number argument"] = function(found, name, is_float, bits)
    add_argument(found.kernel, name, is_float == 1 and string.unpack("d", ("j"):pack(bits)) or bits)
  end,
  ["pipe argument"] = function(found, name, index)
    give_name(found.core.pipes, index, name)
    add_argument(found.kernel, name, { type = "pipe", index = index })
  end,
  ["semaphore argument"] = function(found, name, index)
    give_name(found.core.semaphores, index, name)
    add_argument(found.kernel, name, { type = "semaphore", index = index })
  end,
  ["buffer argument"] = function(found, name, is_local, address, format, bytes)
    local buffer = {
      type = is_local == 1 and "local" or "global",
      address = address,
      format = FORMATS[format + 1].name,
      bytes = bytes,
    }
    add_argument(found.kernel, name, buffer)
    if name and is_local == 1 then
      found.core.locals[name] = buffer
    end
  end,
}

---@param bytes string
---@return { message: string?, cores: table[] }
function notes.read(bytes)
  local found, at = { cores = {} }, 1
  while at <= #bytes do
    local topic, text, numbers = string.unpack("zz", bytes, at)
    READERS[topic](found, text ~= "" and text or nil, string.unpack("jjjjjjjj", bytes, numbers))
    at = numbers + ("jjjjjjjj"):packsize()
  end
  return found
end

return notes
