-- Lua's own words.
local syntax = { keywords = {} }

local KEYWORDS = [[and break do else elseif end false for function goto if in local nil not or
  repeat return then true until while]]
for word in KEYWORDS:gmatch "%a+" do
  syntax.keywords[word] = true
end

---@param key any
---@return boolean
function syntax.is_name(key)
  return type(key) == "string" and key:find "^[%a_][%w_]*$" ~= nil and not syntax.keywords[key]
end

return syntax
