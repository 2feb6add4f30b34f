-- Calls each binding that takes a handle, and releases all its arguments from a finalizer or a
-- metamethod while it runs. Under ASan, any use of a freed object ends the process.
local core = require "tanto.core"
local tanto = require "tanto"

local SOURCE = "void kernel(global<uint8> g, local<uint8> l) {}"
local held -- every handle that was made for the call

local function hold(handle)
  held[#held + 1] = handle
  return handle
end

local function release_all()
  for _, handle in ipairs(held) do
    handle:release()
  end
end

-- Each of these makes an object of its class. Only the handles in `held` refer to that object.
local make = {}
function make.Platform()
  return hold(core.Platform())
end
function make.Device()
  return hold(core.Device(make.Platform(), 0))
end
function make.Program()
  return hold(core.Program(make.Device()))
end
local function with_grid(...)
  local program = make.Program()
  return program, hold(core.Grid(program, 0, 0)), ...
end
function make.Grid()
  return (select(2, with_grid()))
end
function make.Global()
  local shard = { strategy = "height", grid = "0,0", shape = { 1, 1 } }
  return hold(core.Global(make.Device(), "uint8", 1024, 10, { shard = shard }))
end
function make.Local()
  return hold(core.Local(make.Device(), "uint8", 1024))
end
function make.Pipe()
  return hold(core.Pipe(with_grid("input", "uint8", 1, 1)))
end
function make.Semaphore()
  return hold(core.Semaphore(with_grid(0)))
end
local function kernel_arguments()
  return with_grid("reader", "tanto", "k.cpp", {}, { A = "1" }, { source = SOURCE })
end
function make.Kernel()
  return hold(core.Kernel(kernel_arguments()))
end
function make.Queue()
  return hold(core.Queue(make.Device(), 0))
end
local function launch(source, blocking)
  local program, grid = with_grid()
  hold(core.Kernel(program, grid, "math", "tanto", "k.cpp", {}, {}, { source = source }))
  local queue = make.Queue()
  return select(2, pcall(queue.enqueue_program, queue, program, blocking))
end
function make.Request()
  local request = hold(launch("void kernel() {}", false))
  make.Queue():finish()
  return request
end
local FAILING = "void kernel() { math<float> m; assert(false); }"
function make.Remains()
  launch(FAILING)
  local remains = hold((core.Remains(make.Device())))
  launch "void kernel() {}"
  return remains
end
function make.Recorder()
  local recorder = hold(core.Recorder())
  launch "void kernel() {}"
  return recorder
end
function make.Debugger()
  return hold(core.Debugger(true, 1))
end
function make.Counts()
  local report = require "tanto.report"
  local new, facts = report.new, nil
  report.new = function(totals, given)
    facts = hold(given)
    return totals
  end
  launch "void kernel() {}"
  report.new = new
  return facts
end

-- A value that stands for a Global as a tensor does, but runs Lua code first.
local function tensor_like(global)
  return setmetatable({ buffer = global }, {
    __global = function()
      return global
    end,
  })
end
local function place()
  return { memory = "dram", x = 0, address = make.Global():address() }
end
local function kernel_args()
  return { g = tensor_like(make.Global()), l = make.Local() }
end

-- The arguments, after a method's object. A method that is not here takes none.
-- stylua: ignore
local ARGUMENTS = {
  Platform = function() end,
  Device = function() return make.Platform(), 0 end,
  Program = make.Device,
  Grid = function() return make.Program(), { { x = 0, y = 0 }, { 1, 1, 2, 2 } } end,
  Global = function() return make.Device(), "uint8", 1024, 10, { memory = "l1" } end,
  Local = function() return with_grid("uint8", 4) end,
  Pipe = function() return with_grid("input", "uint8", 2, 1, { index = 1 }) end,
  Semaphore = function() return with_grid(1) end,
  Kernel = kernel_arguments,
  Queue = function() return make.Device(), 0 end,
  Recorder = function() end,
  Debugger = function() return true, 1 end,
  Remains = function() launch(FAILING) return make.Device() end,
  mark_tiled = function() return make.Global(), 1, 1 end,
  ["dsl.parameters"] = make.Kernel,
  ["dsl.cover"] = function() return make.Pipe(), tensor_like(make.Global()) end,
  ["dsl.set_args"] = function() return make.Kernel(), { { x = 0, y = 0 } }, { "g", "l" }, kernel_args(), {} end,
  ["storage.pages_of"] = make.Global,
  ["storage.share"] = make.Global,
  ["Device:worker_core_from_logical_core"] = function() return 0, 0 end,
  ["Device:bank_core"] = function() return "dram", 0 end,
  ["Device:set_unowned"] = function() return "dram", "error" end,
  ["Grid:range_at"] = function() return 0 end,
  ["Pipe:set_local"] = function() return tensor_like(make.Global()) end,
  ["Kernel:set_args"] = function() return { { x = 0, y = 0 } }, kernel_args() end,
  ["Queue:enqueue_write"] = function() return tensor_like(make.Global()), tanto.ones({ 1024 }, { dtype = "uint8" }) end,
  ["Queue:enqueue_read"] = make.Global,
  ["Queue:enqueue_write_part"] = function() return make.Global(), 4, "data" end,
  ["Queue:enqueue_read_part"] = function() return make.Global(), 4, 4 end,
  ["Queue:enqueue_write_at"] = function() return place(), "data" end,
  ["Queue:enqueue_read_at"] = function() return place(), 4 end,
  ["Queue:enqueue_program"] = make.Program,
  ["Remains:l1"] = function() return 0, 0, 64 end,
  ["Remains:slot"] = function() return 0, 0 end,
  ["Counts:source"] = function() return "reader", "tanto:ops/walk.h" end,
  ["Debugger:lines"] = function() return { 0 } end,
  ["Debugger:tap"] = function() return { 0, 0 } end,
  ["Debugger:source"] = function() return "kernel.cpp" end,
  ["Recorder:write_page"] = function() return "" end,
}

local bindings = {}
for name, arguments in pairs(ARGUMENTS) do
  local module, member = name:match "^(%a+)%.(.*)"
  bindings[name] = not name:find ":"
      and { module and core[module][member] or core[name], arguments }
    or nil
end
for key, metatable in pairs(debug.getregistry()) do
  local class = type(key) == "string"
    and type(metatable) == "table"
    and rawget(metatable, "__metatable")
    and rawget(metatable, "__gc")
    and key:match "^tanto%.(.*)"
  local methods = class and { tostring = metatable.__tostring } or {}
  for name, method in pairs(class and metatable.__index or {}) do
    methods[name] = method
  end
  for name, method in pairs(methods) do
    bindings[class .. ":" .. name] = {
      method,
      function()
        return make[class](), (ARGUMENTS[class .. ":" .. name] or function() end)()
      end,
    }
  end
end

local calls, interruptions, countdown = 0, { finalizer = 0, metamethod = 0 }, -1

local function count_down(way)
  countdown = countdown - 1
  if countdown == 0 then
    interruptions[way] = interruptions[way] + 1
    release_all()
  end
end

local Tripwire = {}
function Tripwire.__gc()
  count_down "finalizer"
  if countdown > 0 then
    setmetatable({}, Tripwire)
  end
end

local function wire_metamethods(value)
  if type(value) ~= "table" then
    return
  end
  for _, item in next, value do
    wire_metamethods(item)
  end
  local old, new = getmetatable(value) or { __index = function() end }, {}
  for name, method in pairs(old) do
    new[name] = type(method) == "function"
        and function(...)
          count_down "metamethod"
          return method(...)
        end
      or method
  end
  setmetatable(value, new)
end

-- Most methods of a debugger work only during a stop, when the state itself holds the debugger.
local NEEDS_A_STOP = "no longer at this stop"

-- Releases the arguments at the point-th finalizer or metamethod of a call. Returns whether the call
-- got that far. If it did not, it must succeed, or its arguments would be testing only a refusal.
local function try(name, binding, way, point)
  held = {}
  collectgarbage "stop"
  local args = table.pack(binding[2]())
  if way == "metamethod" then
    wire_metamethods(args)
  else
    setmetatable({}, Tripwire)
    collectgarbage "restart"
  end
  calls, countdown = calls + 1, point
  local ok, outcome = pcall(binding[1], table.unpack(args, 1, args.n))
  local was_reached = countdown <= 0
  countdown = -1
  collectgarbage "stop"
  assert(ok or type(outcome) == "table" and outcome.code, name .. ": " .. tostring(outcome))
  assert(ok or was_reached or outcome.message:find(NEEDS_A_STOP), name .. ": " .. tostring(outcome))
  if ok and type(outcome) == "userdata" then
    outcome:release()
  end
  release_all()
  collectgarbage()
  return was_reached
end

-- wire_metamethods replaces a tensor's metatable, which its own methods check.
local Tensor = getmetatable(tanto.ones {})
local to_storage = Tensor.__storage
function Tensor.__storage(x, ...)
  return to_storage(setmetatable(x, Tensor), ...)
end

-- From here on, each allocation runs a whole collection, with its finalizers.
collectgarbage("incremental", 1, 1000, 40)
local names = require("tanto.util.expect").keys(bindings)
for _, name in ipairs(names) do
  local _ <close> = core.Device(core.Platform(), 0) -- or each try would open a new chip
  for _, way in ipairs { "finalizer", "metamethod" } do
    local point = 1
    while try(name, bindings[name], way, point) do
      point = point < 8 and point + 1 or 3 * point
    end
  end
end
print(
  ("%d bindings, %d calls, %d finalizers, %d metamethods"):format(
    #names,
    calls,
    interruptions.finalizer,
    interruptions.metamethod
  )
)
