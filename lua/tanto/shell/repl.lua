-- The prompt: the console, on the program's terminal or standard input.
local Console = require "tanto.shell.console"
local input = require "tanto.shell.input"
local terminal = require "tanto.shell.terminal"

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
  local read = input.reader(console)
  input.typed = console.session.lines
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
