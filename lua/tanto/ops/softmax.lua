-- See kernels/ops/softmax.cpp.
local common = require "tanto.ops.common"
local layout = require "tanto.ops.layout"
local lines = require "tanto.ops.lines"
local op = require "tanto.dsl.op"

local TILES = { layout = "tile" }

local softmax
softmax = op.new(function(input, options)
  local dim = common.dimension(common.floats(input, "softmax"), options.dim or -1)
  if layout.wanted(options, "tile") == "row_major" then
    return layout.deliver(softmax(input, { dim = dim, cores = options.cores }), options)
  end
  local x, scratch = lines.prepare(input, true, options)
  local y, along = options.output(x.dims, x.format, TILES), lines.along(x, dim, 1)
  along.count = x:size() > 0 and along.count or 0
  local plan = lines.plan(x, y, along, common.slots "float32" - 1, options)
  plan.args.passes = 3
  plan.pipes.peak = { "intermed", frames = 1, format = "float32" }
  plan.pipes.sum = { "intermed", frames = 1, format = "float32" }
  plan.pipes.output = { "output", frame_size = plan.args.chunk, frames = 2, format = y.format }
  plan.writer, plan.scratch = common.kernel "write_lines", scratch
  lines.add_math(plan, "softmax", true, {})
  common.add_edges(plan)
  return plan
end, { name = "softmax", options = { "dim" }, upload = TILES })

return softmax
