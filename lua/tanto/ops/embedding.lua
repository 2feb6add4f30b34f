-- Looks rows up by their ids. See kernels/ops/read_embedded.cpp.
local common = require "tanto.ops.common"
local core = require "tanto.core"
local dtypes = require "tanto.tensor.dtypes"
local expect = require "tanto.util.expect"
local layout = require "tanto.ops.layout"
local move = require "tanto.ops.move"
local op = require "tanto.dsl.op"
local rows = require "tanto.ops.rows"
local shape = require "tanto.tensor.shape"
local tensor = require "tanto.tensor"

local IDS_AT_ONCE = 256
-- Picking a row out of tiles costs about as much as untilizing this many.
local PICKING_COST = 8

---The host checks them, since a kernel could name only its own line.
---@param ids tanto.Tensor
---@param count integer of rows
---@return tanto.Tensor # a vector of uint32
local function checked(ids, count)
  local values, type = tensor.content(ids), dtypes.of[ids.format].type
  for offset = 0, ids:size() - 1 do
    local id = core.storage.get(values, type, offset)
    if not (id >= 0 and id < count and id % 1 == 0) then
      local text = "the id at %s is %s, but the weight has %d rows, whose ids count from 0"
      expect.fail(text, shape.position(ids.dims, offset), id, count)
    end
  end
  local words = core.storage.convert(values, type, dtypes.of.uint32.type, 0, ids:size())
  return tensor.on_host(words --[[@as tanto.Storage]], { ids:size() }, "uint32")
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
  local plan = move.plan_runs(x, y, runs, { from = 0, to = 0 }, options)
  plan.args.ids, plan.locals.some_ids = list, { size = IDS_AT_ONCE, format = "uint32" }
  plan.reader = {
    common.kernel "read_embedded",
    defines = { IDS = IDS_AT_ONCE, FROM_TILES = picks and 1 or 0 },
  }
  return layout.deliver(common.run(plan), options)
end, { name = "embedding", upload = false })
