-- A bounded cache. When its newer half is full, the older half is dropped.
local memo = {}

---@class tanto.Memo
---@field half integer
---@field count integer
---@field newer table
---@field older table
local Memo = {}
Memo.__index = Memo

---@param capacity integer
---@return tanto.Memo
function memo.new(capacity)
  return setmetatable({ half = capacity // 2, count = 0, newer = {}, older = {} }, Memo)
end

---@generic T
---@param key string
---@param value T
---@return T
function Memo:put(key, value)
  if self.newer[key] == nil then
    if self.count == self.half then
      self.newer, self.older, self.count = {}, self.newer, 0
    end
    self.count = self.count + 1
  end
  self.newer[key] = value
  return value
end

---@param key string
---@return any
function Memo:get(key)
  return self.newer[key] or self.older[key] and self:put(key, self.older[key])
end

return memo
