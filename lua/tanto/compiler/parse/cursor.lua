-- The parser's place among the tokens, and the names that are types there.
local limits = require "tanto.compiler.limits"
local words = require "tanto.util.keywords"
local fail = require("tanto.compiler.diagnostic").fail

---A node has a `tag`, the place `at` that errors point to, and the fields that its rule gives it.
---Those of the syntax tree may also have the positions of their `first` and `last` tokens.
---@alias tanto.Node table<string, any>

---@class tanto.Parser
---@field tokens tanto.Token[]
---@field index integer
---@field token tanto.Token
---@field depth integer
---@field chain integer
---@field type_names table<string, boolean> inherits from the enclosing scope's
local Parser = {}
Parser.__index = Parser

Parser.set_of = words.set_of

local keywords, unsupported = words.supported, words.unsupported

local attributes = Parser.set_of "maybe_unused fallthrough likely unlikely nodiscard"

---Makes `std::x` one name, and drops the attributes, which are all hints.
---@param tokens tanto.Token[]
---@return tanto.Token[]
local function simplify(tokens)
  local result, i = {}, 1
  while tokens[i] do
    local token = tokens[i]
    local text, is_kept = words.operators[token.text], true
    if token.text == "std" and tokens[i + 1].text == "::" and tokens[i + 2].kind == "name" then
      text, i = "std::" .. tokens[i + 2].text, i + 2
    elseif token.text == "[" and tokens[i + 1].text == "[" then
      local name = tokens[i + 2]
      local closed = tokens[i + 4] and tokens[i + 3].text == "]" and tokens[i + 4].text == "]"
      if not (closed and attributes[name.text]) then
        fail(name, "the attribute '%s' is not supported", name.text)
      end
      is_kept, i = false, i + 4
    end
    if text then
      token = setmetatable(
        { text = text, kind = text:find "%a" and "name" or "symbol" },
        { __index = token }
      )
    end
    result[#result + 1], i = is_kept and token or nil, i + 1
  end
  return result
end

---@param tokens tanto.Token[]
---@return tanto.Parser
function Parser.new(tokens)
  tokens = simplify(tokens)
  return setmetatable(
    { tokens = tokens, index = 1, token = tokens[1], depth = 0, chain = 0, type_names = {} },
    Parser
  )
end

---@param index integer
function Parser:seek(index)
  local tokens = self.tokens
  index = tokens[index] and index or #tokens
  self.index, self.token = index, tokens[index]
end

---@return tanto.Token
function Parser:advance()
  local token = self.token
  self:seek(self.index + 1)
  return token
end

---@param ahead integer
---@return string
function Parser:peek(ahead)
  return (self.tokens[self.index + ahead] or self.token).text
end

---@param text string
---@return tanto.Token?
function Parser:accept(text)
  return self.token.text == text and self:advance() or nil
end

---@param what string a plural
---@return any # never
function Parser:refuse(what)
  return fail(self.token, "%s are not supported in Tanto kernels", what)
end

---@param wanted string
---@return any # never
function Parser:unexpected(wanted)
  local token = self.token
  if unsupported[token.text] then
    fail(token, "'%s' is not supported in Tanto kernels", token.text)
  elseif token.text == "->" or token.text == "*" then
    self:refuse "pointers"
  elseif token.text == "::" then
    self:refuse "namespaces"
  elseif token.text == '"' or token.text == "'" then
    fail(token, "this string or character has no closing quote")
  elseif token.kind == "stray" then
    fail(
      token,
      "this character (byte 0x%02X) is allowed only in a comment or a string",
      token.text:byte()
    )
  end
  local found = token.kind == "end" and "the end of the file" or "'" .. token.text .. "'"
  return fail(token, "expected %s, but found %s", wanted, found)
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
function Parser:at_name()
  local token = self.token
  return token.kind == "name" and not keywords[token.text] and not unsupported[token.text]
end

---@return tanto.Token
function Parser:name()
  return self:at_name() and self:advance() or self:unexpected "a name"
end

---Counts a link of a flat chain such as a + b + c, whose tree is as deep as it is long.
function Parser:lengthen()
  self.chain = self.chain + 1
  limits.check(self.token, "chain", self.chain)
end

---@param rule fun(parser: tanto.Parser, ...): tanto.Node
---@param ... any
---@return tanto.Node
function Parser:spanned(rule, ...)
  local first = self.index
  local node = rule(self, ...)
  node.first, node.last = first, self.index - 1
  return node
end

---@param rule fun(parser: tanto.Parser, ...): any
---@param ... any
---@return any
function Parser:nested(rule, ...)
  self.depth = self.depth + 1
  limits.check(self.token, "nesting", self.depth)
  local result = rule(self, ...)
  self.depth = self.depth - 1
  return result
end

---@param rule fun(parser: tanto.Parser, ...): any
---@param ... any
---@return any
function Parser:scoped(rule, ...)
  local outer = self.type_names
  self.type_names = setmetatable({}, { __index = outer })
  local result = self:nested(rule, ...)
  self.type_names = outer
  return result
end

-- list = [ rule { "," rule } ] closer, with a last "," allowed before "}"
---@param rule fun(parser: tanto.Parser): tanto.Node
---@param closer string
---@return tanto.Node[]
function Parser:list(rule, closer)
  local items = {}
  while self.token.text ~= closer or (#items > 0 and closer ~= "}") do
    local chain = self.chain
    items[#items + 1], self.chain = self:spanned(rule), chain
    if not self:accept "," then
      break
    end
  end
  self:expect(closer)
  return items
end

return Parser
