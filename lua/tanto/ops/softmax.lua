-- See kernels/ops/softmax.cpp.
local combine = require "tanto.ops.combine"
local common = require "tanto.ops.common"
local layout = require "tanto.ops.layout"
local lines = require "tanto.ops.lines"
local op = require "tanto.dsl.op"
local reduce = require "tanto.ops.reduce"
local rows = require "tanto.ops.rows"
local unary = require "tanto.ops.unary"

local exp = unary.single "exp"

---The same from other ops, which need no tiles for a narrow tensor.
---@param input tanto.Tensor
---@param dim integer
---@param options tanto.OpOptions
---@return tanto.Tensor
local function step_by_step(input, dim, options)
  local here, along =
    { cores = options.cores }, { cores = options.cores, dim = dim, keepdim = true }
  local x = lines.prepare(unary.widened(input, "float32", options), true, "row_major", options)
  local peak <close> = reduce.max(x, along)
  local powers <close> = combine.sub(x, peak, here)
  here.out = powers
  local sum <close> = reduce.sum(exp(powers, here), along)
  return unary.typecast(
    combine.div(powers, sum, here),
    common.plain(input.format),
    common.handed_on(options)
  )
end

return op.new(function(input, options)
  local dim = common.dimension(common.floats(input), options.dim or -1)
  if rows.avoids_tiles(input) then
    return step_by_step(input, dim, options)
  end
  local x = lines.prepare(input, true, "tile", options)
  local y, along = layout.output(x.dims, x.format, "tile", options), lines.along(x, dim)
  along.count = x:size() > 0 and along.count or 0
  local plan = lines.plan(x, y, along, common.slots "float32" - 1, options)
  plan.args.passes = 3
  plan.pipes.peak = { "intermed", frames = 1, format = "float32" }
  plan.pipes.sum = { "intermed", frames = 1, format = "float32" }
  plan.pipes.output = { "output", frame_size = plan.args.chunk, frames = 2, format = y.format }
  plan.writer = common.kernel "write_lines"
  lines.add_math(plan, "softmax", true, {})
  common.add_edges(plan)
  return layout.deliver(common.run(plan), options)
end, { name = "softmax", options = { "dim" }, upload = false })
