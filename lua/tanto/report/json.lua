-- JSON for reports. The library may not need dkjson, which only the program depends on.
local json = {}

---Replaces each byte that is not part of valid UTF-8.
---@param text string
---@return string
function json.valid_utf8(text)
  local pieces, from = {}, 1
  while true do
    local valid, bad = utf8.len(text, from)
    if valid then
      return table.concat(pieces) .. text:sub(from)
    end
    pieces[#pieces + 1] = text:sub(from, bad - 1) .. "\u{FFFD}"
    from = bad + 1
  end
end

---Escapes `<` too, so that the result can stand inside a page's script element.
---@param text string
---@return string
local function quote(text)
  local escaped = json.valid_utf8(text):gsub('[\0-\31"\\<\127]', function(char)
    return (char == '"' or char == "\\") and "\\" .. char or ("\\u%04x"):format(char:byte())
  end)
  return '"' .. escaped .. '"'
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
