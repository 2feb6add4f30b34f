-- Which device work runs on.
local core = require "tanto.core"
local expect = require "tanto.util.expect"

local HOLDERS = { ["tanto.Global"] = true, ["tanto.Local"] = true }

local device = {
  ---Set while a debugger has stopped a launch. It gives a device to use in place of the busy default.
  ---@type (fun(): tanto.Device?)?
  stand_in = nil,
}

-- Our own reference keeps the device open between users' handles.
local kept = {}

---Returns the device that ops use for host tensors: device 0, unless the host has chosen another.
---@return tanto.Device
function device.default()
  local other = device.stand_in and device.stand_in()
  if other then
    return core.Queue(other, 0):device() -- a handle of the caller's own
  end
  local platform <close> = core.Platform()
  local handle = core.Device(platform)
  if handle ~= kept.device then
    kept.device = core.Device(platform)
  end
  return handle
end

---Finds the device that holds some tensors or buffers. Other values do not count.
---@param ... table whose values to look at
---@return tanto.Device?
function device.of(...)
  local found
  for i = 1, select("#", ...) do
    for _, value in pairs((select(i, ...))) do
      local class = expect.class_of(value)
      local buffer = class == "tanto.Tensor" and value.buffer or HOLDERS[class] and value
      local own = buffer and not buffer:is_null() and buffer:device()
      if found and own and own ~= found then
        expect.fail(
          "these tensors are on two devices, %s and %s: copy one with x:to(device)",
          found,
          own
        )
      end
      found = found or own or nil
    end
  end
  return found
end

return device
