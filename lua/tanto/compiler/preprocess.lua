-- Directives and object-like macros.
local lex = require "tanto.compiler.lex"
local fail = require("tanto.compiler.diagnostic").fail

local MAX_DEPTH, MAX_TOKENS = 200, 1 << 20

---@class tanto.Preprocessor
---@field macros table<string, tanto.Token[]>
---@field active table<string, boolean> the macros being expanded
---@field conditions { at: tanto.Token, on: boolean, settled: boolean }[]
---@field output tanto.Token[]
---@field expanded integer
local Preprocessor = {}
Preprocessor.__index = Preprocessor

---@param token tanto.Token
---@param at tanto.Token the use in the file, which errors should point at
---@param depth integer
function Preprocessor:expand(token, at, depth)
  self.expanded = self.expanded + 1
  if depth > MAX_DEPTH or self.expanded > MAX_TOKENS then
    fail(at, "macros may nest %d deep, and make %d tokens", MAX_DEPTH, MAX_TOKENS)
  end
  local body = token.kind == "name" and not self.active[token.text] and self.macros[token.text]
  if not body then
    self.output[#self.output + 1] = token == at and token
      or { kind = token.kind, text = token.text, source = at.source, position = at.position }
    return
  end
  self.active[token.text] = true
  for _, inner in ipairs(body) do
    self:expand(inner, at, depth + 1)
  end
  self.active[token.text] = nil
end

---@return boolean
function Preprocessor:is_on()
  local innermost = self.conditions[#self.conditions]
  return not innermost or innermost.on
end

---@param line tanto.Token[] from the "#" on
---@return string
local function macro_name(line)
  if not line[3] or line[3].kind ~= "name" then
    fail(line[2], "#%s needs a macro's name", line[2].text)
  end
  return line[3].text
end

---@param line tanto.Token[]
function Preprocessor:directive(line)
  local word = line[2] and line[2].text
  local innermost = self.conditions[#self.conditions]
  if word == "ifdef" or word == "ifndef" then
    local on = self:is_on() and (self.macros[macro_name(line)] ~= nil) == (word == "ifdef")
    table.insert(self.conditions, { at = line[1], on = on, settled = on or not self:is_on() })
  elseif (word == "else" or word == "endif") and not innermost then
    fail(line[2], "#%s has no #if", word)
  elseif word == "else" then
    innermost.on, innermost.settled = not innermost.settled, true
  elseif word == "endif" then
    table.remove(self.conditions)
  elseif word == "if" or word == "elif" or (word and word ~= "define" and self:is_on()) then
    fail(line[2], "#%s is not supported", word)
  elseif word == "define" and self:is_on() then
    local name = macro_name(line)
    if line[4] and line[4].text == "(" and not line[4].after_space then
      fail(line[4], "function-like macros are not supported")
    end
    self.macros[name] = table.move(line, 4, #line, 1, {})
  end
end

---@param request tanto.CompileRequest
---@return tanto.Token[]
local function preprocess(request)
  local self = { macros = {}, active = {}, conditions = {}, output = {}, expanded = 0 }
  setmetatable(self, Preprocessor)
  for name, value in pairs(request.defines) do
    self.macros[name] = lex("<define " .. name .. ">", value)
    table.remove(self.macros[name])
  end
  local tokens, i = lex(request.path, request.source), 1
  while tokens[i] do
    local token = tokens[i]
    i = i + 1
    if token.starts_line and token.text == "#" then
      local line = { token }
      while not tokens[i].starts_line do
        line[#line + 1], i = tokens[i], i + 1
      end
      self:directive(line)
    elseif self:is_on() then
      self:expand(token, token, 0)
    end
  end
  if #self.conditions > 0 then
    fail(self.conditions[#self.conditions].at, "this condition has no #endif")
  end
  return self.output
end

return preprocess
