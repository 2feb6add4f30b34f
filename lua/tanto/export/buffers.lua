-- Tensors, Globals and Locals as Metalium's buffers: the layout and the contents of each.
local core = require "tanto.core"
local cores = require "tanto.util.cores"
local dtypes = require "tanto.tensor.dtypes"
local expect = require "tanto.util.expect"
local harness_formats = require "tanto.export.formats"
local shape = require "tanto.tensor.shape"
local tensor = require "tanto.tensor"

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
---@field pitch integer the same, with the padding
---@field matrix tanto.Geometry? if it is tiled
---@field tile tanto.Tile?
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
  buffer.matrix = t and t.place.layout == "tile" and tensor.geometry(t) or nil
  buffer.tile = shape.check_tile(global:tile(), "its tile")
  if words[2] then
    local _, _, count, rows, columns, height, width = table.unpack(words)
    -- Each further word names two banks, and in DRAM the core (x,0) stands for bank x.
    for i = 0, pages.memory == "dram" and count - 1 or -1 do
      pages.cores[i + 1] = { x = words[8 + i // 2] >> 8 + i % 2 * 16 & 0xFF, y = 0 }
    end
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

---The strict checks would report the read of an output that nothing has written yet. A sandbox may
---forbid turning them off.
---@return table? # closing this value restores the checks
local function without_strict_checks()
  local check = core.settings().check
  if check ~= "basic" and pcall(core.configure, "check", "basic") then
    return setmetatable({}, {
      __close = function()
        core.configure("check", check)
      end,
    })
  end
end

---@param buffer tanto.ExportedBuffer of a Local
---@param at { x: integer, y: integer }
---@return tanto.Address
local function place_on(buffer, at)
  return { memory = "l1", x = at.x, y = at.y, address = buffer.handle:address() }
end

---@param buffer tanto.ExportedBuffer
---@param queue tanto.Queue
---@return string # its pages
function buffers.read(buffer, queue)
  local _ <close> = without_strict_checks()
  if not buffer.grid then
    return queue:enqueue_read(buffer.handle)
  end
  local pages = {}
  for i, at in ipairs(buffer.grid.list) do
    pages[i] = queue:enqueue_read_at(place_on(buffer, at), buffer.page_bytes)
  end
  return table.concat(pages)
end

---@param buffer tanto.ExportedBuffer
---@param queue tanto.Queue
---@param pages string
function buffers.write(buffer, queue, pages)
  if not buffer.grid then
    return queue:enqueue_write(buffer.handle, pages)
  end
  for i, at in ipairs(buffer.grid.list) do
    local page = pages:sub((i - 1) * buffer.page_bytes + 1, i * buffer.page_bytes)
    queue:enqueue_write_at(place_on(buffer, at), page)
  end
end

return buffers
