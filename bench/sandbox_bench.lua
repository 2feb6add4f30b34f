-- What a sandbox costs, and how far runaway scripts get past its limits.
local measure = require "bench.measure"

local build = os.getenv "TANTO_BUILD"
local SANDBOX, PROGRAM = build .. "/bench/hosts/sandbox", build .. "/tanto-lua -e"

local function process(command, code)
  return function()
    assert(os.execute(("exec %s '%s'"):format(command, code)))
  end
end

local FIRST_OP = "local y = tanto.ones { 32, 32 } + 1"
local fifo = os.tmpname()
assert(os.execute(("rm %s && mkfifo %s"):format(fifo, fifo)))
local requests <close> = assert(io.popen(SANDBOX .. " serve >" .. fifo, "w"))
local answers <close> = assert(io.open(fifo))
os.remove(fifo)
measure.ratio {
  name = "a sandbox and its first op",
  work = function()
    assert(requests:write(FIRST_OP, "\n"):flush() and answers:read())
  end,
  baseline_name = "starting tanto-lua",
  baseline = process(PROGRAM, ""),
  target = 1,
  repeats = 101,
}
measure.ratio {
  name = "the same in a new process",
  work = process(SANDBOX, FIRST_OP),
  baseline_name = "that op in tanto-lua",
  baseline = process(PROGRAM, FIRST_OP),
  target = 1,
  repeats = 101,
}

for name, code in pairs {
  ["arithmetic"] = "local n = 0 for i = 1, 2e7 do n = n + i % 7 end",
  ["many ops"] = "local x = tanto.ones { 32, 32 } for _ = 1, 2000 do x = x + 1 end",
} do
  measure.ratio {
    name = name .. " in a sandbox",
    work = process(SANDBOX, code),
    baseline_name = "the same in tanto-lua",
    baseline = process(PROGRAM, code),
    repeats = 5,
  }
end

local worst = {}
local lines = assert(io.popen(SANDBOX .. " worst"))
for limit, script, ratio in lines:read("a"):gmatch "(%a+)\t([^\t]+)\t(%S+)" do
  if not worst[limit] or tonumber(ratio) > worst[limit].ratio then
    worst[limit] = { script = script, ratio = tonumber(ratio) }
  end
end
assert(lines:close())
for limit, one in pairs(worst) do
  print(
    ("the furthest past a sandbox's %s: %.2f times the limit, by %s"):format(
      limit,
      one.ratio,
      one.script
    )
  )
end
