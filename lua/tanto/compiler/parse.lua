-- Recursive descent, from tokens to a tree.
local fail = require("tanto.compiler.diagnostic").fail
local types = require "tanto.compiler.types"

local MAX_DEPTH = 200

---A node has a `tag`, the place `at` that errors point to, and the fields that its rule gives it.
---@alias tanto.Node table<string, any>

---@param words string
---@return table<string, boolean>
local function set_of(words)
  local set = {}
  for word in words:gmatch "%S+" do
    set[word] = true
  end
  return set
end

local qualifiers = set_of "static const constexpr inline"
local keywords = set_of "if else for while do break continue return true false param"
local prefixes = set_of "- + ! ~"
local assignments = set_of "= += -= *= /= %= &= |= ^= <<= >>="

local precedence = {}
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
    precedence[operator] = level
  end
end

---@class tanto.Parser
---@field tokens tanto.Token[]
---@field index integer
---@field token tanto.Token
---@field depth integer
local Parser = {}
Parser.__index = Parser

---@return tanto.Token
function Parser:advance()
  local token = self.token
  self.index = math.min(self.index + 1, #self.tokens)
  self.token = self.tokens[self.index]
  return token
end

---@param text string
---@return tanto.Token?
function Parser:accept(text)
  return self.token.text == text and self:advance() or nil
end

---@param wanted string
function Parser:unexpected(wanted)
  local found = self.token.kind == "end" and "the end of the file" or "'" .. self.token.text .. "'"
  fail(self.token, "expected %s, but found %s", wanted, found)
end

---@param text string
function Parser:expect(text)
  if self:accept(text) then
    return
  end
  -- A missing terminator is the fault of the line that lacks it, not of the next one.
  local last = self.tokens[self.index - 1]
  if text == ";" and last and self.token.starts_line then
    fail({ source = last.source, position = last.position + #last.text }, "expected ';' here")
  end
  self:unexpected("'" .. text .. "'")
end

---@return boolean
function Parser:at_type()
  local text = self.token.text
  return (types.named[text] or types.containers[text]) ~= nil
end

---@return tanto.Token
function Parser:name()
  local text = self.token.text
  if self.token.kind ~= "name" or keywords[text] or qualifiers[text] or self:at_type() then
    self:unexpected "a name"
  end
  return self:advance()
end

function Parser:deepen()
  self.depth = self.depth + 1
  if self.depth > MAX_DEPTH then
    fail(self.token, "code may nest at most %d deep", MAX_DEPTH)
  end
end

---@param rule fun(self: tanto.Parser): any
function Parser:nested(rule)
  local depth = self.depth
  self:deepen()
  local result = rule(self)
  self.depth = depth
  return result
end

-- list = [ rule { "," rule } ] ")"
---@param rule fun(self: tanto.Parser): tanto.Node
---@return tanto.Node[]
function Parser:list(rule)
  local items = {}
  if not self:accept ")" then
    repeat
      items[#items + 1] = rule(self)
    until not self:accept ","
    self:expect ")"
  end
  return items
end

-- type = NAME | ("global" | "local" | "pipe") "<" type ">"
---@return tanto.Type
function Parser:type()
  if not self:at_type() then
    self:unexpected "a type"
  end
  local name = self:advance().text
  if types.named[name] then
    return types.named[name]
  end
  self:expect "<"
  local at, element = self.token, self:nested(self.type)
  if not element.format then
    fail(at, "%s is not a data format", element.name)
  end
  self:expect ">"
  return types.container(name, element)
end

-- primary = NUMBER | "true" | "false" | NAME | type "(" expression ")" | "(" expression ")"
---@return tanto.Node
function Parser:primary()
  local at = self.token
  if at.kind == "number" or at.text == "true" or at.text == "false" then
    return { tag = "literal", at = self:advance() }
  elseif at.kind == "name" and not self:at_type() then
    return { tag = "name", at = self:name() }
  elseif at.text ~= "(" and not self:at_type() then
    self:unexpected "an expression"
  end
  local type = at.text ~= "(" and self:type()
  self:expect "("
  local inner = self:expression()
  self:expect ")"
  return type and { tag = "cast", at = at, type = type, operand = inner } or inner
end

-- postfix = primary { "(" list | "." NAME "(" list | "++" | "--" }
---@return tanto.Node
function Parser:postfix()
  local node = self:primary()
  while true do
    if node.tag == "name" and self:accept "(" then
      node = { tag = "call", at = node.at, arguments = self:list(self.assignment) }
    elseif self:accept "." then
      node = { tag = "call", at = self:name(), receiver = node }
      self:expect "("
      node.arguments = self:list(self.assignment)
    elseif self.token.text == "++" or self.token.text == "--" then
      node = { tag = "step", at = self:advance(), target = node, yields_old = true }
    else
      return node
    end
    self:deepen()
  end
end

-- unary = ("-" | "+" | "!" | "~" | "++" | "--") unary | postfix
---@return tanto.Node
function Parser:unary()
  local text = self.token.text
  if prefixes[text] then
    return { tag = "unary", at = self:advance(), operand = self:nested(self.unary) }
  elseif text == "++" or text == "--" then
    return { tag = "step", at = self:advance(), target = self:nested(self.unary) }
  end
  return self:nested(self.postfix)
end

---@param weakest integer
---@return tanto.Node
function Parser:binary(weakest)
  local node = self:unary()
  while (precedence[self.token.text] or 0) >= weakest do
    local at = self:advance()
    self:deepen()
    node = { tag = "binary", at = at, left = node, right = self:binary(precedence[at.text] + 1) }
  end
  return node
end

-- assignment = binary [ "?" expression ":" assignment | ASSIGN assignment ]
---@return tanto.Node
function Parser:assignment()
  local depth = self.depth
  self:deepen()
  local node = self:binary(1)
  if self.token.text == "?" then
    node = { tag = "choice", at = self:advance(), condition = node, yes = self:expression() }
    self:expect ":"
    node.no = self:assignment()
  elseif assignments[self.token.text] then
    node = { tag = "assign", at = self:advance(), target = node, value = self:assignment() }
  end
  self.depth = depth
  return node
end

-- expression = assignment [ "," expression ]
---@return tanto.Node
function Parser:expression()
  local node = self:assignment()
  local at = self:accept ","
  return at and { tag = "sequence", at = at, left = node, right = self:nested(self.expression) }
    or node
end

-- specifiers = { QUALIFIER } type
---@return tanto.Node
function Parser:specifiers()
  local node = { at = self.token }
  while qualifiers[self.token.text] do
    node[self:advance().text] = true
  end
  node.type = self:type()
  return node
end

-- variables = NAME [ "=" assignment ] { "," NAME [ "=" assignment ] } ";"
---@param node tanto.Node the specifiers
---@param first tanto.Token
---@return tanto.Node
function Parser:variables(node, first)
  node.tag, node.variables = "variables", {}
  local at = first ---@type tanto.Token?
  while at do
    table.insert(node.variables, { at = at, value = self:accept "=" and self:assignment() })
    at = self:accept "," and self:name()
  end
  self:expect ";"
  return node
end

-- simple = specifiers variables | [ expression ] ";"
---@return tanto.Node
function Parser:simple()
  local at = self.token
  if qualifiers[at.text] or self:at_type() then
    return self:variables(self:specifiers(), self:name())
  elseif self:accept ";" then
    return { tag = "block", at = at, statements = {} }
  end
  local node = { tag = "evaluate", at = at, value = self:expression() }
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
  local node = self:expression()
  self:expect ")"
  return node
end

---Each rule starts after its first token.
---@type table<string, fun(self: tanto.Parser): tanto.Node>
local statements = {
  ["{"] = function(self)
    local list = {}
    while self.token.text ~= "}" and self.token.kind ~= "end" do
      list[#list + 1] = self:statement()
    end
    local last = self.token
    self:expect "}"
    return { tag = "block", statements = list, last = last }
  end,
  ["if"] = function(self)
    local node = { tag = "if", condition = self:condition(), yes = self:statement() }
    node.no = self:accept "else" and self:statement()
    return node
  end,
  ["for"] = function(self)
    self:expect "("
    local node = { tag = "loop", start = self:simple(), condition = self:optional_expression ";" }
    node.step, node.body = self:optional_expression ")", self:statement()
    return node
  end,
  ["while"] = function(self)
    return { tag = "loop", condition = self:condition(), body = self:statement() }
  end,
  ["return"] = function(self)
    return { tag = "return", value = self:optional_expression ";" }
  end,
}
for _, word in ipairs { "break", "continue" } do
  statements[word] = function(self)
    self:expect ";"
    return { tag = word }
  end
end

---@return tanto.Node
function Parser:statement()
  local rule = statements[self.token.text]
  if not rule then
    return self:simple()
  end
  local at = self:advance()
  local node = self:nested(rule)
  node.at = at
  return node
end

-- parameter = specifiers [ "&" ] NAME
---@return tanto.Node
function Parser:parameter()
  local node = self:specifiers()
  node.by_reference, node.at = self:accept "&" ~= nil, self:name()
  return node
end

-- declaration = "param" "<" type ">" NAME ";" | specifiers ( NAME "(" list block | variables )
---@return tanto.Node
function Parser:declaration()
  if self:accept "param" then
    self:expect "<"
    local node = { tag = "param", type = self:type() }
    self:expect ">"
    node.at = self:name()
    self:expect ";"
    return node
  end
  local node, name = self:specifiers(), self:name()
  if not self:accept "(" then
    return self:variables(node, name)
  end
  node.tag, node.at, node.parameters = "function", name, self:list(self.parameter)
  if self.token.text ~= "{" then
    self:unexpected "'{'"
  end
  node.body = self:statement()
  return node
end

---@param tokens tanto.Token[]
---@return tanto.Node
local function parse(tokens)
  local self = setmetatable({ tokens = tokens, index = 1, token = tokens[1], depth = 0 }, Parser)
  local declarations = {}
  while self.token.kind ~= "end" do
    declarations[#declarations + 1] = self:declaration()
  end
  return { tag = "file", at = tokens[1], declarations = declarations }
end

return parse
