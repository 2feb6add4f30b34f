---@meta tanto.editor
-- The line editor of the tanto-lua program.
local editor = {}

---Reads a line without its end. Gives false for Ctrl-C, and nil at the end of the input.
---@param prompt string
---@param complete fun(before_cursor: string, columns: integer): string?, string? gives text to insert, and a listing to show
---@return string|false|nil
function editor.read(prompt, complete) end

---Adds a line to what the arrow keys recall.
---@param line string
function editor.remember(line) end

---Appends to a file that only its owner may read.
---@param path string
---@param text string
---@return boolean? written
---@return string? failure
function editor.append(path, text) end

return editor
