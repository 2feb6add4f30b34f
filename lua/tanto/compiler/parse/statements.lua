-- The grammar of statements.

---@class tanto.Parser
local Parser = require "tanto.compiler.parse.cursor"

---Two names in a row can only be a declaration, whose error then names the unknown type.
---@return boolean?
function Parser:at_unknown_type()
  local next = self.tokens[self.index + 1]
  return self:at_name()
    and (next.kind == "name" and not next.starts_line or self.token.text:find "^std::" and next.text == "<")
    and self.token.text ~= "std::bit_cast"
end

-- simple = declaration | [ expression ] ";"
---@return tanto.Node
function Parser:simple()
  local at = self.token
  local is_cast = self:at_type() and self:peek(1) == "(" and self:peek(2) ~= "&"
  if
    not is_cast
    and (self:at_declaration() or self:at_special_declaration() or self:at_unknown_type())
  then
    return self:declaration "block"
  elseif self:accept ";" then
    return { tag = "empty", at = at }
  elseif self:at_name() and self:peek(1) == ":" then
    self:refuse "labels"
  end
  local node = { tag = "discard", at = at, operand = self:expression() }
  self:expect ";"
  return node
end

---@param closer string
---@return tanto.Node?
function Parser:optional_expression(closer)
  local node = self.token.text ~= closer and self:expression() or nil
  self:expect(closer)
  return node
end

---@return tanto.Node
function Parser:condition()
  self:expect "("
  if self:at_declaration() and self:peek(1) ~= "(" and self:peek(1) ~= "{" then
    self:refuse "declarations in conditions"
  end
  local chain, node = self.chain, self:expression()
  self:expect ")"
  self.chain = chain
  return node
end

---Each rule starts after its first token.
---@type table<string, fun(parser: tanto.Parser): tanto.Node>
local rules = {}

rules["{"] = function(parser)
  local list = {}
  while parser.token.text ~= "}" and parser.token.kind ~= "end" do
    list[#list + 1] = parser:statement()
  end
  local closer = parser.token
  parser:expect "}"
  return { tag = "block", statements = list, closer = closer }
end

rules["if"] = function(parser)
  local node = { tag = "if", is_constexpr = parser:accept "constexpr" ~= nil }
  node.condition, node.yes = parser:condition(), parser:statement()
  if not parser:accept "else" then
    return node
  elseif parser.token.text == "if" then
    parser:lengthen()
    local at = parser:advance()
    node.no = parser:spanned(rules["if"])
    node.no.at = at
  else
    node.no = parser:statement()
  end
  return node
end

rules["for"] = function(parser)
  parser:expect "("
  local node = { tag = "loop", start = parser:spanned(parser.simple) }
  node.condition = parser:optional_expression ";"
  node.step, node.body = parser:optional_expression ")", parser:statement()
  return node
end

rules["while"] = function(parser)
  return { tag = "loop", condition = parser:condition(), body = parser:statement() }
end

rules["do"] = function(parser)
  local node = { tag = "loop", tests_last = true, body = parser:statement() }
  parser:expect "while"
  node.condition = parser:condition()
  parser:expect ";"
  return node
end

function rules.switch(parser)
  local node = { tag = "switch", operand = parser:condition() }
  node.body = parser.token.text == "{" and parser:statement() or parser:unexpected "'{'"
  return node
end

function rules.case(parser)
  local node = { tag = "case", value = parser:assignment() }
  parser:expect ":"
  return node
end

function rules.default(parser)
  parser:expect ":"
  return { tag = "case" }
end

rules["return"] = function(parser)
  return { tag = "return", value = parser:optional_expression ";" }
end

for _, word in ipairs { "break", "continue" } do
  rules[word] = function(parser)
    parser:expect ";"
    return { tag = word }
  end
end

---@return tanto.Node
function Parser:statement()
  local at, first, chain = self.token, self.index, self.chain
  local rule = rules[at.text]
  local node = rule and self:advance() and self:scoped(rule) or self:simple()
  node.at, node.first, node.last, self.chain = rule and at or node.at, first, self.index - 1, chain
  return node
end
