---@meta tanto.program
-- What the tanto-lua program gives its Lua half.

---@class tanto.ProgramModule
---@field default_path string
---@field default_cpath string
---@field lua_release string
---@field is_terminal fun(descriptor: integer): boolean
---@field has_colour fun(descriptor: integer): boolean
---@field start_findings fun() Turns --json on.
---@field print_finding fun(raised: any)
---Waits for the requests under way, or cancels them. Says whether no failure was left uncollected.
---@field drain fun(waits: boolean): boolean
local program = {}

return program
