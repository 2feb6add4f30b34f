-- A sweep as a line plot in SVG.
local expect = require "tanto.util.expect"

local plot = {}

---@class tanto.PlotOptions : tanto.Keys
---@field along string? If x is a measure, the parameter that changes along each line.
---@field x string? The column on the horizontal axis. The default is the parameter with the most values.
---@field y string? The column on the vertical axis. The default is `modelled_cycles`, or else the first measure.
---@field title string? The plot's title.
---@field log_x boolean? Makes the x axis logarithmic. The default is true if the values span a factor of 16.
---@field log_y boolean? Makes the y axis logarithmic.

local LEFT, RIGHT, TOP, BOTTOM, LEGEND_ROW = 72, 560, 48, 372, 20
local OPTIONS = { "x", "y", "along", "title", "log_x", "log_y" }
local COLOURS = { "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555" }
local DASHES = { "none", "6 4", "2 3", "9 3 2 3" }

---@param text string
---@return string
local function escape(text)
  local entities = { ["<"] = "&lt;", [">"] = "&gt;", ["&"] = "&amp;" }
  local _, bad = utf8.len(text)
  while bad do
    text = text:sub(1, bad - 1) .. "\u{FFFD}" .. text:sub(bad + 1)
    _, bad = utf8.len(text, bad)
  end
  return (text:gsub("[\0-\31]", " "):gsub("\xEF\xBF[\xBE\xBF]", " "):gsub("[<>&]", entities))
end

---@param value any
---@return boolean
local function is_finite(value)
  return type(value) == "number" and math.abs(value) < math.huge
end

---@param rows table[]
---@param column string
---@return any[] values in the order of their first use
---@return table<any, integer> position
local function distinct(rows, column)
  local values, position = {}, {}
  for _, row in ipairs(rows) do
    local value = row[column]
    if value ~= nil and value == value and not position[value] then
      values[#values + 1], position[value] = value, #values + 1
    end
  end
  return values, position
end

---@param low number
---@param high number
---@return number[]
local function linear_ticks(low, high)
  local rough = (high > low and high - low or 1) / 5
  local unit = 10 ^ math.floor(math.log(rough, 10))
  local step = unit * (rough > 5 * unit and 10 or rough > 2 * unit and 5 or rough > unit and 2 or 1)
  local ticks, first = {}, math.floor(low / step)
  for i = first, math.max(first + 1, math.ceil(high / step)) do
    ticks[#ticks + 1] = i * step
  end
  return ticks
end

---@param low number
---@param high number
---@return number[]
local function log_ticks(low, high)
  local base = high / low > 1024 and 10 or 2
  local ticks, first = {}, math.floor(math.log(low, base))
  for power = first, math.max(first + 1, math.ceil(math.log(high, base))) do
    ticks[#ticks + 1] = base ^ power
  end
  return ticks
end

---An axis of anything but numbers has evenly spaced categories.
---@param rows table[]
---@param column string
---@param logarithmic boolean?
---@return any[] ticks
---@return fun(value: any): number # from 0 to 1
local function axis(rows, column, logarithmic)
  local values, position = distinct(rows, column)
  local low, high = math.huge, -math.huge
  for _, value in ipairs(values) do
    if not is_finite(value) then
      return values,
        function(category)
          return (position[category] - 0.5) / #values
        end
    end
    low, high = math.min(low, value), math.max(high, value)
  end
  if logarithmic == nil then
    logarithmic = low > 0 and high / low >= 16
  elseif logarithmic and low <= 0 then
    expect.fail("%s has the value %s, which a logarithmic axis cannot show", column, low)
  end
  local ticks = logarithmic and log_ticks(low, high)
    or linear_ticks(math.min(low, 0), math.max(high, 0))
  local scale = logarithmic and math.log or tonumber
  return ticks,
    function(value)
      return (scale(value) - scale(ticks[1])) / (scale(ticks[#ticks]) - scale(ticks[1]))
    end
end

---The parameter with the most values picks a line's colour, and the next its dashes.
---@param rows table[]
---@param varying string[]
---@param show fun(value: any): string
---@return { label: string, style: string, colour: string, rows: table[] }[]
local function series_of(rows, varying, show)
  local series, by_label = {}, {}
  local _, colours = distinct(rows, varying[1])
  local _, dashes = distinct(rows, varying[2])
  for _, row in ipairs(rows) do
    local parts = {}
    for i, name in ipairs(varying) do
      parts[i] = name .. " = " .. show(row[name])
    end
    local label = table.concat(parts, ", ")
    if not by_label[label] then
      local shade = #varying > 2 and #series + 1 or colours[row[varying[1]]] or 1
      local colour = COLOURS[(shade - 1) % #COLOURS + 1]
      local dash = DASHES[((dashes[row[varying[2]]] or 1) - 1) % #DASHES + 1]
      local style = ('fill="none" stroke-width="2" stroke="%s" stroke-dasharray="%s"'):format(
        colour,
        dash
      )
      by_label[label] = { label = label, style = style, colour = colour, rows = {} }
      series[#series + 1] = by_label[label]
    end
    table.insert(by_label[label].rows, row)
  end
  return series
end

---@param results tanto.Sweep
---@param options tanto.PlotOptions
---@return string x
---@return string y
local function choose_columns(results, options)
  local x, y = results.parameters[1], results.columns[#results.parameters + 1]
  for _, name in ipairs(results.parameters) do
    x = #distinct(results, name) > #distinct(results, x) and name or x
  end
  for _, name in ipairs(results.columns) do
    y = name == "modelled_cycles" and name or y
  end
  return expect.one_of(options.x or x, "the column x", results.columns),
    expect.one_of(options.y or y, "the column y", results.columns)
end

---@param results tanto.Sweep
---@param options any
---@param show fun(value: any): string
---@return string
function plot.of(results, options, show)
  options = expect.options(options, "the plot's options", OPTIONS)
  local x, y = choose_columns(results, options)
  local along = options.along and expect.one_of(options.along, "along", results.parameters) or x
  local rows, varying = {}, {}
  for _, row in ipairs(results) do
    rows[#rows + 1] = row[x] ~= nil and row[x] == row[x] and is_finite(row[y]) and row or nil
  end
  if #rows == 0 then
    expect.fail("there is nothing to plot: no row has a number for %s", y)
  end
  for _, name in ipairs(results.parameters) do
    varying[#varying + 1] = name ~= x and name ~= along and #distinct(rows, name) > 1 and name
      or nil
  end
  table.sort(varying, function(a, b)
    local more = #distinct(rows, a) - #distinct(rows, b)
    return more > 0 or more == 0 and a < b
  end)
  local x_ticks, x_share = axis(rows, x, options.log_x)
  local y_ticks, y_share = axis(rows, y, options.log_y or false)
  local function across(value)
    return math.floor(LEFT + (RIGHT - LEFT) * x_share(value) + 0.5)
  end
  local function down(value)
    return math.floor(BOTTOM - (BOTTOM - TOP) * y_share(value) + 0.5)
  end

  local out = {}
  local function put(format, ...)
    out[#out + 1] = format:format(...)
  end
  local function text(left, top, anchor, words, more)
    put(
      '<text x="%d" y="%d" text-anchor="%s"%s>%s</text>',
      left,
      top,
      anchor,
      more or "",
      escape(words)
    )
  end
  for _, tick in ipairs(x_ticks) do
    put('<path d="M%d %dV%d" stroke="#e4e4e4"/>', across(tick), TOP, BOTTOM)
    text(across(tick), BOTTOM + 18, "middle", show(tick))
  end
  for _, tick in ipairs(y_ticks) do
    put('<path d="M%d %dH%d" stroke="#e4e4e4"/>', LEFT, down(tick), RIGHT)
    text(LEFT - 8, down(tick) + 4, "end", show(tick))
  end
  local title = options.title and expect.string(options.title, "the title") or y .. " against " .. x
  text(LEFT, 28, "start", title, ' font-size="15" font-weight="bold"')
  text((LEFT + RIGHT) // 2, BOTTOM + 40, "middle", x)
  text(-(TOP + BOTTOM) // 2, 16, "middle", y, ' transform="rotate(-90)"')

  local series, width = series_of(rows, varying, show), math.max(RIGHT + 24, LEFT + 9 * #title)
  for i, line in ipairs(series) do
    table.sort(line.rows, function(a, b)
      return x_share(a[x]) < x_share(b[x])
    end)
    local points = {}
    for p, row in ipairs(line.rows) do
      points[p] = across(row[x]) .. "," .. down(row[y])
      put('<circle cx="%d" cy="%d" r="3" fill="%s"/>', across(row[x]), down(row[y]), line.colour)
    end
    put('<polyline points="%s" %s/>', table.concat(points, " "), line.style)
    if line.label ~= "" then
      put('<path d="M%d %dh28" %s/>', RIGHT + 20, TOP + LEGEND_ROW * i - 14, line.style)
      text(RIGHT + 56, TOP + LEGEND_ROW * i - 10, "start", line.label)
      width = math.max(width, RIGHT + 64 + 7 * #line.label)
    end
  end
  local height = math.max(BOTTOM + 56, TOP + LEGEND_ROW * (#series + 1))
  local head = '<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %d %d" '
    .. 'font-family="sans-serif" font-size="12">\n<rect width="100%%" height="100%%" fill="#fff"/>\n'
  return head:format(width, height, width, height) .. table.concat(out, "\n") .. "\n</svg>\n"
end

return plot
