-- C++'s operators on constants. An integer is held wrapped into its type, so a uint64 of 2^63 or
-- more is a negative Lua integer.
local arithmetic = {}

arithmetic.precedence = {} ---@type table<string, integer>
for level, operators in ipairs {
  "||",
  "&&",
  "|",
  "^",
  "&",
  "== !=",
  "< <= > >=",
  "<< >>",
  "+ -",
  "* / %",
} do
  for operator in operators:gmatch "%S+" do
    arithmetic.precedence[operator] = level
  end
end

arithmetic.is_comparison =
  { ["=="] = true, ["!="] = true, ["<"] = true, ["<="] = true, [">"] = true, [">="] = true }

---@param operator string
---@param a number
---@param b number
---@param unsigned boolean?
---@return boolean
function arithmetic.compare(operator, a, b, unsigned)
  if unsigned then
    a, b = a ~ math.mininteger, b ~ math.mininteger
  end
  return (operator == "!=" and a ~= b)
    or (a == b and operator:find "^[=<>]=" ~= nil)
    or (a < b and operator:find "<" ~= nil)
    or (a > b and operator:find ">" ~= nil)
end

---@param a integer
---@param b integer
---@param signed boolean?
---@return integer
local function quotient(a, b, signed)
  if signed then
    return (a - math.fmod(a, b)) // b
  elseif b < 0 then
    return math.ult(a, b) and 0 or 1
  end
  local estimate = (a >> 1) // b << 1
  return math.ult(a - estimate * b, b) and estimate or estimate + 1
end

---The caller wraps or rounds the result. As on the core, a shift's count wraps.
---@param operator string
---@param a number
---@param b number
---@param type { bits: integer?, signed: boolean? }
---@return number? # nil for an integer division by zero
function arithmetic.calculate(operator, a, b, type)
  if operator == "+" then
    return a + b
  elseif operator == "-" then
    return a - b
  elseif operator == "*" then
    return a * b
  elseif math.type(a) == "float" then
    return a / b
  elseif operator == "&" then
    return a & b
  elseif operator == "|" then
    return a | b
  elseif operator == "^" then
    return a ~ b
  elseif operator == "<<" then
    return a << b % type.bits
  elseif operator == ">>" then
    return type.signed and a < 0 and ~(~a >> b % type.bits) or a >> b % type.bits
  elseif b == 0 then
    return nil
  end
  local whole = quotient(a --[[@as integer]], b --[[@as integer]], type.signed)
  return operator == "/" and whole or a - whole * b
end

return arithmetic
