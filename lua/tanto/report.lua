-- What a launch did.
local report = {}

---@class tanto.Report
---@field cores integer those that ran a kernel
---@field instructions integer of all kernels together
---@field seconds number on the host, not on the chip
local Report = { __name = "tanto.Report" }

function Report:__tostring()
  local cores = self.cores == 1 and "1 core" or self.cores .. " cores"
  return ("%s ran %d instructions in %.3f ms of host time"):format(
    cores,
    self.instructions,
    self.seconds * 1e3
  )
end

---@param facts table
---@return tanto.Report
function report.new(facts)
  return setmetatable(facts, Report)
end

return report
