-- Deletes each barrier, wait, reserve, push, pop, semaphore call and init of the ops' kernels in
-- turn, and runs seeded ops under the strict checks until one of them reports it.
-- Usage: tanto-lua tools/mutate.lua [PART OF A FILE'S NAME]
package.path = "./?.lua;" .. package.path
local cases = require "spec.support.op_cases"
local core = require "tanto.core"
local expect = require "tanto.util.expect"
local files = require "tanto.files"
local mutants = require "tools.mutants"
local program = require "tanto.dsl.program"
local support = require "spec.support"
local tanto = require "tanto"
local unreported = require "tools.unreported_mutants"

local SEEDS = tonumber(os.getenv "TANTO_OP_CASES") or 60

-- Cases for the paths that random cases seldom take.
local RARE = {
  deep_matmul = function()
    return "matmul", { tanto.randn { 256, 8192 }, tanto.randn { 8192, 256 } }, { cores = 1 }
  end,
  long_integer_sums = function()
    return "sum",
      { tanto.arange(200 * 1000, { dtype = "int32" }):reshape { 200, 1000 } },
      { dim = 2, cores = 1 }
  end,
  long_vector = function()
    return "sum", { tanto.randn { 100000 } }, { cores = 1 }
  end,
  small_edges = function()
    local function copy(from)
      local to = tanto.empty_like(from)
      local split = tanto.split_work("1x1", from:global():size() // (2 * 8 * 32))
      tanto.launch { split = split, pipes = { p = { from = from, to = to, frame_size = 2 } } }
      return to
    end
    return copy, { tanto.randn({ 21, 50 }):to(tanto.default_device(), { tile = { 8, 32 } }) }, {}
  end,
  sharded_rows = function()
    local shard = { strategy = "width", grid = "0-1,0", shape = { 64, 64 } }
    local x = tanto.randn({ 1, 1, 64, 128 }):to(tanto.default_device(), { shard = shard })
    return "convert_to_hwc", { x }, {}
  end,
}

-- On one core, the pipes of these go round several times.
local function on_device(...)
  return tanto.randn({ ... }):to(tanto.default_device())
end
-- stylua: ignore
for kind, make in pairs {
  choices = function() return "where", { on_device(200, 96), on_device(200, 96), on_device(200, 96) } end,
  embedded = function() return "embedding", { tanto.zeros { 300 }, on_device(2, 500) } end,
  flat = function() return "exp", { on_device(200, 256) }, { layout = "row_major" } end,
  interleaved = function() return "transpose", { on_device(20000, 2, 2) } end,
  narrow_linear = function() return "linear", { on_device(40000, 8), on_device(3, 8) }, { bias = on_device(3) } end,
  packed_rows = function() return "slice", { tanto.randn { 3000, 30 }, 2, 2, 28 }, { layout = "tile" } end,
  repeated = function() return "broadcast_to", { on_device(300, 1), { 300, 500 } } end,
  shifted_rows = function() return "pad", { on_device(300, 500), { { 0, 0 }, { 3, 9 } } } end,
  turns = function() return "rope", { on_device(200, 64) } end,
} do
  RARE[kind] = function()
    local name, inputs, options = make()
    return name, inputs, { cores = 1, layout = (options or {}).layout, bias = (options or {}).bias }
  end
end

local copies <close> = support.folder()
local sources = {}
for name in support.run({ "ls", "kernels/ops" }):gmatch "[^\n]+" do
  sources[name] = files.read("kernels/ops/" .. name)
  copies:write(name, sources[name])
end

-- While an op is under test, its kernels come from the copies, and `used` gathers their files.
local used
local function note_use(name, text)
  used[name] = true
  for included in (text or sources[name]):gmatch '#include "(.-)"' do
    note_use(included)
  end
end

local make_kernel, cached = core.Kernel, program.cached
function core.Kernel(owner, grid, kind, format, path, ...)
  local name = used and path:match "^tanto:ops/(.*)"
  if name then
    note_use(name, (select(3, ...) or {}).source)
    path = copies.path .. "/" .. name
  end
  return make_kernel(owner, grid, kind, format, path, ...)
end
function program.cached(layout)
  return (used and program.build or cached)(layout)
end

local last_used

---@return fun(): string, table
local function runner(make, seed)
  return function()
    math.randomseed(seed)
    local name, inputs, options = make()
    inputs[#inputs + 1], used = options, {}
    local _ <close> = setmetatable({}, {
      __close = function()
        last_used, used = used, nil
        for _, input in ipairs(inputs) do
          if expect.class_of(input) == "tanto.Tensor" then
            input:release()
          end
        end
      end,
    })
    local result <close> = (type(name) == "string" and tanto.ops[name] or name)(
      table.unpack(inputs)
    )
    return result:to_bytes(), result.last_report or {}
  end
end

---@return table<string, Case[]> # for each file, the cases that use it
local function survey()
  local users = {}
  local function add(make, seed)
    local case = { run = runner(make, seed) }
    case.expected = case.run()
    for name in pairs(last_used) do
      users[name] = users[name] or {}
      table.insert(users[name], case)
    end
  end
  for seed = 1, SEEDS do
    for _, kind in ipairs(expect.keys(cases)) do
      add(cases[kind], seed)
    end
  end
  for _, kind in ipairs(expect.keys(RARE)) do
    add(RARE[kind], 1)
  end
  return users
end

tanto.configure { check = "strict", step_limit = 10000000 }
local users = survey()
local count, conclude = mutants.tally(unreported.in_source)
for _, name in ipairs(expect.keys(sources)) do
  for _, mutant in ipairs(name:find(arg[1] or "", 1, true) and mutants.of(sources[name]) or {}) do
    local function install(statement)
      copies:write(name, mutant.with(statement))
    end
    local verdict = mutants.judge(install, mutant.statement, "assert(false);", users[name] or {})
    count(name .. " " .. mutant.label, mutant.line, verdict)
  end
  copies:write(name, sources[name])
end
conclude()
