-- Starting up, small launches and peak memory, beside another build: see tools/compare.mk.
local baselines = require "baselines"
local clock = require("tanto").clock
local measure = require "bench.measure"
local work = require "bench.work"

local builds = { os.getenv "TANTO_BUILD", os.getenv "TANTO_OTHER_BUILD" }
if not builds[2] then
  print "Starting up is not compared, since this clone lacks the released revision: set AGAINST."
  return
end

local function quoted(word)
  return "'" .. word:gsub("'", [['\'']]) .. "'"
end

---@param command string for the shell, with a %s for each of the words
---@param ... string
---@return string # its last line
local function shell(command, ...)
  local words = { ... }
  for i, word in ipairs(words) do
    words[i] = quoted(word)
  end
  local pipe = assert(io.popen(command:format(table.unpack(words))))
  local output = pipe:read "a"
  assert(pipe:close(), command)
  return output:match "([^\n]*)\n?$"
end

local LUA = shell "command -v lua5.4"

---Prints the medians of a figure that each build gives in turn.
---@param name string
---@param unit string
---@param target number
---@param repeats integer
---@param figure fun(build: string, side: integer): number
local function compare(name, unit, target, repeats, figure)
  local figures = { {}, {} }
  for lap = 1, repeats do
    for side, build in ipairs(builds) do
      figures[side][lap] = figure(build, side)
    end
  end
  local case = { name = name, baseline_name = "the other build", target = target }
  measure.row(case, unit, measure.median(figures[1]), measure.median(figures[2]))
end

local function milliseconds(action, ...)
  local start = clock()
  action(...)
  return (clock() - start) * 1e3
end

---@param build string
---@param script string which finds `tanto` loaded, and two threads set
---@param in_lua boolean? as a module of lua5.4, and not in tanto-lua
---@return string ... the words of a command
local function command(build, script, in_lua)
  local start = in_lua and ("package.cpath = %q .. package.cpath\n"):format(build .. "/?.so;") or ""
  start = start .. 'local tanto = require "tanto"\ntanto.configure { threads = 2 }\n'
  return in_lua and LUA or build .. "/tanto-lua", "-e", start .. script
end

local function printed(build, script, in_lua)
  return assert(tonumber(shell("%s %s %s", command(build, script, in_lua))))
end

local function compare_peaks(name, script, in_lua)
  compare(name, "MB", 1, 9, function(build)
    return printed(build, script .. measure.PRINT_PEAK, in_lua)
  end)
end

for _, case in ipairs {
  { "tanto-lua with an empty script", "" },
  { 'require "tanto" in lua5.4', "", true },
  { "process start to a first result", work.FIRST_RESULT },
} do
  local name, script, in_lua = table.unpack(case)
  compare(name, "ms", 1, 41, function(build)
    return milliseconds(baselines.spawn, command(build, script, in_lua))
  end)
  compare_peaks("  its peak resident memory", script, in_lua)
end

-- Prints the median time of `work`, in ms. With `alone`, a long copy before each lap flushes the
-- caches, and lets the threads fall asleep.
local LAPS = [[
  local times, large = {}, alone and ("x"):rep(8 << 20)
  for lap = -5, alone and 11 or 101 do
    local _ = alone and large .. lap
    local start = tanto.clock()
    work()
    times[math.max(lap, 1)] = tanto.clock() - start
  end
  table.sort(times)
  print(times[#times // 2 + 1] * 1e3)]]
local function compare_laps(name, script, alone)
  compare(name, "ms", 1, 15, function(build)
    return printed(build, ("local alone = %s\n%s\n%s"):format(alone, script, LAPS))
  end)
end

local EMPTY = [[
  local nothing = { source = "void kernel() {}" }
  local launch = { grid = %q, reader = nothing, math = nothing, writer = nothing }
  local program = tanto.build(launch)
  local function work() %s end]]
for _, grid in ipairs { "1x1", "8x8" } do
  for _, way in ipairs { { "run", "program:run()" }, { "launch", "tanto.launch(launch)" } } do
    local name, script = ("empty %s on %s, "):format(way[1], grid), EMPTY:format(grid, way[2])
    compare_laps(name .. "in a row", script, false)
    compare_laps(name .. "alone", script, true)
  end
  compare_peaks("  its peak resident memory", EMPTY:format(grid, "program:run()") .. " work()")
end

local OP = [[
  local x = tanto.rand({ %d, %d }, { dtype = "bfloat16" }):to(tanto.default_device(), { layout = "tile" })
  local function work() tanto.ops.%s(x, x):release() end]]
compare_laps("add 256x256, a tile for each core", OP:format(256, 256, "add"), false)
compare_laps("matmul 256^3, a tile for each core", OP:format(256, 256, "matmul"), false)
compare_peaks("peak memory of add 4096x4096", OP:format(4096, 4096, "add") .. " work()")
compare_peaks("peak memory of matmul 1024^3", OP:format(1024, 1024, "matmul") .. " work()")

local caches = shell "mktemp -d"
for _, case in ipairs {
  { "a first Metal launch, empty cache", "rm -rf %s", 0.5 },
  { "the same, once the cache was used", "rm -f %s/metal/kernel-*", 1 },
} do
  compare(case[1], "ms", case[3], 5, function(build, side)
    local cache = caches .. "/" .. side
    shell(case[2], cache)
    local line = "TANTO_CACHE_DIR=%s TANTO_THREADS=2 %s examples/metal.lua"
    return milliseconds(shell, line, cache, build .. "/tanto-lua")
  end)
end
shell("rm -r %s", caches)
