-- Calls every public function and method with bad arguments, and prints each call that ends in
-- anything but a result or one of our errors. It runs in a process of its own, in an empty folder,
-- and with no input, since one call opens the debugger's prompt.
local tanto = require "tanto"

local SOURCE = "void kernel(uint32 n) {}"
local function nothing() end

-- Each gives a fresh, valid value.
local make = {}
make.Platform, make.Device = tanto.Platform.get_default, tanto.default_device
function make.Program()
  return tanto.Program(make.Device())
end
local function part(constructor, ...)
  local program = make.Program()
  return constructor(program, tanto.Grid(program, "0,0"), ...)
end
function make.Grid()
  return tanto.Grid(make.Program(), "0,0")
end
function make.Global()
  return tanto.Global(make.Device(), "bfloat16", 1024, 10)
end
function make.Local()
  return part(tanto.Local, "bfloat16", 1024)
end
function make.Pipe()
  return part(tanto.Pipe, "input", "bfloat16", 1, 1)
end
function make.Semaphore()
  return part(tanto.Semaphore, 0)
end
function make.Kernel()
  return part(tanto.Kernel, "reader", "tanto", "k.cpp", {}, {}, { source = SOURCE })
end
function make.Queue()
  return tanto.Queue(make.Device(), 0)
end
function make.Request()
  return make.Queue():enqueue_program(make.Program(), false)
end
function make.Tensor()
  return tanto.ones { 32, 32 }
end
function make.Cores()
  return tanto.cores "2x2"
end
function make.Split()
  return tanto.split_blocks("2x2", 3)
end
function make.Built()
  return tanto.build { reader = { source = SOURCE }, args = { n = 1 } }
end
function make.Report()
  return make.Built():run()
end
function make.Error()
  return (select(2, pcall(tanto.cores, 1)))
end
function make.Sweep()
  return tanto.sweep({ n = { 1, 2 } }, make.Report)
end
function make.Recording()
  local recording <close> = tanto.record { trace = "t.json" }
  return recording
end
function make.Postmortem()
  pcall(tanto.launch, { reader = { source = "void kernel() { assert(false); }" } })
  return tanto.inspect()
end
function make.Description()
  return tanto.llk.describe "exp_tile"
end

local function on_device()
  return make.Tensor():to(make.Device())
end
local function shard()
  return { strategy = "height", grid = "0,0", shape = { 32, 32 }, orientation = "row_major" }
end
local function placed(options)
  options.memory, options.shard = "l1", shard()
  return options
end
local function with_grid(...)
  local program = make.Program()
  return program, tanto.Grid(program, "0,0"), ...
end
-- Its one kernel stops at line 2, with a tile in the pipe `p` and a local `l`.
local function debuggable()
  local source = [[void kernel(pipe<uint8> p, local<uint8> l) { p.reserve_back(); p.push_back();
    p.wait_front(); }]]
  tanto.launch {
    pipes = { p = { "input", format = "uint8" } },
    locals = { l = { size = 4, format = "uint8" } },
    reader = { "k.cpp", source = source },
  }
end
local function experiment()
  local reader = { "k.cpp", source = SOURCE, params = {}, defines = { A = 1 }, args = { n = 1 } }
  reader.grid, reader.format, reader.noc, reader.include_folders = "0,0", "tanto", 0, { "." }
  return {
    split = { { x = 0, y = 0, count = 1 } },
    grid = "0,0",
    device = make.Device(),
    format = "bfloat16",
    frame_size = 1,
    defines = { B = 1 },
    pipes = {
      p = { "input", frame_size = 1, frames = 1, format = "bfloat16", over = "l", index = 0 },
      q = { "output", size = 1, page_bytes = 32, grid = "0,0" },
    },
    locals = { l = { size = 1024, format = "bfloat16", grid = "0,0" } },
    semaphores = { s = { value = 0, grid = "0,0" } },
    args = { x = on_device(), n = 1 },
    report = { path = "none" },
    reader = reader,
    writer = { { nothing, args = { 1, "x" } } },
  }
end

-- Valid arguments, after a method's object. Each is replaced in turn, and so is each field in them.
-- stylua: ignore
local VALID = {
  Device = function() return make.Platform(), 0 end,
  Grid = function() return make.Program(), { { 0, 0, 1, 1 } } end,
  Global = function()
    return make.Device(), "uint8", 1024, nil, placed { page_bytes = 32, row_size = 32 }
  end,
  Local = function() return with_grid("uint8", 4) end,
  Pipe = function() return with_grid("input", "uint8", 2, 1, { index = 1, page_bytes = 32 }) end,
  Semaphore = function() return with_grid(1) end,
  Kernel = function()
    local options = { source = SOURCE, noc = 1, fp32_dst = false, include_folders = { "." } }
    return with_grid("reader", "tanto", "k.cpp", {}, { A = 1 }, options)
  end,
  Queue = function() return make.Device(), 0 end,
  launch = experiment,
  build = experiment,
  export = function() return { pipes = { p = { from = on_device(), to = on_device() } } }, "project" end,
  debug = function()
    local watch = { "nan", { x = 0, y = 0, address = 1 << 19 } }
    return debuggable, { at = { "k.cpp:2" }, watch = watch, cores = "0,0", tap_bytes = 1 << 20, on_stop = nothing }
  end,
  op = function() return function(_, _) end, { name = "op", options = { "a" }, upload = {} } end,
  cores = function() return { { x = 0, y = 0 }, { 1, 1, 2, 2 } } end,
  split_blocks = function() return "2x2", 5 end,
  split_work = function() return "2x2", 5, { row_wise = true } end,
  split_blocks_2d = function() return "2x2", 5, 5 end,
  split_shards = function() return make.Tensor():to(make.Device(), placed {}) end,
  tile_index = function() return 1, 1 end,
  tensor = function() return { { 1, 2 }, { 3, 4 } }, { dtype = "int32" } end,
  zeros = function() return { 2, 2 }, { dtype = "uint8" } end,
  full = function() return { 2, 2 }, 1, { dtype = "uint8" } end,
  arange = function() return 0, 4, 1, { dtype = "int32" } end,
  rand = function() return { 2, 2 }, { dtype = "uint8", seed = 1 } end,
  randn = function() return { 2, 2 }, { dtype = "float32", seed = 1 } end,
  empty_like = function() return on_device(), placed { shape = { 32, 32 }, layout = "tile" } end,
  from_bytes = function() return "abcd", { 2, 2 }, "uint8" end,
  from_global = function() return make.Global(), { 32, 32 }, { layout = "tile" } end,
  load = function() make.Tensor():save "x.npy" return "x.npy", { dtype = "float32" } end,
  save = function() return "x.npz", { x = make.Tensor() }, { compress = true } end,
  configure = function() return { check = "basic", arch = "wormhole" } end,
  record = function() return { trace = "t.json", report = "r.html" } end,
  sweep = function() return { n = { 1, 2 } }, make.Report end,
  explore = function() return nothing, { runs = 2, seed = 1 } end,
  inspect = function() make.Postmortem() return 0, 0 end,
  ["Postmortem.core"] = function() return 0, 0 end,
  ["StoppedCore.pipe"] = function() return "p", { layout = "tile" } end,
  ["StoppedCore.l1"] = function() return "l", 2, "uint8" end,
  ["Stop.switch"] = function() return "reader", 0, 0 end,
  ["Stop.tap"] = function() return "p", 0, 0, { layout = "tile", launch = 1 } end,
  ["Seen.tap"] = function() return "p", 0, 0, { layout = "tile", launch = 1 } end,
  ["Sweep.to_svg"] = function() return {} end,
  ["Sweep.save"] = function() return "s.csv", {} end,
  ["ops.add"] = function() return on_device(), on_device(), placed { cores = 1 } end,
  ["ops.matmul"] = function() return on_device(), on_device(), { cores = "2x2" } end,
  ["ops.tilize"] = function() return on_device(), placed { pad = 1 } end,
  ["ops.untilize"] = function() return on_device(), { out = on_device(), use_pack_untilize = true } end,
  ["ops.power"] = function() return on_device(), 2 end,
  ["ops.typecast"] = function() return on_device(), "int32" end,
  ["ops.dropout"] = function() return on_device(), { p = 0.5, seed = 1 } end,
  ["ops.chain"] = function() return on_device(), { "exp", { "mul_scalar", 2 } } end,
  ["ops.sum"] = function() return on_device(), { dim = 1 } end,
  ["ops.slice"] = function() return on_device(), 1, 1, 1 end,
  ["ops.concat"] = function() return { on_device(), on_device() }, { dim = 1 } end,
  ["ops.permute"] = function() return on_device(), { 2, 1 } end,
  ["ops.reshape"] = function() return on_device(), { -1 } end,
  ["ops.broadcast_to"] = function() return tanto.ones { 2 }, { 2, 2 } end,
  ["ops.pad"] = function() return tanto.ones { 2 }, { { 1, 1 } }, { value = 1 } end,
  ["ops.embedding"] = function() return tanto.zeros { 2 }, on_device() end,
  ["ops.where"] = function() return on_device(), on_device(), 1 end,
  ["ops.clamp"] = function() return on_device(), 0, 1 end,
  ["ops.linear"] = function() return tanto.ones { 2 }, tanto.ones { 2, 2 }, { bias = tanto.ones { 2 } } end,
  ["ops.layer_norm"] = function() return tanto.ones { 2 }, { weight = tanto.ones { 2 }, bias = tanto.ones { 2 }, eps = 1 } end,
  ["ops.rope"] = function() return tanto.ones { 2, 2 }, { base = 10, offset = 1 } end,
  ["ops.attention"] = function() return on_device(), on_device(), on_device(), { causal = true, mask = tanto.ones { 1 }, scale = 1 } end,
  ["ops.conv2d"] = function() return tanto.ones { 2, 2, 1 }, tanto.ones { 1, 1 }, { size = 1, stride = { 1, 1 }, bias = tanto.ones { 1 } } end,
  ["ops.max_pool2d"] = function() return tanto.ones { 2, 2, 1 }, { 2, 2 }, { stride = 1, padding = 1 } end,
  ["ops.argmax"] = function() return on_device(), { dim = 1 } end,
  ["Device.worker_core_from_logical_core"] = function() return 0, 0 end,
  ["Kernel.set_args"] = function() return 0, 0, { n = 1 } end,
  ["Queue.enqueue_write"] = function() return make.Global(), make.Tensor(), true end,
  ["Queue.enqueue_read"] = function() return make.Global(), make.Tensor(), true end,
  ["Queue.enqueue_program"] = function() return make.Program(), true end,
  ["Tensor.to"] = function() return make.Device(), placed { layout = "tile", dtype = "int32" } end,
  ["Tensor.get"] = function() return 1, 1 end,
  ["Tensor.set"] = function() return 1, 1, 1 end,
  ["Tensor.reshape"] = function() return { 2, 512 } end,
  ["Tensor.map"] = function() return math.abs, { dtype = "float32" } end,
  ["Tensor.allclose"] = function() return on_device(), { rtol = 0.1, atol = 0.1 } end,
  ["Cores.slice"] = function() return 1, 2 end,
  ["Cores.contains"] = function() return 1, 1 end,
  ["Built.run"] = function() return { n = 2 } end,
}

local NIL, cycle = {}, {}
cycle[1] = cycle
-- stylua: ignore
local BAD = {
  NIL, false, true, -1, 0, 1.5, 1 << 32, math.maxinteger, math.mininteger, 1e300, -1 / 0, 0 / 0,
  "", "text", "a\0b", {}, { -1 }, { "text" }, { [true] = 1 }, cycle, nothing, io.stdout,
  coroutine.create(nothing), make.Cores(),
}
-- Handles that are released, and ones whose device is closed.
local dead = {}
for _, class in ipairs { "Device", "Program", "Grid", "Global", "Local", "Pipe", "Semaphore" } do
  dead[class] = make[class]
end
dead.Kernel, dead.Queue, dead.Request, dead.Tensor =
  make.Kernel, make.Queue, make.Request, on_device
for class, maker in pairs(dead) do
  dead[class] = { maker(), maker() }
  dead[class][1]:release()
end
make.Queue():finish()
tanto.default_device():close()
for _, class in ipairs { "Device", "Global", "Tensor" } do
  table.move(dead[class], 1, 2, #BAD + 1, BAD)
end

local calls, complaints = 0, {}

local function try(name, call, args, where, bad)
  calls = calls + 1
  local ok, outcome = pcall(call, table.unpack(args, 1, args.n))
  if not ok and not (type(outcome) == "table" and outcome.code) then
    local value = type(bad) == "string" and ("%q"):format(bad) or tostring(bad)
    complaints[name] = complaints[name]
      or ("%s with %s = %s: %s"):format(name, where, value, outcome)
  elseif ok and name == "record" then
    outcome:close()
  end
  return ok, outcome
end

-- The key paths to each value in nested plain tables.
local function paths_in(values, keys, prefix, paths)
  for _, key in ipairs(keys) do
    local path = table.move(prefix, 1, #prefix, 1, {})
    path[#path + 1], paths[#paths + 1] = key, path
    if type(values[key]) == "table" and not getmetatable(values[key]) then
      local inner = {}
      for name in pairs(values[key]) do
        inner[#inner + 1] = name
      end
      paths_in(values[key], inner, path, paths)
    end
  end
  return paths
end

local tried = {}

local function misuse(name, call, valid, is_checked)
  tried[name], tried[#tried + 1] = true, name
  -- The last function may have left a failed request, which would drop this one's.
  pcall(make.Queue().finish, make.Queue())
  local first, positions = table.pack(valid()), {}
  for i = 1, first.n + 1 do
    positions[i] = i
  end
  local paths = paths_in(first, positions, {}, {})
  local ok, outcome = try(name, call, first, "nothing", nil)
  if is_checked and not ok then
    complaints[name] = ("%s refuses its valid arguments: %s"):format(name, outcome)
  end
  for _, path in ipairs(paths) do
    local class = path[2] == nil and (getmetatable(first[path[1]]) or {}).__name or ""
    local own = dead[class:match "%w*$"] or {}
    for _, bad in ipairs(table.move(BAD, 1, #BAD, #own + 1, { table.unpack(own) })) do
      local args = table.pack(valid())
      local holder = args
      for i = 1, #path - 1 do
        holder = holder[path[i]]
      end
      args.n, holder[path[#path]] = math.max(args.n, path[1]), bad
      if bad == NIL then
        holder[path[#path]] = nil
      end
      try(name, call, args, table.concat(path, "."), holder[path[#path]])
    end
  end
end

local function misuse_module(module, prefix)
  for key, value in pairs(module) do
    local name = prefix .. key
    if type(value) == "table" then
      misuse_module(value, name .. ".")
    elseif type(value) == "function" then
      misuse(name, value, VALID[name] or prefix == "ops." and on_device or nothing, VALID[name])
    end
  end
end
misuse_module(tanto, "")

local OPERATORS = { "__add", "__sub", "__mul", "__div", "__pow", "__band", "__concat", "__eq" }

local function misuse_class(class, maker)
  local meta, methods = getmetatable(maker()), {}
  for key, value in pairs(type(meta.__index) == "table" and meta.__index or {}) do
    methods[key] = type(value) == "function" and not key:match "^__" and value or nil
  end
  if class == "Report" then
    methods = { to_json = maker().to_json, to_html = maker().to_html }
  end
  for _, key in ipairs(OPERATORS) do
    methods[key] = meta[key]
  end
  for key, method in pairs(methods) do
    local name, rest = class .. "." .. key, VALID[class .. "." .. key]
    -- Closing the device would spoil the values that the other calls use.
    misuse(name, method, name == "Device.close" and nothing or function()
      return maker(), (rest or key:match "^__" and maker or nothing)()
    end, rest)
  end
  for _, handle in ipairs(dead[class] or {}) do
    try(class .. ".__tostring", tostring, { handle, n = 1 }, "self", "a dead handle")
  end
end

for class, maker in pairs(make) do
  misuse_class(class, maker)
end

local function misuse_object(class, object)
  misuse_class(class, function()
    return object
  end)
end

-- A stop is alive only while its handler runs.
local seen = tanto.debug(debuggable, {
  at = "k.cpp:2",
  taps = "p",
  on_stop = function(stop)
    misuse_object("Stop", stop)
    misuse_object("StoppedCore", stop.core)
  end,
})
misuse_object("Seen", seen)

for name in pairs(VALID) do
  complaints[name] = complaints[name] or not tried[name] and name .. " was never called" or nil
end
for _, complaint in pairs(complaints) do
  print(complaint)
end
print(("%d calls of %d functions"):format(calls, #tried))
os.exit(next(complaints) == nil, true)
