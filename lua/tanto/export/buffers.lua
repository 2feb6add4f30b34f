-- Tensors, Globals and Locals as Metalium's buffers: how each lies, and what it holds.
local core = require "tanto.core"
local cores = require "tanto.util.cores"
local dtypes = require "tanto.tensor.dtypes"
local expect = require "tanto.util.expect"
local harness_formats = require "tanto.export.formats"
local launch = require "tanto.dsl.launch"
local shape = require "tanto.tensor.shape"

local buffers = {}

---@class tanto.ExportedBuffer
---@field name string the user's
---@field variable string
---@field stem string of its files' names
---@field handle any a Global or a Local
---@field format tanto.FormatRow
---@field pages integer
---@field page_bytes integer
---@field memory "dram"|"l1"
---@field shards { pages: integer[], shape: integer[], cores: table[] }? all counted in pages
---@field grid tanto.Cores? a local's, with a page on each core
---@field is_scratch boolean? a program's local, which has no content outside the launch
---@field size integer its elements, without padding
---@field row_size integer the elements between two runs of padding
---@field pitch integer those, with the padding
---@field matrix tanto.Geometry? if it is tiled
---@field use string?
---@field before string? its pages at the start; nil if the launch fills it
---@field after string? what the check expects
---@field result string? what the launch left here

---@param value any
---@return any # its Global or its Local, or nil if it has none
function buffers.handle_of(value)
  local class = expect.class_of(value)
  return class == "tanto.Tensor" and value.buffer
    or (class == "tanto.Global" or class == "tanto.Local") and value
    or nil
end

---@param buffer tanto.ExportedBuffer
---@param grid tanto.Cores?
local function describe_local(buffer, grid)
  local size = buffer.handle:size()
  buffer.grid, buffer.is_scratch = grid or cores.of_device(buffer.handle:device()), grid ~= nil
  buffer.pages, buffer.page_bytes = #buffer.grid, size * buffer.format.tile_bytes // 1024
  buffer.size, buffer.row_size, buffer.pitch = size * buffer.pages, size, size
end

---@param buffer tanto.ExportedBuffer
---@param t tanto.Tensor?
local function describe_global(buffer, t)
  local global = buffer.handle
  local pages, words = core.storage.pages_of(global), global:accessor_args()
  buffer.page_bytes, buffer.memory = global:page_bytes(), pages.memory
  buffer.pages, buffer.size = global:bytes() // buffer.page_bytes, (t or global):size()
  buffer.row_size = pages.row_size
  buffer.pitch = pages.pitch // buffer.page_bytes * global:page_size()
  buffer.matrix = t and t.place.layout == "tile" and shape.geometry(t.dims) or nil
  if pages.cores[1] then
    local _, _, _, rows, columns, height, width = table.unpack(words)
    buffer.shards = { pages = { rows, columns }, shape = { height, width }, cores = pages.cores }
  end
end

---@param value any a tensor, a Global or a Local
---@param name string
---@param grid tanto.Cores? of a program's local
---@return tanto.ExportedBuffer
function buffers.describe(value, name, grid)
  local handle, class = buffers.handle_of(value), expect.class_of(value)
  local buffer = { name = name, handle = handle, format = dtypes.of[handle:data_format()] }
  if not harness_formats[buffer.format.name] then
    expect.fail("'%s' cannot be exported, since the check cannot read %s", name, buffer.format.name)
  elseif class == "tanto.Local" then
    describe_local(buffer, grid)
  else
    describe_global(buffer, class == "tanto.Tensor" and value or nil)
  end
  return buffer
end

local MOVE = [[
void kernel(local<T> own, global<T> all, uint32 size, uint32 core_index) {
  own.%s(0, all, core_index * size, size);
  %s_barrier();
}]]

---A host cannot reach a Local, so a kernel moves it to or from a page for each core.
---@param buffer tanto.ExportedBuffer
---@param all tanto.Global
---@param direction "read"|"write" as the kernel sees it
local function move_local(buffer, all, direction)
  local check = core.settings().check
  local _ <close> = setmetatable({}, {
    __close = function()
      core.configure("check", check)
    end,
  })
  core.configure("check", "basic") -- parts of it may never have been written
  launch.launch {
    grid = buffer.grid,
    args = { own = buffer.handle, all = all, size = buffer.row_size },
    defines = { T = buffer.format.name },
    reader = { source = MOVE:format(direction, direction) },
  }
end

---@param buffer tanto.ExportedBuffer of a Local
---@return tanto.Global
local function stage_for(buffer)
  local options = { page_bytes = buffer.page_bytes }
  return core.Global(buffer.handle:device(), buffer.format.name, buffer.size, nil, options)
end

---@param buffer tanto.ExportedBuffer
---@param queue tanto.Queue
---@return string # its pages
function buffers.read(buffer, queue)
  local stage <close> = buffer.grid and stage_for(buffer)
  if stage then
    move_local(buffer, stage, "write")
  end
  return queue:enqueue_read(stage or buffer.handle)
end

---@param buffer tanto.ExportedBuffer
---@param queue tanto.Queue
---@param pages string
function buffers.write(buffer, queue, pages)
  local stage <close> = buffer.grid and stage_for(buffer)
  queue:enqueue_write(stage or buffer.handle, pages)
  if stage then
    move_local(buffer, stage, "read")
  end
end

return buffers
