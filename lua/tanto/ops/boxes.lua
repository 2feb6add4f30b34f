-- Copies a box of elements from one row-major tensor to another, and keeps every bit.
local axes = require "tanto.ops.axes"
local common = require "tanto.ops.common"
local placement = require "tanto.tensor.placement"
local rows = require "tanto.ops.rows"
local split = require "tanto.dsl.split"
local stream = require "tanto.ops.stream"

local FRAME_TILES = 16
local ALIGNED = 64 -- elements: a whole number of any unit
-- The processor moves a row so short sooner than a transfer and a tile's transpose do.
local SHORT_ROW = 16
-- Picking elements that lie further apart than this would mostly read those between them.
local NEAR_STRIDE = 32
local LONG_RUN = 256
local FOLD = 128 -- short rows that make one long one

local kernel, parts = common.kernel, common.parts
local boxes = {}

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
function boxes.plan_runs(x, y, runs, starts, options)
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
  local across = {}
  for i, axis in ipairs(list) do
    if axis.to ~= axes.size(across) or axis.to * axis.size > SHORT_ROW then
      break
    end
    across[i] = axis
  end
  local columns, down = axes.size(across), list[#across + 1]
  local reach = across[1] and NEAR_STRIDE or SHORT_ROW
  if
    not (down and down.to == columns and down.size >= NEAR_STRIDE and down.from <= reach)
    or down.from + #across == 0
  then
    return nil
  end
  local plan = boxes.plan_runs(x, y, {
    outer = { table.unpack(list, #across + 2) },
    length = down.size * columns,
    whole = columns,
    spread = math.max(1, parts(down.from, columns)),
  }, starts, options)
  plan.args.columns, plan.args.row_step = columns, down.from
  axes.define(plan, "FROM_COLUMN", "column", across, "from", 0)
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
  local wide = tiles // high * 2
  local blocks = axes.size(list) * parts(height, high * 32) * parts(width, wide * 32)
  local plan = {
    device = options.device,
    split = split.blocks(options.grid, blocks),
    defines = { IN = y.format, OUT = y.format },
    format = y.format,
    pipes = {
      input = { "input", frame_size = wide },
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

---@param x tanto.Tensor
---@param y tanto.Tensor
---@param list tanto.Axis[]
---@param starts tanto.Starts
---@param options tanto.OpOptions
---@return table
local function plan_any(x, y, list, starts, options)
  local inner = list[1]
  local run = inner and inner.to == 1 and inner.from <= 1 and table.remove(list, 1)
    or { size = 1, from = 1 }
  -- A run that ends where a page does needs no more than one transfer.
  for _, t in ipairs { y, run.from == 1 and x or nil } do
    local page = placement.paging(t, options.device).row_size
    if run.size > page and run.size % page == 0 then
      table.insert(list, 1, { size = run.size // page, from = run.from * page, to = page })
      run.size = page
    end
  end
  local plan = boxes.plan_runs(x, y, { outer = list, length = run.size }, starts, options)
  plan.reader = kernel "read_runs"
  return run.from == 0 and with_span(plan, "read_repeated") or plan
end

---@param list tanto.Axis[]
---@return tanto.Axis? long many short rows that lie together on one side, and are columns or all the
---same on the other
---@return tanto.Axis? short along one of them
local function find_short_rows(list)
  for _, long in ipairs(list) do
    for _, short in ipairs(long.size >= 32 * FOLD and list or {}) do
      local are_read = short.from == 1 and long.from == short.size and long.to == 1
      local are_written = short.to == 1 and long.to == short.size and long.from <= 1
      if short.size < 32 and (are_read or are_written) then
        return long, short
      end
    end
  end
end

---Takes each FOLD short rows for one long one. That needs two passes, by way of a tensor whose axes are
---the place in a fold, the place in a row, the box's others, and the fold. Rows that are all the same
---need only one fold, with the others outermost.
---@param x tanto.Tensor
---@param y tanto.Tensor
---@param list tanto.Axis[]
---@param starts tanto.Starts
---@param options tanto.OpOptions
---@return tanto.Tensor? y unless the box has no such rows
local function move_folded(x, y, list, starts, options)
  local long, short = find_short_rows(list)
  if not (long and short) then
    return nil
  end
  local order, folds = { { size = FOLD, from = long.from, to = long.to }, short }, long.size // FOLD
  for _, axis in ipairs(list) do
    if axis ~= long and axis ~= short then
      table.insert(order, long.from == 0 and 1 or #order + 1, axis)
    end
  end
  order[#order + 1] = { size = folds, from = FOLD * long.from, to = FOLD * long.to }
  local sizes, there, back = {}, {}, {}
  for i, axis in ipairs(order) do
    sizes[i] = i == #order and long.from == 0 and 1 or axis.size
  end
  for i, stride in ipairs(axes.strides(sizes)) do
    there[i] = { size = sizes[i], from = order[i].from, to = stride }
    back[i] = { size = order[i].size, from = sizes[i] == 1 and 0 or stride, to = order[i].to }
  end
  local between <close> = rows.packed(options.device, { axes.size(there) }, y.format)
  boxes.move(x, between, there, { from = starts.from, to = 0 }, options)
  boxes.move(between, y, back, { from = 0, to = starts.to }, options)
  long.size = long.size % FOLD
  local rest =
    { from = starts.from + folds * FOLD * long.from, to = starts.to + folds * FOLD * long.to }
  return long.size > 0 and boxes.move(x, y, list, rest, options) or y
end

---@param x tanto.Tensor row-major
---@param y tanto.Tensor row-major
---@param box tanto.Axis[]
---@param starts tanto.Starts
---@param options tanto.OpOptions
---@return tanto.Tensor y
function boxes.move(x, y, box, starts, options)
  common.refuse_overlap(y, x)
  local list = axes.size(box) > 0 and axes.simplified(box) or { { size = 0, from = 1, to = 1 } }
  if move_folded(x, y, list, starts, options) then
    return y
  end
  local inner = list[1] and list[1].to == 1 and list[1].from ~= 1 and list[1]
  return common.run(
    inner and plan_interleaved(x, y, list, starts, options)
      or inner and inner.from > 1 and plan_swap(x, y, list, starts, options)
      or plan_any(x, y, list, starts, options)
  )
end

return boxes
