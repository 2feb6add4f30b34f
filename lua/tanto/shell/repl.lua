-- The prompt: the console, on the program's terminal or standard input.
local Console = require "tanto.shell.console"
local History = require "tanto.shell.history"
local editor = require "tanto.editor"
local program = require "tanto.program"
local terminal = require "tanto.shell.terminal"

---Gives false after Ctrl-C, and nil at the end of the input.
---@alias tanto.LineReader fun(prompt: string): string|false|nil

---@param console tanto.Console
---@return tanto.LineReader
local function line_reader(console)
  if not (program.is_terminal(0) and program.is_terminal(1)) then
    return function(prompt)
      io.stdout:write(prompt):flush()
      return io.stdin:read "l"
    end
  end
  local history = History.open()
  return function(prompt)
    local line = editor.read(prompt, function(text, columns)
      return console:complete(text, columns)
    end)
    if line then
      history:add(line)
    end
    return line
  end
end

---@param console tanto.Console
---@param read tanto.LineReader
---@return boolean # whether there is more input
local function step(console, read)
  local goes_on = console.unfinished ~= ""
  local line =
    read(tostring(rawget(_G, goes_on and "_PROMPT2" or "_PROMPT") or goes_on and ">> " or "> "))
  if line == false then
    console:drop()
  elseif line or goes_on then
    console:feed(line --[[@as string?]])
  end
  return line ~= nil or goes_on
end

return function()
  local console = Console.new(terminal.complain)
  local read = line_reader(console)
  repeat
    -- Ctrl-C may also come between statements.
    local ran, result = pcall(step, console, read)
    if not ran and not (type(result) == "table" and result.code == "cancelled") then
      error(result, 0)
    elseif not ran then
      console:drop()
    end
  until not result
  print()
end
