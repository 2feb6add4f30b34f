-- Writes the Tanto reader and writer that a launch supplies for its streams. They move one frame of
-- each stream at a time, with the stock ops' own routines. Sizes are runtime arguments, so that
-- another shape needs no other kernel.
local dtypes = require "tanto.tensor.dtypes"
local keywords = require "tanto.util.keywords"
local placement = require "tanto.tensor.placement"
local streams = require "tanto.dsl.streams"
local tensor = require "tanto.tensor"

local TILE, FACE = 1024, 256

local supplied = {}

---An argument that only a launch knows: one of its parts, or a stream's tensor.
---@class tanto.Reference
---@field name string? of a pipe or a local
---@field stream integer?
supplied.Reference = {}

-- In these texts, $ is the pipe, _# ends a name of the stream's own, and AT is its frame's first unit.
local RUN = "$, 0, tensor_#, AT * step_#, frame_#, stage_#, row_size_#, page_size_#, unit_#"
local LENGTH = "least(frame_#, elements_# - AT * step_#)"
local SHORT_RUN = RUN:gsub("frame_#", LENGTH)
local PLACE = "AT * step_# / across_#, AT * step_# % across_#, tiles_#, height_#, width_#"
local PAGING = "stage_#, row_size_#, page_size_#, unit_#, is_aligned_#"
local READ_BLOCK = ("read_block_#($, tensor_#, %s, %s);"):format(PLACE, PAGING)
-- Tiles that a pipe holds closer together than DRAM's alignment come by way of a pipe of one tile.
local READ_STAGED = "for (uint32 i_ = 0; i_ < frame_#; i_ += size_#) { relay_#.reserve_back(); "
  .. "relay_#.read(0, tensor_#, %si_, size_#); read_barrier(); relay_#.push_back(); "
  .. "relay_#.wait_front(); $.copy(i_, relay_#, 0, size_#); relay_#.pop_front(); }"

---@type table<string, { header: string?, start: string?, move: string?, finish: string? }>
local WAYS = {
  ["from in place"] = {},
  ["from whole"] = { move = "$.read(0, tensor_#, AT * step_#, frame_#);" },
  ["from staged"] = { move = READ_STAGED:format "AT * step_# + " },
  ["from run"] = { header = "read_run.h", move = "read_run_#(" .. RUN .. ");" },
  ["from short run"] = {
    header = "pad_block.h",
    start = "make_padding_#(padding_#, 0);",
    move = "read_run_#(" .. SHORT_RUN .. ");",
    finish = "pad_run_#($, " .. LENGTH .. ", frame_#, padding_#);",
  },
  ["from block"] = { header = "read_block.h", move = READ_BLOCK },
  ["from ragged block"] = {
    header = "pad_block.h",
    start = "make_padding_#(padding_#, 0);",
    move = READ_BLOCK,
    finish = "pad_block_#($, " .. PLACE .. ", padding_#);",
  },
  ["to in place"] = {},
  ["to whole"] = { move = "$.write(0, tensor_#, AT * step_#, frame_#);" },
  ["to run"] = { header = "write_run.h", move = "write_run_#(" .. RUN .. ");" },
  ["to short run"] = { header = "write_run.h", move = "write_run_#(" .. SHORT_RUN .. ");" },
  ["to block"] = {
    header = "write_block.h",
    move = ("write_block_#($, tensor_#, %s, %s);"):format(PLACE, PAGING),
  },
  ["to ragged tiles"] = {
    header = "write_edge.h",
    move = "for (uint32 i_ = 0; i_ < tiles_#; i_++) "
      .. "write_tile_#($, i_, tensor_#, AT * step_# + i_, edge_#, height_#, width_#);",
  },
  ["to ragged small tiles"] = {
    header = "write_small_edge.h",
    move = "for (uint32 i_ = 0; i_ < tiles_#; i_++) write_small_tile_#($, i_, tensor_#, "
      .. "AT * step_# + i_, edge_#, height_#, width_#, high_#, wide_#);",
  },
  ["constant number"] = {
    header = "padding.h",
    start = "make_padding_#(padding_#, value_#); $.reserve_back(); "
      .. "pad_run_#($, 0, frame_#, padding_#); $.push_back();",
  },
  ["constant tiles"] = {
    start = "$.set_frame(frame_# / size_#); $.reserve_back(); $.read(0, tensor_#, 0, frame_#); "
      .. "read_barrier(); $.push_back();",
  },
  ["constant staged"] = {
    start = "$.set_frame(frame_# / size_#); $.reserve_back(); "
      .. READ_STAGED:format ""
      .. " $.push_back();",
  },
}

---@param stream tanto.Stream
---@param device tanto.Device
---@return string way
---@return table<string, any> values # of what its text may name; a local's is its size
local function choose_way(stream, device)
  local t, role, frame = stream.tensor, stream.role, stream.frame
  local size, is_tiled = stream.tile_size, t and t.place.layout == "tile"
  local is_staged = is_tiled
    and role ~= "to"
    and t.place.memory == "dram"
    and dtypes.tile_bytes(t.format, t.place.tile) % device:dram_alignment() ~= 0
  if role == "constant" then
    local values = { frame = frame, size = size, value = stream.number, padding = FACE }
    return "constant " .. (is_staged and "staged" or t and "tiles" or "number"), values
  end
  local g = tensor.geometry(t)
  ---@type table<string, any>
  local values = is_tiled and {} or placement.paging(t, role == "from" and device or nil)
  values.frame, values.tiles, values.step = frame, frame // size, frame // stream.every
  values.size, values.high, values.wide = size, g.tile_height, g.tile_width
  values.height, values.width, values.across = g.height, g.width, g.across
  values.padding, values.edge = FACE, size
  local form = stream.form --[[@as string]]
  if form == "block" then
    values.step, values.stage = values.step // TILE, frame // 32 + values.unit
    form = role == "from" and g.is_ragged and "ragged block" or form
  elseif not is_tiled and form ~= "in place" then
    values.stage = math.min(frame, values.page_size, values.row_size) + values.unit
    values.elements, form = t:size(), form == "run" and values.is_seamless and "whole" or form
  elseif form == "run" and role == "to" and g.is_ragged and not dtypes.of[t.format].block then
    form, values.step = size < TILE and "ragged small tiles" or "ragged tiles", values.step // size
  elseif form == "run" then
    form = is_staged and "staged" or "whole"
  end
  return role .. " " .. form, values
end

local BUILT_IN = keywords.set_of "global local pipe math semaphore param read_barrier write_barrier"

---Reports show a parameter's name, so it is the pipe's own wherever Tanto allows that.
---@param name string
---@return boolean
local function is_free(name)
  return name:find "^%l[%w_]*$" ~= nil
    and not (name:find "_%d*$" or name:find "^u?int%d" or name:find "_t$" or dtypes.of[name])
    and not (keywords.supported[name] or keywords.unsupported[name] or keywords.operators[name])
    and not BUILT_IN[name]
end

local TYPES = {
  tensor = "global<%s>",
  stage = "local<%s>",
  padding = "local<%s>",
  edge = "local<%s>",
  relay = "pipe<%s>",
  is_aligned = "bool",
}

local INCLUDE = [[
#define IN %s
#define OUT IN
#define VALUE %s
#define OWN(name) name##_%d
#include "%s"
#undef IN
#undef VALUE
#undef OWN
]]

local KERNEL = [[
#include "walk.h"
#undef OWN
%s
void kernel(uint32 first_, uint32 rows_, uint32 columns_, uint32 width_%s) {
  %s
  for (uint32 row_ = 0; row_ < rows_; row_++) {
    for (uint32 column_ = 0; column_ < columns_; column_ += %d) {
      uint32 unit_ = first_ + row_ * width_ + column_;
      %s
    }
  }
}
]]

-- A kernel's calls before a move, to wait for all the moves, and after one.
local CALLS = {
  reader = { "$.reserve_back();", "read_barrier();", "$.push_back();" },
  writer = { "$.wait_front();", "write_barrier();", "$.pop_front();" },
}

---@class tanto.Draft a kernel that is being written
---@field kind string
---@field stride integer the units that its loop goes on by
---@field args table<string, any>
---@field locals table[]
---@field pipes table[]
---@field source string?
---@field [string] any lists of its lines

---@param draft tanto.Draft
---@param stream tanto.Stream
---@param number integer the stream's position
---@param device tanto.Device
local function add_stream(draft, stream, number, device)
  local name, values = choose_way(stream, device)
  local way, format, calls = WAYS[name], stream.pipe.format, CALLS[draft.kind]
  local pipe = is_free(stream.name) and stream.name or "pipe_" .. number
  draft.args[pipe] = setmetatable({ name = stream.name }, supplied.Reference)
  table.insert(draft.parameters, (", pipe<%s> %s"):format(format, pipe))

  local function declare(field)
    local own, value = field .. "_" .. number, values[field]
    local type = (TYPES[field] or field == "value" and dtypes.value_type(format) or "uint32")
    if field == "tensor" then
      value = setmetatable({ stream = number }, supplied.Reference)
    elseif field == "relay" and not draft.args[own] then
      local part =
        { name = "relay of " .. stream.name, kind = "intermed", size = 1, frame_size = 1 }
      part.format, part.tile = format, stream.pipe.tile
      table.insert(draft.pipes, part)
      value = setmetatable({ name = part.name }, supplied.Reference)
    elseif type == TYPES.stage and not draft.args[own] then
      local part =
        { name = field .. " of " .. number, format = format, size = value, is_private = true }
      table.insert(draft.locals, part)
      value = setmetatable({ name = part.name }, supplied.Reference)
    end
    if draft.args[own] == nil then
      draft.args[own] = value
      table.insert(draft.parameters, (", %s %s"):format(type:format(format), own))
    end
    return own
  end
  -- A frame of several units is read at its first, and written at its last.
  local lag = draft.kind == "writer" and stream.every - draft.stride or 0
  local function spell(text, is_in_loop)
    text = text:gsub("AT", lag > 0 and "(unit_ - " .. lag .. ")" or "unit_")
    text = text:gsub("([%a_]+)_#%(", "%1_" .. number .. "("):gsub("([%a_]+)_#", declare)
    text = text:gsub("%$", pipe)
    local is_sometimes = is_in_loop and stream.every > draft.stride
    return is_sometimes and ("if (column_ %% %d == %d) { %s }"):format(stream.every, lag, text)
      or text
  end

  local value_type = dtypes.value_type(format)
  table.insert(
    draft.includes,
    way.header and INCLUDE:format(format, value_type, number, way.header) or ""
  )
  table.insert(draft.starts, spell(way.start or ""))
  if stream.role ~= "constant" then
    table.insert(draft.moves, spell(calls[1] .. " " .. (way.move or ""), true))
    table.insert(draft.finishes, spell((way.finish or "") .. calls[3], true))
  end
end

---@param a integer
---@param b integer
---@return integer
local function common_divisor(a, b)
  return b == 0 and a or common_divisor(b, a % b)
end

---@param field string
---@return fun(share: tanto.Share): integer
local function share_field(field)
  return function(share)
    return share[field]
  end
end

---@param work tanto.Split?
---@return table<string, any> # a core's units, as rows of a matrix
local function walk_of(work)
  local width = work and streams.extent(work).width
  if not width then
    local first, count = work and share_field "first", work and share_field "count"
    return { first_ = first or 0, rows_ = 1, columns_ = count or 0, width_ = 0 }
  end
  return {
    first_ = function(share)
      return share.first_row * width + share.first_column
    end,
    rows_ = share_field "row_count",
    columns_ = share_field "column_count",
    width_ = width,
  }
end

---@param kind "reader"|"writer"
---@param list tanto.Stream[] all the launch's
---@param work tanto.Split?
---@param device tanto.Device
---@return tanto.Draft? # nil if no stream needs that kernel
function supplied.kernel(kind, list, work, device)
  local own, stride = {}, 0
  for number, stream in ipairs(list) do
    if (stream.role == "to") == (kind == "writer") then
      own[#own + 1] = number
      stride = stream.role == "constant" and stride or common_divisor(stride, stream.every)
    end
  end
  if not own[1] then
    return nil
  end
  local draft = { kind = kind, stride = math.max(stride, 1), locals = {}, pipes = {} }
  draft.args = walk_of(stride > 0 and work or nil)
  draft.includes, draft.parameters, draft.starts, draft.moves, draft.finishes = {}, {}, {}, {}, {}
  for _, number in ipairs(own) do
    add_stream(draft, list[number], number, device)
  end
  table.insert(draft.moves, CALLS[kind][2])
  table.move(draft.finishes, 1, #draft.finishes, #draft.moves + 1, draft.moves)
  draft.source = KERNEL:format(
    table.concat(draft.includes),
    table.concat(draft.parameters),
    table.concat(draft.starts, "\n  "),
    draft.stride,
    table.concat(draft.moves, "\n      ")
  )
  return draft
end

return supplied
