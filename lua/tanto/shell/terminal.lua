-- The program's standard error.
local program = require "tanto.program"

local terminal = {}

---@param text string
function terminal.complain(text)
  io.stdout:flush()
  if program.has_colour(2) then
    text = text:gsub("^[^\n]*", "\27[1;31m%0\27[0m")
  end
  io.stderr:write(text, "\n")
end

return terminal
