-- The chip after a failed launch, or at a debugger's stop.
local core = require "tanto.core"
local expect = require "tanto.util.expect"

local inspect = {
  ---During a debugger's stop, a function that copies the chip.
  ---@type (fun(): tanto.Remains, string)?
  at_stop = nil,
}

local GROUPS_SHOWN = 8

---@class tanto.Postmortem
---@field code string The code of the launch's error.
---@field message string The report of the launch's error.
---@field kernels tanto.StoppedKernel[] Every kernel, by core and then in the order reader, math, writer.
---@field cores tanto.StoppedCore[] Every core of the chip, row by row.
local Postmortem = { __name = "tanto.Postmortem" }
Postmortem.__index = Postmortem

---Gives one core, by its logical coordinates.
---@param x integer
---@param y integer
---@return tanto.StoppedCore
function Postmortem:core(x, y)
  expect.instance(self, "self", "tanto.Postmortem")
  local last = self.cores[#self.cores]
  x, y = expect.integer(x, "x", 0, last.x), expect.integer(y, "y", 0, last.y)
  return self.cores[y * (last.x + 1) + x + 1]
end

---Cores whose kernels stand at the same places are shown once, and one that failed comes first.
---@param view tanto.Postmortem
---@param with_arguments boolean
---@return string
function inspect.describe(view, with_arguments)
  local stopped = require "tanto.report.inspect.core"
  local groups, by_places = {}, {}
  for _, one in ipairs(view.cores) do
    local places, failed = stopped.describe_kernels(one, false), false
    for _, kernel in pairs(one.kernels) do
      failed = failed or kernel.state == "failed"
    end
    if places ~= "" and not by_places[places] then
      by_places[places] = {}
      table.insert(groups, failed and 1 or #groups + 1, by_places[places])
    end
    table.insert(by_places[places] or {}, one)
  end
  local texts = { view.message:match "[^\n]*" }
  for i = 1, math.min(#groups, GROUPS_SHOWN) do
    local first, others = groups[i][1], #groups[i] - 1
    local alike = others > 0 and (", and %d more at the same places"):format(others) or ""
    texts[i + 1] = stopped.describe(first, with_arguments, alike)
  end
  if #groups > GROUPS_SHOWN then
    texts[#texts + 1] = ("and cores at %d other places"):format(#groups - GROUPS_SHOWN)
  end
  texts[#texts + 1] =
    "tanto.inspect(x, y) gives a core, with :pipe(), :dst(), :semaphore() and :l1()"
  return table.concat(texts, "\n")
end

function Postmortem:__tostring()
  return inspect.describe(self, true)
end

---@param remains tanto.Remains
---@param notes string
---@return tanto.Postmortem
function inspect.view_of(remains, notes)
  local stopped, found =
    require "tanto.report.inspect.core", require("tanto.report.inspect.notes").read(notes)
  local message = found.message or "ok: the launch stands at a stop"
  local view = { code = message:match "^[%w_]*", message = message, kernels = {}, cores = {} }
  for i, noted in ipairs(found.cores) do
    view.cores[i] = stopped.new(noted, remains)
    for _, kind in ipairs(stopped.FLOW) do
      view.kernels[#view.kernels + 1] = noted.kernels[kind]
    end
  end
  return setmetatable(view, Postmortem)
end

---Returns a view of the chip as the last launch left it, if that launch failed or was stopped.
---With x and y it returns one core. At a debugger's stop it shows the chip as it stands.
---The result is a copy, which later launches do not change.
---@param x integer?
---@param y integer?
---@return tanto.Postmortem|tanto.StoppedCore|nil
---@return string? # why there is nothing to show
function inspect.last_failure(x, y)
  local remains, notes = (inspect.at_stop or core.Remains)()
  if not remains then
    return nil, notes
  end
  local view = inspect.view_of(remains, notes)
  if x == nil and y == nil then
    return view
  end
  return Postmortem.core(view, x --[[@as integer]], y --[[@as integer]])
end

core.dsl.keep_callers(Postmortem)

return inspect
