-- Carries out directives, and has macros expanded in the text between them.
local Macros = require "tanto.compiler.macros"
local holds = require "tanto.compiler.condition"
local lex = require "tanto.compiler.lex"
local limits = require "tanto.compiler.limits"
local normalized = require "tanto.compiler.normalized"
local fail = require("tanto.compiler.diagnostic").fail

-- These headers are accepted and not read, since their names are built in.
local standard_headers = {
  cstdint = true,
  ["stdint.h"] = true,
  cassert = true,
  ["assert.h"] = true,
  cmath = true,
  ["math.h"] = true,
}

---@class tanto.Preprocessor
---@field request tanto.CompileRequest
---@field macros tanto.Macros
---@field conditions { at: tanto.Token, on: boolean, settled: boolean, has_else: boolean? }[]
---@field files table<string, { text: string?, once: boolean?, is_forbidden: boolean? }>
---@field output tanto.Token[]
---@field depth integer
---@field includes integer
---@field bytes integer
local Preprocessor = {}
Preprocessor.__index = Preprocessor

---@return boolean
function Preprocessor:is_on()
  local innermost = self.conditions[#self.conditions]
  return not innermost or innermost.on
end

---@param at tanto.Token
---@param token tanto.Token?
---@return string
local function macro_name(at, token)
  if not token or token.kind ~= "name" then
    return fail(at, "'%s' needs a macro's name", at.text)
  end
  return token.text
end

---@param at tanto.Token the directive's name
---@param rest tanto.Token[]
---@return boolean
function Preprocessor:test(at, rest)
  local defined = self.macros.defined
  if at.text:find "def$" then
    return (defined[macro_name(at, rest[1])] == nil) == (at.text:find "ndef$" ~= nil)
  end
  local tokens, i = {}, 1
  while rest[i] do
    local token = rest[i]
    if token.text == "defined" then
      local enclosed = rest[i + 1] and rest[i + 1].text == "("
      local text = defined[macro_name(token, rest[enclosed and i + 2 or i + 1])] and "1" or "0"
      i = i + (enclosed and 3 or 1)
      if enclosed and not (rest[i] and rest[i].text == ")") then
        fail(token, "this condition lacks a ')'")
      end
      token = { kind = "number", text = text, source = token.source, position = token.position }
    end
    tokens[#tokens + 1], i = token, i + 1
  end
  return holds(self.macros:expand(tokens, {}), at)
end

---@alias tanto.Directive fun(preprocessor: tanto.Preprocessor, at: tanto.Token, rest: tanto.Token[])

---These count even in text that is skipped.
---@type table<string, tanto.Directive>
local conditionals = {}

conditionals["if"] = function(preprocessor, at, rest)
  local on = preprocessor:is_on() and preprocessor:test(at, rest)
  table.insert(
    preprocessor.conditions,
    { at = at, on = on, settled = on or not preprocessor:is_on() }
  )
end

conditionals["else"] = function(preprocessor, at, rest)
  local condition = preprocessor.conditions[#preprocessor.conditions]
    or fail(at, "#%s has no #if", at.text)
  if condition.has_else then
    fail(at, "#%s cannot follow #else", at.text)
  end
  condition.has_else = at.text == "else"
  condition.on = not condition.settled and (condition.has_else or preprocessor:test(at, rest))
  condition.settled = condition.settled or condition.on
end

function conditionals.endif(preprocessor, at)
  if not table.remove(preprocessor.conditions) then
    fail(at, "#endif has no #if")
  end
end

for _, ending in ipairs { "", "def", "ndef" } do
  conditionals["if" .. ending] = conditionals["if"]
  conditionals["elif" .. ending] = conditionals["else"]
end

---@type table<string, tanto.Directive>
local directives = {}

function directives.define(preprocessor, at, rest)
  macro_name(at, rest[1])
  preprocessor.macros:define(rest)
end

function directives.undef(preprocessor, at, rest)
  preprocessor.macros.defined[macro_name(at, rest[1])] = nil
end

function directives.error(_, at, rest)
  fail(at, "#error %s", lex.spell(rest))
end

-- Apart from `once`, the accepted pragmas are hints, which change no result.
function directives.pragma(preprocessor, at, rest)
  local text = lex.spell(rest)
  if text == "once" then
    preprocessor.files[normalized(at.source.path)].once = true
  elseif not (text:find "unroll" or text:find "^%w+ diagnostic" or text:find "region") then
    fail(at, "#pragma %s is not supported", text)
  end
end

function directives.include(preprocessor, at, rest)
  local is_macro = rest[1] and rest[1].kind == "name"
  local text = lex.spell(is_macro and preprocessor.macros:expand(rest, {}) or rest)
  local name = text:match '^"([^"\0]+)"$'
    or text:match "^<([^\0]+)>$"
    or fail(at, '#include needs "a file" or <a file>')
  preprocessor.includes = preprocessor.includes + 1
  limits.check(at, "includes", preprocessor.includes)
  limits.check(at, "include_depth", preprocessor.depth)
  local folders = { at.source.path:match "^.*[/:]" or "" }
  for i, folder in ipairs(preprocessor.request.include_folders) do
    folders[i + 1] = folder .. "/"
  end
  local forbidden
  for _, folder in ipairs(standard_headers[name] and {} or folders) do
    local path = name:find "^/" and name or folder .. name
    local key = normalized(path)
    local file = preprocessor.files[key]
    if not file then
      file = {}
      file.text, file.is_forbidden = preprocessor.request.read(path)
    end
    preprocessor.files[key], forbidden = file, forbidden or file.is_forbidden and path
    if file.text then
      if not file.once then
        preprocessor:run(path, file.text, at)
      end
      return
    end
  end
  if forbidden then
    preprocessor.request.refuse(forbidden)
  elseif not standard_headers[name] then
    fail(rest[1], "there is no file %s beside this one or in the include folders", text)
  end
end

---@param line tanto.Token[] what follows a "#"
function Preprocessor:directive(line)
  local at = table.remove(line, 1)
  if at and conditionals[at.text] then
    conditionals[at.text](self, at, line)
  elseif at and self:is_on() then
    local directive = directives[at.text] or fail(at, "#%s is not supported", at.text)
    directive(self, at, line)
  end
end

---@param path string
---@param text string
---@param at tanto.Place? the #include
---@return tanto.Token # the file's end
function Preprocessor:run(path, text, at)
  self.bytes = self.bytes + #text
  limits.check(
    at or { source = { path = path, text = "" }, position = 1 },
    "source_bytes",
    self.bytes
  )
  local tokens, outer = lex.tokens(path, text), self.conditions
  self.macros:spend(at or tokens[1], #tokens)
  self.conditions, self.depth = {}, self.depth + 1
  local i = 1
  while i < #tokens do
    local first, is_directive = i, tokens[i].text == "#"
    repeat
      i = i + 1
    until i == #tokens or tokens[i].starts_line and (is_directive or tokens[i].text == "#")
    if is_directive then
      self:directive(table.move(tokens, first + 1, i - 1, 1, {}))
    elseif self:is_on() then
      self.macros:expand(table.move(tokens, first, i - 1, 1, {}), self.output)
    end
  end
  if #self.conditions > 0 then
    fail(self.conditions[#self.conditions].at, "this condition has no #endif")
  end
  self.conditions, self.depth = outer, self.depth - 1
  return tokens[i]
end

---@param request tanto.CompileRequest
---@return tanto.Token[] # the last is of kind "end"
local function preprocess(request)
  local self = setmetatable({
    request = request,
    macros = Macros.new(),
    conditions = {},
    files = { [normalized(request.path)] = { text = request.source } },
    output = {},
    depth = 0,
    includes = 0,
    bytes = 0,
  }, Preprocessor)
  for name, value in pairs(request.defines) do
    local tokens = lex.tokens("<define>", name .. " " .. value)
    local last = table.remove(tokens)
    if not (name:find "^[%a_][%w_]*$" or name:find "^[%a_][%w_]*%b()$") then
      fail(tokens[1] or last, "'%s' is not a macro's name", name)
    end
    self.macros:define(tokens)
  end
  local last = self:run(request.path, request.source)
  table.insert(self.output, last)
  return self.output
end

return preprocess
