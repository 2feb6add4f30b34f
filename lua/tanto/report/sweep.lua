-- Runs an experiment for each combination of some parameters, and tabulates what it measures.
local expect = require "tanto.util.expect"

local sweep = {}

local PLAIN = { number = true, string = true, boolean = true }
local COUNTS = { "instructions", "l1_bytes", "noc_bytes", "dram_read_bytes", "dram_written_bytes" }

---@class tanto.Sweep
---@field [integer] table<string, number|string|boolean> a row for each run
---@field parameters string[]
---@field columns string[] the parameters, and then what was measured
local Sweep = { __name = "tanto.Sweep" }
Sweep.__index = Sweep

---@param value any
---@return string
local function show(value)
  if math.type(value) == "float" then
    return (("%.6g"):format(value):gsub(",", "."))
  end
  return value == nil and "" or tostring(value)
end

---@param self tanto.Sweep
---@param cell fun(value: any): string
---@return string[][] # with the heading first
local function cells(self, cell)
  local heading = {}
  for _, column in ipairs(self.columns) do
    heading[column] = column
  end
  local lines = {}
  for i = 0, #self do
    lines[i + 1] = {}
    for c, column in ipairs(self.columns) do
      lines[i + 1][c] = cell((self[i] or heading)[column])
    end
  end
  return lines
end

function Sweep:__tostring()
  local lines, widths = cells(self, show), {}
  for _, line in ipairs(lines) do
    for c, text in ipairs(line) do
      widths[c] = math.max(widths[c] or 0, utf8.len(text) or #text)
    end
  end
  local texts = {}
  for i, line in ipairs(lines) do
    for c, text in ipairs(line) do
      line[c] = (" "):rep(widths[c] - (utf8.len(text) or #text)) .. text:gsub("[\0-\31\127]", "?")
    end
    texts[i] = table.concat(line, "  ")
  end
  return table.concat(texts, "\n")
end

---A spreadsheet would run text that starts like a formula, so that gets an apostrophe.
---@param value any
---@return string
local function csv_cell(value)
  if math.type(value) == "float" then
    local short = tonumber(("%.15g"):format(value)) == value
    return ((short and "%.15g" or "%.17g"):format(value):gsub(",", "."))
  elseif type(value) ~= "string" then
    return show(value)
  end
  local text = value:gsub("^[=+%-@\t\r]", "'%0")
  return text:find '[",\r\n]' and '"' .. text:gsub('"', '""') .. '"' or text
end

---Gives the table as CSV, with a heading.
---@return string
function Sweep:to_csv()
  expect.instance(self, "self", "tanto.Sweep")
  local texts = {}
  for i, line in ipairs(cells(self, csv_cell)) do
    texts[i] = table.concat(line, ",") .. "\n"
  end
  return table.concat(texts)
end

---Plots column `y` against `x` as SVG, with a line for each setting of the other parameters.
---@param options tanto.PlotOptions?
---@return string
function Sweep:to_svg(options)
  expect.instance(self, "self", "tanto.Sweep")
  return require("tanto.report.plot").of(self, options, show)
end

---Writes the table to a .csv file, or the plot to an .svg file.
---@param path string
---@param options tanto.PlotOptions?
function Sweep:save(path, options)
  expect.instance(self, "self", "tanto.Sweep")
  local ending = expect.string(path, "the path"):lower():match "%.(%w+)$"
  if ending ~= "csv" and ending ~= "svg" then
    expect.refuse(path, "the path", "a name that ends in .csv or .svg")
  end
  require("tanto.files").write(path, ending == "csv" and self:to_csv() or self:to_svg(options))
end

---@param result any
---@return table<string, any>
local function measures_of(result)
  local class = expect.class_of(result)
  if class == "tanto.Tensor" and result:report() then
    return measures_of(result:report())
  elseif class == "tanto.Report" then
    local measures = { modelled_cycles = result.cycles }
    for _, name in ipairs(COUNTS) do
      measures[name] = result[name]
    end
    return measures
  elseif PLAIN[type(result)] then
    return { value = result }
  elseif result ~= nil and (class or type(result) ~= "table") then
    expect.refuse(result, "an experiment's result", "a number, a table, a report or an op's result")
  end
  return result or {}
end

---@param self tanto.Sweep
---@param point table<string, any>
---@param measures table<string, any>
---@param is_column table<string, boolean>
local function add_row(self, point, measures, is_column)
  for name, value in pairs(measures) do
    expect.string(name, "a measure's name")
    if not PLAIN[type(value)] then
      expect.refuse(value, "the measure " .. name, "a number, a string or a boolean")
    elseif point[name] ~= nil and point[name] ~= value then
      expect.fail("'%s' is both a parameter and a measure: rename one", name)
    end
  end
  for _, name in ipairs(expect.keys(measures)) do
    if not is_column[name] then
      self.columns[#self.columns + 1], is_column[name] = name, true
    end
    point[name] = measures[name]
  end
  self[#self + 1] = point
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
---It may return a number, a table of named measures, a report, an op's result, or nil to skip.
---@param lists table<string, (number|string|boolean)[]> they nest in the order of their names
---@param experiment fun(point: table<string, any>): any
---@return tanto.Sweep
function sweep.run(lists, experiment, ...)
  expect.no_options("sweep", ...)
  local is_column = {}
  for name, values in pairs(expect.table(lists, "the parameters")) do
    is_column[expect.string(name, "a parameter's name")] = true
    check_values(values, name)
  end
  if type(experiment) ~= "function" then
    expect.refuse(experiment, "the experiment", "a function")
  end
  local names = expect.keys(lists)
  local self = setmetatable({ parameters = names, columns = expect.keys(lists) }, Sweep)
  local chosen = {}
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
    local result = experiment(point)
    if result ~= nil then
      add_row(self, row, measures_of(result), is_column)
    end
  end
  visit(1)
  return self
end

return sweep
