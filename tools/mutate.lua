-- Deletes each barrier, wait, reserve, push, pop, semaphore call and init of the ops' kernels in
-- turn, and runs seeded ops under the strict checks until one of them reports it.
-- Usage: tanto-lua tools/mutate.lua [PART OF A FILE'S NAME]
package.path = "./?.lua;" .. package.path
local cases = require "spec.support.op_cases"
local core = require "tanto.core"
local expect = require "tanto.expect"
local files = require "tanto.files"
local program = require "tanto.launch.program"
local support = require "spec.support"
local tanto = require "tanto"
local unreported = require "tools.unreported_mutants"

local SEEDS = tonumber(os.getenv "TANTO_OP_CASES") or 60
local SCHEDULES, CASES_SCHEDULED = 3, 12
local TARGET = 0.95

-- Paths that random cases seldom take.
local RARE = {
  deep_matmul = function()
    return "matmul", { tanto.randn { 256, 8192 }, tanto.randn { 8192, 256 } }, { cores = 1 }
  end,
  sharded_rows = function()
    local shard = { strategy = "width", grid = "0-1,0", shape = { 64, 64 } }
    local x = tanto.randn({ 1, 1, 64, 128 }):to(tanto.default_device(), { shard = shard })
    return "convert_to_hwc", { x }, {}
  end,
}

-- stylua: ignore
local CALLS = {
  "_barrier$", "wait_front$", "reserve_back$", "push_back$", "pop_front$", "init$", "%.wait$",
  "%.wait_min$", "%.inc$", "%.set_mcast$", "%.set_remote$",
}

---@param name string
---@param arguments string
---@return boolean
local function synchronises(name, arguments)
  for _, pattern in ipairs(CALLS) do
    if name:find(pattern) then
      return true
    end
  end
  return name:find "%.set$" ~= nil and not arguments:find ","
end

---@class Mutant
---@field line integer
---@field call string
---@field with fun(statement: string): string the text, with this in the call's place

---@param text string
---@return Mutant[]
local function mutants_of(text)
  local found = {}
  for from, name, arguments, after in text:gmatch "()([%w_.]+)(%b());()" do
    local before = text:sub(1, from - 1)
    if synchronises(name, arguments) and not before:match("[^\n]*$"):find "//" then
      found[#found + 1] = {
        line = select(2, before:gsub("\n", "")) + 1,
        call = name .. "()",
        with = function(statement)
          return before .. statement .. text:sub(after)
        end,
      }
    end
  end
  return found
end

local copies <close> = support.folder()
local sources = {}
for name in support.run({ "ls", "kernels/ops" }):gmatch "[^\n]+" do
  sources[name] = files.read("kernels/ops/" .. name)
  copies:write(name, sources[name])
end

-- While an op is under test, its kernels come from the copies, and `used` gathers their files.
local used
local function note_use(name)
  used[name] = true
  for included in sources[name]:gmatch '#include "(.-)"' do
    note_use(included)
  end
end

local make_kernel, cached = core.Kernel, program.cached
function core.Kernel(owner, grid, kind, format, path, ...)
  local name = used and path:match "^tanto:ops/(.*)"
  if name then
    note_use(name)
    path = copies.path .. "/" .. name
  end
  return make_kernel(owner, grid, kind, format, path, ...)
end
function program.cached(layout)
  return (used and program.build or cached)(layout)
end

---@return boolean ok
---@return any outcome the result's bytes, or the error
---@return table<string, boolean> files
local function run(case)
  math.randomseed(case.seed)
  local name, inputs, options = case.make()
  inputs[#inputs + 1], used = options, {}
  local ok, outcome = pcall(function()
    local result <close> = tanto.ops[name](table.unpack(inputs))
    return result:to_bytes()
  end)
  local files_used = used
  used = nil
  for _, input in ipairs(inputs) do
    if expect.class_of(input) == "tanto.Tensor" then
      input:release()
    end
  end
  return ok, outcome, files_used
end

---@return table<string, table[]> # for each file, the cases that use it
local function survey()
  local users = {}
  local function add(make, seed)
    local case = { make = make, seed = seed }
    local ok, outcome, files_used = run(case)
    case.expected = ok and outcome or error(outcome)
    for name in pairs(files_used) do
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

---@return string? # the first finding's code, or "wrong" for a wrong result without one
local function first_finding(list)
  local wrong
  for _, case in ipairs(list) do
    local ok, outcome = run(case)
    if not ok then
      return outcome.code ~= "compile" and outcome.code or error(outcome)
    end
    wrong = wrong or outcome ~= case.expected and "wrong" or nil
  end
  return wrong
end

---A survivor must have run, and must give the right bits under seeded schedules too.
---@return string # a finding's code, "survived", "wrong" or "unreached"
local function judge(name, mutant, list)
  copies:write(name, mutant.with "{}")
  local code = first_finding(list)
  if code then
    return code
  end
  copies:write(name, mutant.with "assert(false);")
  local reaching = {}
  for _, case in ipairs(list) do
    reaching[#reaching + 1] = #reaching < CASES_SCHEDULED and not run(case) and case or nil
  end
  copies:write(name, mutant.with "{}")
  for seed = 1, SCHEDULES do
    tanto.configure { schedule = seed }
    code = code or first_finding(reaching)
    tanto.configure { schedule = "off" }
  end
  return code and "wrong" or #reaching > 0 and "survived" or "unreached"
end

tanto.configure { check = "strict", step_limit = 10000000 }
local users, counts, total, unexplained = survey(), {}, 0, 0
for _, name in ipairs(expect.keys(sources)) do
  local seen = {}
  for _, mutant in ipairs(name:find(arg[1] or "", 1, true) and mutants_of(sources[name]) or {}) do
    seen[mutant.call] = (seen[mutant.call] or 0) + 1
    local verdict = judge(name, mutant, users[name] or {})
    local label = ("%s %s %d"):format(name, mutant.call, seen[mutant.call])
    counts[verdict], total = (counts[verdict] or 0) + 1, total + 1
    if unreported[verdict] then
      local reason = unreported[verdict][label]
      unexplained = unexplained + (reason and 0 or 1)
      print(("%s, at line %d: %s: %s"):format(label, mutant.line, verdict, reason or "UNEXPLAINED"))
    end
  end
  copies:write(name, sources[name])
end

local missed = (counts.survived or 0) + (counts.wrong or 0) + (counts.unreached or 0)
for _, verdict in ipairs(expect.keys(counts)) do
  print(("%5d %s"):format(counts[verdict], verdict))
end
local share = 1 - missed / total
local summary = "%d of %d mutants reported, %.1f%% (target %.0f%%: %s)"
print(
  summary:format(
    total - missed,
    total,
    100 * share,
    100 * TARGET,
    share >= TARGET and "met" or "MISSED"
  )
)
assert(unexplained == 0, "some mutants have no reason in tools/unreported_mutants.lua")
