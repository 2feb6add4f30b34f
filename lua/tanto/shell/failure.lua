-- How the program and the console word a failure.
local expect = require "tanto.util.expect"

local failure = {}

local Plain = {
  __tostring = function(self)
    return self.message
  end,
}

---Raises a message that needs no traceback.
---@param code string
---@param message string
function failure.raise(code, message)
  error(setmetatable({ code = code, message = message }, Plain))
end

---Adds the likely cause to a syntax error about a byte that is not ASCII.
---@param message string
---@return string
function failure.of_syntax(message)
  local byte = tonumber(message:match "near '<\\(%d+)>'$") or 0
  if byte >= 0x80 then
    return message
      .. ": outside strings and comments Lua takes only ASCII, so look for a "
      .. "curly quote or a non-breaking space"
  end
  return message
end

---@param value any
---@return string
local function text_of(value)
  local meta = debug.getmetatable(value)
  if meta and rawget(meta, "__name") == "tanto.Error" then
    return tostring(value.message) -- the traceback gives the script's line
  end
  local printable = type(value) == "string" or type(value) == "number" or meta and meta.__tostring
  local ran, text = pcall(tostring, value)
  return printable and ran and text or ("(error object is a %s value)"):format(type(value))
end

---@return string[] # the user's frames, innermost first
local function frames()
  local found = {}
  for line in debug.traceback("", 3):gmatch "\n(\t[^\n]*)" do
    local is_users = not line:find "^\t%[C%]" and not line:find "^\ttanto/"
    found[#found + 1] = is_users and not line:find "^\t%(%.%.%.tail" and line or nil
  end
  return found
end

---A method call that has just failed leaves the missing method, and then its object, among the
---caller's temporaries.
---@param level integer the caller's
---@return boolean
local function called_tensor(level)
  local follows_nil = false
  for i = 1, math.maxinteger do
    local name, value = debug.getlocal(level + 1, i)
    if not name or follows_nil and require("tanto.tensor").is(value) then
      return name ~= nil
    end
    follows_nil = name == "(temporary)" and value == nil
  end
  return false
end

---@param text string
---@return string # a "did you mean", if the error is a call of a misspelt name of ours
local function suggestion(text)
  local kind, name = text:match "attempt to call a nil value %((%a+) '([%w_]+)'%)$"
  local tanto, names = require "tanto", {}
  local owners = { field = { tanto.ops, tanto } }
  owners.method = kind == "method" and called_tensor(3) and { require("tanto.tensor").Tensor }
    or nil
  for _, owner in ipairs(owners[kind] or {}) do
    local own = expect.keys(owner)
    table.move(own, 1, #own, #names + 1, names)
  end
  return expect.suggest(name, names)
end

---A message handler. A Lua error inside one of our own modules keeps its whole traceback.
---@param value any
---@return string
function failure.explain(value)
  local text = text_of(value)
  if type(value) == "string" and value:find "^tanto/" then
    return debug.traceback(text, 2)
  end
  text = text .. suggestion(text)
  local lines = debug.getmetatable(value) ~= Plain and frames() or {}
  return lines[1] and text .. "\nstack traceback:\n" .. table.concat(lines, "\n") or text
end

return failure
