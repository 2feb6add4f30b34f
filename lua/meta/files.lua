---@meta tanto.files

---Files, under the host's limits. Both functions raise `io` or `denied`.
---@class tanto.Files
---@field read fun(path: string): string Reads a regular file whole.
---@field write fun(path: string, ...: string) Replaces a file by the strings, or fails and leaves it as it was.
local files = {}

return files
