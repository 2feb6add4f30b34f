---@meta tanto.program
-- What the tanto-lua program gives its Lua half.

---@class tanto.ProgramModule
---@field settings { name: string, values: string }[]
---@field default_path string
---@field default_cpath string
---@field lua_release string
---@field sources fun(): table<string, string> The compiled-in Lua files, by path.
---@field is_terminal fun(descriptor: integer): boolean
---@field has_colour fun(descriptor: integer): boolean
local program = {}

return program
