---@meta tanto.files

---Files, under the host's limits. Reading and writing raise `io` or `denied`.
---@class tanto.Files
---@field read fun(path: string): string Reads a regular file whole.
---@field as_source fun(text: string, path: string): string Drops a byte order mark, or raises `compile` for UTF-16.
---@field write fun(path: string, ...: string) Replaces a file by the strings, or fails and leaves it as it was.
local files = {}

return files
