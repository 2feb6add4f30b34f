-- The globals that a prompt starts with.
local tanto = require "tanto"

local globals = {}

---@param ending string? what `help()` adds to its introduction
function globals.set(ending)
  rawset(_G, "tanto", tanto)
  rawset(_G, "ops", tanto.ops)
  rawset(_G, "help", function(...)
    local help = require "tanto.shell.help"
    local text = help.text(...)
    print(text .. (text == help.text() and ending or ""))
  end)
end

return globals
