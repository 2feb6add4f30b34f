-- Copies a part of any tensor to any place in a row-major one, and keeps every bit.
local axes = require "tanto.ops.axes"
local boxes = require "tanto.ops.boxes"
local common = require "tanto.ops.common"
local layout = require "tanto.ops.layout"
local placement = require "tanto.tensor.placement"
local rows = require "tanto.ops.rows"
local shape = require "tanto.tensor.shape"
local stream = require "tanto.ops.stream"

local SHORT_PAGE = 32 -- elements

local kernel = common.kernel
local move = {}

---A part of a tensor, and where it goes. Unless its rows stay rows, it is the whole.
---@class tanto.MovedPart
---@field first integer[]? its indices, from 0; by default all 0
---@field sizes integer[]
---@field strides integer[] of the same dimensions in the result
---@field start integer? its offset there

---@param plan table of a stream
---@param matrices tanto.Axis[] with the innermost first
---@param start integer
---@return table
local function writing_window(plan, matrices, start)
  plan.writer = kernel "write_window"
  common.add_runs(plan, "y", plan.args.chunk * 1024)
  axes.define(plan, "TO", "matrix", matrices, "to", start)
  return plan
end

---Untilizes only the tiles that the part touches. See read_window.cpp.
---@param x tanto.Tensor
---@param y tanto.Tensor
---@param part tanto.MovedPart
---@param first integer[]
---@param options tanto.OpOptions
---@return table
local function plan_window(x, y, part, first, options)
  local g, rank, sizes = shape.geometry(x.dims), #x.dims, part.sizes
  local top, left = first[rank - 1] or 0, first[rank] or 0
  local matrices, corner, step = {}, top // 32 * g.across + left // 32, g.down * g.across
  for i = rank - 2, 1, -1 do
    matrices[#matrices + 1] = { size = sizes[i], from = step, to = part.strides[i] }
    corner, step = corner + first[i] * step, step * x.dims[i]
  end
  local height, width = top % 32 + (sizes[rank - 1] or 1), left % 32 + (sizes[rank] or 1)
  local window = shape.geometry { axes.size(matrices), height, width }
  local plan = stream.plan(x, y, options, { geometry = window })
  local args = plan.args
  args.x_across, args.above, args.before = g.across, top % 32, left % 32
  args.row_step = part.strides[rank - 1] or 0
  plan.reader = kernel "read_window"
  layout.add_untilize(plan, window.across, true)
  axes.define(plan, "FROM", "matrix", matrices, "from", corner)
  return writing_window(plan, matrices, part.start or 0)
end

---Transposes each tile on its way, for a result whose rows are the columns of `x`.
---@param x tanto.Tensor
---@param y tanto.Tensor
---@param strides integer[] of its dimensions in the result
---@param options tanto.OpOptions
---@return table
local function plan_columns(x, y, strides, options)
  local g, rank = shape.geometry(x.dims), #x.dims
  local turned = shape.geometry { g.matrices, g.width, g.height }
  local plan = stream.plan(x, y, options, { geometry = turned, most = common.slots(y.format) })
  plan.reader, plan.math = kernel "read_transposed", common.mover "transpose"
  plan.args.above, plan.args.before, plan.args.row_step = 0, 0, strides[rank]
  local matrices = {}
  for i = rank - 2, 1, -1 do
    matrices[#matrices + 1] = { size = x.dims[i], from = 0, to = strides[i] }
  end
  return writing_window(plan, matrices, 0)
end

---@param x tanto.Tensor in whole tiles
---@param strides integer[] of its dimensions in the result
---@return tanto.Axis[] # over its elements as they are stored: in tiles, faces and their rows
local function stored_axes(x, strides)
  local g, rank = shape.geometry(x.dims), #x.dims
  local down, across = strides[rank - 1], strides[rank]
  local sizes = table.move({ g.down, g.across, 2, 2, 16, 16 }, 1, 6, rank - 1, x:shape())
  local to = { 32 * down, 32 * across, 16 * down, 16 * across, down, across }
  return axes.of(
    sizes,
    axes.strides(sizes),
    table.move(to, 1, 6, rank - 1, { table.unpack(strides) })
  )
end

---@param x tanto.Tensor anywhere, and in the format of `y` unless it is in tiles
---@param y tanto.Tensor row-major
---@param part tanto.MovedPart
---@param options tanto.OpOptions
---@return tanto.Tensor y
function move.part(x, y, part, options)
  local rank, strides = #x.dims, axes.strides(x.dims)
  local first, starts = {}, { from = 0, to = part.start or 0 }
  for i = 1, rank do
    first[i] = part.first and part.first[i] or 0
    starts.from = starts.from + first[i] * strides[i]
  end
  common.refuse_overlap(y, x)
  local box = axes.of(part.sizes, strides, part.strides)
  local keeps_rows = rank == 0 or part.strides[rank] == 1 or part.sizes[rank] == 1
  if rows.is_tiled(x) and not x.place.tile and axes.size(box) > 0 then
    if keeps_rows then
      return common.run(plan_window(x, y, part, first, options))
    elseif part.strides[rank - 1] == 1 then
      return common.run(plan_columns(x, y, part.strides, options))
    elseif x.format == y.format and not shape.geometry(x.dims).is_ragged then
      return boxes.move(x, y, stored_axes(x, part.strides), starts, options)
    end
  end
  x = keeps_rows and layout.input(x, "row_major", options) or move.in_long_pages(x, options)
  return boxes.move(x, y, box, starts, options)
end

---@param x tanto.Tensor
---@param y tanto.Tensor row-major, with as many elements
---@param options tanto.OpOptions
---@return tanto.Tensor y
function move.all(x, y, options)
  return move.part(x, y, { sizes = x.dims, strides = axes.strides(x.dims) }, options)
end

---@param input tanto.Tensor
---@param options tanto.OpOptions
---@return tanto.Tensor # row-major, in pages that one transfer can cross
function move.seamless(input, options)
  local x = rows.is_tiled(input) and input or layout.input(input, "row_major", options)
  if not rows.is_tiled(x) and placement.paging(x, options.device).is_seamless then
    return x
  end
  local copy = rows.packed(options.device, x.dims, common.plain(x.format))
  return move.all(x, options.temporary(copy), options)
end

---Short pages that one transfer cannot cross are several times quicker to pack than to read as they are.
---@param input tanto.Tensor
---@param options tanto.OpOptions
---@return tanto.Tensor # row-major
function move.in_long_pages(input, options)
  local x = layout.input(input, "row_major", options)
  local is_short = placement.paging(x, options.device).row_size < SHORT_PAGE
  return is_short and rows.is_narrow(x.dims) and move.seamless(x, options) or x
end

return move
