-- Splits source text into preprocessing tokens.
local lpeg = require "tanto.util.peg"
local limits = require "tanto.compiler.limits"
local fail = require("tanto.compiler.diagnostic").fail

local P, R, S, C, Cc, Cp = lpeg.P, lpeg.R, lpeg.S, lpeg.C, lpeg.Cc, lpeg.Cp

---@class tanto.Token : tanto.Place
---@field kind "name"|"number"|"string"|"character"|"symbol"|"stray"|"end"
---@field text string
---@field starts_line boolean?
---@field after_space boolean?
---@field gap string? the space and comments before it, if it starts a line
---@field is_final boolean? a macro's name that must not be expanded again

local MOST_TOKENS, MOST_TOKEN_BYTES = limits.all.tokens.most, limits.all.token_bytes.most
local NO_BREAK_SPACE = "\u{A0}" -- comes with code pasted from a web page

local splice = "\\" * S " \t" ^ 0 * "\n"
local comment = "//" * (splice + (1 - P "\n")) ^ 0 + "/*" * (1 - P "*/") ^ 0 * "*/"
local space = (S " \t\f\v" + NO_BREAK_SPACE + splice + comment) ^ 0

local letter, digit = R("az", "AZ") + "_", R "09"
local name = letter * (letter + digit) ^ 0
local number = P "." ^ -1 * digit * (S "eEpP" * S "+-" + P "'" ^ -1 * (letter + digit) + ".") ^ 0

---@param quote string
local function quoted(quote)
  return quote * ("\\" * P(1) + (1 - S("\n" .. quote))) ^ 0 * quote
end

local symbol = P(false)
for text in
  ("<<= >>= ... :: -> ++ -- << >> <= >= == != && || += -= *= /= %= &= |= ^= ##"):gmatch "%S+"
do
  symbol = symbol + text
end
symbol = symbol + S "{}[]();:?,.+-*/%^&|~!=<>#"

local token = Cc "name" * C(name)
  + Cc "number" * C(number)
  + Cc "newline" * C "\n"
  + Cc "open comment" * C "/*"
  + Cc "symbol" * C(symbol)
  + Cc "string" * C(quoted '"')
  + Cc "character" * C(quoted "'")
  + Cc "stray" * C(1 * R "\x80\xBF" ^ -3)
  + Cc "end" * C(true)
local next_token = lpeg.compiled(space * Cp() * token)

local lex = {}

---@param path string
---@param text string
---@return tanto.Token[] # the last is of kind "end"
function lex.tokens(path, text)
  text = text:gsub("\r\n?", "\n")
  local source = { path = path, text = text }
  local tokens, from, gap_start, starts_line = {}, 1, 1, true
  local count, match = 0, next_token.match
  repeat
    local position, kind, spelling = match(next_token, text, from)
    if kind == "open comment" then
      fail({ source = source, position = position }, "this comment is never closed")
    elseif kind ~= "newline" then
      count = count + 1
      tokens[count] = {
        kind = kind,
        text = spelling,
        source = source,
        position = position,
        starts_line = starts_line or kind == "end",
        after_space = starts_line or position > from,
        gap = starts_line and (gap_start == 1 and "\n" or "") .. text:sub(gap_start, position - 1)
          or nil,
      }
      gap_start = position + #spelling
      if count > MOST_TOKENS or #spelling > MOST_TOKEN_BYTES then
        limits.check(tokens[count], "tokens", count)
        limits.check(tokens[count], "token_bytes", #spelling)
      end
    end
    starts_line, from = kind == "newline", position + #spelling
  until kind == "end"
  return tokens
end

---@param tokens tanto.Token[]
---@param first integer?
---@param last integer?
---@return string # as written, but with one blank for any space
function lex.spell(tokens, first, last)
  local parts = {}
  for i = first or 1, last or #tokens do
    parts[#parts + 1] = (#parts > 0 and tokens[i].after_space and " " or "") .. tokens[i].text
  end
  return table.concat(parts)
end

local gap_line = lpeg.Ct((C(comment) + (splice + 1 - P "\n")) ^ 0) * "\n"
local gap_lines = lpeg.compiled(lpeg.Ct(gap_line ^ 0))

---@param gap string
---@return string[] # the comments of each of its whole lines, as one "//" comment a line
function lex.comment_lines(gap)
  local lines = {}
  for _, comments in ipairs(gap_lines:match(gap)) do
    for text in
      (table.concat(comments, " "):gsub("/%*+", ""):gsub("%*+/", "") .. "\n"):gmatch "(.-)\n"
    do
      local words = text:gsub("^[%s/*]+", ""):reverse():gsub("^[%s\\]+", ""):reverse()
      lines[#lines + 1] = comments[1] and (words == "" and "//" or "// " .. words) or ""
    end
  end
  return lines
end

return lex
