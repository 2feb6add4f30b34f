-- One core after a failed launch, or at a stop: its pipes, DST, semaphores and L1, as host tensors.
local dtypes = require "tanto.tensor.dtypes"
local expect = require "tanto.util.expect"
local shape = require "tanto.tensor.shape"
local storage = require("tanto.core").storage
local tensor = require "tanto.tensor"

local stopped = {}

stopped.FLOW = { "reader", "math", "writer" }

---@class tanto.StoppedCore
---@field x integer The core's logical x coordinate.
---@field y integer The core's logical y coordinate.
---@field index integer
---@field kernels table<string, tanto.StoppedKernel> The core's kernels, by kind.
---@field pipes { index: integer, name: string?, format: string, address: integer, page_bytes: integer, pages: integer, filled: integer, front: integer, tile: tanto.Tile }[] A description of each pipe.
---@field semaphores { index: integer, name: string?, value: integer }[] The index, name and value of each semaphore.
---@field locals table<string, { address: integer, format: string, bytes: integer }>
---@field dst_slots integer The number of DST slots, which is 0 unless a math kernel ran.
---@field remains tanto.Remains
local Core = { __name = "tanto.StoppedCore" }
Core.__index = Core

---@param bytes string
---@param dims integer[] which end with a tile's
---@param format string
---@return tanto.Tensor
local function from_tiles(bytes, dims, format)
  local g = shape.geometry(dims, { dims[#dims - 1], dims[#dims] })
  local rows = tensor.from_tiles(storage.from_string(bytes), g, format)
  return tensor.on_host(rows, dims, dtypes.of[format].block and "float32" or format)
end

---@param self tanto.StoppedCore
---@param list table[]
---@param what string
---@param key any a name or an index
---@return table
local function find(self, list, what, key)
  local known = {}
  for i, item in ipairs(list) do
    if key ~= nil and (item.name == key or item.index == key) then
      return item
    end
    known[i] = item.name and ("'%s' (%d)"):format(item.name, item.index) or tostring(item.index)
  end
  local has = #known > 0 and table.concat(known, ", ") or "none"
  return expect.fail(
    "core (%d,%d) has no %s %s; it has %s",
    self.x,
    self.y,
    what,
    expect.show(key),
    has
  ) --[[@as table]]
end

---@param pipe table
---@param bytes string whole pages
---@param layout any
---@return tanto.Tensor
function stopped.pages_as_tensor(pipe, bytes, layout)
  local dtype, tile_bytes = dtypes.of[pipe.format], dtypes.tile_bytes(pipe.format, pipe.tile)
  local size = pipe.page_bytes
  local layouts = dtype.block and { "tile" }
    or size == tile_bytes and { "tile", "row_major" }
    or { "row_major" }
  if expect.one_of(layout or layouts[1], "this pipe's layout", layouts) == "tile" then
    return from_tiles(bytes, { #bytes // tile_bytes, table.unpack(pipe.tile) }, pipe.format)
  end
  local format = size % dtype.bytes == 0 and pipe.format or "uint8"
  local dims = { #bytes // size, size // dtypes.of[format].bytes }
  return tensor.on_host(storage.from_string(bytes), dims, format)
end

---Gives the pages that were pushed and not yet popped, oldest first.
---Tiles have the shape count x height x width. Other pages, and all pages with the option
---layout = "row_major", come as they are stored, with the shape count x elements.
---@param which string|integer|tanto.Pipe|table a name, an index, a Pipe or a kernel's argument
---@param options { layout: "tile"|"row_major"|nil }?
---@return tanto.Tensor
function Core:pipe(which, options)
  expect.instance(self, "self", "tanto.StoppedCore")
  if type(which) == "table" and which.type == "pipe" then
    which = which.index --[[@as integer]]
  elseif expect.class_of(which) == "tanto.Pipe" then
    which = (which --[[@as tanto.Pipe]]):index()
  end
  local pipe = find(self, self.pipes, "pipe", which)
  options = expect.options(options, "the options", { "layout" })
  local filled, size = math.min(pipe.filled, pipe.pages), pipe.page_bytes
  local before_end = math.min(filled, pipe.pages - pipe.front)
  local bytes = self.remains:l1(self.index, pipe.address + pipe.front * size, before_end * size)
    .. self.remains:l1(self.index, pipe.address, (filled - before_end) * size)
  return stopped.pages_as_tensor(pipe, bytes, options.layout)
end

---Gives a slot of DST as 32 x 32, in float32 or a 32-bit integer type.
---@param slot integer from 0
---@return tanto.Tensor
function Core:dst(slot)
  expect.instance(self, "self", "tanto.StoppedCore")
  if self.dst_slots == 0 then
    expect.fail("no math kernel ran on core (%d,%d), so it has no DST to show", self.x, self.y)
  end
  local bytes, format = self.remains:slot(self.index, slot)
  return from_tiles(bytes, { 32, 32 }, format)
end

---Gives one semaphore's value, or without an argument a tensor of all the core's semaphores.
---@param which string|integer|nil
---@return integer|tanto.Tensor
function Core:semaphore(which)
  expect.instance(self, "self", "tanto.StoppedCore")
  if which ~= nil then
    return find(self, self.semaphores, "semaphore", which).value
  end
  local words = {}
  for i, semaphore in ipairs(self.semaphores) do
    words[i] = ("<I4"):pack(semaphore.value)
  end
  return tensor.on_host(storage.from_string(table.concat(words)), { #words }, "uint32")
end

---Gives `count` elements of L1 from an address, or the whole of a local by its name.
---@param address integer|string
---@param count integer?
---@param dtype string? uint8 by default
---@return tanto.Tensor
function Core:l1(address, count, dtype)
  expect.instance(self, "self", "tanto.StoppedCore")
  if type(address) == "string" then
    local buffer = self.locals[expect.one_of(address, "the local", expect.keys(self.locals))]
    dtype = dtype or buffer.format
    address, count =
      buffer.address, count or buffer.bytes * 1024 // dtypes.of[dtypes.check(dtype)].tile_bytes
  end
  dtype = dtypes.check(dtype or "uint8")
  count = expect.integer(count, "the number of elements", 0)
  if dtypes.of[dtype].block and count % 1024 ~= 0 then
    expect.refuse(count, "a count of " .. dtype, "a multiple of 1024")
  end
  local bytes = self.remains:l1(
    self.index,
    address --[[@as integer]],
    count * dtypes.of[dtype].tile_bytes // 1024
  )
  if dtypes.of[dtype].block then
    return from_tiles(bytes, { count // 1024, 32, 32 }, dtype)
  end
  return tensor.on_host(storage.from_string(bytes), { count }, dtype)
end

---@param kernel tanto.StoppedKernel
---@return string
function stopped.arguments_of(kernel)
  local texts = {}
  for i, value in ipairs(kernel.args) do
    local text = type(value) == "number" and tostring(value)
      or value.index and ("%s %d"):format(value.type, value.index)
      or ("%s<%s> at 0x%x"):format(value.type, value.format, value.address)
    texts[i] = (kernel.names[i] and kernel.names[i] .. " = " or "") .. text
  end
  return table.concat(texts, ", ")
end

---@param lines string[]
---@param format string
local function add(lines, format, ...)
  lines[#lines + 1] = "\n  " .. format:format(...)
end

---Gives a line for each kernel with its state and place, and one for each of its callers.
---@param core tanto.StoppedCore
---@param with_arguments boolean
---@return string
function stopped.describe_kernels(core, with_arguments)
  local lines = {}
  for _, kind in ipairs(stopped.FLOW) do
    local kernel = core.kernels[kind]
    if kernel then
      local place = kernel.file and (" at %s:%d"):format(kernel.file, kernel.line) or ""
      local doing = kernel.waits_for or kernel.call and kernel.call .. "()"
      add(lines, "%-7s %s%s%s", kind, kernel.state, place, doing and ": " .. doing or "")
      for i = 2, #kernel.stack do
        add(lines, "          called from %s:%d", kernel.stack[i].file, kernel.stack[i].line)
      end
      if with_arguments and #kernel.args > 0 then
        add(lines, "          with %s", stopped.arguments_of(kernel))
      end
    end
  end
  return table.concat(lines)
end

---Gives the core's kernels, pipes and semaphores.
---@param core tanto.StoppedCore
---@param with_arguments boolean
---@param remark string? what follows the core's name
---@return string
function stopped.describe(core, with_arguments, remark)
  local lines = { stopped.describe_kernels(core, with_arguments) }
  for _, pipe in ipairs(core.pipes) do
    local name = pipe.name and (" '%s'"):format(pipe.name) or ""
    local unit = pipe.page_bytes == dtypes.tile_bytes(pipe.format, pipe.tile) and "tiles" or "pages"
    local text = "pipe %d%s holds %d of %d %s of %s"
    add(lines, text, pipe.index, name, pipe.filled, pipe.pages, unit, pipe.format)
  end
  for _, semaphore in ipairs(core.semaphores) do
    local name = semaphore.name and (" '%s'"):format(semaphore.name) or ""
    add(lines, "semaphore %d%s is %d", semaphore.index, name, semaphore.value)
  end
  local text = table.concat(lines)
  text = text == "" and " had no part in the launch" or text
  return ("core (%d,%d)%s%s"):format(core.x, core.y, remark or "", text)
end

function Core:__tostring()
  return stopped.describe(self, true)
end

---@param noted table
---@param remains tanto.Remains
---@return tanto.StoppedCore
function stopped.new(noted, remains)
  noted.remains = remains
  return setmetatable(noted, Core)
end

require("tanto.core").dsl.keep_callers(Core)

return stopped
