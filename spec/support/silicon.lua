-- Runs math kernels under silicon numerics, on tiles that are given as bits.
local compute = require "spec.support.compute"
local support = require "spec.support"

local silicon = {}

function silicon.with(action)
  return support.with_settings({ numerics = "silicon" }, { numerics = "ieee" }, action)
end

-- As compute.run. The buffers that a case does not use take the format of its first, since the
-- formats of all a kernel's buffers decide what DST holds.
function silicon.run(case)
  local formats = case.formats or {}
  formats.B, formats.M = formats.B or formats.A, formats.A
  return silicon.with(function()
    return (compute.run(case))
  end)
end

return silicon
