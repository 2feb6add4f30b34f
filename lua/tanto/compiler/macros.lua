-- Defines and expands macros.
local diagnostic = require "tanto.compiler.diagnostic"
local lex = require "tanto.compiler.lex"
local limits = require "tanto.compiler.limits"

local fail = diagnostic.fail

local PLACES = { __LINE__ = true, __FILE__ = true }

---@class tanto.Macro
---@field body tanto.Token[]
---@field parameters table<string, integer>? their positions, if it is function-like
---@field count integer
---@field is_variadic boolean?
---@field is_active boolean? while its expansion is being read

---@class tanto.Macros
---@field defined table<string, tanto.Macro>
---@field made integer the tokens handled so far
---@field depth integer
local Macros = {}
Macros.__index = Macros

---@return tanto.Macros
function Macros.new()
  return setmetatable({ defined = {}, made = 0, depth = 0 }, Macros)
end

---@param macro tanto.Macro
---@param tokens tanto.Token[] a name, "(" and the rest
---@return integer # where the body starts
local function read_parameters(macro, tokens)
  macro.parameters = {}
  if tokens[3] and tokens[3].text == ")" then
    return 4
  end
  for i = 3, #tokens, 2 do
    local token, after = tokens[i], tokens[i + 1] and tokens[i + 1].text
    macro.is_variadic, macro.count = token.text == "...", macro.count + 1
    if not macro.is_variadic and (token.kind ~= "name" or macro.parameters[token.text]) then
      break
    end
    macro.parameters[macro.is_variadic and "__VA_ARGS__" or token.text] = macro.count
    if after == ")" then
      return i + 2
    elseif after ~= "," or macro.is_variadic then
      break
    end
  end
  return fail(tokens[2], "a macro's parameters must be different names, with commas and a ')'")
end

---@param tokens tanto.Token[] what follows "#define"
function Macros:define(tokens)
  local macro = { body = {}, count = 0 }
  local has_parameters = tokens[2] and tokens[2].text == "(" and not tokens[2].after_space
  local body = table.move(
    tokens,
    has_parameters and read_parameters(macro, tokens) or 2,
    #tokens,
    1,
    macro.body
  )
  for i, token in ipairs(body) do
    if token.text == "##" and (i == 1 or i == #body) then
      fail(token, "'##' needs a token on each side")
    elseif token.text == "#" and has_parameters then
      if not (body[i + 1] and macro.parameters[body[i + 1].text]) then
        fail(token, "'#' needs a macro's parameter after it")
      end
    end
  end
  self.defined[tokens[1].text] = macro
end

---@param token { kind: string, text: string, after_space: boolean?, is_final: boolean? }
---@param at tanto.Place
---@return tanto.Token
local function placed(token, at)
  limits.check(at, "token_bytes", #token.text)
  return {
    kind = token.kind,
    text = token.text,
    after_space = token.after_space,
    is_final = token.is_final,
    source = at.source,
    position = at.position,
  }
end

---@param text string
---@param at tanto.Place
---@return tanto.Token
local function quoted(text, at)
  return placed({ kind = "string", text = '"' .. text:gsub('[\\"]', "\\%0") .. '"' }, at)
end

---@param left tanto.Token
---@param right tanto.Token
---@param at tanto.Place
---@return tanto.Token
local function paste(left, right, at)
  local text = left.text .. right.text
  limits.check(at, "token_bytes", #text)
  local tokens = not text:find "^/[/*]" and lex.tokens("", text)
  if not tokens or #tokens ~= 2 then
    return fail(at, "pasting '%s' and '%s' does not give one token", left.text, right.text)
  end
  tokens[1].after_space = left.after_space
  return placed(tokens[1], at)
end

---@param at tanto.Place
---@param count integer
function Macros:spend(at, count)
  self.made = self.made + count
  limits.check(at, "tokens", self.made)
end

---Takes a call's arguments off the stack, after its "(".
---@param stack table[]
---@param macro tanto.Macro
---@param name tanto.Token
---@return tanto.Token[][]
function Macros:take_arguments(stack, macro, name)
  local arguments, depth = { {} }, 0
  while true do
    local token = self:pop(stack) or fail(name, "this use of the macro %s has no ')'", name.text)
    local text = token.text
    depth = depth + (text == "(" and 1 or text == ")" and -1 or 0)
    if depth < 0 then
      break
    elseif text == "," and depth == 0 and not (macro.is_variadic and #arguments == macro.count) then
      arguments[#arguments + 1] = {}
    else
      table.insert(arguments[#arguments], token)
    end
  end
  if macro.count == 0 and #arguments == 1 and #arguments[1] == 0 then
    return {}
  elseif macro.is_variadic and #arguments == macro.count - 1 then
    arguments[macro.count] = {}
  elseif #arguments ~= macro.count then
    local wanted = diagnostic.count(macro.count, "argument")
    fail(name, "the macro %s takes %s, not %d", name.text, wanted, #arguments)
  end
  return arguments
end

---The body's tokens get the position of the macro's use, so that errors point there.
---@param macro tanto.Macro
---@param arguments tanto.Token[][]
---@param at tanto.Token
---@return tanto.Token[]
function Macros:substitute(macro, arguments, at)
  local body, parameters, result, expanded = macro.body, macro.parameters or {}, {}, {}
  local i, can_paste = 1, false
  while body[i] do
    local pastes = body[i].text == "##" and i < #body
    i = pastes and i + 1 or i
    local token = body[i]
    local part
    local index = parameters[token.text]
    if token.text == "#" and macro.parameters then
      i = i + 1
      part = { quoted(lex.spell(arguments[parameters[body[i].text]]), at) }
    elseif not index then
      part = { placed(token, at) }
    elseif pastes or (body[i + 1] and body[i + 1].text == "##") then
      part = arguments[index]
    else
      self:spend(at, expanded[index] and 0 or #arguments[index])
      expanded[index] = expanded[index] or self:expand(arguments[index], {})
      part = expanded[index]
    end
    self:spend(at, #part + 1)
    local first = 1
    if pastes and token.text == "__VA_ARGS__" and body[i - 2].text == "," then
      result[#result] = part[1] and result[#result]
    elseif pastes and can_paste and part[1] then
      result[#result], first = paste(result[#result], part[1], at), 2
    elseif part[1] and part[1].after_space ~= token.after_space then
      result[#result + 1], first = placed(part[1], part[1]), 2
      result[#result].after_space = token.after_space
    end
    table.move(part, first, #part, #result + 1, result)
    can_paste, i = part[1] ~= nil or (pastes and can_paste), i + 1
  end
  return result
end

---The stack holds the tokens still to read, and below each expansion's tokens its macro.
---@param stack table[]
---@return tanto.Token?
function Macros:pop(stack)
  local top = #stack
  while top > 0 and stack[top].body do
    stack[top].is_active, self.depth = false, self.depth - 1
    stack[top], top = nil, top - 1
  end
  local token = stack[top]
  stack[top] = nil
  local macro = token and self.defined[token.text]
  if macro and macro.is_active then
    token = placed(token, token)
    token.is_final = true
  end
  return token
end

---@param stack table[]
---@return boolean
function Macros:accept_parenthesis(stack)
  local token = self:pop(stack)
  if token and token.text == "(" then
    return true
  end
  stack[#stack + 1] = token
  return false
end

---@param stack table[]
---@param tokens tanto.Token[]
---@param first integer
local function push(stack, tokens, first)
  local last = #stack + #tokens + 1
  for i = #tokens, first, -1 do
    stack[last - i] = tokens[i]
  end
end

---@param tokens tanto.Token[]
---@param output tanto.Token[] added to
---@return tanto.Token[] output
function Macros:expand(tokens, output)
  local stack, first = {}, 1
  -- Most text has no macro in it.
  while tokens[first] and not (self.defined[tokens[first].text] or PLACES[tokens[first].text]) do
    first = first + 1
  end
  table.move(tokens, 1, first - 1, #output + 1, output)
  push(stack, tokens, first)
  while true do
    local token = self:pop(stack)
    if not token then
      return output
    end
    local macro = not token.is_final and self.defined[token.text]
    if macro and (not macro.parameters or self:accept_parenthesis(stack)) then
      local arguments = macro.parameters and self:take_arguments(stack, macro, token) or {}
      self.depth = self.depth + 1
      limits.check(token, "macro_depth", self.depth)
      local result = self:substitute(macro, arguments, token)
      if result[1] then
        result[1] = placed(result[1], result[1])
        result[1].after_space, result[1].gap = token.after_space, token.gap
      end
      stack[#stack + 1], macro.is_active = macro, true
      push(stack, result, 1)
    elseif token.text == "__LINE__" then
      local _, line = diagnostic.place(token)
      output[#output + 1] = placed({ kind = "number", text = tostring(line) }, token)
    else
      output[#output + 1] = token.text == "__FILE__" and quoted(token.source.path, token) or token
    end
  end
end

return Macros
