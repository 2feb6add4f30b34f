-- The grammar of declarations.
local fail = require("tanto.compiler.diagnostic").fail

---@class tanto.Parser
local Parser = require "tanto.compiler.parse.cursor"

-- parameter = specifiers declarator [ "=" assignment ]
---@return tanto.Node
function Parser:parameter()
  if self.token.text == "..." then
    self:refuse "variadic functions"
  end
  local specifiers = self:specifiers()
  local node = self:declarator(true)
  node.specifiers, node.value = specifiers, self:accept "=" and self:assignment()
  return node
end

-- function = specifiers NAME "(" list(parameter) ( block | ";" )
---@param node tanto.Node
---@return tanto.Node
function Parser:function_rest(node)
  self:expect "("
  if self.token.text == "void" and self:peek(1) == ")" then
    self:advance()
  end
  node.parameters = self:list(self.parameter, ")")
  if self.token.text == "->" then
    self:refuse "trailing return types"
  elseif not self:accept ";" then
    node.body = self.token.text == "{" and self:statement() or self:unexpected "'{'"
  end
  return node
end

-- variables = specifiers [ variable { "," variable } ] ";"
-- variable = declarator [ "=" assignment | braces | "(" expression ")" ]
---@param context "file"|"block"|"member"
---@return tanto.Node
function Parser:variables(context)
  local specifiers = self:specifiers()
  local node = { tag = "variables", at = specifiers.at, specifiers = specifiers, variables = {} }
  local chain = self.chain
  while #node.variables > 0 or self.token.text ~= ";" do
    local item = self:declarator()
    self.type_names[item.name] = specifiers.typedef or false
    local text = self.token.text
    if text == "(" and context == "member" then
      self:refuse "member functions"
    elseif text == ":" then
      self:refuse(context == "member" and "bit-fields" or "range-based for loops")
    elseif text == "(" and context == "file" and #node.variables == 0 then
      item.tag, item.specifiers = "function", specifiers
      return self:scoped(self.function_rest, item)
    elseif text == "(" then
      if self:peek(1) == ")" then
        self:refuse "functions inside functions"
      end
      item.value = self:parenthesized()
    elseif text == "{" or self:accept "=" then
      item.value = self:spanned(self.assignment)
    end
    node.variables[#node.variables + 1], self.chain = item, chain
    if not self:accept "," then
      break
    end
  end
  self:expect ";"
  return node
end

---Each rule starts after its first token, and ends before the ";".
---@type table<string, fun(parser: tanto.Parser): tanto.Node>
local rules = {}

-- "using" NAME "=" specifiers dimensions
function rules.using(parser)
  local name = parser:name()
  if not parser:accept "=" then
    fail(name, "'using' can only name a type, as in: using index = uint32;")
  end
  local specifiers = parser:specifiers()
  local item = { at = name, name = name.text, dimensions = parser:dimensions() }
  specifiers.typedef, parser.type_names[name.text] = true, true
  return { tag = "variables", at = name, specifiers = specifiers, variables = { item } }
end

-- "static_assert" "(" assignment [ "," STRING ] ")"
function rules.static_assert(parser)
  local at = parser.token
  parser:expect "("
  local node = { tag = "static_assert", at = at, condition = parser:spanned(parser.assignment) }
  if parser:accept "," then
    node.message = parser.token.kind == "string" and parser:primary()
      or parser:unexpected "a string"
  end
  parser:expect ")"
  return node
end

-- "param" "<" type ">" NAME { "," NAME }
function rules.param(parser)
  parser:expect "<"
  local node = { tag = "param", at = parser.token, type = parser:type_name(), names = {} }
  parser:expect ">"
  repeat
    table.insert(node.names, parser:name())
  until not parser:accept ","
  return node
end

---@return boolean
function Parser:at_special_declaration()
  return rules[self.token.text] ~= nil and (self.token.text ~= "param" or self:peek(1) == "<")
end

---@param context "file"|"block"|"member"
---@return tanto.Node
function Parser:declaration(context)
  if context == "member" or not self:at_special_declaration() then
    return self:spanned(self.variables, context)
  elseif self.token.text == "param" and context ~= "file" then
    fail(self.token, "a param must be declared outside any function")
  end
  return self:spanned(function()
    local node = rules[self:advance().text](self)
    self:expect ";"
    return node
  end)
end
