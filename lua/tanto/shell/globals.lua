-- The globals that a prompt starts with.
local tanto = require "tanto"

local globals = {}

---@param ending string? what `help()` adds to its introduction
---@return table<string, any>
function globals.new(ending)
  local function print_help(...)
    local help = require "tanto.shell.help"
    local is_introduction = select("#", ...) == 0 or ... == print_help
    print(is_introduction and help.text() .. (ending or "") or help.text(...))
  end
  return { tanto = tanto, ops = tanto.ops, help = print_help }
end

---@param ending string?
function globals.set(ending)
  for name, value in pairs(globals.new(ending)) do
    rawset(_G, name, value)
  end
end

return globals
