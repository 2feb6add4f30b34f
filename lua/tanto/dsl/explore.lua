-- Runs an experiment under many schedules.
local core = require "tanto.core"
local expect = require "tanto.util.expect"
local tensor = require "tanto.tensor"

local explore = {}

---The outcome of `tanto.explore`. It prints as its message.
---@class tanto.Exploration
---@field ok boolean True if every run succeeded, and all gave the same results.
---@field runs integer The number of runs that were made.
---@field seed integer? The first schedule that failed or gave different results.
---@field error any The error that this schedule raised, if it failed.
---@field message string A sentence that states the outcome.
local Exploration = { __name = "tanto.Exploration" }

function Exploration:__tostring()
  return self.message
end

---A copy that later runs cannot change. Reports are left out: their times always differ.
---@param value any
---@param open table<table, boolean> the tables that are being copied
---@return any
local function snapshot(value, open)
  if tensor.is(value) then
    return { shape = value:shape(), dtype = value:dtype(), bytes = value:to_bytes() }
  elseif math.type(value) == "float" then
    return { float = string.pack("n", value) }
  elseif type(value) ~= "table" then
    return value
  end
  if open[value] or expect.class_of(value) == "tanto.Report" then
    return true
  end
  local copy = {}
  open[value] = true
  for key, item in pairs(value) do
    copy[key] = snapshot(item, open)
  end
  open[value] = nil
  return copy
end

---@param a any
---@param b any
---@return boolean
local function same(a, b)
  if type(a) ~= "table" or type(b) ~= "table" then
    return a == b
  end
  for key, item in pairs(a) do
    if not same(item, b[key]) then
      return false
    end
  end
  for key in pairs(b) do
    if a[key] == nil then
      return false
    end
  end
  return true
end

---@param seed integer|string
local function set_schedule(seed)
  core.configure("schedule", tostring(seed))
end

---@param experiment function
---@param first integer
---@param runs integer
---@return table
local function try_seeds(experiment, first, runs)
  local expected
  for run = 1, runs do
    local seed = first + run - 1
    set_schedule(seed)
    local ok, outcome = pcall(function()
      return snapshot(table.pack(experiment(seed)), {})
    end)
    if not ok and type(outcome) == "table" and outcome.code == "cancelled" then
      core.rethrow(outcome)
    elseif not ok then
      local message = ("schedule %d fails: %s"):format(seed, tostring(outcome))
      return { ok = false, runs = run, seed = seed, error = outcome, message = message }
    end
    expected = expected or outcome
    if not same(expected, outcome) then
      local message = ("schedule %d gives other results than schedule %d"):format(seed, first)
      return { ok = false, runs = run, seed = seed, message = message }
    end
  end
  local message = ("schedules %d to %d give the same results"):format(first, first + runs - 1)
  return { ok = true, runs = runs, message = message }
end

---Runs a function under many schedules, until a run fails or its results differ from the first's.
---Tensors and tables are compared by content. `configure { schedule = seed }` repeats that run.
---@param experiment fun(seed: integer): ... launches kernels, and returns the results to compare
---@param options { runs: integer?, seed: integer? }? by default there are 100 runs, from seed 1
---@return tanto.Exploration
function explore.explore(experiment, options)
  if type(experiment) ~= "function" then
    expect.refuse(experiment, "the experiment", "a function")
  end
  options = expect.options(options, "explore's options", { "runs", "seed" })
  local runs = expect.integer(options.runs or 100, "runs", 1, 1 << 31)
  local first = expect.integer(options.seed or 1, "seed", 0, 1 << 62)
  local before = core.settings().schedule
  local _ <close> = setmetatable({}, {
    __close = function()
      set_schedule(before)
    end,
  })
  return setmetatable(try_seeds(experiment, first, runs), Exploration)
end

return explore
