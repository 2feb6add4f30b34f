-- Runs in a kernel's state: string.find, match, gmatch and gsub, on a matcher that can be stopped.
---@type tanto.Natives
local natives = ...

local matcher = natives.module "kernel/matcher"
local find, integer, refuse = natives.find, natives.integer_argument, natives.refuse_argument
local concat, sub = table.concat, string.sub

local PARTS_IN_CHUNK = 1024 -- a list of every match would be many times the size of the text

local patterns = {}

---@param value any
---@param position integer
---@param name string
---@return string
local function text_of(value, position, name)
  local kind = type(value)
  return (kind == "string" or kind == "number") and value .. ""
    or refuse(position, name, "string expected, got " .. kind)
end

---@param text string
---@param start any
---@param name string
---@return integer
local function start_in(text, start, name)
  start = integer(start, 3, name, 1)
  return start > 0 and start or start < 0 and start >= -#text and #text + start + 1 or 1
end

---@param m tanto.Matcher
---@param from integer
---@return any ...
local function captures(m, from)
  if from <= m.captures then
    return matcher.capture(m, from), captures(m, from + 1)
  end
end

---@param m tanto.Matcher
---@param start integer
---@param stop integer
---@return any ... the captures, or else the whole match
local function results(m, start, stop)
  if m.captures == 0 then
    return sub(m.text, start, stop - 1)
  end
  return captures(m, 1)
end

---@param text string
---@param pattern string
---@param start integer
---@return tanto.Matcher
---@return integer # the last place where a match may start
local function prepare(text, pattern, start)
  local is_anchored = sub(pattern, 1, 1) == "^" and start <= #text + 1
  return matcher.new(text, sub(pattern, 1, 1) == "^" and sub(pattern, 2) or pattern),
    is_anchored and start or #text + 1
end

---@param text string
---@param word string
---@param start integer
---@return integer? first
---@return integer? last
local function find_word(text, word, start)
  local at = find(text, sub(word, 1, 1), start, true)
  while at and sub(text, at, at + #word - 1) ~= word do
    at = find(text, sub(word, 1, 1), at + 1, true)
  end
  if at then
    return at, at + #word - 1
  end
  return nil
end

function patterns.find(text, pattern, start, is_plain)
  text, pattern = text_of(text, 1, "find"), text_of(pattern, 2, "find")
  start = start_in(text, start, "find")
  if is_plain or not find(pattern, "[$*+?.([%%^-]") then
    return find_word(text, pattern, start)
  end
  local m, last = prepare(text, pattern, start)
  local first, stop = matcher.search(m, start, last)
  if first then
    return first, stop - 1, captures(m, 1)
  end
  return nil
end

function patterns.match(text, pattern, start)
  text, pattern = text_of(text, 1, "match"), text_of(pattern, 2, "match")
  start = start_in(text, start, "match")
  local m, last = prepare(text, pattern, start)
  local first, stop = matcher.search(m, start, last)
  if first then
    return results(m, first, stop)
  end
  return nil
end

function patterns.gmatch(text, pattern, start)
  text, pattern = text_of(text, 1, "gmatch"), text_of(pattern, 2, "gmatch")
  local m, from, ended = matcher.new(text, pattern), start_in(text, start, "gmatch"), nil
  return function()
    local first, stop = matcher.search(m, from, #text + 1, ended)
    if first then
      from, ended = stop, stop
      return results(m, first, stop)
    end
  end
end

---@param template string
---@param m tanto.Matcher
---@param whole string
---@return string
local function expand(template, m, whole)
  local at = find(template, "%", 1, true)
  if not at then
    return template
  end
  local parts, from = {}, 1
  while at do
    local sign = sub(template, at + 1, at + 1)
    local capture = find(sign, "%d") and tonumber(sign)
    parts[#parts + 1] = sub(template, from, at - 1)
    parts[#parts + 1] = sign == "%" and sign
      or not capture and error("invalid use of '%' in replacement string", 0)
      or (capture == 0 or capture == 1 and m.captures == 0) and whole
      or capture <= m.captures and matcher.capture(m, capture)
      or error("invalid capture index %" .. sign .. " in replacement string", 0)
    from, at = at + 2, find(template, "%", at + 2, true)
  end
  return concat(parts) .. sub(template, from)
end

---@param replacement string|table|function
---@param m tanto.Matcher
---@param start integer
---@param stop integer
---@return string|number
local function replace(replacement, m, start, stop)
  local whole = sub(m.text, start, stop - 1)
  local value
  if type(replacement) == "string" then
    return expand(replacement, m, whole)
  elseif type(replacement) == "table" then
    value = replacement[results(m, start, stop)]
  else
    value = replacement(results(m, start, stop))
  end
  if value and type(value) ~= "string" and type(value) ~= "number" then
    error("invalid replacement value (a " .. type(value) .. ")", 0)
  end
  return value or whole
end

function patterns.gsub(text, pattern, replacement, most)
  text, pattern = text_of(text, 1, "gsub"), text_of(pattern, 2, "gsub")
  if type(replacement) ~= "table" and type(replacement) ~= "function" then
    replacement = text_of(replacement, 3, "gsub")
  end
  most = integer(most, 4, "gsub", #text + 1)
  local m, last = prepare(text, pattern, 1)
  local chunks, parts, count, from = {}, {}, 0, 1
  while count < most do
    local first, stop = matcher.search(m, from, last, count > 0 and from or nil)
    if not first then
      break
    end
    parts[#parts + 1] = sub(text, from, first - 1) .. replace(replacement, m, first, stop)
    count, from = count + 1, stop
    if #parts == PARTS_IN_CHUNK then
      chunks[#chunks + 1], parts = concat(parts), {}
    end
  end
  chunks[#chunks + 1] = concat(parts) .. sub(text, from)
  return concat(chunks), count
end

return patterns
