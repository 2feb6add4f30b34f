-- tanto.export, which writes a launch as a project for a card.
local core = require "tanto.core"
local expect = require "tanto.util.expect"

local export = {}

---Runs a launch, and writes it into a folder as a CMake project for TT-Metalium.
---The project's program, `launch`, runs the same kernels on the same inputs, and checks its result
---against the simulator's. The kernels must be Tanto or Metal. Returns the launch's report.
---@param spec tanto.LaunchTable
---@param folder string Created if necessary. Only an earlier export's files are replaced.
---@return tanto.Report
function export.export(spec, folder, ...)
  expect.no_options("export", ...)
  if expect.string(folder, "the folder") == "" then
    expect.refuse(folder, "the folder", "a path")
  end
  -- Few scripts export, so the others do not pay for loading the translator.
  return require "tanto.export.project"(spec, folder, core.dsl.script_folder())
end

return export
