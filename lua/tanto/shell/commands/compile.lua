-- Compiles Tanto kernels without running them, and prints their signatures.
local command = require "tanto.compiler.command"
local compiler = require "tanto.compiler"
local failure = require "tanto.shell.failure"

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
    local found, request = pcall(command.request, parser, options, path)
    local compiled, problem = nil, request ---@type tanto.Compiled?, any
    if found then
      compiled, problem = compiler.compile(request)
    end
    if compiled then
      show(path, compiled)
    else
      failure.show(found and "compile: " .. problem.message or tostring(problem))
      all_compiled = false
    end
  end
  return all_compiled
end
