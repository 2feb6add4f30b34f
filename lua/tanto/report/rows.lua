-- A table of results: as text, as CSV and as a plot.
local expect = require "tanto.util.expect"

local rows = {}

---Rows of results, which print as a table.
---@class tanto.Sweep
---@field [integer] table<string, number|string|boolean> a row for each run, or for each op
---@field parameters string[] The names of the columns that are parameters.
---@field columns string[] The names of all columns: the parameters, and then the measures.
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
      text = self.columns[c] == "failure" and text:match "^[^\n]*" or text
      line[c], widths[c] = text, math.max(widths[c] or 0, utf8.len(text) or #text)
    end
  end
  local texts = {}
  for i, line in ipairs(lines) do
    for c, text in ipairs(line) do
      local padding = (" "):rep(widths[c] - (utf8.len(text) or #text))
      line[c] = (self.columns[c] == "failure" and "" or padding) .. text:gsub("[\0-\31\127]", "?")
    end
    texts[i] = table.concat(line, "  "):gsub(" +$", "")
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

---@param parameters string[]
---@return tanto.Sweep # with no rows, and no other columns yet
function rows.new(parameters)
  return setmetatable({ parameters = parameters, columns = { table.unpack(parameters) } }, Sweep)
end

require("tanto.core").dsl.keep_callers(Sweep)

return rows
