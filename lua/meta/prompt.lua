---@meta tanto.prompt
-- What help and completion need from C.

---@class tanto.PromptModule
---@field settings { name: string, values: string }[]
---@field sources fun(): table<string, string> The compiled-in Lua files, by path.
---@field paths fun(start: string): string[] Those that start so, with a slash after a folder's.
local prompt = {}

return prompt
