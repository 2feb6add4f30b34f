-- Runs in a kernel's state: matches Lua's patterns. The backtracking is in Lua, where a kernel can
-- be stopped. Lua's own matcher gets only one item at a time, which takes it linear time.
---@type tanto.Natives
local natives = ...

local find, charge, byte, sub = natives.find, natives.charge, string.byte, string.sub
local MAX_CAPTURES, BYTES_PER_STEP = 32, 16

---@class tanto.PatternItem
---@field kind "single"|"fixed"|"open"|"close"|"position"|"again"|"end"
---@field own string? a pattern of Lua's for the item, anchored
---@field run string? the same for the longest run of it
---@field repeats string?
---@field capture integer?

---@class tanto.Matcher
---@field text string
---@field items tanto.PatternItem[]
---@field captures integer
---@field starts integer[] of the captures
---@field stops (integer|false)[] just past them; false for a position

local matcher = {}

---@param pattern string
---@param at integer
---@return integer # just past the class, set or character that starts here
local function class_end(pattern, at)
  local first = sub(pattern, at, at)
  if first == "%" then
    return at < #pattern and at + 2 or error("malformed pattern (ends with '%')", 0)
  elseif first ~= "[" then
    return at + 1
  end
  at = at + (sub(pattern, at + 1, at + 1) == "^" and 2 or 1)
  repeat
    if at > #pattern then
      error("malformed pattern (missing ']')", 0)
    end
    at = at + (sub(pattern, at, at) == "%" and 2 or 1)
  until sub(pattern, at, at) == "]"
  return at + 1
end

---@param m tanto.Matcher
---@param open integer[] the captures that are not closed
---@param pattern string
---@param at integer
---@return tanto.PatternItem
---@return integer # where the next one starts
local function read_item(m, open, pattern, at)
  local first, pair = sub(pattern, at, at), sub(pattern, at, at + 1)
  if first == "(" then
    m.captures = m.captures < MAX_CAPTURES and m.captures + 1 or error("too many captures", 0)
    if pair == "()" then
      return { kind = "position", capture = m.captures }, at + 2
    end
    open[#open + 1] = m.captures
    return { kind = "open", capture = m.captures }, at + 1
  elseif first == ")" then
    local capture = open[#open] or error("invalid pattern capture", 0)
    open[#open] = nil
    return { kind = "close", capture = capture }, at + 1
  elseif pair == "$" then
    return { kind = "end" }, at + 1
  elseif pair == "%b" or pair == "%f" then
    local after = pair == "%b" and at + 4 or class_end(pattern, at + 2)
    return { kind = "fixed", own = "^" .. sub(pattern, at, after - 1) }, after
  elseif find(pair, "^%%%d") then
    local capture = byte(pair, 2) - byte "0"
    local is_closed = capture >= 1 and capture <= m.captures
    for i = 1, #open do
      is_closed = is_closed and open[i] ~= capture
    end
    if not is_closed then
      error("invalid capture index " .. pair .. " in pattern", 0)
    end
    return { kind = "again", capture = capture }, at + 2
  end
  local after = class_end(pattern, at)
  local class = first == "$" and "%$" or sub(pattern, at, after - 1)
  local repeats = find(pattern, "^[*+?-]", after) and sub(pattern, after, after) or nil
  return { kind = "single", own = "^" .. class, run = "^" .. class .. "*", repeats = repeats },
    after + (repeats and 1 or 0)
end

---@param text string
---@param pattern string without the mark that anchors it
---@return tanto.Matcher
function matcher.new(text, pattern)
  local m, open, at = { text = text, items = {}, captures = 0, starts = {}, stops = {} }, {}, 1
  while at <= #pattern do
    m.items[#m.items + 1], at = read_item(m, open, pattern, at)
  end
  return open[1] and error("unfinished capture", 0) or m
end

---@param text string
---@param own string
---@param at integer
---@return integer? # just past what Lua's own matcher takes
local function take(text, own, at)
  local found, last = find(text, own, at)
  if found and last - at >= BYTES_PER_STEP then
    charge((last - at) // BYTES_PER_STEP)
  end
  return found and last + 1
end

---@param m tanto.Matcher
---@param index integer of the first item to match
---@param at integer
---@return integer? # just past the match
local function match(m, index, at)
  local text, item = m.text, m.items[index]
  if not item then
    return at
  end
  local kind, repeats, after = item.kind, item.repeats, at ---@type string, string?, integer?
  if repeats == "*" or repeats == "+" then
    for stop = take(text, item.run, at) or at, repeats == "+" and at + 1 or at, -1 do
      after = match(m, index + 1, stop)
      if after then
        return after
      end
    end
    return nil
  elseif repeats == "-" then
    repeat
      local stop = match(m, index + 1, after --[[@as integer]])
      if stop then
        return stop
      end
      after = take(text, item.own, after --[[@as integer]])
    until not after
    return nil
  elseif repeats == "?" then
    after = take(text, item.own, at)
    return after and match(m, index + 1, after) or match(m, index + 1, at)
  elseif item.own then
    after = take(text, item.own, at)
  elseif kind == "close" then
    m.stops[item.capture] = at
  elseif kind == "again" then
    local start, stop = m.starts[item.capture], m.stops[item.capture]
    local is_same = stop and sub(text, at, at + stop - start - 1) == sub(text, start, stop - 1)
    after = is_same and at + stop - start or nil
  elseif kind == "end" then
    after = at > #text and at or nil
  else
    m.starts[item.capture], m.stops[item.capture] = at, false
  end
  if not after then
    return nil
  end
  return match(m, index + 1, after)
end

---@param m tanto.Matcher
---@param first integer
---@param last integer the places where a match may start
---@param unwanted integer? where it may not end
---@return integer? start
---@return integer stop just past it
function matcher.search(m, first, last, unwanted)
  for start = first, last do
    local stop = match(m, 1, start)
    if stop and stop ~= unwanted then
      return start, stop
    end
  end
  return nil, last
end

---@param m tanto.Matcher
---@param capture integer
---@return string|integer # of the last match
function matcher.capture(m, capture)
  local start, stop = m.starts[capture], m.stops[capture]
  return stop and sub(m.text, start, stop - 1) or start
end

return matcher
