---@meta tanto.prompt
-- What help and completion need from C.

---@class tanto.PromptModule
---@field settings { name: string, values: string }[]
---@field sources fun(): table<string, string> Returns the compiled-in Lua files and pages, by path.
---@field paths fun(start: string): string[] Returns the paths with that start. A folder's ends in a slash.
local prompt = {}

return prompt
