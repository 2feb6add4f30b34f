---@meta
-- What bindings/lua/sanitizer.c provides.

---@class (partial) tanto.Core
---@field mark_tiled fun(global: tanto.Global, height: integer, width: integer)
