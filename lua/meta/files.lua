---@meta tanto.files
-- Files, under the host's limits. Both functions raise `io` or `denied`.
local files = {}

---Reads a regular file whole.
---@param path string
---@return string
function files.read(path) end

---Replaces a file by the strings, or fails and leaves it as it was.
---@param path string
---@param ... string
function files.write(path, ...) end

return files
