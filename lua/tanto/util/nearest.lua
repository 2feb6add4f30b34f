-- The name that a misspelt one was probably meant to be.

local MAX_LENGTH = 64

---Insertions, deletions, changes and swaps of neighbours each cost 1.
---@param a string
---@param b string
---@param limit integer
---@return integer? # nil if it is more than the limit
local function distance(a, b, limit)
  if math.abs(#a - #b) > limit then
    return nil
  end
  local before, above = {}, {}
  for j = 0, #b do
    above[j] = j
  end
  for i = 1, #a do
    local row = { [0] = i }
    for j = 1, #b do
      local change = a:byte(i) == b:byte(j) and 0 or 1
      row[j] = math.min(above[j] + 1, row[j - 1] + 1, above[j - 1] + change)
      if i > 1 and j > 1 and a:byte(i) == b:byte(j - 1) and a:byte(i - 1) == b:byte(j) then
        row[j] = math.min(row[j], before[j - 2] + 1)
      end
    end
    if math.min(i, table.unpack(row)) > limit then
      return nil
    end
    before, above = above, row
  end
  return above[#b] <= limit and above[#b] or nil
end

---@param name any
---@param names any[]
---@return string?
local function nearest(name, names)
  if type(name) ~= "string" or #name > MAX_LENGTH then
    return nil
  end
  local given, best, least = name:lower(), nil, math.maxinteger
  for _, candidate in ipairs(names) do
    if type(candidate) == "string" and #candidate <= MAX_LENGTH and candidate ~= name then
      local known = candidate:lower()
      local shorter, longer = math.min(#given, #known), math.max(#given, #known)
      local extends = shorter >= 3 and given:sub(1, shorter) == known:sub(1, shorter)
      local cost =
        distance(given, known, math.min(least - 1, extends and longer or (longer + 1) // 3))
      if cost then
        best, least = candidate, cost
      end
    end
  end
  return best
end

return nearest
