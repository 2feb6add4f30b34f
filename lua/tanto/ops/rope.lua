-- Rotary position embedding. See kernels/ops/rope.cpp.
local common = require "tanto.ops.common"
local core = require "tanto.core"
local create = require "tanto.tensor.create"
local dtypes = require "tanto.tensor.dtypes"
local expect = require "tanto.util.expect"
local layout = require "tanto.ops.layout"
local op = require "tanto.dsl.op"
local stream = require "tanto.ops.stream"
local tensor = require "tanto.tensor"

-- Every layer of a model asks for the same angles.
local last = {}

---The host works them out in double, since a float32 angle is a radian off at 2^24.
---@param length integer of the sequence
---@param half integer of the width
---@param base number
---@param offset integer
---@return tanto.Tensor # the cosines of a matrix, and then its sines, negated in each row's first half
local function turns(length, half, base, offset)
  local all = create.zeros({ 4 * length * half }, { dtype = "float32" })
  local values, set, type = tensor.content(all), core.storage.set, dtypes.of.float32.type
  local sines = 2 * length * half
  for i = 0, half - 1 do
    local rate = base ^ (-i / half)
    for row = 0, length - 1 do
      local angle, at = (offset + row) * rate, 2 * half * row + i
      local cosine, sine = math.cos(angle), math.sin(angle)
      set(values, type, at, cosine)
      set(values, type, at + half, cosine)
      set(values, type, sines + at, -sine)
      set(values, type, sines + at + half, sine)
    end
  end
  return all
end

return op.new(function(input, options)
  local dims = common.floats(input).dims
  if #dims < 2 or dims[#dims] % 2 ~= 0 then
    local text = "this op takes [..., sequence, width] with an even width, not %s"
    expect.fail(text, tensor.text(input))
  end
  local length, half =
    input:size() > 0 and dims[#dims - 1] or 0, input:size() > 0 and dims[#dims] // 2 or 0
  local base = expect.number(options.base or 10000, "base")
  local offset = expect.integer(options.offset or 0, "offset", 0)
  if not (base > 0 and base < math.huge) then
    expect.refuse(base, "base", "a finite number above 0")
  end
  local key = ("%d %d %a %d"):format(length, half, base, offset)
  local angles = last[key] or turns(length, half, base, offset)
  last = { [key] = angles }
  local x = layout.input(input, "row_major", options)
  local y = layout.output(dims, x.format, "row_major", options)
  common.refuse_overlap(y, x)
  local plan = stream.plan(x, y, options, { is_flat = true, most = common.slots "float32" - 2 })
  local args = plan.args
  args.turns, args.half, args.period =
    layout.input(angles, "row_major", options), half, 2 * half * length
  for name, format in pairs { partners = x.format, cosines = "float32", sines = "float32" } do
    plan.pipes[name] = { "input", frame_size = args.chunk, format = format }
  end
  common.add_runs(plan, "turns", args.chunk * 1024)
  plan.reader, plan.math, plan.defines.DST =
    common.kernel "read_rope", common.kernel "rope", "float32"
  return layout.deliver(common.run(plan), options)
end, { name = "rope", options = { "base", "offset" }, upload = false })
