-- The checker's state: its scopes, and the rule for each kind of syntax.
local diagnostic = require "tanto.compiler.diagnostic"
local evaluate = require "tanto.compiler.evaluate"
local fold = require "tanto.compiler.fold"
local lex = require "tanto.compiler.lex"
local limits = require "tanto.compiler.limits"
local types = require "tanto.compiler.types"

local fail = diagnostic.fail

---A symbol is a node whose tag is "variable", "constant", "function" or "type".
---@class tanto.Checker
---@field request tanto.CompileRequest
---@field tokens tanto.Token[]
---@field scope table<string, tanto.Node> inherits from the enclosing one
---@field routine tanto.Node? the function being checked
---@field within table<string, boolean> whether "break" and "continue" have somewhere to go
---@field params table<string, boolean> the names of the params declared so far
---@field params_in_order integer how many params have taken a compile argument from the list
---@field assignments integer how many have been seen
---@field needed { steps: integer } spent on constants that the language requires
---@field hoped { steps: integer } spent on constants that only improve the code
local Checker = {}
Checker.__index = Checker

---@type table<string, fun(checker: tanto.Checker, node: tanto.Node): tanto.Node>
Checker.rules = {}

---The syntax node keeps a link to its checked node, which the translator reads.
---@param node tanto.Node
---@return tanto.Node
function Checker:check(node)
  node.checked = self.rules[node.tag](self, node)
  return node.checked
end

---@param node tanto.Node
---@return tanto.Node
---@return boolean # whether it assigns to anything
function Checker:check_for_effects(node)
  local before = self.assignments
  return self:check(node), self.assignments > before
end

---@param node tanto.Node
---@return string
function Checker:spell(node)
  return lex.spell(self.tokens, node.first, node.last)
end

---@param at tanto.Token
---@param symbol tanto.Node
---@return tanto.Node
function Checker:declare(at, symbol)
  local earlier = rawget(self.scope, at.text)
  if earlier then
    fail(at, "'%s' is already declared, at %s:%d", at.text, diagnostic.place(earlier.at))
  end
  symbol.name, symbol.at, self.scope[at.text] = at.text, at, symbol
  return symbol
end

---@param action fun(): any
---@return any
function Checker:scoped(action)
  local outer = self.scope
  self.scope = setmetatable({}, { __index = outer })
  local result = action()
  self.scope = outer
  return result
end

---@param checked tanto.Node
---@return tanto.Node
function Checker:constant(checked)
  return fold.constant(evaluate(checked, self.needed), checked.type, checked.at)
end

---@param checked tanto.Node
---@return tanto.Node # a constant if that is possible
function Checker:try_constant(checked)
  local can_hold = types.is_number(checked.type) or types.is_aggregate(checked.type)
  if not can_hold or self.hoped.steps > limits.all.constant_steps.most then
    return checked
  end
  local result = diagnostic.attempt(evaluate, checked, self.hoped)
  return result and fold.constant(result, checked.type, checked.at) or checked
end

---@param node tanto.Node syntax
---@param role string
---@return tanto.Node
function Checker:integer(node, role)
  local checked = self:check(node)
  if checked.type.kind ~= "integer" then
    fail(checked.at, "%s must be an integer, not %s", role, checked.type.name)
  end
  return checked
end

return Checker
