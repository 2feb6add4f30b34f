-- Copies a box of one tensor's elements to any place in a row-major one, and keeps every bit.
local axes = require "tanto.ops.axes"
local common = require "tanto.ops.common"
local layout = require "tanto.ops.layout"
local placement = require "tanto.tensor.placement"
local rows = require "tanto.ops.rows"
local shape = require "tanto.tensor.shape"
local split = require "tanto.dsl.split"
local stream = require "tanto.ops.stream"

local FRAME_TILES = 16
local ALIGNED = 64 -- elements: a whole number of any unit
-- The processor moves this many elements in the time that a transfer takes.
local SHORT_ROW = 8
-- Picking elements that lie further apart than this would mostly read those between them.
local NEAR_STRIDE = 32
local LONG_RUN = 256

local kernel, parts = common.kernel, common.parts
local move = {}

---Where a box starts in the input and in the result.
---@alias tanto.Starts { from: integer, to: integer }

---@param list tanto.Axis[]
---@param enough integer
---@return tanto.Axis # the innermost that is so long, or else the longest, which it removes
local function take_rows(list, enough)
  local best = 1
  for i, axis in ipairs(list) do
    best = math.min(axis.size, enough) > math.min(list[best].size, enough) and i or best
  end
  return table.remove(list, best) or { size = 1, from = 0, to = 0 }
end

---The plan for write_runs.cpp, which lacks a reader. See runs.h.
---@param x tanto.Tensor
---@param y tanto.Tensor
---@param runs { outer: tanto.Axis[], length: integer, whole: integer?, spread: integer? } a piece is a
---multiple of `whole` elements, and reaches `spread` times as many in the input
---@param starts tanto.Starts
---@param options tanto.OpOptions
---@return table
function move.plan_runs(x, y, runs, starts, options)
  local tiles = math.min(FRAME_TILES, stream.longest_chunk(options.device, y))
  local room, whole = tiles * 1024, runs.whole or 1
  local piece = math.max(1, math.min(runs.length, room // (runs.spread or 1) // whole * whole))
  local pitch = parts(piece, ALIGNED) * ALIGNED
  local down = take_rows(runs.outer, room // pitch)
  local matrices, pieces = axes.size(runs.outer), parts(runs.length, piece)
  -- A small job is still shared among the cores.
  local batch = math.min(room // pitch, parts(down.size * matrices * pieces, #options.grid))
  batch = math.max(batch, 1)
  local plan = {
    device = options.device,
    split = split.blocks(options.grid, matrices * parts(down.size, batch) * pieces),
    defines = { IN = y.format, OUT = y.format },
    pipes = { moved = { "input", frame_size = tiles, format = y.format } },
    locals = {},
    args = {
      x = x,
      y = y,
      height = down.size,
      length = runs.length,
      batch = batch,
      piece = piece,
      pitch = pitch,
      from_step = down.from,
      to_step = down.to,
    },
    writer = kernel "write_runs",
    report = { pattern = "dataflow_only" },
  }
  axes.define(plan, "FROM", "matrix", runs.outer, "from", starts.from)
  axes.define(plan, "TO", "matrix", runs.outer, "to", starts.to)
  common.add_runs(plan, "x", room)
  common.add_runs(plan, "y", room)
  return plan
end

---@param plan table
---@param name string a reader that takes the local `span`
---@return table
local function with_span(plan, name)
  plan.reader = kernel(name)
  plan.locals.span = { size = plan.pipes.moved.frame_size * 1024, format = plan.args.y.format }
  return plan
end

---@param x tanto.Tensor
---@param y tanto.Tensor
---@param list tanto.Axis[]
---@param starts tanto.Starts
---@param options tanto.OpOptions
---@return table? # nil unless the result has many short rows, whose columns lie close in the input
local function plan_interleaved(x, y, list, starts, options)
  local has_columns = list[1].size <= SHORT_ROW and list[2] and list[2].to == list[1].size
  local across = has_columns and list[1] or { size = 1, from = 0 }
  local down = list[has_columns and 2 or 1]
  local is_short = has_columns or down.from > 1 and down.from <= SHORT_ROW
  if not is_short or down.from > NEAR_STRIDE or down.size < NEAR_STRIDE then
    return nil
  end
  local plan = move.plan_runs(x, y, {
    outer = { table.unpack(list, has_columns and 3 or 2) },
    length = down.size * across.size,
    whole = across.size,
    spread = math.max(1, parts(down.from, across.size)),
  }, starts, options)
  plan.args.columns, plan.args.column_step, plan.args.row_step = across.size, across.from, down.from
  return with_span(plan, "read_interleaved")
end

---@param list tanto.Axis[] from which it takes axes
---@param run tanto.Axis[] which lie together on one side, and gain those that carry on from them
---@param side "from"|"to"
local function lengthen(list, run, side)
  repeat
    local further = axes.size(run) < LONG_RUN and axes.take(list, side, axes.size(run)) or nil
    run[#run + 1] = further
  until not further
end

---See swap.h.
---@param x tanto.Tensor
---@param y tanto.Tensor
---@param list tanto.Axis[]
---@param starts tanto.Starts
---@param options tanto.OpOptions
---@return table? # nil if no elements lie together in the input
local function plan_swap(x, y, list, starts, options)
  local across = { axes.take(list, "from", 1) }
  if not across[1] then
    return nil
  end
  local down = { table.remove(list, 1) }
  lengthen(list, across, "from")
  lengthen(list, down, "to")
  local height, width = axes.size(down), axes.size(across)
  local tiles = stream.longest_chunk(options.device, y)
  local high = math.min(common.slots(y.format), tiles)
  local wide = tiles // high * (tiles >= 16 and 2 or 1)
  local blocks = axes.size(list) * parts(height, high * 32) * parts(width, wide * 32)
  local plan = {
    device = options.device,
    split = split.blocks(options.grid, blocks),
    defines = { IN = y.format, OUT = y.format },
    format = y.format,
    pipes = {
      input = { "input", frame_size = high * wide, frames = 1 },
      tiled = { "intermed", frame_size = high * wide, frames = 1 },
      output = { "output", frame_size = high },
    },
    locals = {},
    args = {
      x = x,
      y = y,
      height = height,
      width = width,
      high = high,
      wide = wide,
      row_period = down[1].size,
      row_step = down[1].from,
      column_period = across[1].size,
      column_step = across[1].to,
    },
    reader = kernel "read_swapped",
    math = common.mover "swap",
    writer = kernel "write_swapped",
    report = { pattern = "transpose_untilize" },
  }
  axes.define(plan, "FROM", "matrix", list, "from", starts.from)
  axes.define(plan, "FROM_ROW", "row", down, "from", 0)
  axes.define(plan, "TO", "matrix", list, "to", starts.to)
  axes.define(plan, "TO_COLUMN", "column", across, "to", 0)
  common.add_runs(plan, "x", 32 * parts(wide * 32, ALIGNED) * ALIGNED)
  common.add_runs(plan, "y", high * 1024)
  return plan
end

---@param x tanto.Tensor row-major
---@param y tanto.Tensor row-major
---@param box tanto.Axis[]
---@param starts tanto.Starts
---@param options tanto.OpOptions
---@return tanto.Tensor y
function move.box(x, y, box, starts, options)
  common.refuse_overlap(y, x)
  local list = axes.size(box) > 0 and axes.simplified(box) or { { size = 0, from = 1, to = 1 } }
  local inner = list[1] and list[1].to == 1 and list[1]
  local plan = inner
    and inner.from ~= 1
    and (
      plan_interleaved(x, y, list, starts, options)
      or inner.from > 1 and plan_swap(x, y, list, starts, options)
    )
  if not plan then
    local run = inner and inner.from <= 1 and table.remove(list, 1) or { size = 1, from = 1 }
    -- A run that ends where a page does needs no more than one transfer.
    for _, t in ipairs { x, y } do
      local page = placement.paging(t, options.device).row_size
      if page >= ALIGNED and run.from == 1 and run.size > page and run.size % page == 0 then
        table.insert(list, 1, { size = run.size // page, from = page, to = page })
        run.size = page
      end
    end
    plan = move.plan_runs(x, y, { outer = list, length = run.size }, starts, options)
    plan.reader = kernel "read_runs"
    plan = run.from == 0 and with_span(plan, "read_repeated") or plan
  end
  return common.run(plan)
end

---A part of a tensor, and where it goes.
---@class tanto.MovedPart
---@field first integer[]? its indices, from 0; by default all 0
---@field sizes integer[]
---@field strides integer[] of the same dimensions in the result
---@field start integer? its offset there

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
  plan.reader, plan.writer = kernel "read_window", kernel "write_window"
  layout.add_untilize(plan, window.across, true)
  common.add_runs(plan, "y", args.chunk * 1024)
  matrices = axes.simplified(matrices)
  axes.define(plan, "FROM", "matrix", matrices, "from", corner)
  axes.define(plan, "TO", "matrix", matrices, "to", part.start or 0)
  return plan
end

---@param x tanto.Tensor anywhere, and in the format of `y` unless it is in tiles
---@param y tanto.Tensor row-major
---@param part tanto.MovedPart
---@param options tanto.OpOptions
---@return tanto.Tensor y
function move.part(x, y, part, options)
  local rank, strides = #x.dims, axes.strides(x.dims)
  local first, start = {}, 0
  for i = 1, rank do
    first[i] = part.first and part.first[i] or 0
    start = start + first[i] * strides[i]
  end
  common.refuse_overlap(y, x)
  local keeps_rows = rank == 0 or part.strides[rank] == 1 or part.sizes[rank] == 1
  if rows.is_tiled(x) and not x.place.tile and keeps_rows and shape.size(part.sizes) > 0 then
    return common.run(plan_window(x, y, part, first, options))
  end
  local box = axes.of(part.sizes, strides, part.strides)
  x = layout.input(x, "row_major", options)
  return move.box(x, y, box, { from = start, to = part.start or 0 }, options)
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
  local x = layout.input(input, "row_major", options)
  if placement.paging(x, options.device).is_seamless then
    return x
  end
  return move.all(x, options.temporary(rows.packed(options.device, x.dims, x.format)), options)
end

return move
