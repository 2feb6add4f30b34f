-- The methods that compare two tensors, wherever each lives.
local core = require "tanto.core"
local dtypes = require "tanto.tensor.dtypes"
local expect = require "tanto.util.expect"
local shape = require "tanto.tensor.shape"
local tensor = require "tanto.tensor"

local storage = core.storage

-- About two steps of each format. Integers must be equal.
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

---Says whether the shape, dtype and bits are the same.
---@param other tanto.Tensor
---@return boolean
function Tensor:equal(other, ...)
  expect.no_options("equal", ...)
  return not mismatch(self, other)
    and self.format == other.format
    and tensor.content(self) == tensor.content(other)
end

---Says whether each element is within `atol + rtol * |other|` of the other's, and if not, where.
---NaN matches NaN. The defaults suit the coarser of the two dtypes.
---@param other tanto.Tensor
---@param options { rtol: number?, atol: number? }?
---@return boolean
---@return string? why
function Tensor:allclose(other, options)
  options = expect.options(options, "the options", { "rtol", "atol" })
  local why = mismatch(self, other)
  if why then
    return false, why
  end
  local function tolerance(name)
    local value = options[name]
      or math.max(default_tolerances(self.format)[name], default_tolerances(other.format)[name])
    if expect.number(value, name) < 0 or value ~= value then
      expect.refuse(value, name, "0 or more")
    end
    return value
  end
  local rtol, atol = tolerance "rtol", tolerance "atol"
  local a, a_type = tensor.content(self), dtypes.of[self.format].type
  local b, b_type = tensor.content(other), dtypes.of[other.format].type
  local count, worst = storage.differences(a, a_type, b, b_type, rtol, atol)
  if count == 0 then
    return true
  end
  local x, y = storage.get(a, a_type, worst), storage.get(b, b_type, worst)
  return false,
    ("%d of %d elements differ; the worst, at %s, is %.10g against %.10g: off by %.3g, where %.3g is allowed"):format(
      count,
      self:size(),
      shape.position(self.dims, worst),
      x,
      y,
      math.abs(x - y),
      atol + rtol * math.abs(y)
    )
end

---Returns Pearson's correlation with another tensor of the same shape.
---@param other tanto.Tensor
---@return number # 1 if they are equal; otherwise 0 if either is constant
function Tensor:pcc(other)
  local why = mismatch(self, other)
  if why then
    expect.fail("%s", why)
  end
  local a_type, b_type = dtypes.of[self.format].type, dtypes.of[other.format].type
  return storage.correlation(tensor.content(self), a_type, tensor.content(other), b_type)
end
