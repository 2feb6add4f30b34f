-- A launch that stands still, as one of its kernels sees it.
local expect = require "tanto.util.expect"
local inspect = require "tanto.report.inspect"
local stopped = require "tanto.report.inspect.core"

---@class tanto.Frame
---@field file string The file that the frame is in.
---@field line integer The line that the frame is at.
---@field name string? The name of the frame's function.
---@field variables table<string, any> Every variable in scope, by name.
---@field names string[] The names of the function's own variables, in order.

---@class tanto.Stop
---@field reason "breakpoint"|"step"|"interrupt"|"nan"|"write"|"warning"|"error"|string Why the launch has stopped, such as "breakpoint" or "nan".
---@field message string? What a watch has seen.
---@field x integer The core's logical x coordinate.
---@field y integer The core's logical y coordinate.
---@field kernel string The kind of kernel: "reader", "math" or "writer".
---@field file string? The file that the kernel is in.
---@field line integer? The line that the kernel is at.
---@field variables table<string, any> The variables of the innermost frame, by name.
---@field stack tanto.Frame[] The call frames, innermost first.
---@field core tanto.StoppedCore The core, with its pipes, DST, semaphores and L1.
---@field session tanto.Debugging
---@field number integer
local Stop = { __name = "tanto.Stop" }
Stop.__index = Stop

---@param debugger tanto.Debugger
---@param core tanto.StoppedCore
---@param kernel tanto.StoppedKernel
---@param has_symbols boolean
---@return tanto.Frame[]
local function frames_of(debugger, core, kernel, has_symbols)
  local dump, frames = debugger:frames(), {}
  if dump ~= "" and has_symbols then
    frames = require "tanto.debug.machine"(dump, debugger:symbols(), core, kernel.args)
  elseif dump ~= "" then
    frames = require "tanto.debug.coroutine"(dump, kernel.args)
  end
  if not frames[1] and kernel.file then
    frames[1] = { file = kernel.file, line = kernel.line, variables = {}, names = {} }
  end
  return frames
end

---@param session tanto.Debugging
---@param reason string
---@return tanto.Stop # of the kernel that the debugger has in focus
local function take(session, reason)
  local debugger = session.debugger
  local index, kind, has_symbols = debugger:focus()
  local core = inspect.view_of(debugger:remains(index, true)).cores[1]
  local stack, message =
    frames_of(debugger, core, core.kernels[kind], has_symbols), debugger:message()
  local innermost = stack[1] or { variables = {} }
  return setmetatable({
    reason = reason,
    message = message ~= "" and message or nil,
    x = core.x,
    y = core.y,
    kernel = kind,
    file = innermost.file,
    line = innermost.line,
    variables = innermost.variables,
    stack = stack,
    core = core,
    session = session,
    number = session.stops,
  }, Stop)
end

---@param self tanto.Stop
---@return tanto.Debugging
local function session_of(self)
  local session = expect.instance(self, "self", "tanto.Stop").session
  if not session.is_stopped or session.stops ~= self.number then
    expect.fail "the launch is no longer at this stop"
  end
  return session
end

---Returns the same stop as another kernel sees it. A step then applies to that kernel.
---@param kind string "reader", "math" or "writer"
---@param x integer? this core by default
---@param y integer?
---@return tanto.Stop
function Stop:switch(kind, x, y)
  local session = session_of(self)
  local width, height = session.debugger:chip()
  kind = expect.one_of(kind, "the kernel", stopped.FLOW)
  if x == nil and y == nil then
    x, y = self.x, self.y
  end
  x, y = expect.integer(x, "x", 0, width - 1), expect.integer(y, "y", 0, height - 1)
  local index, found = session.debugger:focus(y * width + x, kind)
  if index ~= y * width + x or found ~= kind then
    expect.fail("core (%d,%d) has no %s kernel", x, y, kind)
  end
  return take(session, self.reason)
end

---Returns the pages that have been pushed to a tapped pipe so far, as a tensor.
---@param which string|integer|tanto.Pipe
---@param x integer?
---@param y integer?
---@param options { layout: string?, launch: integer? }?
---@return tanto.Tensor
function Stop:tap(which, x, y, options)
  local session = session_of(self)
  session.taps:collect(session.debugger)
  return session.taps:tensor(which, x, y, options)
end

function Stop:__tostring()
  local name = self.stack[1] and self.stack[1].name
  local place = self.file and (" at %s:%d"):format(self.file, self.line)
    or ", which has not started"
  return ("%s on core (%d,%d)%s%s"):format(
    self.kernel,
    self.x,
    self.y,
    name and ", in " .. name .. "()" or "",
    place
  )
end

require("tanto.core").dsl.keep_callers(Stop)

return take
