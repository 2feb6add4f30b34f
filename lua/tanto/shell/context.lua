-- Where the cursor is in an unfinished statement: inside which calls, tables and string.
local context = {}

---An open bracket, or an open block.
---@class tanto.Opening
---@field mark string "(", "{", "[" or "block"
---@field callee string? the name before it, if it starts a call
---@field is_returned boolean?
---@field position integer of the item that is being typed
---@field key string? of that item, in a table

local OPENS_BLOCK = { ["function"] = true, ["do"] = true, ["if"] = true, ["repeat"] = true }
local CLOSES = { [")"] = true, ["}"] = true, ["]"] = true, ["end"] = true, ["until"] = true }

---@param text string
---@param at integer
---@return integer? # where a string or a comment that starts here ends; math.maxinteger if it is open
local function skip_quoted(text, at)
  local level = text:match("^%[(=*)%[", at) or text:match("^%-%-%[(=*)%[", at)
  if level then
    return select(2, text:find("]" .. level .. "]", at, true)) or math.maxinteger
  elseif text:find("^%-%-", at) then
    return text:find("\n", at, true) or math.maxinteger
  end
  local quote = text:match("^['\"]", at)
  while quote do
    local found = text:find("[\\" .. quote .. "]", at + 1)
    if not found or text:sub(found, found) == quote then
      return found or math.maxinteger
    end
    at = found + 1
  end
end

---@param text string up to the word at the cursor
---@return tanto.Opening[] open # outermost first
---@return string last # the last token
---@return string? quoted # what an open string or comment holds, with its first mark
function context.of(text)
  local open, at, last = {}, text:find "%S", ""
  while at do
    local stop, top = skip_quoted(text, at), open[#open] or { position = 0 }
    if stop == math.maxinteger then
      return open, last, text:sub(at)
    end
    local token = stop and text:sub(at, stop)
      or text:match("^[%a_][%w_.:]*", at)
      or text:match("^[=~<>]=", at)
      or text:sub(at, at)
    if token == "(" or token == "{" or token == "[" or OPENS_BLOCK[token] then
      local mark = OPENS_BLOCK[token] and "block" or token
      local callee = mark ~= "block" and last ~= "return" and last:match "^[%a_].*" or nil
      open[#open + 1] =
        { mark = mark, callee = callee, is_returned = last == "return", position = 1 }
    elseif CLOSES[token] then
      open[#open] = nil
    elseif token == "," or token == ";" then
      top.position, top.key = top.position + 1, nil
    elseif token == "=" then
      top.key = last
    end
    last = token:find "^%-%-" and last or token
    at = text:find("%S", at + #token)
  end
  return open, last
end

return context
