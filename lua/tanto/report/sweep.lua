-- Runs an experiment for each combination of some parameters, and tabulates what it measures.
local core = require "tanto.core"
local expect = require "tanto.util.expect"
local rows = require "tanto.report.rows"
local tally = require "tanto.dsl.tally"

local sweep = {}

local PLAIN = { number = true, string = true, boolean = true }
local ENDS_A_SWEEP = { cancelled = true, denied = true }
local COUNTS = { "instructions", "l1_bytes", "noc_bytes", "dram_read_bytes", "dram_written_bytes" }

---@param result any
---@return table<string, any> measures
---@return table<string, any>? added the fields that an op added to its report
local function measures_of(result)
  local class = expect.class_of(result)
  if class == "tanto.Tensor" and result:report() then
    return measures_of(result:report())
  elseif class == "tanto.Report" then
    local measures = { modelled_cycles = result.cycles }
    for _, name in ipairs(COUNTS) do
      measures[name] = result[name]
    end
    return measures, tally.added[result]
  elseif PLAIN[type(result)] then
    return { value = result }
  elseif result ~= nil and (class or type(result) ~= "table") then
    expect.refuse(result, "an experiment's result", "a number, a table, a report or an op's result")
  end
  return result or {}
end

---@param self tanto.Sweep
---@param row table<string, any>
---@param measures table<string, any>
---@param is_column table<string, "parameter"|true>
local function add_measures(self, row, measures, is_column)
  for name, value in pairs(measures) do
    expect.string(name, "a measure's name")
    if not PLAIN[type(value)] then
      expect.refuse(value, "the measure " .. name, "a number, a string or a boolean")
    elseif row[name] ~= nil and row[name] ~= value then
      local first = is_column[name] == "parameter" and "a parameter" or "in the first result"
      expect.fail("'%s' is both %s and a measure: rename one", name, first)
    end
  end
  for _, name in ipairs(expect.keys(measures)) do
    if not is_column[name] then
      self.columns[#self.columns + 1], is_column[name] = name, true
    end
    row[name] = measures[name]
  end
end

---@param value any a second result
---@return table<string, any> # empty for any other value, which is ignored as Lua ignores extra results
local function further_measures(value)
  local class = expect.class_of(value)
  if class == "tanto.Diff" then
    return { count = value.count, worst = value.worst }
  end
  local is_named = type(value) == "table" and not class and value[1] == nil
  return is_named and value or PLAIN[type(value)] and { second = value } or {}
end

---An op's own fields give way to the parameters and the measures, whose names the caller chose.
---@param self tanto.Sweep
---@param row table<string, any>
---@param is_column table<string, "parameter"|true>
---@param result any
---@param second any
---@return boolean # whether the point has a row
local function add_results(self, row, is_column, result, second)
  if result == nil then
    return false
  end
  local measures, added = measures_of(result)
  add_measures(self, row, measures, is_column)
  add_measures(self, row, further_measures(second), is_column)
  local fields = {}
  for name, value in pairs(added or {}) do
    if row[name] == nil and PLAIN[type(value)] then
      fields[name] = value
    end
  end
  add_measures(self, row, fields, is_column)
  return true
end

---@param failure any
---@param row table<string, any>
---@param names string[]
local function refuse_sweep(failure, row, names)
  local settings = {}
  for i, name in ipairs(names) do
    settings[i] = ("%s = %s"):format(name, row[name])
  end
  local note = "\n  every point of the sweep failed, and this is the first: "
    .. table.concat(settings, ", ")
  if expect.class_of(failure) == "tanto.Error" then
    failure.message = failure.message .. note
  end
  core.rethrow(type(failure) == "string" and failure .. note or failure)
end

---@param values any
---@param name string
local function check_values(values, name)
  if #expect.list(values, "the parameter " .. name) == 0 then
    expect.fail("the parameter %s needs a list of at least one value", name)
  end
  for i = 1, #values do
    if not PLAIN[type(values[i])] then
      expect.refuse(values[i], "a value of " .. name, "a number, a string or a boolean")
    end
  end
end

---Calls an experiment with each combination of the parameters' values, and gives a table of results.
---The experiment may return a number, a table of named measures, a report, an op's result, or nil for no row.
---A second result adds more measures. A point that fails becomes a row with its `failure`.
---@param lists table<string, (number|string|boolean)[]> each parameter's values; the loops nest in alphabetical order
---@param experiment fun(point: table<string, any>): any
---@return tanto.Sweep
function sweep.run(lists, experiment, ...)
  expect.no_options("sweep", ...)
  local is_column = {}
  for name, values in pairs(expect.table(lists, "the parameters")) do
    is_column[expect.string(name, "a parameter's name")] = "parameter"
    check_values(values, name)
  end
  if type(experiment) ~= "function" then
    expect.refuse(experiment, "the experiment", "a function")
  end
  if is_column.failure then
    expect.fail "a parameter cannot be called 'failure', which is the column of a point that fails"
  end
  local names = expect.keys(lists)
  local self = rows.new(names)
  local chosen, first_failure, failures, points = {}, nil, 0, 0
  local function visit(depth)
    if names[depth] then
      for _, value in ipairs(lists[names[depth]]) do
        chosen[depth] = value
        visit(depth + 1)
      end
      return
    end
    local point, row = {}, {}
    for i, name in ipairs(names) do
      point[name], row[name] = chosen[i], chosen[i]
    end
    local ran, result = pcall(function()
      return add_results(self, row, is_column, experiment(point))
    end)
    points = points + 1
    if not ran and type(result) == "table" and ENDS_A_SWEEP[rawget(result, "code")] then
      core.rethrow(result)
    elseif not ran then
      first_failure, failures, row.failure = first_failure or result, failures + 1, tostring(result)
    end
    self[#self + 1] = (not ran or result) and row or nil
  end
  visit(1)
  if failures == points then
    refuse_sweep(first_failure, self[1], names)
  end
  self.columns[#self.columns + 1] = failures > 0 and not is_column.failure and "failure" or nil
  return self
end

return sweep
