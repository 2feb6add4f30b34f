---Removes "." and ".." from a path, so that an included file has one name however it is spelled.
---Links are not followed.
---@param path string
---@return string
local function normalized(path)
  local parts = {}
  for part in path:gmatch "[^/]+" do
    if part == ".." and #parts > 0 and not parts[#parts]:find "%.%.$" then
      table.remove(parts)
    elseif part ~= "." then
      parts[#parts + 1] = part
    end
  end
  return path:match "^/?" .. table.concat(parts, "/")
end

return normalized
