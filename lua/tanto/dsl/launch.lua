-- The DSL: an experiment in one table.
local core = require "tanto.core"
local expect = require "tanto.util.expect"
local program = require "tanto.dsl.program"
local read = require "tanto.dsl.layout"
local run = require "tanto.dsl.run"
local streams = require "tanto.dsl.streams"

local launch = {}

---@param spec table
---@param folder string? where relative paths are tried first
---@return tanto.Report
function launch.from_folder(spec, folder)
  local layout, inputs = read(spec, folder)
  local report = run(program.cached(layout), inputs)
  for _, upload in ipairs(inputs.uploads) do
    upload:release()
  end
  return report
end

---Runs the kernels that a table describes, waits for them, and returns the report.
---Each kernel takes the arguments, pipes, locals and semaphores that it needs by their names.
---@param spec tanto.LaunchTable the kernels, with their pipes and arguments
---@return tanto.Report
function launch.launch(spec, ...)
  expect.no_options("launch", ...)
  return launch.from_folder(spec, core.dsl.script_folder())
end

---A program that `tanto.build` has made, and that can be run many times.
---@class tanto.Built
---@field program tanto.Program The host object for the program.
---@field pipes table<string, tanto.Pipe> The program's pipes, by name.
---@field locals table<string, tanto.Local> The program's locals, by name.
---@field semaphores table<string, tanto.Semaphore> The program's semaphores, by name.
---@field package parts tanto.Parts
---@field package inputs tanto.Inputs
local Built = { __name = "tanto.Built" }
Built.__index = Built

---@param from table
---@return table
local function copy(from)
  local to = {}
  for key, value in pairs(from) do
    to[key] = value
  end
  return to
end

---Builds the program that a table describes, without running it. Call the result's `run` for that.
---@param spec tanto.LaunchTable the same table that `tanto.launch` takes
---@return tanto.Built
function launch.build(spec, ...)
  expect.no_options("build", ...)
  local layout, inputs = read(spec, core.dsl.script_folder())
  local parts = program.build(layout)
  inputs.args = copy(inputs.args)
  return setmetatable({
    parts = parts,
    inputs = inputs,
    program = parts.program,
    pipes = parts.pipes,
    locals = parts.locals,
    semaphores = parts.semaphores,
  }, Built)
end

---@param parts tanto.Parts
---@param inputs tanto.Inputs
---@return string[]? # the names that an argument may have; nil if a kernel can take any
local function argument_names(parts, inputs)
  local names = copy(inputs.args)
  for _, over in pairs(inputs.over) do
    names[over] = true
  end
  for _, built in ipairs(parts.kernels) do
    if not built.parameters then
      return nil
    end
    for _, name in ipairs(not built.is_supplied and built.parameters or {}) do
      names[name] = true
    end
  end
  return expect.keys(names)
end

---Runs the program, waits for it, and returns the report.
---@param args table<string, any>? replace the table's arguments of the same names, for this run
---@return tanto.Report
function Built:run(args, ...)
  expect.no_options("run", ...)
  local parts, inputs = expect.instance(self, "self", "tanto.Built").parts, copy(self.inputs)
  local names = args ~= nil and argument_names(parts, inputs)
  inputs.args = copy(inputs.args)
  for name, value in pairs(args == nil and {} or expect.table(args, "the arguments")) do
    expect.string(name, "an argument's name")
    if parts.pipes[name] or parts.locals[name] or parts.semaphores[name] then
      expect.fail("'%s' is a part of the program, so no argument can replace it", name)
    end
    inputs.args[names and expect.one_of(name, "an argument's name", names) or name] = value
  end
  streams.follow_arguments(inputs)
  return run(parts, inputs)
end

function Built:__tostring()
  local lines = { "Program" }
  for _, built in ipairs(self.parts.kernels) do
    lines[#lines + 1] = ("  %s on %s"):format(built.kernel, built.cores)
  end
  for _, map in ipairs { self.pipes, self.locals, self.semaphores } do
    for _, name in ipairs(expect.keys(map)) do
      lines[#lines + 1] = ("  %s = %s"):format(name, map[name])
    end
  end
  return table.concat(lines, "\n")
end

core.dsl.keep_callers(Built)

return launch
