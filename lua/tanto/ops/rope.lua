-- Rotary position embedding. See kernels/ops/rope.cpp.
local common = require "tanto.ops.common"
local create = require "tanto.tensor.create"
local expect = require "tanto.util.expect"
local layout = require "tanto.ops.layout"
local op = require "tanto.dsl.op"
local stream = require "tanto.ops.stream"
local tensor = require "tanto.tensor"

-- Every layer of a model asks for the same angles.
local recent = setmetatable({}, { __mode = "v" })

---The host works them out in double, since a float32 angle is a radian off at 2^24.
---@param length integer of the sequence
---@param half integer of the width
---@param base number
---@param offset integer
---@return tanto.Tensor # the cosines of a matrix, and then its sines, negated in each row's first half
local function turns(length, half, base, offset)
  local cosines, sines, rates = {}, {}, {}
  for i = 1, half do
    rates[i] = base ^ (-(i - 1) / half)
  end
  for position = offset, offset + length - 1 do
    local cosine, sine, negated = {}, {}, {}
    for i, rate in ipairs(rates) do
      local angle = position * rate
      cosine[i] = ("<f"):pack(math.cos(angle))
      sine[i], negated[i] = ("<f"):pack(math.sin(angle)), ("<f"):pack(-math.sin(angle))
    end
    cosines[#cosines + 1] = table.concat(cosine):rep(2)
    sines[#sines + 1] = table.concat(negated) .. table.concat(sine)
  end
  local bytes = table.concat(cosines) .. table.concat(sines)
  return create.from_bytes(bytes, { 4 * length * half }, "float32")
end

return op.new(function(input, options)
  local dims = common.floats(input, "rope").dims
  if #dims < 2 or dims[#dims] % 2 ~= 0 then
    local text = "rope takes [..., sequence, width] with an even width, not %s"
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
  local angles = recent[key] or turns(length, half, base, offset)
  recent[key] = angles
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
