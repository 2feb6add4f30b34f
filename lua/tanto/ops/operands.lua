-- Plans an op on two or three operands, element by element. Any may be a number, and they broadcast.
-- See kernels/ops/combine.cpp.
local arrange = require "tanto.ops.arrange"
local broadcast = require "tanto.ops.broadcast"
local common = require "tanto.ops.common"
local create = require "tanto.tensor.create"
local dtypes = require "tanto.tensor.dtypes"
local expect = require "tanto.util.expect"
local layout = require "tanto.ops.layout"
local move = require "tanto.ops.move"
local rows = require "tanto.ops.rows"
local shape = require "tanto.tensor.shape"
local stream = require "tanto.ops.stream"
local tensor = require "tanto.tensor"

local LETTERS = { "A", "B", "C" }
local FILLED = 7 -- as in spread.h

local operands = {}

---@param values table as table.pack gives them
---@return tanto.Tensor[] # those that are not numbers
function operands.tensors(values)
  local tensors = {}
  for i = 1, values.n do
    local value, what = values[i], "operand " .. i
    if type(value) ~= "number" and not tensor.is(value) then
      expect.refuse(value, what, "a tensor or a number")
    end
    tensors[#tensors + 1] = tensor.is(value) and tensor.check(value, what) or nil
  end
  tensor.check(tensors[1] or values[1], "one operand")
  return tensors
end

---@param values (tanto.Tensor|number)[]
---@param format string the result's
---@return tanto.Tensor[] # in which a number that goes with floats is a float32
function operands.as_tensors(values, format)
  local list, dtype = {}, dtypes.of[format].float and "float32" or format
  for i, value in ipairs(values) do
    list[i] = type(value) == "number" and create.full({}, value, { dtype = dtype }) or value
  end
  return list
end

---@param list tanto.Tensor[]
---@param dims integer[] the result's
---@return boolean # whether rows can pass for tiles at less cost than making tiles has
local function suit_runs(list, dims)
  local size, is_narrow = shape.size(dims), rows.is_narrow(dims)
  for _, x in ipairs(list) do
    local is_whole = x:size() == size
    if is_whole and not rows.suits(x) or not (is_whole or x:size() == 1 or is_narrow) then
      return false
    end
  end
  return size > 1
end

---@param x tanto.Tensor
---@param dims integer[] the result's
---@param options tanto.OpOptions
---@return tanto.Tensor # one tile if it has one element, and otherwise rows as many as the result's
local function as_runs(x, dims, options)
  if x:size() == 1 then
    return layout.input(x, "tile", options)
  elseif x:size() ~= shape.size(dims) then
    x = options.temporary(arrange.broadcast_to(x, dims, { cores = options.cores }))
  end
  return move.seamless(x, options)
end

---@class tanto.Combination
---@field format string the result's
---@field steps string?
---@field spare_slots integer? that the steps take, if not one for each operand but the first
---@field direct (fun(dst: string, is_spread: boolean): string?)? gives an FPU method to use instead

---@param values (tanto.Tensor|number)[]
---@param how tanto.Combination
---@param options tanto.OpOptions
---@return table
function operands.plan(values, how, options)
  local list, dims, dst = operands.as_tensors(values, how.format), {}, how.format
  for _, x in ipairs(list) do
    dims = shape.check(broadcast.dims(dims, x.dims, 0))
    dst = dtypes.of[x.format].wide and dtypes.of[dst].float and "float32" or dst
  end
  local wanted = layout.tiles_unless_narrow(options, dims, list)
  local in_runs = wanted == "row_major" and suit_runs(list, dims)
  local size, spreads, is_spread, is_flat = shape.size(dims), {}, false, wanted == "tile"
  local matrices, is_first_whole = {}, tensor.is(values[1]) and list[1]:size() == size
  for i, x in ipairs(list) do
    is_flat = is_flat and (x:size() == size or x:size() == 1)
    if type(values[i]) == "number" then -- a tile of it, since the FPU would spread only 10 of its bits
      x = layout.input(
        create.full({ 32, 32 }, values[i] --[[@as number]], { dtype = x.format }),
        "tile",
        options
      )
    else
      x = in_runs and as_runs(x, dims, options) or layout.input(x, "tile", options)
    end
    spreads[i] = type(values[i]) == "number" and FILLED or broadcast.spread(x.dims, dims)
    list[i], matrices[i] = x, in_runs and "0" or broadcast.matrix(list[i].dims, dims)
    is_spread = is_spread or spreads[i] > 0 and spreads[i] ~= FILLED
  end
  local direct = how.direct and how.direct(dst, math.max(table.unpack(spreads)) > 0)
  local y = layout.output(dims, how.format, wanted, options)
  local plan = stream.plan(list[1], y, options, {
    most = common.slots(dst) - (direct and 0 or how.spare_slots or #list - 1),
    is_flat = is_flat or in_runs,
    walks = not in_runs and is_first_whole and stream.shard_walks(list[1], options) or nil,
  })
  local defines, output = plan.defines, plan.pipes.output
  defines.DST, defines.IS_FLOAT = dst, dtypes.of[dst].float and 1 or 0
  defines.HAS_SPREAD = is_spread and 1 or 0
  ---@type table<string, any>
  local reading = { IN_RUNS = in_runs and 1 or 0 }
  plan.reader = { common.kernel "read_operands", defines = reading }
  for i, x in ipairs(list) do
    local letter, name = LETTERS[i], LETTERS[i]:lower()
    defines[letter .. "_SPREAD"] = spreads[i]
    reading[letter .. "_MATRIX"] = matrices[i]
    if i > 1 then
      defines[letter], plan.args[name] = x.format, x
      plan.pipes[name .. "_tiles"] =
        { "input", frame_size = output.frame_size, frames = output.frames, format = x.format }
    end
  end
  plan.args.size, plan.locals.x_stage = size, nil
  plan.pipes.zero = { "intermed", frames = 1, format = dst }
  plan.math = { common.kernel "combine", defines = { DIRECT = direct, STEPS = how.steps } }
  plan.report.pattern = "eltwise_binary"
  return plan
end

return operands
