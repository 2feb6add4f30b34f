-- Looks rows up by their ids. See kernels/ops/read_embedded.cpp.
local boxes = require "tanto.ops.boxes"
local common = require "tanto.ops.common"
local core = require "tanto.core"
local dtypes = require "tanto.tensor.dtypes"
local expect = require "tanto.util.expect"
local layout = require "tanto.ops.layout"
local op = require "tanto.dsl.op"
local rows = require "tanto.ops.rows"
local shape = require "tanto.tensor.shape"
local tensor = require "tanto.tensor"

local WORD, storage = dtypes.of.uint32.type, core.storage
local MOST_IDS = 512 -- more than a frame has rows, with those that alignment adds
-- Picking a row out of tiles costs about as much as untilizing this many.
local PICKING_COST = 8

---The host checks the ids, since a kernel's error would blame the kernel's line, not the caller's.
---@param ids tanto.Tensor
---@param count integer of rows
---@return tanto.Tensor # a vector of uint32
local function checked(ids, count)
  local values, type, size = tensor.content(ids), dtypes.of[ids.format].type, ids:size()
  ---@type tanto.Storage?, integer?
  local words, offset = storage.convert(values, type, WORD, 0, size)
  if words then
    local beyond, worst = common.count_above(words, "uint32", size, count - 1)
    offset = size > 0 and (count == 0 and 0 or beyond > 0 and worst) or nil
  end
  if offset then
    local text = "the id at %s is %s, but the weight has %d rows, whose ids count from 0"
    expect.fail(text, shape.position(ids.dims, offset), storage.get(values, type, offset), count)
  end
  return tensor.on_host(words --[[@as tanto.Storage]], { size }, "uint32")
end

return op.new(function(ids, weight, options)
  if #tensor.check(weight, "the weight").dims ~= 2 then
    expect.fail("the weight must have a row for each id, but it is %s", tensor.text(weight))
  end
  local count, width = table.unpack(weight.dims)
  local list = layout.input(checked(tensor.check(ids, "the ids"), count), "row_major", options)
  local dims = ids:shape()
  dims[#dims + 1] = width
  local y = layout.output(dims, common.plain(weight.format), "row_major", options)
  common.refuse_overlap(y, weight)
  local picks = rows.is_tiled(weight)
    and weight.format == y.format
    and ids:size() * PICKING_COST < count
  local x = layout.input(weight, picks and "tile" or "row_major", options)
  local runs =
    { outer = { { size = ids:size(), from = 0, to = width } }, length = width, whole = 32 }
  local plan = boxes.plan_runs(x, y, runs, { from = 0, to = 0 }, options)
  plan.args.ids, plan.locals.some_ids = list, { size = MOST_IDS, format = "uint32" }
  plan.reader = {
    common.kernel "read_embedded",
    defines = { FROM_TILES = picks and 1 or 0 },
  }
  return layout.deliver(common.run(plan), options)
end, { name = "embedding", upload = false })
