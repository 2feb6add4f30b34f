-- Checks of users' arguments. Each returns the value, or raises bad_argument naming `what`.
local core = require "tanto.core"
local nearest = require "tanto.util.nearest"

local expect = {}

---@param format string
---@param ... any
function expect.fail(format, ...)
  core.raise("bad_argument", format:format(...))
end

---@param value any
---@return string? # such as "tanto.Tensor"
function expect.class_of(value)
  local meta = getmetatable(value)
  return type(meta) == "table" and type(meta.__name) == "string" and meta.__name or nil
end

---@param value any
---@return string
function expect.show(value)
  if type(value) == "string" then
    return "'" .. value:sub(1, 200):gsub("%c", "?") .. "'"
  end
  return type(value) == "number" and tostring(value) or expect.class_of(value) or type(value)
end

---@param value any
---@param what string
---@param wanted string
function expect.refuse(value, what, wanted)
  expect.fail("%s must be %s, not %s", what, wanted, expect.show(value))
end

---@param value any
---@param what string
---@param low integer
---@param high integer?
---@return integer
function expect.integer(value, what, low, high)
  high = high or 0xFFFFFFFF
  local whole = math.type(value) and math.tointeger(value)
  if not whole or whole < low or whole > high then
    expect.refuse(value, what, ("a whole number from %d to %d"):format(low, high))
  end
  return whole --[[@as integer]]
end

---Refuses tensors and other objects, although they are implemented as tables.
---@param value any
---@param what string
---@return table
function expect.table(value, what)
  if type(value) ~= "table" or getmetatable(value) and expect.class_of(value) then
    expect.refuse(value, what, "a table")
  end
  return value
end

---@param value any
---@param what string
---@return any[]
function expect.list(value, what)
  local length = #expect.table(value, what)
  for key in pairs(value) do
    if math.type(key) ~= "integer" or key < 1 or key > length then
      expect.fail("%s must be a list, but there is the key %s", what, expect.show(key))
    end
  end
  return value
end

---@param value any
---@param what string
---@return number
function expect.number(value, what)
  return math.type(value) and value or expect.refuse(value, what, "a number")
end

---@param value any
---@param what string
---@return string
function expect.string(value, what)
  return type(value) == "string" and value or expect.refuse(value, what, "a string")
end

---@param value any
---@param what string
---@return boolean
function expect.boolean(value, what)
  if type(value) ~= "boolean" then
    expect.refuse(value, what, "true or false")
  end
  return value
end

---@param value any
---@param what string
---@param class string
---@return any
function expect.instance(value, what, class)
  return expect.class_of(value) == class and value or expect.refuse(value, what, "a " .. class)
end

---@param map table
---@return string[] # its keys that are strings, sorted
function expect.keys(map)
  local keys = {}
  for key in pairs(map) do
    keys[#keys + 1] = type(key) == "string" and key or nil
  end
  table.sort(keys)
  return keys
end

---@param name any
---@param names string[]
---@return string # an ending for a complaint, or "" if no name is near
function expect.suggest(name, names)
  local near = nearest(name, names)
  return near and ("; did you mean '%s'?"):format(near) or ""
end

---@param value any
---@param names string[]
---@return boolean
local function is_among(value, names)
  for i = 1, #names do
    if names[i] == value then
      return true
    end
  end
  return false
end

---@generic T
---@param value T
---@param what string
---@param names string[]
---@return T
function expect.one_of(value, what, names)
  if is_among(value, names) then
    return value
  elseif not names[1] then
    expect.fail("%s cannot be %s, since there are none to choose from", what, expect.show(value))
  end
  local choices, near = table.concat(names, ", "), expect.suggest(value, names)
  return expect.fail("%s must be one of %s, not %s%s", what, choices, expect.show(value), near)
end

---@param value any a table, or nil for an empty one
---@param what string
---@param keys string[]
---@return table
function expect.options(value, what, keys)
  local options = value == nil and {} or expect.table(value, what)
  for key in pairs(options) do
    if not is_among(key, keys) then
      expect.one_of(key, "a key of " .. what, keys)
    end
  end
  return options
end

---A surplus table was surely meant as options. Other surplus values are ignored, as usual in Lua.
---@param name string the function's
---@param surplus any what follows its last argument
function expect.no_options(name, surplus)
  if type(surplus) == "table" then
    expect.fail("%s takes no options", name)
  end
end

return expect
