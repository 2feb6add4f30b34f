-- Ways to make a tensor.
local core = require "tanto.core"
local device = require "tanto.util.device"
local dtypes = require "tanto.tensor.dtypes"
local elements = require "tanto.tensor.elements"
local expect = require "tanto.util.expect"
local placement = require "tanto.tensor.placement"
local shape = require "tanto.tensor.shape"
local tensor = require "tanto.tensor"

local storage = core.storage
local create = {}

---@param given any a shape
---@param options any
---@param fill fun(rows: tanto.Storage, format: string, dims: integer[])
---@param ... string the options besides dtype
---@return tanto.Tensor
local function make(given, options, fill, ...)
  local dims = shape.check(given)
  options = expect.options(options, "the options", { "dtype", ... })
  local format = dtypes.check(options.dtype, "bfloat16")
  local rows = storage.new(shape.size(dims) * dtypes.of[format].bytes)
  fill(rows, format, dims)
  return tensor.on_host(rows, dims, format)
end

---@param options any
---@return boolean # whether the dtype is only the default, which must not change a whole number
local function is_default(options)
  return type(options) ~= "table" or options.dtype == nil
end

---@param format string
---@param value number
---@param options any
local function refuse_value(format, value, options)
  local advice = ', and is only the default dtype: name one, as in { dtype = "float32" }'
  local shown = math.tointeger(value) or value
  expect.fail("%s cannot hold %s%s", format, shown, is_default(options) and advice or "")
end

---@param dims any
---@param start number
---@param step number
---@param options any
---@return tanto.Tensor
local function ramp(dims, start, step, options)
  return make(dims, options, function(rows, format)
    local is_strict = step ~= 0 and is_default(options)
    local misfit = storage.ramp(rows, dtypes.of[format].type, start, step, is_strict)
    if misfit then
      refuse_value(format, misfit, options)
    end
  end)
end

---@param rows tanto.Storage
---@param format string
---@param offset integer
---@param value number what was put there
---@param options any
local function check_integer_is_kept(rows, format, offset, value, options)
  if
    math.type(value) == "integer"
    and is_default(options)
    and storage.get(rows, dtypes.of[format].type, offset) ~= value
  then
    refuse_value(format, value, options)
  end
end

---Makes a host tensor from a number, or from nested lists of numbers.
---@param values number|table
---@param options { dtype: string? }? the default dtype is bfloat16
---@return tanto.Tensor
function create.tensor(values, options)
  local lengths, first = {}, values
  while type(first) == "table" and #lengths <= shape.MAX_RANK do
    if tensor.is(first) then
      expect.refuse(first, "the values", "numbers, or lists of them")
    end
    lengths[#lengths + 1], first = #first, first[1]
  end
  return make(lengths, options, function(rows, format, dims)
    local offset = 0
    local function take(value, depth)
      if depth > #dims then
        elements.put(rows, dims, format, offset, value)
        check_integer_is_kept(rows, format, offset, value, options)
        offset = offset + 1
      elseif type(value) ~= "table" or #expect.list(value, "the values") ~= dims[depth] then
        local found = type(value) == "table" and "one of " .. #value or expect.show(value)
        expect.fail("dimension %d needs lists of %d, but has %s", depth, dims[depth], found)
      else
        for i = 1, #value do
          take(value[i], depth + 1)
        end
      end
    end
    take(values, 1)
  end)
end

---Makes a host tensor in which every element is `value`.
---@param dims integer[] its shape
---@param value number
---@param options { dtype: string? }? the default dtype is bfloat16
---@return tanto.Tensor
function create.full(dims, value, options)
  local full = ramp(dims, expect.number(value, "the value"), 0, options)
  if full:size() > 0 then
    check_integer_is_kept(full.storage, full.format, 0, value, options)
  end
  return full
end

---Makes a host tensor of zeros.
---@param dims integer[] its shape
---@param options { dtype: string? }? the default dtype is bfloat16
---@return tanto.Tensor
function create.zeros(dims, options)
  return make(dims, options, function() end)
end

---Makes a host tensor of ones.
---@param dims integer[] its shape
---@param options { dtype: string? }? the default dtype is bfloat16
---@return tanto.Tensor
function create.ones(dims, options)
  return ramp(dims, 1, 0, options)
end

---Makes a vector that counts from `start` (0) up to but not including `stop`, by `step` (1).
---@param ... number|{ dtype: string? } `stop`, or `start, stop`, or `start, stop, step`; then options
---@return tanto.Tensor
function create.arange(...)
  local given = { ... }
  local options = #given > 1 and type(given[#given]) == "table" and table.remove(given) or nil
  if #given > 3 then
    expect.fail("arange takes a start, a stop and a step, but was given %d values", #given)
  elseif #given < 2 then
    given = { 0, given[1] }
  end
  local start, stop = expect.number(given[1], "the start"), expect.number(given[2], "the stop")
  local step = expect.number(given[3] or 1, "the step")
  local steps = (stop + 0.0 - start) / step
  if steps ~= steps or math.abs(steps) == math.huge then
    expect.fail("arange would never end, counting from %s to %s by %s", start, stop, step)
  end
  return ramp({ math.max(0, math.ceil(steps)) }, start, step, options)
end

---@param options { seed: any }?
---@return integer
local function seed_of(options)
  local seed = (options or {}).seed or math.random(0)
  return expect.integer(seed, "the seed", math.mininteger, math.maxinteger)
end

---Makes a random tensor: floats are uniform in [0, 1), and integers over their whole range.
---@param dims integer[] its shape
---@param options { dtype: string?, seed: integer? }? the same seed gives the same tensor
---@return tanto.Tensor
function create.rand(dims, options)
  return make(dims, options, function(rows, format)
    storage.uniform(rows, dtypes.of[format].type, seed_of(options))
  end, "seed")
end

---Makes a tensor of normal random numbers, with mean 0 and variance 1.
---@param dims integer[] its shape
---@param options { dtype: string?, seed: integer? }? the same seed gives the same tensor
---@return tanto.Tensor
function create.randn(dims, options)
  return make(dims, options, function(rows, format)
    if not dtypes.of[format].float then
      expect.fail("randn makes floats, not %s", format)
    end
    storage.normal(rows, dtypes.of[format].type, seed_of(options))
  end, "seed")
end

---Makes a tensor from the bytes of its elements, in row-major order and little-endian.
---@param bytes string float32 values for a block format
---@param dims integer[] its shape
---@param dtype string
---@return tanto.Tensor
function create.from_bytes(bytes, dims, dtype, ...)
  expect.no_options("from_bytes", ...)
  dims = shape.check(dims)
  local wanted = shape.size(dims) * dtypes.of[dtypes.check(dtype)].bytes
  if type(bytes) ~= "string" then
    expect.refuse(bytes, "the bytes", "a string")
  elseif #bytes ~= wanted then
    local name = shape.text(dims) .. " " .. dtype
    expect.fail("%s takes %d bytes, but the string has %d", name, wanted, #bytes)
  end
  return tensor.on_host(storage.from_string(bytes), dims, dtype)
end

---Makes a device tensor over a Global, sharing its memory.
---@param global tanto.Global
---@param dims integer[] its shape
---@param options { layout: string? }? how the Global's elements are already ordered
---@return tanto.Tensor
function create.from_global(global, dims, options)
  local memory = storage.pages_of(global).memory
  local layout = expect.options(options, "the options", { "layout" }).layout
  dims = shape.check(dims)
  local tile = shape.check_tile(global:tile(), "the global's tile")
  local given = { layout = layout, tile = tile, memory = memory }
  local place = placement.read(given, global:data_format(), dims)
  local height, width = placement.extent(dims, place)
  if height * width ~= global:size() then
    expect.fail(
      "%s in %s layout takes %d elements, but the global has %d",
      shape.text(dims),
      place.layout,
      height * width,
      global:size()
    )
  end
  return tensor.over(global, dims, place)
end

---Makes a device tensor with the shape, dtype and placement of `x`. Its elements are undefined.
---@param x tanto.Tensor a host tensor gives the default placement, on the default device
---@param options { shape: integer[]?, dtype: string?, layout: string?, tile: integer[]?, memory: string?, shard: tanto.Shard? }? replace those properties of `x`
---@return tanto.Tensor
function create.empty_like(x, options)
  options =
    expect.options(options, "the options", { "shape", "dtype", table.unpack(placement.KEYS) })
  local like = tensor.check(x, "the tensor").place or {}
  local moved = options.memory ~= nil or options.shard ~= nil
  local dev <close> = x.buffer and x.buffer:device() or device.default()
  local dims, format = shape.check(options.shape or x.dims), dtypes.check(options.dtype, x.format)
  return tensor.allocate(dev, dims, format, {
    layout = options.layout or not (options.tile or dtypes.of[format].block) and like.layout or nil,
    tile = options.tile or options.layout ~= "row_major" and like.tile or nil,
    memory = (moved and options or like).memory,
    shard = (moved and options or like).shard,
  })
end

return create
