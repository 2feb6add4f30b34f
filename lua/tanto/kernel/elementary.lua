-- Runs in a kernel's state: division, roots, exponentials and logarithms for m:map, for which the
-- SFPU has no instructions. Each works on a small range, and then sets the exponent and the special
-- cases. A denormal counts as 0. docs/lua-kernels.md has their errors.
local INFINITY, QUIET_NAN, ONE = math.huge, 0x7FC00000, 0x3F800000
local LOG2_E, HALF_ROOT_TWO = 1.4426950408889634, 0x3F3504F3
-- The first part is short, so that its product with an exponent is exact.
local LN2_HIGH, LN2_LOW = 0.693359375, -2.1219444005469057e-4
-- Adding this rounds a float, and leaves the whole number in its low bits.
local LIFT, LIFT_BITS = 0x1.8p23, 0x4B400000

---@type table<string, fun(x: tanto.Vector): tanto.Vector>
local functions = {}

---The NaN of the SFPU's arithmetic could become an infinity in a 16-bit DST.
---@param condition tanto.Vector
---@param y tanto.Vector
---@return tanto.Vector
local function nan_where(condition, y)
  return condition:where(y:fill(QUIET_NAN):as_float(), y)
end

---@param x tanto.Vector
---@return tanto.Vector
local function is_zero(x)
  return x:exponent():eq(-127)
end

---Gives y * 2^n, for a positive y.
---@param y tanto.Vector
---@param n tanto.Vector
---@return tanto.Vector
local function scaled(y, n)
  local exponent = y:exponent() + n
  return exponent:lt(-126):where(0.0, exponent:gt(127):where(INFINITY, y:with_exponent(exponent)))
end

---The coefficients come with the highest power's first.
---@param x tanto.Vector
---@param coefficients number[]
---@return tanto.Vector
local function polynomial(x, coefficients)
  local sum = x:mad(coefficients[1], coefficients[2])
  for i = 3, #coefficients do
    sum = x:mad(sum, coefficients[i])
  end
  return sum
end

local RECIPROCAL = { 32 / 99, -144 / 99, 210 / 99 }

---From 1 to 2 that parabola is within 1%, and each of Newton's steps squares the error.
---@param x tanto.Vector
---@return tanto.Vector
local function small_recip(x)
  local y, negated = polynomial(x, RECIPROCAL), -x
  for _ = 1, 2 do
    y = y:mad(negated:mad(y, 1), y)
  end
  return y
end

function functions.recip(x)
  local exponent = x:exponent()
  local y = small_recip(x:abs():with_exponent(0)) * x:fill(0.0):with_exponent(-exponent)
  y = exponent:eq(-127):where(INFINITY, exponent:eq(128):where(0.0, y))
  return nan_where(x:isnan(), y:copysign(x))
end

---The remainder corrects the quotient, so that one that a float can hold comes out exactly.
---@param a tanto.Vector
---@param b tanto.Vector
---@param recip tanto.Vector
---@return tanto.Vector
local function small_quotient(a, b, recip)
  local y = a * recip
  return (-y):mad(b, a):mad(recip, y)
end

---@param a tanto.Vector
---@param b tanto.Vector
---@return tanto.Vector
local function divide(a, b)
  local top, bottom = a:abs():with_exponent(0), b:abs():with_exponent(0)
  local y = small_quotient(top, bottom, small_recip(bottom))
  y = scaled(y, a:exponent() - b:exponent())
  local is_small, is_large = is_zero(a) | b:isinf(), a:isinf() | is_zero(b)
  y = is_small:where(0.0, is_large:where(INFINITY, y)):copysign((a:bits() ~ b:bits()):as_float())
  return nan_where(is_small & is_large | a:isnan() | b:isnan(), y)
end

---@param x tanto.Vector
function functions.sqrt(x)
  local exponent = x:exponent()
  local small = x:with_exponent(exponent & 1)
  -- Halving the bits about halves the logarithm, which gives 1 / sqrt within 4%.
  local inverse, half = (0x5F376430 - (small:bits() >> 1)):as_float(), small * -0.5
  for _ = 1, 2 do
    inverse = inverse * (half * inverse):mad(inverse, 1.5)
  end
  local y = small * inverse
  y = (-y):mad(y, small):mad(inverse * 0.5, y)
  y = (y:bits() + ((exponent & ~1) << 22)):as_float()
  y = nan_where(x:lt(0) | x:isnan(), x:isinf():where(x, y))
  return is_zero(x):where(x:with_mantissa(0), y)
end

local EXPONENTIAL = { 1 / 40320, 1 / 5040, 1 / 720, 1 / 120, 1 / 24, 1 / 6, 1 / 2 }

---Gives q and the integer n, where e^x = (1 + q) * 2^n.
---@param x tanto.Vector
---@return tanto.Vector q
---@return tanto.Vector n
local function split_exponential(x)
  local lifted = x:mad(LOG2_E, LIFT)
  local whole = lifted - LIFT
  local rest = whole:mad(-LN2_LOW, whole:mad(-LN2_HIGH, x))
  return (rest * polynomial(rest, EXPONENTIAL)):mad(rest, rest), lifted:bits() - LIFT_BITS
end

function functions.exp(x)
  local q, n = split_exponential(x:clamp(-100, 100))
  return nan_where(x:isnan(), scaled(q + 1, n))
end

---Gives (1 + q) * 2^n - 1. The integer n must lie within a float's range of exponents.
---@param q tanto.Vector
---@param n tanto.Vector
---@return tanto.Vector
local function less_one(q, n)
  local power = q:fill(1.0):with_exponent(n)
  return power:mad(q, power - 1)
end

function functions.expm1(x)
  local q, n = split_exponential(x:clamp(-80, 100))
  return nan_where(x:isnan(), n:gt(64):where(scaled(q + 1, n), less_one(q, n)))
end

function functions.tanh(x)
  local top = less_one(split_exponential(x:abs():min(10) * 2))
  local bottom = top + 2
  local recip = small_recip(bottom:with_exponent(0)) * x:fill(1.0):with_exponent(-bottom:exponent())
  return nan_where(x:isnan(), small_quotient(top, bottom, recip):copysign(x))
end

---@param x tanto.Vector
function functions.sigmoid(x)
  return ((-x):exp() + 1):recip()
end

local LOGARITHM = { 2 / 9, 2 / 7, 2 / 5, 2 / 3 }

---With s = f / (2 + f), log(1 + f) = 2s + 2s^3 / 3 + ..., and 2s = f - sf. Adds `extra` to it.
---@param x tanto.Vector
---@param extra tanto.Lanes
---@return tanto.Vector
local function log_plus(x, extra)
  local shifted = (x:bits() + (ONE - HALF_ROOT_TWO)):as_float()
  local f = (shifted:mantissa() + HALF_ROOT_TWO):as_float() - 1
  local n = (shifted:exponent() + LIFT_BITS):as_float() - LIFT
  local s = f * small_recip(f:mad(0.75, 1.5)) * 0.75
  local square = s * s
  local tail = s:mad(square:mad(polynomial(square, LOGARITHM), -f), n:mad(LN2_LOW, extra))
  local y = n:mad(LN2_HIGH, f + tail)
  y = nan_where(x:lt(0) | x:isnan(), x:isinf():where(x, y))
  return is_zero(x):where(-INFINITY, y)
end

function functions.log(x)
  return log_plus(x, 0)
end

-- What the sum with 1 loses is put back.
function functions.log1p(x)
  local sum = x + 1
  return log_plus(sum, (x - (sum - 1)) * sum:recip())
end

---Adds the functions to a vector's methods.
---@param methods table
---@return function # that divides two vectors of floats
return function(methods)
  for name, of_floats in next, functions do
    methods[name] = function(x)
      return of_floats(x:to_float())
    end
  end
  return divide
end
