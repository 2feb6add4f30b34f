-- Ends a message with the name that a misspelt one was probably meant to be.
local nearest = require "tanto.util.nearest"

---@param name string
---@param names table<any, any>? its keys, and those of the tables that it inherits from
---@return string # "" if none is near
local function suggest(name, names)
  local list = {}
  while names do
    for other in pairs(names) do
      list[#list + 1] = type(other) == "string" and other or nil
    end
    names = getmetatable(names) and getmetatable(names).__index
  end
  table.sort(list)
  local best = nearest(name, list)
  return best and (": did you mean '%s'?"):format(best) or ""
end

return suggest
