-- Encodes reports as JSON, so that the library needs no JSON package.
local core = require "tanto.core"

local json = {}

---@param text string
---@return string
local function quote(text)
  return '"' .. core.json_escape(text) .. '"'
end

---Keys are sorted, and an empty table is a list.
---@param value any
---@return string
function json.encode(value)
  if math.type(value) == "float" then
    local finite = math.abs(value) < math.huge
    return finite and (("%.14g"):format(value):gsub(",", ".")) or "null"
  elseif type(value) == "number" or type(value) == "boolean" then
    return tostring(value)
  elseif type(value) ~= "table" then
    return value == nil and "null" or quote(tostring(value))
  end
  local items = {}
  if rawlen(value) > 0 or next(value) == nil then
    for i, item in ipairs(value) do
      items[i] = json.encode(item)
    end
    return "[" .. table.concat(items, ",") .. "]"
  end
  for key, item in pairs(value) do
    items[#items + 1] = quote(tostring(key)) .. ":" .. json.encode(item)
  end
  table.sort(items)
  return "{" .. table.concat(items, ",") .. "}"
end

return json
