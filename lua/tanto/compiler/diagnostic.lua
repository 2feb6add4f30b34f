-- Compile errors: file:line:column, the line, and a caret.
local diagnostic = {}

---@class tanto.Source
---@field path string
---@field text string with "\n" line ends and no byte-order mark
---@field line_starts integer[]?

---@class tanto.Place
---@field source tanto.Source
---@field position integer of a byte in its text

---@class tanto.Diagnostic
---@field message string
---@field file string
---@field line integer

-- Marks what `fail` raises.
local Mistake = {}

local SHOWN_AROUND = 80

---@param source tanto.Source
---@return integer[]
local function line_starts(source)
  if not source.line_starts then
    local starts = { 1 }
    for position in source.text:gmatch "\n()" do
      starts[#starts + 1] = position --[[@as integer]]
    end
    source.line_starts = starts
  end
  return source.line_starts
end

---@param at tanto.Place
---@return string file
---@return integer line
function diagnostic.place(at)
  local starts = line_starts(at.source)
  local low, high = 1, #starts
  while low < high do
    local middle = (low + high + 1) // 2
    if starts[middle] <= at.position then
      low = middle
    else
      high = middle - 1
    end
  end
  return at.source.path, low
end

---A blank for each character. Tabs stay, so that the caret lines up at any tab width.
---@param text string
---@return string
local function blank(text)
  return (text:gsub("[\x80-\xBF]", ""):gsub("[^\t]", " "))
end

---@param at tanto.Place
---@param text string
---@return tanto.Diagnostic
local function describe(at, text)
  local file, line = diagnostic.place(at)
  local before = at.source.text:sub(line_starts(at.source)[line], at.position - 1)
  local after = at.source.text:match("^[^\n]*", at.position)
  local column = #blank(before) + 1
  before = before:sub(-SHOWN_AROUND)
  local quoted = (before .. after:sub(1, SHOWN_AROUND)):gsub("[\0-\8\11-\31\127]", "?")
  local heading = ("%s:%d:%d: %s"):format(file, line, column, text)
  local message = ("%s\n  %s\n  %s^"):format(heading, quoted, blank(before))
  return { message = message, file = file, line = line }
end

---@param at tanto.Place
---@param format string
---@param ... any
---@return any # never
function diagnostic.fail(at, format, ...)
  error(setmetatable({ at = at, text = format:format(...) }, Mistake))
end

---@param amount integer
---@param noun string
---@return string
function diagnostic.count(amount, noun)
  return ("%d %s%s"):format(amount, noun, amount == 1 and "" or "s")
end

-- An export may run the translator in a sandbox, which has no debug library.
local traceback = type(debug) == "table" and debug.traceback
  or function(failure)
    return failure
  end

---Catches only the user's errors: a fault of the compiler keeps its traceback.
---@generic T
---@param action fun(...): T
---@param ... any
---@return T?
---@return { at: tanto.Place, text: string }?
function diagnostic.attempt(action, ...)
  local ok, result = xpcall(action, traceback, ...)
  if ok then
    return result
  elseif getmetatable(result) == Mistake then
    return nil, result
  end
  error(result, 0)
end

---Like `attempt`, but also formats the message, which takes time proportional to the line's length.
---@generic T
---@param action fun(...): T
---@param ... any
---@return T?
---@return tanto.Diagnostic?
function diagnostic.catch(action, ...)
  local result, mistake = diagnostic.attempt(action, ...)
  return result, mistake and describe(mistake.at, mistake.text)
end

return diagnostic
