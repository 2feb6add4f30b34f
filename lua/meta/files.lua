---@meta tanto.files

---Files, under the host's limits. Reading and writing raise `io` or `denied`.
---@class tanto.Files
---@field read fun(path: string): string Reads a regular file whole.
---@field as_source fun(text: string, path: string): string Drops a byte order mark, or raises `compile` for UTF-16.
---@field write fun(path: string, ...: string) Replaces a file by the strings, or fails and leaves it as it was.
---@field is_taken fun(path: string): boolean Whether writing there would replace anything, even a broken link.
---@field make_folder fun(path: string) Makes a folder in one that exists, unless it is there.
---@field read_source fun(path: string): string? Reads as a compiler does, stock kernels too. It gives nil for a missing or forbidden file.
---@field find_kernel fun(path: string, folder: string?): string, string Searches as a Kernel does, and gives the text and its path.
local files = {}

return files
