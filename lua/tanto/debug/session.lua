-- One call of tanto.debug. While it is open, launches go to its debugger.
local Points = require "tanto.debug.points"
local Taps = require "tanto.debug.taps"
local core = require "tanto.core"
local cores = require "tanto.util.cores"
local device = require "tanto.util.device"
local expect = require "tanto.util.expect"
local inspect = require "tanto.report.inspect"
local take_stop = require "tanto.debug.stop"
local tally = require "tanto.dsl.tally"

local TAP_BYTES = 256 << 20
local ACTIONS = { "continue", "step", "next", "finish", "abort" }

---@class tanto.DebugOptions: tanto.Keys
---@field at string|string[]|nil Stops at these lines, each given as "FILE:LINE".
---@field watch (string|{ x: integer, y: integer, address: integer })[]|nil "nan" stops at the first NaN or infinity in DST, "finding" at each finding, and a table with the keys x, y and address at each write to that byte of L1.
---@field cores any The cores on which breakpoints and the NaN watch are active. The default is all cores.
---@field taps (string|integer|tanto.Pipe)[]|nil The pipes whose pushed pages are kept, for the result's `tap`.
---@field tap_bytes integer? The most bytes that all the taps may keep together. The default is 256 MiB.
---@field on_stop (fun(stop: tanto.Stop): string?)? Is called at each stop, and returns "continue", "step", "next", "finish" or "abort". Without it, a prompt opens.

---@class tanto.Debugging
---@field debugger tanto.Debugger
---@field points tanto.Points
---@field given tanto.Point[] the breakpoints and watches that the options named
---@field taps tanto.Taps
---@field on_stop fun(stop: tanto.Stop): string?
---@field launches integer
---@field stops integer
---@field is_stopped boolean?
---@field failure table? the first error that a stop raised, in a list since it may be nil
---@field outer tanto.Debugging?
---@field spare tanto.Device?
local Session = {}
Session.__index = Session

---The innermost open session.
---@type tanto.Debugging?
Session.current = nil

---A single item counts as a list of one.
---@param value any
---@param what string
---@return any[]
local function list_of(value, what)
  local is_item = value ~= nil and (type(value) ~= "table" or value.address ~= nil)
  return is_item and { value } or expect.list(value or {}, what)
end

---@param options tanto.DebugOptions?
---@param open_prompt fun(): fun(stop: tanto.Stop): string?
---@return tanto.Debugging
function Session.new(options, open_prompt)
  options = expect.options(
    options,
    "the options",
    { "at", "watch", "cores", "taps", "tap_bytes", "on_stop" }
  )
  local points, taps = Points.new(), Taps.new(list_of(options.taps, "taps"))
  for _, text in ipairs(list_of(options.at, "at")) do
    points:add_breakpoint(text)
  end
  for _, watch in ipairs(list_of(options.watch, "watch")) do
    points:add_watch(watch)
  end
  points.cores = options.cores ~= nil and cores.of(options.cores) or nil
  local can_stop, on_stop = points.made > 0, options.on_stop
  if on_stop ~= nil and type(on_stop) ~= "function" then
    expect.refuse(on_stop, "on_stop", "a function")
  elseif not can_stop and (on_stop or points.cores or not taps.keys[1]) then
    expect.fail(
      "nothing would stop the kernels: give %s",
      (on_stop or points.cores) and "at or watch" or "at, watch or taps"
    )
  end
  local tap_bytes = expect.integer(options.tap_bytes or TAP_BYTES, "tap_bytes", 1)
  return setmetatable({
    on_stop = on_stop or can_stop and open_prompt(),
    debugger = core.Debugger(can_stop, taps.keys[1] and tap_bytes or 0, not on_stop),
    points = points,
    given = table.move(points.list, 1, #points.list, 1, {}),
    taps = taps,
    launches = 0,
    stops = 0,
  }, Session)
end

---@return string
function Session:start_launch()
  self.launches = self.launches + 1
  if self.taps.keys[1] then
    self.taps:choose(self.debugger, self.launches, tally.split)
  end
  if self.points.made > 0 then
    self.points:learn(self.debugger)
    self.points:apply(self.debugger)
  end
  return "continue"
end

local Stopping = {
  __close = function(stopping)
    stopping.session.is_stopped, inspect.at_stop, device.stand_in = false, nil, nil
  end,
}

---The stopped device can run nothing, so ops on host tensors get another.
---@param reason string
---@return string
function Session:stop(reason)
  local _ <close> = setmetatable({ session = self }, Stopping)
  self.stops, self.is_stopped = self.stops + 1, true
  function inspect.at_stop()
    return self.debugger:remains(nil, true)
  end
  function device.stand_in()
    self.spare = self.spare or self.debugger:spare_device()
    return self.spare
  end
  if reason == "nan" then
    self.points:remove(function(point)
      return point.watch == "nan"
    end)
    self.points:apply(self.debugger)
  end
  local action = self.on_stop(take_stop(self, reason))
  return expect.one_of(action or "continue", "what on_stop returns", ACTIONS)
end

---After an error in a stop, every later launch is aborted too: the script may catch the launch's
---error, and must not miss its cause. Ctrl-C ends only one launch, which reports that itself.
function Session:attach()
  self.debugger:attach(function(reason)
    if self.failure then
      return "abort"
    end
    local ran, result = pcall(reason == "start" and self.start_launch or self.stop, self, reason)
    local is_cancelled = type(result) == "table" and rawget(result, "code") == "cancelled"
    self.failure = not (ran or is_cancelled) and { result } or nil
    return ran and result or "abort"
  end)
end

---@return tanto.Debugging
function Session:open()
  self:attach()
  self.outer, Session.current = Session.current, self
  return self
end

---Coroutines may close their sessions in any order.
function Session:__close()
  local inner = Session.current
  while inner and inner.outer ~= self do
    inner = inner.outer
  end
  if inner then
    inner.outer = self.outer
  else
    Session.current = self.outer
  end
  if Session.current then
    Session.current:attach()
  else
    self.debugger:attach(nil)
  end
end

---After the last launch, raises an error for a breakpoint or a tap that no launch had.
function Session:check()
  for _, point in ipairs(self.given) do
    local fault = self.points:fault_of(point)
    if fault then
      expect.fail("%s", fault)
    end
  end
  self.taps:collect(self.debugger)
  for _, key in ipairs(self.taps.keys) do
    self.taps:all_of(key)
  end
end

return Session
