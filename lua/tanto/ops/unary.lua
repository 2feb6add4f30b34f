-- Ops that change each element by itself, in DST: the SFPU's, chains of them, typecast and dropout.
local common = require "tanto.ops.common"
local convert = require "tanto.dsl.convert"
local dtypes = require "tanto.tensor.dtypes"
local expect = require "tanto.util.expect"
local layout = require "tanto.ops.layout"
local move = require "tanto.ops.move"
local op = require "tanto.dsl.op"
local rows = require "tanto.ops.rows"
local sfpu = require "tanto.ops.sfpu"
local shape = require "tanto.tensor.shape"
local stream = require "tanto.ops.stream"
local tensor = require "tanto.tensor"

local MAX_STEPS = 64
-- The type of the parameter that an op of each shape takes after its slot.
local PARAMETERS = { slot = "", scalar = "number", exponent = "integer" }

local unary = {}

---@class tanto.UnaryWork
---@field steps string[] statements for unary.cpp
---@field words table<string, integer> their runtime arguments
---@field format string? the result's
---@field dst string?
---@field written string? the layout to write, whatever the caller wants
---@field needs_tiles boolean? the steps depend on where an element lies in its tile

---@param input tanto.Tensor
---@param work tanto.UnaryWork
---@param options tanto.OpOptions
---@return table
local function plan_steps(input, work, options)
  local format = work.format or common.plain(tensor.check(input, "the input").format)
  local needs_tiles = work.needs_tiles or dtypes.of[format].block
  local wanted = work.written
    or needs_tiles and layout.wanted(options, "tile")
    or layout.tiles_unless_narrow(options, input.dims, { input })
  local in_runs = wanted == "row_major" and not needs_tiles and rows.suits(input)
  local x = in_runs and move.in_long_pages(input, options) or layout.input(input, "tile", options)
  local y = layout.output(x.dims, format, wanted, options)
  local dst = work.dst or y.format
  -- Padding must not take part in the exponents that a block format shares.
  local pad = dtypes.of[y.format].block and x.format ~= y.format and 0 or nil
  local plan = stream.plan(x, y, options, {
    most = common.slots(dst),
    is_flat = wanted == "tile" or in_runs,
    walks = not (pad or in_runs) and stream.shard_walks(x, options) or nil,
    pad = pad,
  })
  local parameters = ""
  for _, name in ipairs(expect.keys(work.words)) do
    parameters, plan.args[name] = parameters .. ", uint32 " .. name, work.words[name]
  end
  plan.math = {
    common.kernel "unary",
    defines = { DST = dst, STEPS = table.concat(work.steps, " "), PARAMETERS = parameters },
    ieee = #work.steps == 0, -- a plain copy keeps every bit
  }
  plan.report.pattern = (wanted == "tile" or in_runs) and "eltwise_unary" or "transpose_untilize"
  return plan
end

---@param work tanto.UnaryWork
---@param x tanto.Tensor
---@param name string
---@param value any
---@param step integer? its number, in a chain
local function add_step(work, x, name, value, step)
  local whose = step and (" of step %d (%s)"):format(step, name) or ""
  if not sfpu.on_one_slot[name].takes_integers then
    common.floats(x, "the input" .. whose)
  end
  local type, word, what =
    PARAMETERS[sfpu.on_one_slot[name].shape], "p" .. #work.steps, "the parameter" .. whose
  if type == "" then
    table.insert(work.steps, ("m.%s(slot);"):format(name))
    return value == nil or expect.fail("step %d (%s) takes no parameter", step, name)
  end
  work.words[word] = type == "number" and convert.float_bits(expect.number(value, what))
    or expect.integer(value, what, -0x80000000, 0x7FFFFFFF) & 0xFFFFFFFF
  table.insert(work.steps, ("m.%s(slot, %s);"):format(name, word))
end

---@param name string one of `sfpu.on_one_slot`
---@return function
function unary.single(name)
  local function with_parameter(x, value, options)
    local work = { steps = {}, words = {} }
    add_step(work, x, name, value)
    return plan_steps(x, work, options)
  end
  local function without(x, options)
    return with_parameter(x, nil, options)
  end
  local plan = sfpu.on_one_slot[name].shape == "slot" and without or with_parameter
  return op.new(plan, { name = name, upload = false })
end

unary.chain = op.new(function(x, steps, options)
  local is_float = dtypes.of[tensor.check(x, "the input").format].float
  local work = { steps = {}, words = {}, dst = is_float and "float32" or nil }
  local names = expect.keys(sfpu.on_one_slot)
  for i = 1, expect.integer(#expect.list(steps, "the steps"), "the number of steps", 0, MAX_STEPS) do
    local step = type(steps[i]) == "table" and expect.list(steps[i], "step " .. i) or { steps[i] }
    if #step > 2 then
      expect.fail("a step is a name and at most one parameter, but step %d has %d", i, #step - 1)
    end
    add_step(work, x, expect.one_of(step[1], "step " .. i, names), step[2], i)
  end
  return plan_steps(x, work, options)
end, { name = "chain", upload = false })

---@param from string
---@param to string
---@param steps string[] which come before the conversion
---@return tanto.UnaryWork
local function conversion(from, to, steps)
  local work = { steps = steps, words = {}, format = to, dst = common.plain(to) }
  if from ~= to then
    work.dst = dtypes.of[to].float and "float32" or dtypes.value_type(to)
    local step = "m.typecast(slot, %d, %d);"
    table.insert(steps, step:format(dtypes.of[from].number, dtypes.of[to].number))
  end
  return work
end

---Gives 1 or 0 in a format, by whether an element is not 0.
unary.truth = op.new(function(x, format, options)
  return plan_steps(x, conversion(x.format, format, { "m.nez(slot);" }), options)
end, { name = "nez", upload = false })

unary.typecast = op.new(function(x, dtype, options)
  local from, to = tensor.check(x, "the input").format, dtypes.check(dtype)
  if dtypes.of[from].block and dtypes.of[to].block and shape.geometry(x.dims).is_ragged then
    -- No reader can clear the padding within a block format.
    local wider <close> = unary.typecast(x, "bfloat16", { cores = options.cores })
    return unary.typecast(wider, to, options)
  end
  return plan_steps(x, conversion(from, to, {}), options)
end, { name = "typecast", upload = false })

---@param x tanto.Tensor
---@param format string which holds all its values
---@param options tanto.OpOptions
---@return tanto.Tensor # it, if it unpacks to that format; or else a copy that lasts until the op ends
function unary.widened(x, format, options)
  return common.plain(x.format) == format and x
    or options.temporary(unary.typecast(x, format, { cores = options.cores }))
end

unary.dropout = op.new(function(x, options)
  -- The mask must depend on the shape alone, so a narrow tensor is processed as rows in any layout.
  local is_narrow = rows.is_narrow(common.floats(x).dims)
  local p, work = options.p or 0.5, { steps = {}, words = {}, needs_tiles = not is_narrow }
  local seed = options.seed or math.random(0)
  seed = expect.integer(seed, "the seed", math.mininteger, math.maxinteger)
  work.words.probability = convert.int_scale(p)
  local scale = expect.number(options.scale or p < 1 and 1 / (1 - p) or 0, "the scale")
  work.words.scale = convert.float_bits(scale)
  work.words.seed = (seed + (seed >> 32) * 0x9E3779B9) & 0xFFFFFFFF
  work.steps[1] = p == 0 and "m.mul_scalar(slot, scale);" -- the chip drops a draw of 0 even then
    or "m.dropout_init(tile_seed(seed, tile)); m.dropout(slot, probability, scale);"
  if not is_narrow then
    return plan_steps(x, work, options)
  end
  local wanted, input =
    layout.tiles_unless_narrow(options, x.dims, { x }), layout.input(x, "row_major", options)
  options.layout = wanted == "tile" and wanted or options.layout
  work.written = "row_major"
  return layout.deliver(common.run(plan_steps(input, work, options)), options)
end, { name = "dropout", options = { "p", "seed", "scale" }, upload = false })

---@param x tanto.Tensor
---@param exponent integer
---@param options tanto.OpOptions
---@return table
function unary.plan_power(x, exponent, options)
  local work = { steps = {}, words = {} }
  add_step(work, x, "power", exponent)
  return plan_steps(x, work, options)
end

unary.plan_steps = plan_steps

return unary
