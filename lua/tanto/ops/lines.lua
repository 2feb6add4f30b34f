-- Plans the part that ops along a dimension share. See kernels/ops/lines.h.
local axes = require "tanto.ops.axes"
local boxes = require "tanto.ops.boxes"
local common = require "tanto.ops.common"
local dtypes = require "tanto.tensor.dtypes"
local layout = require "tanto.ops.layout"
local move = require "tanto.ops.move"
local rows = require "tanto.ops.rows"
local shape = require "tanto.tensor.shape"
local split = require "tanto.dsl.split"
local stream = require "tanto.ops.stream"
local unary = require "tanto.ops.unary"

local LEAST_TILES_FOR_A_CORE = 4
local LONG_ROW = 256 -- elements: enough to make a tile of
local SPAN = 16 -- the tiles in one block of a sum

local parts = common.parts
local lines = {}

---@class tanto.Lines
---@field axis string
---@field count integer
---@field length integer
---@field step integer
---@field total integer the tiles of them all
---@field results [integer, integer] the height and width of a matrix of them
---@field span [integer, integer] how much of such a matrix one line gives

---@return tanto.Lines
local function made(axis, count, length, step, total, results, span)
  return {
    axis = axis,
    count = count,
    length = length,
    step = step,
    total = total,
    results = results,
    span = span or { 32, 32 },
  }
end

---@param x tanto.Tensor in tiles, or a row-major vector
---@param cores integer to share it among
---@return tanto.Lines
function lines.of_whole(x, cores)
  local total = rows.is_tiled(x) and shape.geometry(x.dims).tiles or parts(x:size(), 1024)
  local length = math.max(parts(total, cores), LEAST_TILES_FOR_A_CORE)
  local count = math.max(parts(total, length), 1)
  return made("EVERYTHING", count, length, 1, total, { 1, count }, { 1, 1 })
end

---@param x tanto.Tensor in tiles
---@param dim integer
---@return tanto.Lines
function lines.along(x, dim)
  local g, rank = shape.geometry(x.dims), #x.dims
  if dim == rank then
    return made("ROWS", g.matrices * g.down, g.across, 1, g.tiles, { 1, g.height })
  elseif dim == rank - 1 then
    return made("COLUMNS", g.matrices * g.across, g.down, g.across, g.tiles, { 1, g.width })
  end
  local step = shape.size(x.dims, dim + 1, rank - 2) * g.down * g.across
  local count = shape.size(x.dims, 1, dim - 1) * step
  return made("BATCHES", count, x.dims[dim], step, g.tiles, { g.height, g.width })
end

---@param length integer
---@param results integer
---@return tanto.Lines # down a row-major matrix, 1024 of its columns each
function lines.down_rows(length, results)
  local across = parts(results, 1024)
  return made("BATCHES", across, length, across, length * across, { 1, results }, { 1, 1024 })
end

---For a narrow tensor: makes it a matrix of long rows, that either are the lines or cross them.
---@param x tanto.Tensor row-major
---@param dim integer
---@param options tanto.OpOptions
---@return tanto.Tensor
---@return tanto.Lines
function lines.in_long_rows(x, dim, options)
  local outer, length, inner =
    shape.size(x.dims, 1, dim - 1), x.dims[dim], shape.size(x.dims, dim + 1)
  local results, across = outer * inner, parts(length, 1024)
  local are_lines = inner == 1 and length >= LONG_ROW
    or length > results and not (outer == 1 and results >= LONG_ROW)
  local dims = are_lines and { results, length } or { length, results }
  local along = are_lines
      and made("EVERYTHING", results, across, 1, results * across, { 1, results }, { 1, 1 })
    or lines.down_rows(length, results)
  if (are_lines and inner or outer) == 1 or length == 1 then
    return rows.view(x, dims, options), along
  end
  local sizes, to =
    { outer, length, inner }, are_lines and { inner * length, 1, length } or { inner, results, 1 }
  local matrix = options.temporary(rows.packed(options.device, dims, x.format))
  local box = axes.of(sizes, axes.strides(sizes), to)
  return boxes.move(x, matrix, box, { from = 0, to = 0 }, options), along
end

---@param format string
---@return string # the 32-bit format that its sums are kept in
function lines.wide(format)
  return dtypes.of[format].float and "float32" or dtypes.value_type(format)
end

---The reader can pad no block format, and `mean` has no integers.
---@param x tanto.Tensor
---@param needs_floats boolean
---@param wanted "row_major"|"tile"
---@param options tanto.OpOptions
---@return tanto.Tensor
function lines.prepare(x, needs_floats, wanted, options)
  local format = common.plain(x.format)
  format = needs_floats and not dtypes.of[format].float and "float32" or format
  if format ~= x.format then
    local y = layout.temporary(x.dims, format, wanted, options)
    return unary.typecast(x, format, { cores = options.cores, out = y })
  end
  return wanted == "tile" and layout.input(x, wanted, options) or move.in_long_pages(x, options)
end

---@param x tanto.Tensor
---@param y tanto.Tensor
---@param along tanto.Lines
---@param most integer tiles in a chunk
---@param options tanto.OpOptions
---@return table
function lines.plan(x, y, along, most, options)
  local g, dst = shape.geometry(x.dims), lines.wide(x.format)
  local chunk = math.max(1, math.min(along.length, most, stream.longest_chunk(options.device, x)))
  local plan = {
    device = options.device,
    split = split.blocks(options.grid, along.count),
    defines = {
      IN = x.format,
      OUT = y.format,
      DST = dst,
      VALUE = dtypes.value_type(x.format),
      IS_FLOAT = dtypes.of[dst].float and 1 or 0,
      AXIS = along.axis,
      IN_RUNS = rows.is_tiled(x) and 0 or 1,
    },
    pipes = {
      input = { "input", frame_size = chunk, frames = 2, format = x.format },
      one = { "intermed", frames = 1, format = dst },
    },
    locals = { padding = common.padding(x.format) },
    args = {
      x = x,
      y = y,
      length = along.length,
      step = along.step,
      total = along.total,
      chunk = chunk,
      height = g.height,
      width = g.width,
      passes = 1,
      pad = common.range(x.format),
    },
    reader = common.kernel "read_lines",
    result = y,
  }
  if not rows.is_tiled(x) then
    plan.reader = common.kernel "read_long_rows"
    common.add_runs(plan, "x", 1024)
  end
  return plan
end

---Gives the plan its math kernel.
---@param plan table
---@param name string
---@param adds_floats boolean
---@param defines table<string, integer>
---@param spare_slots integer? that it takes beside those of a sum, if not one
function lines.add_math(plan, name, adds_floats, defines, spare_slots)
  -- The chip truncates the running sums of rows after every tile, so there the SFPU adds them up.
  local span = plan.defines.AXIS == "ROWS" and common.is_silicon() and 1 or SPAN
  local levels = adds_floats and common.levels(parts(plan.args.length, span)) or 0
  local others, half = 1 + (spare_slots or 1), common.slots "float32"
  defines.SPAN, defines.LEVELS = span, math.min(levels, 2 * half - others)
  plan.math = { common.kernel(name), defines = defines, full_sync = levels + others > half }
end

return lines
