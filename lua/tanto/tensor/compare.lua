-- The methods that compare two tensors, wherever each lives.
local core = require "tanto.core"
local dtypes = require "tanto.tensor.dtypes"
local expect = require "tanto.util.expect"
local shape = require "tanto.tensor.shape"
local tensor = require "tanto.tensor"

local storage = core.storage

---@param name string
---@return table<string, number> # two steps of a narrow float, or for float32 NumPy's own defaults
local function default_tolerances(name)
  local format = dtypes.of[name]
  if not format.float then
    return { rtol = 0, atol = 0 }
  end
  return format.bits == 32 and { rtol = 1e-5, atol = 1e-8 }
    or { rtol = 1.6e-2 * 2 ^ (7 - format.fraction_bits), atol = 1e-5 }
end

---@class tanto.Tensor
local Tensor = tensor.Tensor

---@param a tanto.Tensor
---@param b tanto.Tensor
---@return string? # how their shapes differ
local function mismatch(a, b)
  local left = shape.text(tensor.check(a).dims)
  local right = shape.text(tensor.check(b, "the other tensor").dims)
  return left ~= right and ("the shapes differ: %s and %s"):format(left, right) or nil
end

---@param a tanto.Tensor
---@param b tanto.Tensor
local function check_shapes(a, b)
  local why = mismatch(a, b)
  if why then
    expect.fail("%s", why)
  end
end

---Returns whether two tensors have the same shape, dtype and bits. If they do not, it also returns
---a message with the reason and the first element that differs.
---@param other tanto.Tensor on the host or on a device
---@return boolean
---@return string? why
function Tensor:equal(other, ...)
  expect.no_options("equal", ...)
  local why = mismatch(self, other)
    or self.format ~= other.format
      and ("the dtypes differ: %s and %s"):format(self.format, other.format)
  if why then
    return false, why
  end
  local a, b, format = tensor.content(self), tensor.content(other), dtypes.of[self.format]
  local byte = storage.first_unequal(a, b)
  if not byte then
    return true
  end
  local offset = byte // format.bytes
  local x, y = storage.get(a, format.type, offset), storage.get(b, format.type, offset)
  local note = (x == y or x ~= x and y ~= y) and ", in their bits alone" or ""
  local text = "the elements differ, first at %s: %.10g against %.10g%s"
  return false, text:format(shape.position(self.dims, offset), x, y, note)
end

---Finds the elements that are not within `atol + rtol * |other|` of the other's, and their tiles.
---NaN matches NaN. The result prints as a picture of the wrong tiles.
---@param other tanto.Tensor of the same shape
---@param options { rtol: number?, atol: number? }? the defaults suit the less precise dtype
---@return tanto.Diff
function Tensor:diff(other, options)
  options = expect.options(options, "the options", { "rtol", "atol" })
  check_shapes(self, other)
  local function tolerance(name)
    local value = options[name]
      or math.max(default_tolerances(self.format)[name], default_tolerances(other.format)[name])
    if expect.number(value, name) < 0 or value ~= value then
      expect.refuse(value, name, "0 or more")
    end
    return value
  end
  return require("tanto.tensor.diff").of(self, other, tolerance "rtol", tolerance "atol")
end

---Returns whether every element is within `atol + rtol * |other|` of the other tensor's. If not,
---it also returns a message that says which elements and tiles differ.
---@param other tanto.Tensor on the host or on a device
---@param options { rtol: number?, atol: number? }? the defaults suit the less precise dtype
---@return boolean
---@return string? why
function Tensor:allclose(other, options)
  expect.options(options, "the options", { "rtol", "atol" })
  local why = mismatch(self, other)
  local found = not why and self:diff(other, options)
  if found and found.count == 0 then
    return true
  end
  return false, found and found.summary or why
end

---Returns Pearson's correlation with another tensor of the same shape.
---@param other tanto.Tensor
---@return number # 1 if they are equal; otherwise 0 if either is constant
function Tensor:pcc(other)
  check_shapes(self, other)
  local a_type, b_type = dtypes.of[self.format].type, dtypes.of[other.format].type
  return storage.correlation(tensor.content(self), a_type, tensor.content(other), b_type)
end
