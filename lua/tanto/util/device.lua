-- The device that tensors and ops use unless they are given one.
local core = require "tanto.core"

local device = {}

-- Our own reference keeps the device open between users' handles.
local kept = {}

---Gives a handle to device 0, which tensors and ops use unless they are given another.
---@return tanto.Device
function device.default()
  local platform <close> = core.Platform()
  local handle = core.Device(platform, 0)
  if handle ~= kept.device then
    kept.device = core.Device(platform, 0)
  end
  return handle
end

return device
