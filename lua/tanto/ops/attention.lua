-- Scaled dot-product attention, in blocks. See kernels/ops/attention.cpp.
local broadcast = require "tanto.ops.broadcast"
local combine = require "tanto.ops.combine"
local common = require "tanto.ops.common"
local convert = require "tanto.dsl.convert"
local core = require "tanto.core"
local create = require "tanto.tensor.create"
local dtypes = require "tanto.tensor.dtypes"
local expect = require "tanto.util.expect"
local layout = require "tanto.ops.layout"
local lines = require "tanto.ops.lines"
local op = require "tanto.dsl.op"
local shape = require "tanto.tensor.shape"
local split = require "tanto.dsl.split"
local tensor = require "tanto.tensor"
local unary = require "tanto.ops.unary"

local LONGEST_SLICE = 4 -- tiles: of a block of keys, and of either width
local YES, NO = ("<f"):pack(1), ("<f"):pack(0)

local parts = common.parts

---@param q tanto.Tensor
---@param k tanto.Tensor
---@param v tanto.Tensor
local function check_shapes(q, k, v)
  local function last(x, back)
    return x.dims[#x.dims - back] or 1
  end
  local problem = math.min(#q.dims, #k.dims, #v.dims) < 2 and "each needs a sequence and a width"
    or last(q, 0) ~= last(k, 0) and "the queries and the keys must be equally wide"
    or (last(k, 1) ~= last(v, 1) or last(k, 2) ~= last(v, 2)) and "the keys and the values must have the same heads and sequence"
    or (last(k, 2) == 0 and last(q, 2) or last(q, 2) % math.max(1, last(k, 2))) ~= 0
      and "the queries' heads must be a multiple of the keys'"
  if problem then
    local text = "this op takes [..., heads, sequence, width], and was given %s, %s and %s: %s"
    expect.fail(text, shape.text(q.dims), shape.text(k.dims), shape.text(v.dims), problem)
  end
end

---Splits the dimension of heads in two, so that queries and keys broadcast: the keys' heads, and the
---group of query heads that shares each.
---@param dims integer[]
---@param heads integer the keys'
---@return integer[]
local function grouped(dims, heads)
  local own, rank = dims[#dims - 2] or 1, math.max(#dims, 3)
  local cut = table.move(dims, 1, #dims - 3, 1, {})
  cut[rank - 2], cut[rank - 1] =
    own == 1 and 1 or heads, own == 1 and 1 or own // math.max(heads, 1)
  cut[rank], cut[rank + 1] = dims[#dims - 1] or 1, dims[#dims] or 1
  return cut
end

---@param q tanto.Tensor
---@param others tanto.Tensor[] the keys and the values
---@return integer[] # the result's
local function result_dims(q, others)
  local dims = q:shape()
  for _, x in ipairs(others) do
    local batches = x:shape()
    batches[#batches - 2] = batches[#batches - 2] and 1
    dims = broadcast.dims(dims, batches, 2)
  end
  dims[#dims] = others[2].dims[#others[2].dims]
  return dims
end

---@param mask tanto.Tensor of floats
---@return boolean # whether it has ones and zeros, and nothing else
local function looks_boolean(mask)
  local size, type = mask:size(), dtypes.of[mask.format].type
  local bytes = core.storage.convert(tensor.content(mask), type, dtypes.of.uint8.type, 0, size)
  if not bytes or common.count_above(bytes, "uint8", size, 1) > 0 then
    return false
  end
  local ones = common.count_above(bytes, "uint8", size, 0)
  return ones > 0 and ones < size
end

---@param given any
---@param scores integer[] their shape
---@param options tanto.OpOptions
---@return tanto.Tensor # tiles to add to them
local function read_mask(given, scores, options)
  local dims = broadcast.dims(scores, tensor.check(given, "the mask").dims, 0)
  if shape.text(dims) ~= shape.text(scores) then
    expect.fail("the mask is %s, but the scores are %s", shape.text(given.dims), shape.text(scores))
  elseif not dtypes.of[given.format].float then
    given = options.temporary(combine.where(given, 0, -math.huge, { cores = options.cores }))
  elseif looks_boolean(given) then
    local text = "the mask is %s and has only 0 and 1, but a mask of floats is added to the scores: "
      .. "to hide the keys where it is 0, give mask:typecast 'uint8'"
    expect.fail(text, tensor.text(given))
  end
  return layout.input(given, "tile", options)
end

---@param seen integer how many of 64 keys the first of 32 queries sees
---@param slope integer how many more each next one does
---@return tanto.Tensor
local function edges(seen, slope)
  local lines_of_keys = {}
  for row = 0, 31 do
    lines_of_keys[row + 1] = YES:rep(seen + slope * row) .. NO:rep(64 - seen - slope * row)
  end
  return create.from_bytes(table.concat(lines_of_keys), { 32, 64 }, "float32")
end

---@param plan table
---@param format string
local function add_pipes(plan, format)
  local args, pipes = plan.args, plan.pipes
  pipes.q_tiles = { "input", frame_size = args.depth, format = format }
  pipes.k_tiles = { "input", frame_size = args.block * args.depth, format = format }
  pipes.v_tiles = { "input", frame_size = args.block * args.breadth, format = format }
  pipes.edge_tiles = { "input", frame_size = 2, frames = 1 }
  pipes.scores = { "intermed", frame_size = args.block }
  pipes.weights = { "intermed", frame_size = args.block, frames = 1 }
  pipes.mixed = { "intermed", frames = args.breadth }
  pipes.output = { "output", format = format }
  for _, name in ipairs { "one", "zero", "folded", "peak", "decay", "total" } do
    pipes[name] = { "intermed", frames = 1 }
  end
end

return op.new(function(q, k, v, options)
  local inputs = { q = q, k = k, v = v }
  for _, name in ipairs { "q", "k", "v" } do
    common.floats(inputs[name], name)
  end
  check_shapes(q, k, v)
  local format, dims = common.shared_format { q, k, v }, result_dims(q, { k, v })
  local queries, keys, width = q.dims[#q.dims - 1], k.dims[#k.dims - 1], q.dims[#q.dims]
  local is_causal = options.causal ~= nil and expect.boolean(options.causal, "causal")
  if is_causal and queries > keys then
    expect.fail(
      "causal attention needs a key for each query, but has %d keys for %d queries",
      keys,
      queries
    )
  end
  local scale = expect.number(options.scale or math.max(width, 1) ^ -0.5, "scale")
  local y, g = layout.output(dims, format, "tile", options), shape.geometry(dims)
  -- L1 has two frames of keys and two of values, and as much again for the rest.
  local room = (options.device:free_l1_bytes() - common.SPARE_L1_BYTES) // (10 << 12)
  local side = math.max(1, math.min(LONGEST_SLICE, math.floor(math.sqrt(math.max(room, 1)))))
  local reach, heads = is_causal and keys - queries + 1 or keys, k.dims[#k.dims - 2] or 1
  ---@type table<string, any>
  local reading = { PADDED = 1 }
  local plan = {
    device = options.device,
    split = split.blocks(options.grid, g.matrices * g.down * parts(g.across, side)),
    format = "float32",
    defines = {
      IN = format,
      OUT = format,
      DST = "float32",
      VALUE = "float",
      IS_FLOAT = 1,
      CAUSAL = is_causal and 1 or 0,
      HAS_MASK = options.mask ~= nil and 1 or 0,
    },
    pipes = {},
    locals = { padding = common.padding(format) },
    args = {
      y = y,
      edges = layout.input(edges(reach % 32, is_causal and 1 or 0), "tile", options),
      down = g.down,
      across = g.across,
      inner = parts(width, 32),
      depth = side,
      breadth = side,
      block = side,
      keys = keys,
      reach = reach,
      width = width,
      y_width = g.width,
      scale = convert.float_bits(scale),
    },
    reader = { common.kernel "read_attention", defines = reading },
    math = common.kernel "attention",
    writer = common.kernel "write_attention",
  }
  for name, x in pairs(inputs) do
    plan.args[name] = lines.prepare(unary.widened(x, format, options), true, "tile", options)
  end
  if options.mask ~= nil then
    local scores = { table.unpack(dims) }
    scores[#scores] = keys
    local mask = read_mask(options.mask, scores, options)
    inputs.mask, plan.args.mask = mask, mask
    plan.defines.MASK, plan.defines.MASK_SPREAD = mask.format, broadcast.spread(mask.dims, scores)
    plan.pipes.mask_tiles = { "input", frame_size = side, format = mask.format }
  end
  for name, x in pairs(inputs) do
    common.refuse_overlap(y, x)
    reading[name:upper() .. "_MATRIX"] =
      broadcast.matrix(grouped(x.dims, heads), grouped(dims, heads))
  end
  add_pipes(plan, format)
  common.add_edges(plan)
  return layout.deliver(common.run(plan), options)
end, { name = "attention", options = { "causal", "mask", "scale" }, upload = false })
