---@meta tanto.editor

---Gives text to insert, or a listing to show.
---@alias tanto.Completer fun(before_cursor: string, columns: integer): string?, string?

---The line editor of the tanto-lua program.
---@class tanto.Editor
---Reads a line without its end. Gives false for Ctrl-C, and nil at the end of the input.
---@field read fun(prompt: string, complete: tanto.Completer): string|false|nil
---@field remember fun(line: string) Adds a line to what the arrow keys recall.
---@field append fun(path: string, text: string): boolean?, string? Appends to a file that only its owner may read.
local editor = {}

return editor
