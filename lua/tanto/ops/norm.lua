-- layer_norm and rms_norm. See kernels/ops/norm.cpp.
local combine = require "tanto.ops.combine"
local common = require "tanto.ops.common"
local convert = require "tanto.dsl.convert"
local create = require "tanto.tensor.create"
local expect = require "tanto.util.expect"
local layout = require "tanto.ops.layout"
local lines = require "tanto.ops.lines"
local op = require "tanto.dsl.op"
local reduce = require "tanto.ops.reduce"
local rows = require "tanto.ops.rows"
local unary = require "tanto.ops.unary"

local FACTORS = { "weight", "bias" }

local norm = {}

---The same from other ops, which need no tiles for a narrow tensor.
---@param input tanto.Tensor
---@param centres boolean
---@param eps number
---@param options tanto.OpOptions
---@return tanto.Tensor
local function step_by_step(input, centres, eps, options)
  local along = { cores = options.cores, dim = -1, keepdim = true }
  local x <close> = unary.typecast(input, "float32", { cores = options.cores })
  local in_place = { cores = options.cores, out = x }
  for _ = 1, centres and 2 or 0 do -- the second takes away what rounding left of the mean
    local mean <close> = reduce.mean(x, along)
    combine.sub(x, mean, in_place)
  end
  local squares <close> = unary.chain(x, { "square" }, { cores = options.cores })
  local mean <close> = reduce.mean(squares, along)
  local scale <close> = unary.chain(
    mean,
    { { "add_scalar", eps }, "rsqrt" },
    { cores = options.cores }
  )
  combine.mul(x, scale, in_place)
  if options.weight then
    combine.mul(x, options.weight, in_place)
  end
  if options.bias then
    combine.add(x, options.bias, in_place)
  end
  return unary.typecast(x, common.plain(input.format), common.handed_on(options))
end

---@param input tanto.Tensor
---@param centres boolean
---@param eps number
---@param options tanto.OpOptions
---@return table
local function plan_norm(input, centres, eps, options)
  local x, width = layout.input(input, "tile", options), input.dims[#input.dims]
  local y = layout.output(x.dims, common.plain(x.format), "tile", options)
  local along = lines.along(x, #x.dims)
  along.count = x:size() > 0 and along.count or 0
  local plan = lines.plan(x, y, along, common.slots "float32" - 1, options)
  local args, pipes = plan.args, plan.pipes
  local mask = create.ones({ 32, (width - 1) % 32 + 1 }, { dtype = "float32" })
  args.mask, args.passes = layout.input(mask, "tile", options), centres and 4 or 2
  args.divisor, args.eps = convert.float_bits(width), convert.float_bits(eps)
  for _, name in ipairs { "zero", "mean", "rest", "scale" } do
    pipes[name] = { "intermed", frames = 1, format = "float32" }
  end
  pipes.last_columns = { "input", frames = 1, format = "float32" }
  pipes.output = { "output", frame_size = args.chunk, format = y.format }
  for _, name in ipairs(FACTORS) do
    if options[name] then
      args[name] = layout.input(options[name], "tile", options)
      common.refuse_overlap(y, args[name])
      plan.defines[name:upper()] = args[name].format
      pipes[name .. "_tiles"] = { "input", frame_size = args.chunk, format = args[name].format }
    end
  end
  plan.reader, plan.writer, plan.locals = common.kernel "read_norm", common.kernel "write_lines", {}
  lines.add_math(plan, "norm", true, { CENTRES = centres and 1 or 0 }, 2)
  common.add_edges(plan)
  return plan
end

for name, centres in pairs { layer_norm = true, rms_norm = false } do
  norm[name] = op.new(function(x, options)
    local width = common.floats(x).dims[#x.dims]
      or expect.fail "this op works over the last dimension, but a scalar has none"
    for _, factor in ipairs(FACTORS) do
      common.check_vector(options[factor], width, factor)
    end
    local eps = expect.number(options.eps or 1e-5, "eps")
    if eps < 0 or eps ~= eps then
      expect.refuse(eps, "eps", "0 or more")
    elseif rows.avoids_tiles(x) then
      return step_by_step(x, centres, eps, options)
    end
    return layout.deliver(common.run(plan_norm(x, centres, eps, options)), options)
  end, { name = name, options = { "eps", "weight", centres and "bias" or nil }, upload = false })
end

return norm
