-- The three Lua kernels of an example, against the op that does the same work.
local measure = require "bench.measure"
local tanto = require "tanto"

-- Runs the example once, to get the table that it launches.
local spec
local function launch(given)
  spec = given
  return tanto.launch(given)
end
local environment = { print = function() end }
function environment.require()
  return setmetatable({ launch = launch }, { __index = tanto })
end
assert(loadfile("examples/lua_kernels.lua", "t", setmetatable(environment, { __index = _G })))()

local x <close> = spec.args.x
local y <close> = spec.args.y
measure.ratio {
  name = "three Lua kernels 4096x4096",
  work = function()
    tanto.launch(spec)
  end,
  baseline_name = "ops.tilize_untilize",
  baseline = function()
    tanto.ops.tilize_untilize(x, { out = y })
  end,
  target = 1.5,
}
