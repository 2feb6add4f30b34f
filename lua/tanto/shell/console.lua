-- The prompt's engine, which knows no terminal. tanto-lua and a C host's console both feed it lines.
local Session = require "tanto.shell.session"
local failure = require "tanto.shell.failure"
local show = require "tanto.shell.show"

---@class tanto.Console
---@field session tanto.Session
---@field unfinished string the lines of the statement so far, each with its newline
---@field complain fun(report: string)
---@field note fun(raised: any) is told of each error first, if possible before the stack unwinds
local Console = {}
Console.__index = Console

---@param complain fun(report: string)
---@param note fun(raised: any)?
---@param environment table? in place of the globals
---@return tanto.Console
function Console.new(complain, note, environment)
  local console = { session = Session.new(environment), unfinished = "", complain = complain }
  console.note = note or function() end
  return setmetatable(console, Console)
end

---@param ... any
local function print_results(...)
  local texts = table.pack(...)
  for i = 1, texts.n do
    texts[i] = show(texts[i])
  end
  if texts.n > 0 then
    print(table.unpack(texts))
  end
end

---@param chunk function
function Console:run(chunk)
  local hint ---@type string?
  local function explain(raised)
    self.note(raised)
    local is_from_kernel = type(raised) == "table" and rawget(raised, "kernel")
    hint = is_from_kernel and "\ntanto.inspect() shows the chip as the launch left it" or ""
    return failure.explain(raised)
  end
  local results = table.pack(xpcall(chunk, explain))
  if results[1] then
    results = table.pack(xpcall(print_results, explain, table.unpack(results, 2, results.n)))
  end
  if results[1] then
    return
  end
  -- No handler runs when memory or time has run out.
  local report = hint and type(results[2]) == "string" and results[2] or explain(results[2])
  -- The outermost frame is only the statement that was just typed.
  report = report:gsub("\nstack traceback:\n\tstdin:%d+: in function <stdin:1>$", "")
  self.complain(
    self.session:quote((report:gsub("in function <stdin:1>$", "at the prompt"))) .. hint
  )
end

---Takes a line, and runs the statement if that ends it.
---@param line string? nil at the end of the input
---@return boolean # whether the statement goes on
function Console:feed(line)
  local text = line and self.unfinished .. line:gsub("\r?\n?$", "", 1) or self.unfinished:sub(1, -2)
  self.unfinished = ""
  local chunk, why, is_unfinished = self.session:compile(text)
  if is_unfinished and line then
    self.unfinished = text .. "\n"
    return true
  end
  self.session:record(text)
  if chunk then
    self:run(chunk)
  else
    why = failure.of_syntax(tostring(why))
    self.note { code = "compile", message = why }
    self.complain(why)
  end
  return false
end

function Console:drop()
  self.unfinished = ""
end

---@param line string up to the cursor
---@param columns integer
---@return string? insertion
---@return string? listing
function Console:complete(line, columns)
  local complete = require "tanto.shell.complete"
  return complete.line(self.unfinished .. line, self.session:scope(), columns)
end

---@param line string
---@return string[] # each line that Tab could turn it into
function Console:completions(line)
  local complete = require "tanto.shell.complete"
  local names, stem = complete.candidates(self.unfinished .. line, self.session:scope())
  for i, name in ipairs(names or {}) do
    names[i] = line .. name:sub(#stem + 1)
  end
  return names or {}
end

return Console
