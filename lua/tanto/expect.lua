-- Checks of users' arguments. Each returns the value, or raises bad_argument naming `what`.
local core = require "tanto.core"

local expect = {}

---@param format string
---@param ... any
function expect.fail(format, ...)
  core.raise("bad_argument", format:format(...))
end

---@param value any
---@return string
function expect.show(value)
  if type(value) == "string" then
    return "'" .. value:sub(1, 200):gsub("%c", "?") .. "'"
  end
  local meta = getmetatable(value)
  return type(value) == "number" and tostring(value)
    or type(meta) == "table" and meta.__name
    or type(value)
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

---@param value any
---@param what string
---@return table
function expect.table(value, what)
  if type(value) ~= "table" then
    expect.refuse(value, what, "a table")
  end
  return value
end

---@generic T
---@param value T
---@param what string
---@param names string[]
---@return T
function expect.one_of(value, what, names)
  for _, name in ipairs(names) do
    if name == value then
      return value
    end
  end
  return expect.refuse(value, what, "one of " .. table.concat(names, ", "))
end

---@param value any a table, or nil for an empty one
---@param what string
---@param keys string[]
---@return table
function expect.options(value, what, keys)
  local options = value == nil and {} or expect.table(value, what)
  for key in pairs(options) do
    expect.one_of(key, "a key of " .. what, keys)
  end
  return options
end

return expect
