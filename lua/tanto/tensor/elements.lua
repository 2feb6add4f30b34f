-- The methods that reach a tensor's elements, on the host. A device tensor is read back for each.
local core = require "tanto.core"
local dtypes = require "tanto.tensor.dtypes"
local expect = require "tanto.util.expect"
local shape = require "tanto.tensor.shape"
local tensor = require "tanto.tensor"

local storage = core.storage
local elements = {}

---@class tanto.Tensor
local Tensor = tensor.Tensor

---@param rows tanto.Storage
---@param dims integer[]
---@param format string
---@param offset integer
---@param value any
function elements.put(rows, dims, format, offset, value)
  if type(value) ~= "number" then
    expect.refuse(value, "the element at " .. shape.position(dims, offset), "a number")
  elseif not storage.set(rows, dtypes.of[format].type, offset, value) then
    expect.fail("%s cannot hold the %s at %s", format, value, shape.position(dims, offset))
  end
end

local INDEX_NAMES = {}
for dim = 1, shape.MAX_RANK do
  INDEX_NAMES[dim] = "the index for dimension " .. dim
end

---@param t tanto.Tensor
---@param count integer
---@param ... any indices
---@return integer
local function offset_of(t, count, ...)
  if count ~= #tensor.check(t).dims then
    expect.fail("a %s tensor takes %d indices, not %d", shape.text(t.dims), #t.dims, count)
  end
  local offset = 0
  for i, size in ipairs(t.dims) do
    offset = offset * size + expect.integer(select(i, ...), INDEX_NAMES[i], 1, size) - 1
  end
  return offset
end

---Neighbours in a block format share an exponent, so a larger one can cost an element some bits.
---@param rows tanto.Storage
---@param dims integer[]
---@param format string
---@param action string
local function check_unrounded(rows, dims, format, action)
  local held, type = tensor.rounded(rows, dims, format), dtypes.of[format].type
  if rawequal(held, rows) then
    return
  end
  local count, offset = storage.differences(held, type, rows, type, 0, 0)
  if count > 0 then
    expect.fail(
      "%s would round the element at %s from %.7g to %.7g, since 16 elements of %s share an exponent: "
        .. "convert the tensor to bfloat16 first",
      action,
      shape.position(dims, offset),
      storage.get(rows, type, offset),
      storage.get(held, type, offset),
      format
    )
  end
end

---Returns one element, given an index from 1 for each dimension.
---@param ... integer
---@return number
function Tensor:get(...)
  local offset = offset_of(self, select("#", ...), ...)
  return storage.get(tensor.content(self), dtypes.of[self.format].type, offset)
end

---Changes one element, given its indices and then its value.
---@param ... number
function Tensor:set(...)
  local count = math.max(select("#", ...), 1)
  local offset, value = offset_of(self, count - 1, ...), select(count, ...)
  local rows, dims, format = tensor.content_to_change(self), self.dims, self.format
  if dtypes.of[format].block then
    rows = storage.copy(rows)
    elements.put(rows, dims, format, offset, value)
    local held = storage.get(tensor.rounded(rows, dims, format), dtypes.of[format].type, offset)
    elements.put(rows, dims, format, offset, held)
    check_unrounded(rows, dims, format, "setting this value")
  else
    elements.put(rows, dims, format, offset, value)
  end
  tensor.store(self, rows)
end

---Returns the elements as nested lists, or as a number if the tensor has no dimensions.
---@return table|number
function Tensor:totable()
  local rows, type, offset = tensor.content(self), dtypes.of[self.format].type, -1
  local function gather(depth)
    if depth > #self.dims then
      offset = offset + 1
      return storage.get(rows, type, offset)
    end
    local list = {}
    for i = 1, self.dims[depth] do
      list[i] = gather(depth + 1)
    end
    return list
  end
  return gather(1)
end

---Calls a Lua function with each element and its indices, and returns a host tensor of the results.
---A C function, such as `math.log`, is given only the element.
---@param transform fun(value: number, ...: integer): number
---@param options { dtype: string? }? the result's dtype, by default that of this tensor
---@return tanto.Tensor
function Tensor:map(transform, options)
  local from, from_type = tensor.content(self), dtypes.of[self.format].type
  local format =
    dtypes.check(expect.options(options, "the options", { "dtype" }).dtype, self.format)
  if type(transform) ~= "function" then
    expect.refuse(transform, "the transform", "a function")
  end
  local rows = storage.new(self:size() * dtypes.of[format].bytes)
  local dims, parameters, _, takes_any = self.dims, core.dsl.describe(transform)
  local rank, indices = (takes_any or parameters > 1) and #dims or 0, {}
  for offset = 0, self:size() - 1 do
    local rest = offset
    for depth = rank, 1, -1 do
      indices[depth], rest = rest % dims[depth] + 1, rest // dims[depth]
    end
    local value = transform(storage.get(from, from_type, offset), table.unpack(indices, 1, rank))
    elements.put(rows, dims, format, offset, value)
  end
  return tensor.on_host(rows, self.dims, format)
end

---@param t tanto.Tensor
---@param given any a shape, in which one -1 may stand for what is left
---@return integer[]
function elements.reshaped(t, given)
  local dims, open = {}, nil
  for key, value in pairs(expect.table(given, "a shape")) do
    open = open or value == -1 and key or nil
    dims[key] = open == key and 1 or value
  end
  dims = shape.check(dims)
  if open then
    dims[open] = t:size() // math.max(shape.size(dims), 1)
  end
  if shape.size(dims) ~= t:size() then
    local from, to = shape.text(t.dims), shape.text(dims)
    expect.fail("%s has %d elements, but %s has %d", from, t:size(), to, shape.size(dims))
  end
  return dims
end

---A copy in another shape, by way of the host. It keeps even a block format, and small tiles.
---@param t tanto.Tensor
---@param given any
---@return tanto.Tensor
function elements.reshape(t, given)
  local rows, dims = tensor.content(t), elements.reshaped(t, given)
  check_unrounded(rows, dims, t.format, "this reshape")
  if t.storage then
    return tensor.on_host(storage.copy(rows), dims, t.format)
  end
  local device <close> = t.buffer:device()
  local place = { layout = t.place.layout, tile = t.place.tile, memory = t.place.memory }
  local copy = tensor.allocate(device, dims, t.format, place)
  tensor.store(copy, rows)
  return copy
end

return elements
