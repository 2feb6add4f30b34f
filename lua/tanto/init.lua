-- The module `tanto`: its public names, and nothing else.
local core = require "tanto.core"
local device = require "tanto.device"
local expect = require "tanto.expect"
local split = require "tanto.split"
local tensor = require "tanto.tensor"
require "tanto.report"

local tanto = {
  version = core.version,
  clock = core.now,

  Platform = { get_default = core.Platform },
  Device = core.Device,
  Program = core.Program,
  Grid = core.Grid,
  Global = core.Global,
  Local = core.Local,
  Pipe = core.Pipe,
  Semaphore = core.Semaphore,
  Kernel = core.Kernel,
  Queue = core.Queue,
  default_device = device.default,

  split_blocks = split.blocks,

  rand = tensor.rand,
  from_bytes = tensor.from_bytes,

  ops = require "tanto.ops",
}

---Changes settings for the whole process.
---@param settings table<string, string|integer|boolean>
function tanto.configure(settings)
  for name, value in pairs(expect.table(settings, "the settings")) do
    core.configure(name, tostring(math.type(value) and math.tointeger(value) or value))
  end
end

return tanto
