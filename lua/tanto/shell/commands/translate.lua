-- Prints a Tanto kernel as C++ for TT-Metalium.
local command = require "tanto.compiler.command"
local terminal = require "tanto.shell.terminal"
local translate = require "tanto.compiler.translate"

---@param args string[]
---@return boolean
return function(args)
  local parser = command.parser("translate", "Prints a Tanto kernel as C++ for TT-Metalium.")
  parser:argument("file", "The kernel's source."):argname "FILE"
  parser
    :option(
      "--accessor",
      "Says that the global NAME is in L1 or sharded, so the kernel needs its accessor_args()."
    )
    :argname("NAME")
    :count "*"
  parser:flag("--fp32-dst", "The math kernel runs with the option fp32_dst.")
  parser:flag("--full-sync", "The math kernel runs with the option full_sync.")
  local options = parser:parse(args)
  local translation, problem =
    translate(command.request(parser, options, options.file), options.accessor, options)
  if translation then
    io.stdout:write(translation.text)
  elseif problem then
    terminal.complain("compile: " .. problem.message)
  end
  return translation ~= nil
end
