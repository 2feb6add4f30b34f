-- Compiles Tanto kernels without running them, and prints their signatures.
local command = require "tanto.compiler.command"
local compiler = require "tanto.compiler"
local terminal = require "tanto.shell.terminal"

---@param path string
---@param compiled tanto.Compiled
local function show(path, compiled)
  local parameters = {}
  for i, parameter in ipairs(compiled.parameters) do
    parameters[i] = parameter.type .. " " .. parameter.name
  end
  print(("%s: %s kernel(%s)"):format(path, compiled.kind, table.concat(parameters, ", ")))
end

---@param args string[]
---@return boolean
return function(args)
  local parser = command.parser("compile", "Compiles Tanto kernels, and prints their signatures.")
  parser:argument("files", "Kernel sources."):argname("FILE"):args "+"
  local options, all_compiled = parser:parse(args), true
  for _, path in ipairs(options.files) do
    local was_read, compiled, problem = pcall(function()
      return compiler.compile(command.request(parser, options, path))
    end)
    if was_read and compiled then
      show(path, compiled)
    else
      terminal.complain(was_read and "compile: " .. assert(problem).message or tostring(compiled))
      all_compiled = false
    end
  end
  return all_compiled
end
