-- How the prompt prints values: tables by their content, and long values cut short.
local syntax = require "tanto.shell.syntax"

local WIDTH, DEEPEST, MOST_ITEMS, MOST_IN_ALL, MOST_BYTES = 80, 5, 100, 2000, 64

local ESCAPES = { ["\n"] = "\\n", ["\t"] = "\\t", ['"'] = '\\"', ["\\"] = "\\\\" }

---@param text string
---@return boolean
local function is_binary(text)
  return not utf8.len(text) or text:find "[%z\1-\8\11\12\14-\31\127]" ~= nil
end

---@param text string
---@return string
local function quoted(text)
  local binary = is_binary(text)
  local start = text:sub(1, binary and MOST_BYTES or (utf8.offset(text, 4 * MOST_BYTES) or 0) - 1)
  local escaped = start:gsub(binary and '[%c"\\\128-\255]' or '[%c"\\]', function(byte)
    return ESCAPES[byte] or ("\\x%02x"):format(byte:byte())
  end)
  return '"' .. escaped .. '"' .. (#start < #text and ("... (%d bytes)"):format(#text) or "")
end

---@param a any
---@param b any
---@return boolean
local function in_order(a, b)
  if type(a) ~= type(b) then
    return type(a) < type(b)
  end
  return (type(a) == "number" or type(a) == "string") and a < b
end

---@class tanto.Showing
---@field open table<table, true?> the tables that contain the one being shown
---@field budget integer how many more items may be shown

local render

---@param value table
---@param state tanto.Showing
---@param depth integer
---@return string[]
local function items_of(value, state, depth)
  local keys, first, listed, items = {}, rawget(value, 0) ~= nil and 0 or 1, 0, {}
  while rawget(value, first + listed) ~= nil do
    listed = listed + 1
  end
  for key in next, value do
    if math.type(key) ~= "integer" or key < first or key >= first + listed then
      keys[#keys + 1] = key
    end
  end
  table.sort(keys, in_order)
  for i = 1, listed + #keys do
    if i > MOST_ITEMS or state.budget == 0 then
      items[i] = ("... (%d more)"):format(listed + #keys - i + 1)
      break
    end
    state.budget = state.budget - 1
    local key, label = first + i - 1, first + i == 1 and "[0] = " or ""
    if i > listed then
      key = keys[i - listed]
      label = (syntax.is_name(key) and key or "[" .. render(key, state, depth) .. "]") .. " = "
    end
    items[i] = label .. render(rawget(value, key), state, depth)
  end
  return items
end

---Items fill their lines if all are plain values, and otherwise get a line each.
---@param items string[]
---@param room integer
---@return string
local function lay_out(items, room)
  local flat = table.concat(items, ", ")
  if #flat + 4 <= room and not flat:find "\n" then
    return flat == "" and "{}" or "{ " .. flat .. " }"
  end
  local lines, fills = {}, not flat:gsub("^%[0%] = ", ""):find "[={\n]"
  for _, item in ipairs(items) do
    local joins = fills and lines[1] and #lines[#lines] + #item + 4 <= room
    lines[#lines + (joins and 0 or 1)] = (joins and lines[#lines] .. " " or "") .. item .. ","
  end
  return "{\n  " .. table.concat(lines, "\n"):gsub("\n", "\n  ") .. "\n}"
end

---@param value any
---@param state tanto.Showing
---@param depth integer
---@return string
function render(value, state, depth)
  local meta = debug.getmetatable(value)
  if type(value) == "string" then
    return quoted(value)
  elseif type(value) == "function" and depth > 0 then
    return "function"
  elseif type(value) ~= "table" or meta and rawget(meta, "__tostring") then
    return tostring(value)
  elseif state.open[value] or depth == DEEPEST then
    return state.open[value] and "<cycle>" or "{...}"
  end
  state.open[value] = true
  local text = lay_out(items_of(value, state, depth + 1), WIDTH - 2 * depth)
  state.open[value] = nil
  local name = meta and rawget(meta, "__name")
  return type(name) == "string" and name .. " " .. text or text
end

---@param value any
---@return string
return function(value)
  if type(value) == "string" and not is_binary(value) then
    return value
  end
  return render(value, { open = {}, budget = MOST_IN_ALL }, 0)
end
