-- The grammar of expressions.
local precedence = require("tanto.compiler.arithmetic").precedence

---@class tanto.Parser
local Parser = require "tanto.compiler.parse.cursor"

local prefixes = Parser.set_of "- + ! ~"
local assignments = Parser.set_of "= += -= *= /= %= &= |= ^= <<= >>="
local named_casts = Parser.set_of "static_cast std::bit_cast"

-- item = [ "." NAME [ "=" ] ] assignment
---@return tanto.Node
function Parser:item()
  local designator = self:accept "." and self:name()
  if designator and self.token.text ~= "{" then
    self:expect "="
  end
  return { designator = designator, value = self:assignment() }
end

-- braces = "{" list(item) "}"
---@return tanto.Node
function Parser:braces()
  return { tag = "braces", at = self:advance(), items = self:nested(self.list, self.item, "}") }
end

---@return tanto.Node
function Parser:parenthesized()
  self:expect "("
  local inner = self:nested(self.expression)
  self:expect ")"
  return inner
end

-- construction = type ( braces | "(" [ expression ] ")" )
---@return tanto.Node
function Parser:construction()
  local node = { tag = "cast", at = self.token, type = self:spanned(self.base_type) }
  if self.token.text == "{" then
    node.operand = self:braces()
  elseif self.token.text == "(" and self:peek(1) == ")" then
    node.operand = { tag = "braces", at = self:advance(), items = {} }
    self:advance()
  else
    node.operand = self:parenthesized()
  end
  return node
end

-- primary = LITERAL | STRING { STRING } | [ NAME "::" ] NAME | "(" expression ")" | construction
--         | ( "static_cast" | "std::bit_cast" ) "<" type ">" "(" expression ")"
---@return tanto.Node
function Parser:primary()
  local at = self.token
  if at.kind == "number" or at.kind == "character" or at.text == "true" or at.text == "false" then
    return { tag = "literal", at = self:advance() }
  elseif at.kind == "string" then
    local node = { tag = "string", at = at, pieces = {} }
    while self.token.kind == "string" do
      table.insert(node.pieces, self:advance())
    end
    return node
  elseif at.text == "(" then
    local inner = self:parenthesized()
    inner.is_parenthesized = true
    return inner
  elseif named_casts[at.text] then
    local node = { tag = self:advance().text == "static_cast" and "cast" or "bit_cast", at = at }
    self:expect "<"
    node.type = self:type_name()
    self:expect ">"
    node.operand = self:parenthesized()
    return node
  elseif self:at_type() then
    return self:construction()
  elseif at.text == "[" then
    self:refuse "lambdas"
  elseif at.text == "&" then
    self:refuse "pointers"
  elseif not self:at_name() then
    self:unexpected "an expression"
  end
  self:advance()
  if self.type_names[at.text] and self:accept "::" then
    return { tag = "name", owner = at, at = self:name() }
  end
  return { tag = "name", at = at }
end

-- postfix = primary { "(" list | "." NAME [ "(" list ] | "[" expression "]" | "++" | "--" }
---@return tanto.Node
function Parser:postfix()
  local first, node = self.index, self:primary()
  while true do
    node.first, node.last = first, self.index - 1
    local text = self.token.text
    if text == "(" and (node.tag == "member" or node.tag == "name" and not node.owner) then
      self:advance()
      local arguments = self:nested(self.list, self.assignment, ")")
      node = { tag = "call", at = node.at, receiver = node.base, arguments = arguments }
    elseif self:accept "." then
      node = { tag = "member", at = self:name(), base = node }
    elseif text == "[" then
      node =
        { tag = "index", at = self:advance(), base = node, index = self:nested(self.expression) }
      self:expect "]"
    elseif text == "++" or text == "--" then
      node = { tag = "step", at = self:advance(), target = node, yields_old = true }
    else
      return node
    end
    self:lengthen()
  end
end

---Takes "(" type ")" if that comes next.
---@return tanto.Node?
function Parser:enclosed_type()
  local start = self.index
  if self:accept "(" and self:at_declaration() then
    local type = self:type_name()
    if self:accept ")" then
      return type
    end
  end
  self:seek(start)
  return nil
end

-- unary = ( "-" | "+" | "!" | "~" | "++" | "--" | "sizeof" | "(" type ")" ) unary
--       | "sizeof" "(" type ")" | postfix
---@return tanto.Node
function Parser:unary()
  local at = self.token
  if prefixes[at.text] then
    return { tag = "unary", at = self:advance(), operand = self:nested(self.unary) }
  elseif at.text == "++" or at.text == "--" then
    return { tag = "step", at = self:advance(), target = self:nested(self.unary) }
  end
  local tag = self:accept "sizeof" and "sizeof" or "cast"
  local type = self:enclosed_type()
  if tag == "cast" and not type then
    return self:postfix()
  end
  local operand = (tag == "cast" or not type) and self:nested(self.unary) or nil
  return { tag = tag, at = at, type = type, operand = operand }
end

---@param weakest integer
---@return tanto.Node
function Parser:binary(weakest)
  local node = self:unary()
  while (precedence[self.token.text] or 0) >= weakest do
    local at = self:advance()
    self:lengthen()
    node = { tag = "binary", at = at, left = node, right = self:binary(precedence[at.text] + 1) }
  end
  return node
end

-- assignment = braces | binary [ "?" expression ":" assignment | ASSIGN assignment ]
---@return tanto.Node
function Parser:assignment()
  if self.token.text == "{" then
    return self:braces()
  end
  local node = self:binary(1)
  if self.token.text == "?" then
    self:lengthen()
    node = { tag = "choice", at = self:advance(), condition = node, yes = self:expression() }
    self:expect ":"
    node.no = self:assignment()
  elseif assignments[self.token.text] then
    self:lengthen()
    node = { tag = "assign", at = self:advance(), target = node, value = self:assignment() }
  end
  return node
end

-- expression = assignment { "," assignment }
---@return tanto.Node
function Parser:expression()
  local first, node = self.index, self:assignment()
  while self.token.text == "," do
    self:lengthen()
    node = { tag = "sequence", at = self:advance(), left = node, right = self:assignment() }
  end
  node.first, node.last = first, self.index - 1
  return node
end
