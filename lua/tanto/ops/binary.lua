-- Ops on two operands, element by element. Either may be a number, and they broadcast.
local broadcast = require "tanto.ops.broadcast"
local common = require "tanto.ops.common"
local create = require "tanto.tensor.create"
local dtypes = require "tanto.tensor.dtypes"
local expect = require "tanto.util.expect"
local layout = require "tanto.ops.layout"
local op = require "tanto.dsl.op"
local sfpu = require "tanto.ops.sfpu"
local shape = require "tanto.tensor.shape"
local stream = require "tanto.ops.stream"
local tensor = require "tanto.tensor"
local unary = require "tanto.ops.unary"

local TILES = { layout = "tile" }

-- The FPU is direct only for bfloat16, which is all that it takes whole on silicon.
local DIRECT = { add = "add", sub = "sub" }

local binary = {}

---@param name string
---@param a any
---@param b any
---@return string # the result's format
local function check_operands(name, a, b)
  for i = 1, 2 do
    local operand = select(i, a, b)
    if type(operand) ~= "number" and not tensor.is(operand) then
      expect.refuse(operand, ("operand %d of %s"):format(i, name), "a tensor or a number")
    end
  end
  local x = tensor.check(tensor.is(a) and a or b, "one operand of " .. name)
  if not sfpu.on_two_slots[name].takes_integers then
    common.floats(x, name)
  end
  return tensor.is(a) and tensor.is(b) and common.shared_format(a, b) or common.plain(x.format)
end

---A number becomes a tile of its own, in float32 if it goes with floats.
---@param value tanto.Tensor|number
---@param format string
---@param options tanto.OpOptions
---@return tanto.Tensor
---@return tanto.Tensor[] scratch
local function as_tiles(value, format, options)
  if type(value) ~= "number" then
    return layout.input(value, "tile", options)
  end
  local dtype = dtypes.of[format].float and "float32" or format
  local tile = create.full({}, value, { dtype = dtype }):to(options.device, TILES)
  return tile, { tile }
end

---@param operand tanto.Tensor
---@param g tanto.Geometry the result's
---@return integer # as read_operands.cpp has it
local function spread(operand, g)
  local own = shape.geometry(operand.dims)
  if operand:size() == 1 and g.tiles > 1 then
    return 3 -- even beside a column, for a flat walk takes all tiles as one row
  end
  return (own.height < g.height and 1 or 0) | (own.width < g.width and 2 or 0)
end

---The FPU multiplies whole tiles, so rows, columns and numbers are spread first.
---@param operand tanto.Tensor
---@param g tanto.Geometry the result's
---@param options tanto.OpOptions
---@param scratch tanto.Tensor[]
---@return tanto.Tensor
local function spread_out(operand, g, options, scratch)
  if spread(operand, g) == 0 then
    return operand
  end
  local zeros = create.zeros({ g.height, g.width }, { dtype = operand.format })
  scratch[#scratch + 1] = binary.add(operand, zeros, { cores = options.cores })
  return scratch[#scratch]
end

---The FPU adds a product to +0, which loses the sign of -0. So under IEEE numerics it multiplies only
---to show a lower fidelity. Under silicon's it also takes what loses nothing on its way there.
---@param dst string
---@param options tanto.OpOptions
---@return string? # nil if the SFPU multiplies
local function fidelity_of_product(dst, options)
  local lower = common.fidelity(options)
  if not dtypes.of[dst].float then
    return lower and expect.fail("only floats are multiplied at a fidelity, not %s", dst)
  elseif not lower and (options.fidelity or dst == "bfloat16") then
    return common.is_silicon() and "hifi4" or nil
  end
  return lower
end

---@param name string
---@param left any
---@param right any
---@param options tanto.OpOptions
---@return table
local function plan_binary(name, left, right, options)
  local format, wanted = check_operands(name, left, right), layout.wanted(options, "tile")
  local a, a_scratch = as_tiles(left, format, options)
  local b, b_scratch = as_tiles(right, format, options)
  local y =
    options.output(shape.check(broadcast.dims(a.dims, b.dims, 0)), format, { layout = wanted })
  local g, size = shape.geometry(y.dims), y:size()
  local is_wide = dtypes.of[a.format].wide or dtypes.of[b.format].wide
  local dst = is_wide and dtypes.of[format].float and "float32" or format
  local fidelity = name == "mul" and fidelity_of_product(dst, options) or nil
  if fidelity then
    a, b = spread_out(a, g, options, a_scratch), spread_out(b, g, options, b_scratch)
  end
  local direct = fidelity and "mul"
    or dst == "bfloat16" and spread(a, g) | spread(b, g) == 0 and DIRECT[name]
    or nil
  local function is_simple(operand)
    return operand:size() == size or operand:size() == 1
  end
  local plan = stream.plan(a, y, options, {
    most = common.slots(dst) - (direct and 0 or 1),
    is_flat = wanted == "tile" and is_simple(a) and is_simple(b),
    walks = a:size() == size and stream.shard_walks(a, options) or nil,
  })
  local defines, output = plan.defines, plan.pipes.output
  defines.OTHER, defines.DST, defines.IS_FLOAT = b.format, dst, dtypes.of[dst].float and 1 or 0
  defines.A_SPREAD, defines.B_SPREAD = spread(a, g), spread(b, g)
  plan.pipes.other =
    { "input", frame_size = output.frame_size, frames = output.frames, format = b.format }
  plan.pipes.zero = { "intermed", frames = 1, format = dst }
  plan.args.b, plan.scratch = b, table.move(b_scratch, 1, #b_scratch, #a_scratch + 1, a_scratch)
  plan.reader = {
    common.kernel "read_operands",
    defines = {
      A_MATRIX = broadcast.matrix(a.dims, y.dims),
      B_MATRIX = broadcast.matrix(b.dims, y.dims),
    },
  }
  plan.math = {
    common.kernel "binary",
    defines = { DIRECT = direct, COMBINE = sfpu.on_two_slots[name].name },
    fidelity = fidelity,
  }
  plan.report.pattern = "eltwise_binary"
  return plan
end

for name in pairs(sfpu.on_two_slots) do
  binary[name] = op.new(function(a, b, options)
    local exponent = name == "power" and math.type(b) and math.tointeger(b)
    if exponent and tensor.is(a) and exponent >= -64 and exponent <= 64 then
      return unary.plan_power(a, exponent, options)
    end
    return plan_binary(name, a, b, options)
  end, { name = name, options = { name == "mul" and "fidelity" or nil }, upload = TILES })
end

return binary
