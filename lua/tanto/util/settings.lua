-- The settings as Lua values. The C library keeps them as text.
local core = require "tanto.core"
local expect = require "tanto.util.expect"

local settings = {}

---@param list table
---@return string
local function join_codes(list)
  local codes = {}
  for _, code in pairs(list) do
    codes[#codes + 1] = expect.string(code, "a code in allow")
  end
  return table.concat(codes, ",")
end

---Changes settings for this Lua state. If any name or value is wrong, it changes nothing.
---@param changes tanto.Settings the new values, by name
function settings.configure(changes)
  local words = {}
  for name, value in pairs(expect.table(changes, "the settings")) do
    if name == "allow" and (value == false or type(value) == "table") then
      value = join_codes(value --[[@as table|false]] or {})
    end
    table.insert(words, name)
    table.insert(words, tostring(math.type(value) and math.tointeger(value) or value))
  end
  core.configure(table.unpack(words))
end

---Returns a table of the current settings, which `tanto.configure` accepts.
---@return table<string, string|string[]|integer|boolean>
function settings.current(...)
  expect.no_options("settings", ...)
  local values, truths = core.settings(), { ["true"] = true, ["false"] = false }
  for name, text in pairs(values) do
    values[name] = truths[text] == nil and (math.tointeger(tonumber(text)) or text) or truths[text]
  end
  local codes = {}
  for code in values.allow:gmatch "[^,]+" do
    codes[#codes + 1] = code
  end
  values.allow = codes
  return values
end

return settings
