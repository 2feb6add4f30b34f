---@meta

---@class tanto.Facts
---@field details fun(self: tanto.Facts): table
