-- A pool is a reduction over the places in a window. See kernels/ops/read_pooled.cpp.
local common = require "tanto.ops.common"
local expect = require "tanto.util.expect"
local layout = require "tanto.ops.layout"
local lines = require "tanto.ops.lines"
local op = require "tanto.dsl.op"
local reduce = require "tanto.ops.reduce"
local shape = require "tanto.tensor.shape"
local windows = require "tanto.ops.windows"

local pool = {}

for name, reduction in pairs { max_pool2d = "max", avg_pool2d = "mean" } do
  pool[name] = op.new(function(input, given, options)
    windows.check_images(input)
    local size = windows.pair(given, "the size", 1)
    local args, dims = windows.over(input, size, size, options)
    if 2 * args.margin_above > size[1] or 2 * args.margin_before > size[2] then
      expect.fail("the padding must be at most half of the window, which is %s", shape.text(size))
    elseif args.image_height * args.image_width == 0 then
      expect.fail("%s has no pixels to pool", shape.text(input.dims))
    end
    local x = lines.prepare(input, reduction == "mean", "row_major", options)
    local y, places = layout.output(dims, x.format, "row_major", options), size[1] * size[2]
    common.refuse_overlap(y, x)
    local plan = reduce.plan(reduction, x, y, lines.down_rows(places, y:size()), places, options)
    plan.reader = common.kernel "read_pooled"
    for key, value in pairs(args) do
      plan.args[key] = value
    end
    return layout.deliver(common.run(plan), options)
  end, { name = name, options = { "stride", "padding" }, upload = false })
end

return pool
