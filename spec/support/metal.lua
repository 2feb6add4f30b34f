-- Rigs for Metal kernels.
local support = require "spec.support"
local tanto = require "tanto"

local metal = {}

-- As support.rig. `rig.metal(kind, source, given)` adds Metal text as "KIND.cpp", where `given` has
-- `args`, `params`, `defines` and the Kernel's options.
function metal.rig(cores)
  local rig = support.rig(cores)
  function rig.metal(kind, source, given)
    given = given or {}
    local options = { source = source }
    for _, name in ipairs { "noc", "fp32_dst", "full_sync", "include_folders" } do
      options[name] = given[name]
    end
    local path = given.path or kind .. ".cpp"
    local kernel =
      tanto.Kernel(rig.program, rig.grid, kind, "metal", path, given.params, given.defines, options)
    if given.args then
      kernel:set_args(rig.grid, given.args)
    end
    return kernel
  end
  function rig.buffer(index, format, tiles)
    local kind = index < 16 and "input" or "output"
    return tanto.Pipe(rig.program, rig.grid, kind, format, tiles, 1, { index = index })
  end
  return rig
end

return metal
