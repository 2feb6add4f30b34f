-- The op that needs no math kernel. See kernels/ops/argmax.cpp.
local common = require "tanto.ops.common"
local dtypes = require "tanto.tensor.dtypes"
local layout = require "tanto.ops.layout"
local op = require "tanto.dsl.op"
local reduce = require "tanto.ops.reduce"
local shape = require "tanto.tensor.shape"
local split = require "tanto.dsl.split"

local BATCH, LEAST_BATCH, SHORTEST_STRETCH = 1024, 32, 64
local CHUNK = 8192 -- the elements that are read before they are searched

---@param format string
---@return table
local function defines_for(format)
  local row = dtypes.of[format]
  return {
    IN = format,
    OUT = "uint32",
    CHUNK = CHUNK,
    BITS = "uint" .. row.bits,
    IS_SIGNED = row.signed and 1 or 0,
    INFINITE = row.float and ("%du"):format((1 << 31) - (1 << row.fraction_bits + 32 - row.bits))
      or nil,
  }
end

---@param grid tanto.Cores
---@param tasks integer
---@param results integer
---@param length integer
---@return table[] shares
---@return integer team
local function share_out(grid, tasks, results, length)
  local most = math.min(#grid, length // SHORTEST_STRETCH)
  local is_team, shares = results > 0 and results * 2 <= most, {}
  local work = is_team and split.blocks(grid:slice(1, most), length) or split.blocks(grid, tasks)
  for i, share in ipairs(work.shares) do
    shares[i] = {
      x = share.x,
      y = share.y,
      index = i - 1,
      first = is_team and 0 or share.first,
      count = is_team and tasks or share.count,
      start = is_team and share.first or 0,
      stop = is_team and share.first + share.count or length,
    }
  end
  return shares, is_team and #shares or 1
end

return op.new(function(input, options)
  local x = layout.input(input, "row_major", options)
  local dim, dims, length = reduce.dropped(x, options, true)
  local y = reduce.output(dims, "uint32", options)
  local outer, inner =
    shape.size(x.dims, 1, (dim or 1) - 1), dim and shape.size(x.dims, dim + 1) or 1
  local cores_to_a_row = math.max(1, #options.grid // math.max(outer, 1))
  local batch =
    math.min(BATCH, LEAST_BATCH * math.max(1, common.parts(inner, LEAST_BATCH * cores_to_a_row)))
  local shares, team = share_out(options.grid, outer * common.parts(inner, batch), y:size(), length)
  local pitch = team > 1 and common.parts(y:size(), 16) * 16 or BATCH
  local reducer = options.grid.list[1]
  local reducer_x, reducer_y = options.device:worker_core_from_logical_core(reducer.x, reducer.y)
  local plan = {
    device = options.device,
    split = shares,
    defines = defines_for(x.format),
    locals = {
      data = { size = CHUNK, format = x.format },
      ranks = { size = team * pitch, format = "uint32" },
      indices = { size = team * pitch, format = "uint32" },
    },
    semaphores = { arrived = 0, searched = 0 },
    args = {
      x = x,
      y = y,
      length = length,
      inner = inner,
      batch = batch,
      team = team,
      pitch = pitch,
      reducer_x = reducer_x,
      reducer_y = reducer_y,
    },
    reader = common.kernel "argmax",
    report = { pattern = "dataflow_only" },
  }
  common.add_runs(plan, "x", CHUNK)
  common.add_runs(plan, "y", BATCH)
  return layout.deliver(common.run(plan), options)
end, { name = "argmax", options = { "dim", "keepdim" }, upload = false })
