-- Finds the name that a misspelt one was probably meant to be.

---Whether one letter added, dropped or changed, two swapped, or a change of case is all that differs.
---@param a string
---@param b string
---@return boolean
local function is_close(a, b)
  a, b = a:lower(), b:lower()
  local i = 1
  while i <= #a and a:byte(i) == b:byte(i) do
    i = i + 1
  end
  return a:sub(i + 1) == b:sub(i + 1)
    or a:sub(i) == b:sub(i + 1)
    or a:sub(i + 1) == b:sub(i)
    or a:sub(i, i + 1):reverse() .. a:sub(i + 2) == b:sub(i)
end

---@param name string
---@param names table<any, any>? its keys, and those of the tables that it inherits from
---@return string # the end of a message, or ""
local function suggest(name, names)
  local best
  while names and #name > 2 do
    for other in pairs(names) do
      if type(other) == "string" and is_close(name, other) and (not best or other < best) then
        best = other
      end
    end
    names = getmetatable(names) and getmetatable(names).__index
  end
  return best and (": did you mean '%s'?"):format(best) or ""
end

return suggest
