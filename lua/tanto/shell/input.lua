-- Reads the lines of a prompt: with tanto-lua's editor at a terminal, and else from standard input.
local input = {
  ---The lines that have been typed at tanto-lua's own prompt.
  ---@type string[]?
  typed = nil,
}

local history ---@type tanto.History?

---Gives false after Ctrl-C, and nil at the end of the input.
---@alias tanto.LineReader fun(prompt: string): string|false|nil

---@param console tanto.Console
---@return tanto.LineReader
function input.reader(console)
  local program = package.loaded["tanto.program"]
  if not (program and program.is_terminal(0) and program.is_terminal(1)) then
    return function(prompt)
      io.stdout:write(prompt):flush()
      return io.stdin:read "l"
    end
  end
  history = history or require("tanto.shell.history").open()
  return function(prompt)
    local line = require("tanto.editor").read(prompt, function(text, columns)
      return console:complete(text, columns)
    end)
    if line then
      history:add(line)
    end
    return line
  end
end

return input
