-- A stream is a pipe's `from`, `to` or `constant`. This module checks that each stream fits its
-- tensor and the split, and finds where its frames lie. tanto.dsl.supplied writes the kernels.
local create = require "tanto.tensor.create"
local dtypes = require "tanto.tensor.dtypes"
local expect = require "tanto.util.expect"
local placement = require "tanto.tensor.placement"
local shape = require "tanto.tensor.shape"
local split = require "tanto.dsl.split"
local tensor = require "tanto.tensor"

local TILE = 1024

local streams = {}

---@class tanto.Stream
---@field role "from"|"to"|"constant"
---@field name string its pipe's
---@field pipe table its pipe's part of the layout
---@field tensor tanto.Tensor nil for a number
---@field number number?
---@field argument string? the tensor's name in `args`, if the pipe gave that
---@field tile_size integer the elements of its pipe's tile
---@field frame integer the elements of a frame
---@field every integer the units of work in a frame
---In a "run", each frame is consecutive elements. A "short run" is the same, with a partial last
---frame. In a "block", each frame is 32 rows. A stream that is "in place" lies over its shards.
---@field form "run"|"short run"|"block"|"in place"

---@param stream tanto.Stream
---@return string
local function subject(stream)
  return ("`%s` of the pipe '%s'"):format(stream.role, stream.name)
end

---@param stream tanto.Stream
---@param value any
---@param args table<string, any>
local function read_value(stream, value, args)
  local what, is_constant = subject(stream), stream.role == "constant"
  if type(value) == "string" and not is_constant then
    stream.argument, value = value, args[expect.one_of(value, what, expect.keys(args))]
  end
  if is_constant and type(value) == "number" then
    stream.number = value
  elseif is_constant and not tensor.is(value) then
    expect.refuse(value, what, "a number or a tensor")
  elseif not tensor.check(value, what).buffer and not is_constant then
    expect.fail("%s is on the host: move it with to(device)", what)
  else
    stream.tensor = value
  end
end

---@param pipes table<string, any> as the launch's table has them
---@param args table<string, any>
---@return tanto.Stream[]
function streams.find(pipes, args)
  local found = {}
  for _, name in ipairs(expect.keys(pipes)) do
    local entry = pipes[name]
    for _, role in ipairs(type(entry) == "table" and { "constant", "from", "to" } or {}) do
      if entry[role] ~= nil then
        local rival = entry.over and "over"
          or entry.grid and "grid"
          or role ~= "constant" and entry.constant and "constant"
        if rival then
          expect.fail("the pipe '%s' cannot have both `%s` and `%s`", name, role, rival)
        end
        found[#found + 1] = { role = role, name = name }
        read_value(found[#found], entry[role], args)
      end
    end
  end
  return found
end

---@param t tanto.Tensor
---@param pipe table
---@return boolean
local function has_pipes_tiles(t, pipe)
  local is_tiled = t.place ~= nil and t.place.layout == "tile"
  return is_tiled and shape.tile_text(t.place.tile) == shape.tile_text(pipe.tile)
end

---@param stream tanto.Stream
---@param pipe table
---@param device tanto.Device
function streams.attach(stream, pipe, device)
  local t, format = stream.tensor, dtypes.of[dtypes.check(pipe.format)]
  local tile_bytes = dtypes.tile_bytes(pipe.format, pipe.tile)
  local page_bytes = pipe.page_bytes or tile_bytes
  expect.integer(page_bytes, ("the page_bytes of the pipe '%s'"):format(pipe.name), 1)
  local takes_tiles = format.block or t and (stream.role == "constant" or t.place.layout == "tile")
  if t and t.format ~= pipe.format then
    expect.fail("%s is %s, but the pipe holds %s", subject(stream), tensor.text(t), pipe.format)
  elseif t and takes_tiles and stream.role ~= "constant" and not has_pipes_tiles(t, pipe) then
    local text = "%s has tiles of %s, but the pipe has tiles of %s"
    expect.fail(text, subject(stream), shape.tile_text(t.place.tile), shape.tile_text(pipe.tile))
  elseif takes_tiles and page_bytes ~= tile_bytes then
    local text = "%s has tiles of %d bytes, but the pipe has pages of %d"
    expect.fail(text, subject(stream), tile_bytes, page_bytes)
  elseif not takes_tiles and page_bytes % device:dram_alignment() ~= 0 then
    local text = "%s needs pages that are a multiple of %d bytes, but they have %d"
    expect.fail(text, subject(stream), device:dram_alignment(), page_bytes)
  end
  stream.pipe, stream.every = pipe, 1
  stream.tile_size = shape.size(pipe.tile or shape.FULL_TILE)
  stream.frame = pipe.frame_size * (takes_tiles and stream.tile_size or page_bytes // format.bytes)
end

---Puts a constant's tiles on the device, unless the reader can fill the frame by itself.
---@param stream tanto.Stream
---@param device tanto.Device
---@return tanto.Tensor? # a copy that only this launch needs
function streams.prepare_constant(stream, device)
  local pipe, t = stream.pipe, stream.tensor
  if not t and not dtypes.of[pipe.format].block then
    stream.number = create.full({}, stream.number, { dtype = pipe.format }):get()
    return nil
  end
  local high, wide = table.unpack(pipe.tile or shape.FULL_TILE)
  t = t or create.full({ high * pipe.frame_size, wide }, stream.number, { dtype = pipe.format })
  local tiles = shape.geometry(t.dims, pipe.tile).tiles
  if tiles == 0 or tiles % pipe.frame_size ~= 0 or tiles > pipe.size then
    local text = "%s has %d tiles, but the pipe holds %d, in frames of %d"
    expect.fail(text, subject(stream), tiles, pipe.size, pipe.frame_size)
  end
  local copy = not has_pipes_tiles(t, pipe) and t:to(device, { layout = "tile", tile = pipe.tile })
  stream.tensor, stream.frame = copy or t, tiles * stream.tile_size
  return copy or nil
end

---Counts a tensor's frames in both ways: as runs of consecutive elements, and as blocks of 32 rows.
---A count is nil if the tensor cannot be cut in that way.
---@param stream tanto.Stream
---@return integer? runs
---@return integer? blocks
local function frame_counts(stream)
  local t, g = stream.tensor, tensor.geometry(stream.tensor)
  local is_tiled = t.place.layout == "tile"
  local size = is_tiled and g.tiles * g.tile_size or t:size()
  return (size % stream.frame == 0 or not is_tiled) and (size + stream.frame - 1) // stream.frame
    or nil,
    not is_tiled
        and not stream.pipe.tile
        and stream.frame == g.across * TILE
        and g.matrices * g.down
      or nil
end

---@param stream tanto.Stream
---@return string
local function described(stream)
  local t = stream.tensor
  local size = t.place.layout == "tile" and tensor.geometry(t).tiles .. " tiles"
    or t:size() .. " elements in rows"
  return ("%s is %s, which has %s"):format(subject(stream), tensor.text(t), size)
end

---@param stream tanto.Stream
---@return string
local function frame_text(stream)
  local is_tiled = stream.tensor.place.layout == "tile"
  local tiles = stream.frame // stream.tile_size
  return is_tiled and tiles .. (tiles == 1 and " tile" or " tiles") or stream.frame .. " elements"
end

---@param stream tanto.Stream
---@param grid tanto.Cores
---@return tanto.Split # of all its frames
function streams.default_split(stream, grid)
  local runs, blocks = frame_counts(stream)
  local count = blocks
    or runs
    or expect.fail("%s, and that is not whole frames of %s", described(stream), frame_text(stream))
  return split.blocks(grid, count --[[@as integer]])
end

---@class tanto.Extent
---@field units integer
---@field shared_out integer the sum of the shares, which those of a user may leave below `units`
---@field width integer? only of a 2D split
---@field height integer

---@type table<tanto.Split, tanto.Extent>
local extents = setmetatable({}, { __mode = "k" })

---@param work tanto.Split
---@return tanto.Extent
function streams.extent(work)
  if extents[work] then
    return extents[work]
  end
  local extent = { units = 0, shared_out = 0, height = 0 }
  for _, share in ipairs(work.shares) do
    local function field(name)
      return expect.integer(share[name], "a share's " .. name .. ", which `from` and `to` need,", 0)
    end
    if work.shares[1].row_count then
      extent.width = math.max(extent.width or 0, field "first_column" + field "column_count")
      extent.height = math.max(extent.height, field "first_row" + field "row_count")
      extent.units = extent.width * extent.height
      extent.shared_out = extent.shared_out + field "row_count" * field "column_count"
    else
      extent.units = math.max(extent.units, field "first" + field "count")
      extent.shared_out = extent.shared_out + field "count"
    end
  end
  extents[work] = extent
  return extent
end

---@param stream tanto.Stream
---@param units integer
local function fit_run(stream, units)
  local runs, blocks = frame_counts(stream)
  local is_short = stream.tensor.place.layout ~= "tile" and stream.tensor:size() % stream.frame ~= 0
  stream.form = runs == units and not is_short and "run"
    or blocks == units and "block"
    or "short run"
  if runs ~= units and blocks ~= units then
    local count = blocks or runs
    local frames = count and "or " .. count or "and that is not whole"
    local text = "%s, %s frames of %s, but the split has %d units"
    expect.fail(text, described(stream), frames, frame_text(stream), units)
  end
end

---@param stream tanto.Stream
---@param work tanto.Split
local function fit_rectangles(stream, work)
  local extent, g = streams.extent(work), tensor.geometry(stream.tensor)
  local tiles = stream.pipe.frame_size
  if stream.frame ~= tiles * g.tile_size then
    expect.fail("%s needs pages of a tile's size, since the split is 2D", subject(stream))
  end
  stream.form = stream.tensor.place.layout == "tile" and "run" or "block"
  stream.every = work.counts_tiles and tiles or 1
  local width = extent.width * tiles // stream.every
  if g.across ~= width or g.matrices * g.down ~= extent.height then
    local text = "%s is %s, which is %dx%d tiles, but the split has %dx%d"
    local what, bands = tensor.text(stream.tensor), g.matrices * g.down
    expect.fail(text, subject(stream), what, g.across, bands, width, extent.height)
  end
  for _, share in ipairs(work.shares) do
    if share.column_count % stream.every ~= 0 then
      local text = "the pipe '%s' has frames of %d tiles, but the shard on core (%d,%d) is %d wide"
      expect.fail(text, stream.name, tiles, share.x, share.y, share.column_count)
    end
  end
end

---Whether each core's frames are the start of its own shard, in the order that the shard has them.
---@param stream tanto.Stream
---@param work tanto.Split
---@return boolean
local function lies_in_place(stream, work)
  local t, g = stream.tensor, tensor.geometry(stream.tensor)
  local parts, is_tiled = tensor.shards(t), t.place.layout == "tile"
  -- Padding is the reader's to fill in rows, and the writer's to clear in tiles.
  if not parts or g.is_ragged and (stream.role == "to" or not is_tiled) then
    return false
  end
  local size, by_core = t.place.shard.shape, {}
  if stream.form == "block" and stream.frame ~= 32 * size[2] then
    return false -- the shard's rows are not in the order of narrower blocks
  end
  for _, part in ipairs(parts) do
    by_core[part.y << 8 | part.x] = part
  end
  local unit, width = stream.frame // stream.every, g.across * g.tile_width
  for _, share in ipairs(work.shares) do
    local part = by_core[share.y << 8 | share.x]
    local fits = part and part.width == size[2]
    if fits and streams.extent(work).width then
      fits = share.first_row * g.tile_height == part.top
        and share.row_count * g.tile_height <= part.height
        and share.first_column * unit == part.left * g.tile_height
        and share.column_count * unit == part.width * g.tile_height
    elseif fits then
      fits = part.width == width
        and share.first * unit == part.top * width
        and share.count * unit <= part.height * width
    end
    if not fits then
      return false
    end
  end
  return true
end

---A result must not be packed straight onto input that is yet to be read.
---@param stream tanto.Stream with `to`
---@param inputs tanto.Inputs
---@return boolean # whether another pipe reads its tensor, or lies over it
local function is_also_read(stream, inputs)
  local buffer = stream.tensor.buffer
  for _, other in ipairs(inputs.streams) do
    local is_rival = other.tensor and other.tensor.buffer == buffer or other.name == stream.name
    if other.role ~= "to" and is_rival then
      return true
    end
  end
  for name, over in pairs(inputs.over) do
    over = type(over) == "string" and inputs.args[over] or over
    if name ~= stream.name and (tensor.is(over) and over.buffer or over) == buffer then
      return true
    end
  end
  return false
end

---Checks a tensor against the split, and chooses its stream's form.
---@param stream tanto.Stream with `from` or `to`
---@param inputs tanto.Inputs
---@param may_lie_in_place boolean whether all the launch's cores have work
function streams.fit(stream, inputs, may_lie_in_place)
  local work = inputs.split --[[@as tanto.Split]]
  local extent = streams.extent(work)
  if extent.width then
    fit_rectangles(stream, work)
  else
    fit_run(stream, extent.units)
  end
  if stream.role == "to" and extent.shared_out < extent.units then
    local text =
      "%s has %d units of work, but the shares have only %d, so some would not be written"
    expect.fail(text, subject(stream), extent.units, extent.shared_out)
  end
  local is_taken = stream.role == "to" and is_also_read(stream, inputs)
  if may_lie_in_place and not is_taken and lies_in_place(stream, work) then
    stream.form = "in place"
  end
end

---@param t tanto.Tensor
---@return string # the same for tensors that one program can take in turn
local function make_of(t)
  return tensor.text(t) .. ", " .. (t.place and placement.text(t.place) or "on the host")
end

---Gives the streams the tensors that they name among the arguments.
---@param inputs tanto.Inputs of one run of a built program
function streams.follow_arguments(inputs)
  local changed = {}
  for i, stream in ipairs(inputs.streams) do
    local t = stream.argument and tensor.check(inputs.args[stream.argument], subject(stream))
    if t and make_of(t) ~= make_of(stream.tensor) then
      local text = "%s is %s, but the program was built for %s"
      expect.fail(text, subject(stream), make_of(t), make_of(stream.tensor))
    end
    changed[i] = setmetatable({ tensor = t or nil }, { __index = stream })
  end
  inputs.streams = changed
  for _, stream in ipairs(changed) do
    if stream.role == "to" and stream.form == "in place" and is_also_read(stream, inputs) then
      expect.fail("%s is also an input, but the program was built for two tensors", subject(stream))
    end
  end
end

---@param stream tanto.Stream
---@param work tanto.Split
---@return tanto.WriterFinder
function streams.writer_finder(stream, work)
  local t, width = stream.tensor, streams.extent(work).width
  local unit_size = stream.frame // stream.every
  local goes_by_elements = t.place.layout ~= "tile" and not width and stream.form ~= "block"
  return function(tile, offset)
    local unit = (goes_by_elements and offset or tile * stream.tile_size) // unit_size
    for _, share in ipairs(work.shares) do
      local row = width and unit // width - share.first_row or 0
      local column = width and unit % width - share.first_column or unit - share.first
      local rows, columns = width and share.row_count or 1, width and share.column_count
      if row >= 0 and row < rows and column >= 0 and column < (columns or share.count) then
        return share
      end
    end
  end
end

return streams
