-- Evaluates the condition of an #if, once its macros are expanded.
local arithmetic = require "tanto.compiler.arithmetic"
local limits = require "tanto.compiler.limits"
local literal = require "tanto.compiler.literal"
local fail = require("tanto.compiler.diagnostic").fail

---Every rule returns a value and whether it is signed. Operands that are not `live` cannot fail.
---@class tanto.Condition
---@field tokens tanto.Token[]
---@field index integer
---@field directive tanto.Token
local Condition = {}
Condition.__index = Condition

---@param text string
function Condition:expect(text)
  local token = self.tokens[self.index]
  if not token or token.text ~= text then
    fail(token or self.directive, "this condition lacks a '%s'", text)
  end
  self.index = self.index + 1
end

---@param live boolean
---@param depth integer
---@return integer, boolean
function Condition:operand(live, depth)
  local token = self.tokens[self.index] or fail(self.directive, "this condition ends too soon")
  limits.check(token, "nesting", depth)
  self.index = self.index + 1
  local text = token.text
  if text == "(" then
    local value, signed = self:expression(0, live, depth + 1)
    self:expect ")"
    return value, signed
  elseif text:find "^[-+~!]$" then
    local value, signed = self:operand(live, depth + 1)
    local results = { ["-"] = -value, ["+"] = value, ["~"] = ~value, ["!"] = value == 0 and 1 or 0 }
    return results[text], signed or text == "!"
  elseif token.kind == "name" then
    return text == "true" and 1 or 0, true
  elseif token.kind == "character" then
    return literal.character(token), true
  end
  local value = token.kind == "number" and literal.number(token)
  if math.type(value) ~= "integer" then
    fail(token, "expected an integer in this condition, but found '%s'", text)
  end
  ---@cast value integer
  return value, value >= 0 and not text:find "[uU]"
end

---@param weakest integer 0 admits "?"
---@param live boolean
---@param depth integer
---@return integer, boolean
function Condition:expression(weakest, live, depth)
  local a, signed = self:operand(live, depth)
  while true do
    local token = self.tokens[self.index]
    local operator = token and token.text
    local level = operator == "?" and 0 or arithmetic.precedence[operator]
    if not level or level < weakest then
      return a, signed
    end
    self.index = self.index + 1
    if operator == "?" then
      local yes, yes_signed = self:expression(0, live and a ~= 0, depth + 1)
      self:expect ":"
      local no, no_signed = self:expression(0, live and a == 0, depth + 1)
      return a ~= 0 and yes or no, yes_signed and no_signed
    end
    local settled = operator == (a == 0 and "&&" or "||")
    local b, b_signed = self:expression(level + 1, live and not settled, depth)
    signed = signed and (b_signed or operator == "<<" or operator == ">>")
    if operator == "&&" or operator == "||" then
      a, signed = (settled and a or b) ~= 0 and 1 or 0, true
    elseif arithmetic.is_comparison[operator] then
      a, signed = arithmetic.compare(operator, a, b, not signed) and 1 or 0, true
    else
      local result = arithmetic.calculate(operator, a, b, { bits = 64, signed = signed })
      a = result or live and fail(token, "this divides by zero") or 0 --[[@as integer]]
    end
  end
end

---@param tokens tanto.Token[]
---@param directive tanto.Token
---@return boolean
local function holds(tokens, directive)
  local self = setmetatable({ tokens = tokens, index = 1, directive = directive }, Condition)
  local value = self:expression(0, true, 0)
  if tokens[self.index] then
    fail(tokens[self.index], "the condition should end before '%s'", tokens[self.index].text)
  end
  return value ~= 0
end

return holds
