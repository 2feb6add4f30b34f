-- Runs a launch under observation, and writes the project that repeats it.
local Plan = require "tanto.export.plan"
local harness = require "tanto.export.harness"
local host_text = require "tanto.export.host"
local kernels = require "tanto.export.kernels"
local program = require "tanto.dsl.program"
local read = require "tanto.dsl.layout"
local reference = require "tanto.export.reference"
local run = require "tanto.dsl.run"
local save = require "tanto.export.save"

---@class tanto.Exporter : tanto.Witness
---@field plan tanto.Plan
---@field args table<tanto.BuiltKernel, tanto.CoreArgs[]>
local Exporter = {}
Exporter.__index = Exporter

function Exporter:see(built, share, args)
  self.args[built] = self.args[built] or {}
  table.insert(self.args[built], { x = share.x, y = share.y, args = args })
end

-- Only now are all the buffers known, and they still hold the inputs.
function Exporter:enqueue()
  self.plan:add_pipes()
  kernels.add(self.plan, self.args)
  return reference(self.plan)
end

---@param spec any
---@param folder string
---@param script_folder string?
---@return tanto.Report
return function(spec, folder, script_folder)
  local layout, inputs = read(spec, script_folder)
  kernels.check(layout)
  local parts = program.build(layout)
  local plan = Plan.new(layout, inputs, parts)
  local report = run(parts, inputs, setmetatable({ plan = plan, args = {} }, Exporter))
  plan.files["launch.cpp"] = host_text(plan)
  for name, text in pairs(harness) do
    plan.files[name] = text
  end
  for _, upload in ipairs(inputs.uploads) do
    upload:release()
  end
  save(folder, plan.files)
  return report
end
