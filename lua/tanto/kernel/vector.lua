-- Runs in a kernel's state: the operators and methods of m:map's vectors that are no single
-- instruction. lua/meta/vector.lua says what each does.
---@type tanto.Natives
local natives = ...

local type, math_type, tointeger, abs, log = type, math.type, math.tointeger, math.abs, math.log

local LOW, HIGH, SIGN, INFINITY = -0x80000000, 0x7FFFFFFF, 0x80000000, 0x7F800000
local WHOLE = 0x1p23 -- from here on, floats have no fraction

local methods, operators = {}, {}
local chip = natives.instructions()
local kind, convert = chip.kind, chip.convert

---@param message string
local function refuse(message)
  natives.fail("bad_argument", message)
end

function methods.fill(_, number)
  local is_large = math_type(number) == "integer" and number > HIGH
  return convert(number, is_large and "unsigned" or kind(number))
end

function methods.to_float(x)
  return convert(x, "float")
end

function methods.bits(x)
  return kind(x) == "float" and convert(x, "float", "integer") or convert(x, kind(x))
end

function methods.as_float(x)
  if kind(x) == "float" then
    refuse "as_float() takes integers, not floats: to choose between whole numbers as integers, write x:fill(n) for one"
  end
  return convert(x, kind(x), "float")
end

function methods.signbit(x)
  return x:bits() >> 31
end

function methods.with_signbit(x, bit)
  return x:copysign((convert(bit, "integer") << 31):as_float())
end

function methods.with_exponent(x, exponent)
  return chip.with_biased_exponent(x, convert(exponent, "integer") + 127)
end

-- Each class is a range of the bits without the sign.
for name, test in next, { isnan = chip.gt, isinf = chip.eq, isfinite = chip.lt } do
  methods[name] = function(x)
    return test(x:to_float():bits() & HIGH, INFINITY)
  end
end

function methods.abs(x)
  local own = kind(x)
  return own == "float" and chip.float_abs(x) or own == "integer" and chip.integer_abs(x) or x
end

function methods.sign(x)
  if kind(x) ~= "float" then
    return x:bits():lt(0):where(-1, convert(x:ne(0), "integer"))
  end
  local one = x:fill(1.0):copysign(x)
  return x:isnan():where(x, x:exponent():eq(-127):where(0.0, one))
end

function methods.min(a, b)
  local has_floats = kind(a) == "float" or kind(b) == "float"
  return has_floats and chip.least(a, b) or a:lt(b):where(a, b)
end

function methods.max(a, b)
  local has_floats = kind(a) == "float" or kind(b) == "float"
  return has_floats and chip.most(a, b) or a:lt(b):where(b, a)
end

function methods.clamp(x, low, high)
  return x:max(low):min(high)
end

-- Each rounds the `size` of x, given the whole number that is nearest to it.
local roundings = {}

function roundings.round(_, near)
  return near
end

function roundings.trunc(size, near)
  return near:gt(size):where(near - 1, near)
end

---@param size tanto.Vector
---@param near tanto.Vector
---@return tanto.Vector
local function away(size, near)
  return near:lt(size):where(near + 1, near)
end

function roundings.floor(size, near, x)
  return x:lt(0):where(away(size, near), roundings.trunc(size, near))
end

function roundings.ceil(size, near, x)
  return x:lt(0):where(roundings.trunc(size, near), away(size, near))
end

for name, rounding in next, roundings do
  methods[name] = function(x)
    if kind(x) ~= "float" then
      return x
    end
    local size = x:abs()
    local whole = rounding(size, size + WHOLE - WHOLE, x)
    return x:exponent():lt(23):where(whole:copysign(x), x)
  end
end

function methods.to_int(x)
  if kind(x) ~= "float" then
    return convert(x, "integer")
  end
  local exponent, is_negative = x:exponent(), x:lt(0)
  local size = (x:mantissa() | 1 << 23) << exponent - 23
  local limit = is_negative:where(x:fill(LOW), HIGH)
  local value = exponent:gt(30):where(limit, is_negative:where(-size, size))
  return (exponent:lt(0) | x:isnan()):where(0, value)
end

---@param x tanto.Vector
---@param factor integer
---@return tanto.Vector
local function multiply_by_number(x, factor)
  convert(factor, "integer") -- refuses one that is too large
  local product
  for shift = 0, 31 do
    if (factor < 0 and -factor or factor) >> shift & 1 == 1 then
      product = product and product + (x << shift) or x << shift
    end
  end
  return not product and x & 0 or factor < 0 and -product or product
end

-- Floats multiply pieces of 11 bits exactly, and adding WHOLE makes a float's mantissa its value.
function operators.multiply(a, b)
  if type(a) == "number" or type(b) == "number" then
    return type(a) == "number" and multiply_by_number(b, a) or multiply_by_number(a, b)
  end
  local left, right, product = {}, {}, (a | b) & 0
  for place = 0, 2 do
    left[place] = chip.with_mantissa(WHOLE, a >> 11 * place & 0x7FF) - WHOLE
    right[place] = chip.with_mantissa(WHOLE, b >> 11 * place & 0x7FF) - WHOLE
    local sum = a:fill(WHOLE)
    for i = 0, place do
      sum = left[i]:mad(right[place - i], sum)
    end
    product = product + (sum:mantissa() << 11 * place)
  end
  return product
end

-- Long division. Of a negative x, the floor of x / d is ~(~x // d).
function operators.idiv(x, divisor)
  if kind(x) == "float" or math_type(divisor) ~= "integer" or divisor < 1 or divisor > HIGH then
    refuse "// and % take a vector of integers and a positive whole number: for others, write (x / y):floor()"
  end
  x = x:bits()
  local flip = kind(x) == "unsigned" and 0 or -(x >> 31)
  local rest, quotient = x ~ flip, x & 0
  for shift = 31, 0, -1 do
    if divisor == 1 << shift then
      return (rest >> shift) ~ flip
    elseif divisor & divisor - 1 ~= 0 and divisor << shift < 2 * SIGN then
      local is_short = convert(rest, "unsigned"):lt(divisor << shift)
      rest = is_short:where(rest, rest - (divisor << shift))
      quotient = is_short:where(quotient, quotient | 1 << shift)
    end
  end
  return quotient ~ flip
end

function operators.mod(x, divisor)
  local quotient = operators.idiv(x, divisor)
  return divisor & divisor - 1 == 0 and x & divisor - 1 or x - quotient * divisor
end

---@param x tanto.Vector
---@param exponent integer
---@return tanto.Vector
local function raise(x, exponent)
  if exponent == 1 then
    return x
  end
  local root = raise(x, exponent // 2)
  return exponent % 2 == 0 and root * root or root * root * x
end

function operators.pow(x, exponent)
  local whole = type(exponent) == "number" and tointeger(exponent)
  if exponent == 0.5 then
    return x:sqrt()
  elseif not whole or whole < LOW then
    refuse "a vector's power must be a whole number or 0.5: for x ^ y, write (y * x:log()):exp()"
  end
  ---@cast whole integer
  x = x:to_float()
  return whole == 0 and x:fill(1.0) or whole > 0 and raise(x, whole) or raise(x:recip(), -whole)
end

local divide = natives.module "kernel/elementary"(methods)

-- A power of two has an exact reciprocal.
function operators.div(a, b)
  local size = type(b) == "number" and abs(b)
  if size and size >= 0x1p-126 and size <= 0x1p126 and size == 2 ^ (log(size, 2) // 1) then
    return a * (1 / b)
  end
  return divide(convert(a, "float"), convert(b, "float"))
end

for name, method in next, methods do
  methods[name] = chip.method(method)
end

return { methods = methods, operators = operators }
