-- The grammar of types and declarators.
local fail = require("tanto.compiler.diagnostic").fail
local types = require "tanto.compiler.types"

---@class tanto.Parser
local Parser = require "tanto.compiler.parse.cursor"

local qualifiers = Parser.set_of "static const constexpr inline typedef"
local integer_words = Parser.set_of "signed unsigned char short int long"
local other_starts = Parser.set_of "auto struct enum"

-- As on the cores, `long` has 32 bits and `char` is unsigned.
local integer_bits = { [""] = 32, char = 8, short = 16, long = 32, longlong = 64 }

-- A template argument may use only operators that bind more tightly than ">" and ">>".
local TEMPLATE_ARGUMENT = require("tanto.compiler.arithmetic").precedence["+"]

---@return boolean
function Parser:at_type()
  local text = self.token.text
  local declared = self.type_names[text]
  if declared ~= nil then
    return declared and self:peek(1) ~= "::"
  end
  return (
    types.named[text]
    or integer_words[text]
    or types.containers[text] and self:peek(1) == "<"
  )
      and true
    or false
end

---@return boolean
function Parser:at_declaration()
  return qualifiers[self.token.text] or other_starts[self.token.text] or self:at_type()
end

---@return tanto.Node
function Parser:integer_type()
  local at, size, sign, has_int = self.token, "", nil, false
  while integer_words[self.token.text] and #size < 10 do
    local word = self:advance().text
    if word:find "signed" and not sign then
      sign = word
    elseif word == "int" and not has_int then
      has_int = true
    else
      size = size .. word
    end
  end
  local bits = integer_bits[size] or fail(at, "these keywords do not form an integer type")
  local unsigned = sign == "unsigned" or (bits == 8 and not sign)
  return { tag = "builtin", at = at, type = types.named[(unsigned and "uint" or "int") .. bits] }
end

---@return tanto.Token?
function Parser:new_type_name()
  local name = self:at_name() and self:advance() or nil
  if name then
    self.type_names[name.text] = true
  end
  return name
end

-- struct = "struct" NAME | "struct" [ NAME ] "{" { declaration } "}"
---@return tanto.Node
function Parser:struct()
  local node = { tag = "struct", at = self:advance(), name = self:new_type_name(), members = {} }
  if self.token.text == ":" then
    self:refuse "base classes"
  elseif node.name and self.token.text ~= "{" then
    return { tag = "named", at = node.name }
  end
  self:expect "{"
  self:scoped(function()
    while not self:accept "}" do
      if self.token.text == "~" or self:at_type() and self:peek(1) == "(" then
        self:refuse "constructors and destructors"
      end
      table.insert(node.members, self:declaration "member")
    end
  end)
  return node
end

-- enumerator = NAME [ "=" assignment ]
---@return tanto.Node
function Parser:enumerator()
  return { at = self:name(), value = self:accept "=" and self:assignment() }
end

-- enum = "enum" NAME | "enum" [ "class" ] [ NAME ] [ ":" type ] "{" list(enumerator) "}"
---@return tanto.Node
function Parser:enum()
  local node = { tag = "enum", at = self:advance() }
  node.is_scoped = (self:accept "class" or self:accept "struct") ~= nil
  node.name = self:new_type_name()
  node.underlying = self:accept ":" and self:nested(self.type_name)
  if node.name and not node.underlying and self.token.text ~= "{" then
    return { tag = "named", at = node.name }
  end
  self:expect "{"
  node.enumerators = self:nested(self.list, self.enumerator, "}")
  return node
end

-- base_type = NAME | INTEGER_WORDS | CONTAINER "<" type ">" | "auto" | struct | enum
---@return tanto.Node
function Parser:base_type()
  local at = self.token
  if integer_words[at.text] then
    return self:integer_type()
  elseif other_starts[at.text] then
    return at.text == "auto" and { tag = "auto", at = self:advance() } or self[at.text](self)
  elseif not self:at_type() then
    if types.containers[at.text] then
      fail(at, "%s needs an element type, as in %s<float>", at.text, at.text)
    end
    return self:at_name() and fail(at, "there is no type '%s'", at.text) or self:unexpected "a type"
  end
  self:advance()
  if self.type_names[at.text] then
    return { tag = "named", at = at }
  elseif types.named[at.text] then
    return { tag = "builtin", at = at, type = types.named[at.text] }
  end
  self:expect "<"
  local element = self:nested(self.type_name)
  local node = { tag = "container", at = at, element = element }
  for _, field in ipairs(at.text == "global" and { "distribution", "in_dram" } or {}) do
    node[field] = self:accept "," and self:nested(self.binary, TEMPLATE_ARGUMENT) or nil
  end
  self:expect ">"
  return node
end

-- specifiers = { QUALIFIER } base_type { QUALIFIER }
---@return tanto.Node
function Parser:specifiers()
  local node = { at = self.token } ---@type tanto.Node
  while not node.base or qualifiers[self.token.text] do
    if qualifiers[self.token.text] then
      node[self:advance().text] = true
    else
      node.base = self:spanned(self.base_type)
    end
  end
  if self.token.text == "*" then
    self:refuse "pointers"
  end
  return node
end

---A type where none can be defined, as in a cast.
---@return tanto.Node
function Parser:type_name()
  if
    other_starts[self.token.text] and self:peek(1) == "{"
    or self:peek(2) == "{" and self:peek(0) == "struct"
  then
    fail(self.token, "a type cannot be defined here")
  end
  return self:specifiers().base
end

---@return (tanto.Node|false)[] # false for "[]"
function Parser:dimensions()
  local list = {}
  while self:accept "[" do
    self:lengthen()
    list[#list + 1] = self.token.text ~= "]" and self:nested(self.expression)
    self:expect "]"
  end
  return list
end

-- declarator = ( [ "&" ] NAME | "(" "&" NAME ")" ) { "[" [ expression ] "]" }
---@param is_optional boolean? whether the name may be left out
---@return tanto.Node
function Parser:declarator(is_optional)
  local enclosed = self:peek(1) == "&" and self:accept "("
  local node = { by_reference = self:accept "&" ~= nil, at = self.token }
  if self.token.text == "&&" then
    self:refuse "rvalue references"
  elseif self.token.text == "[" and not is_optional then
    self:refuse "structured bindings"
  elseif self:at_name() or not is_optional then
    node.name = self:name().text
    self.type_names[node.name] = false
  end
  if enclosed then
    self:expect ")"
  elseif node.by_reference and self.token.text == "[" then
    self:refuse "arrays of references"
  end
  node.dimensions = self:dimensions()
  return node
end
