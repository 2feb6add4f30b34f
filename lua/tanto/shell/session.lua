-- Compiles what is typed at the prompt. Lines are numbered through the whole session, and its
-- top-level locals last: each becomes an upvalue of the later chunks that name it.
local syntax = require "tanto.shell.syntax"

local CHUNK = "stdin"

---@class tanto.Session
---@field lines string[] every line that has been entered
---@field locals table<string, function> for each local, a function that has it as its first upvalue
---@field environment table? in place of the globals
local Session = {}
Session.__index = Session

---@param environment table?
---@return tanto.Session
function Session.new(environment)
  return setmetatable({ lines = {}, locals = {}, environment = environment }, Session)
end

---@param text string
---@return string[] # each once; some may be fields, or words in strings
local function names_in(text)
  local names, seen = {}, {}
  for name in text:gmatch "[%a_][%w_]*" do
    if not seen[name] and syntax.is_name(name) and name ~= "_ENV" then
      names[#names + 1], seen[name] = name, true
    end
  end
  return names
end

---Typed code can choose which functions we join, and must not get at other code's upvalues that way.
---@param value any
---@return boolean
local function was_typed(value)
  return type(value) == "function" and debug.getinfo(value, "S").source == "=" .. CHUNK
end

---Keeps the names that turn out to be locals where the chunk ends.
---@param getters table<string, function>
function Session:keep(getters)
  for name, getter in pairs(getters) do
    local upvalue = was_typed(getter) and debug.getupvalue(getter, 1)
    if upvalue == name then
      self.locals[name] = getter
    elseif upvalue == nil then
      local constant = getter()
      self.locals[name] = function()
        return constant
      end
    end
  end
end

---@param names string[]
---@return string
local function keeping(names)
  local getters = {}
  for i, name in ipairs(names) do
    getters[i] = ("%s = function() return %s end"):format(name, name)
  end
  return (";_KEEP { %s }"):format(table.concat(getters, ", "))
end

---@param code string which compiles alone
---@return function? chunk
---@return string? failure
function Session:link(code)
  local names, declared = names_in(code), { "_KEEP" }
  for _, name in ipairs(names) do
    declared[#declared + 1] = self.locals[name] and name
  end
  -- No statement may follow a `return`.
  local declares = code:find "%f[%w_]local%f[^%w_]" and load(code .. "\ndo end")
  local outer, failure = load(
    ("local %s = ...; return function(...) %s\n%s end"):format(
      table.concat(declared, ", "),
      code,
      declares and keeping(names) or ""
    ),
    "=" .. CHUNK,
    "t",
    self.environment or _G
  )
  if not outer then
    return nil, failure
  end
  local chunk = outer(function(getters)
    self:keep(getters)
  end)
  for i = 1, was_typed(chunk) and debug.getinfo(chunk, "u").nups or 0 do
    local getter = self.locals[debug.getupvalue(chunk, i)]
    if getter then
      debug.upvaluejoin(chunk, i, getter, 1)
    end
  end
  return chunk
end

---Tries the text as an expression, and then as statements.
---@param text string
---@return function? chunk
---@return string? failure
---@return boolean unfinished whether more lines could mend it
function Session:compile(text)
  local padding = ("\n"):rep(#self.lines)
  -- The prompt's own scope does not end, so nothing in it is closed.
  text = text:gsub("^=", "return "):gsub("^(%s*local%s+[%w_]+%s*)<%s*close%s*>", "%1")
  local failure, unfinished = nil, false
  for _, code in ipairs { padding .. "return " .. text .. "\n;", padding .. text } do
    local compiles, why = load(code, "=" .. CHUNK, "t")
    if compiles then
      local chunk, too_complex = self:link(code)
      return chunk, too_complex, false
    end
    failure = why --[[@as string]]
  end
  for _, code in ipairs { "return " .. text, text } do
    local _, why = load(code, "=" .. CHUNK, "t")
    unfinished = unfinished or (why or ""):sub(-5) == "<eof>"
  end
  return nil, failure, unfinished
end

---@param text string
function Session:record(text)
  for line in (text .. "\n"):gmatch "(.-)\n" do
    self.lines[#self.lines + 1] = line
  end
end

---@return table<string, any> # the locals' values
function Session:scope()
  local values = {}
  for name, value in pairs(self.environment or {}) do
    values[name] = value
  end
  for name, getter in pairs(self.locals) do
    values[name] = getter()
  end
  return values
end

---Adds the typed lines that a report names, since there is no file to look them up in.
---@param report string
---@return string
function Session:quote(report)
  local numbers, seen = {}, {}
  for digits in report:gmatch("%f[%w<]" .. CHUNK .. ":(%d+)") do
    local number = tonumber(digits) or 0
    if self.lines[number] and not seen[number] then
      numbers[#numbers + 1], seen[number] = number, true
    end
  end
  table.sort(numbers)
  local lines = { report }
  for _, number in ipairs(numbers) do
    lines[#lines + 1] = ("%5d | %s"):format(number, self.lines[number])
  end
  return table.concat(lines, "\n")
end

return Session
