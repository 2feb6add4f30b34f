-- tanto.debug. The rest of the debugger is loaded when it is first used.
local core = require "tanto.core"
local expect = require "tanto.util.expect"

local debugging = {}

---What `tanto.debug` returns.
---@class tanto.Seen
---@field results table The values that the function returned, with their number in `n`.
---@field package taps tanto.Taps
local Seen = { __name = "tanto.Seen" }
Seen.__index = Seen

---Returns the pages that were pushed to a tapped pipe, as a tensor with one tile after another.
---With x and y it returns the pages of that core, and otherwise those of all cores in the split's order.
---@param which string|integer|tanto.Pipe the pipe, by its name, its index or its handle
---@param x integer?
---@param y integer?
---@param options { layout: string?, launch: integer? }?
---@return tanto.Tensor
function Seen:tap(which, x, y, options)
  return expect.instance(self, "self", "tanto.Seen").taps:tensor(which, x, y, options)
end

function Seen:__tostring()
  local keys = {}
  for i, key in ipairs(self.taps.keys) do
    keys[i] = expect.show(key)
  end
  local taps = keys[1] and ", and taps of " .. table.concat(keys, ", ") or ""
  return ("Seen(%d result%s%s)"):format(self.results.n, self.results.n == 1 and "" or "s", taps)
end

local function open_prompt()
  return require "tanto.shell.debug_prompt"()
end

---Raises the debugger's failure in place of the launch's, which says only that it was cancelled.
local Blaming = {
  __close = function(blaming)
    if blaming.session.failure then
      core.rethrow(blaming.session.failure[1])
    end
  end,
}

---Calls a function, and debugs the kernels that it launches with breakpoints, watches and taps.
---A tap records every page that is pushed to a pipe.
---@param run fun(): ... the function that launches the kernels
---@param options tanto.DebugOptions
---@return tanto.Seen
function debugging.debug(run, options, ...)
  expect.no_options("debug", ...)
  if type(run) ~= "function" then
    expect.refuse(run, "what to debug", "a function")
  end
  local session = require("tanto.debug.session").new(options, open_prompt)
  local results
  do
    local _ <close> = setmetatable({ session = session }, Blaming)
    local _ <close> = session:open()
    results = table.pack(run())
  end
  session:check()
  return setmetatable({ results = results, taps = session.taps }, Seen)
end

core.dsl.keep_callers(Seen)

return debugging
