-- Sets of cores as plain values, in logical coordinates. They need no program or device.
local expect = require "tanto.expect"
local lpeg = require "tanto.peg"

local MAX_COORDINATE = 63

local cores = {}

---@alias tanto.Range [integer, integer, integer, integer] x_start, y_start, x_end, y_end

---@class tanto.Cores
---@field ranges tanto.Range[] disjoint
---@field list { x: integer, y: integer }[] in row-major order
local Cores = { __name = "tanto.Cores" }
Cores.__index = Cores

-- "8x8" is a size. Otherwise ranges are joined by ";", and each is "x,y" or "x0-x1,y0-y1".
local grammar
do
  local space = lpeg.S " \t\r\n" ^ 0
  local number = space * (lpeg.R "09" ^ 1 / tonumber) * space
  local span = number
    * ("-" * number) ^ -1
    / function(first, last)
      return first, last or first
    end
  local range = span
    * ","
    * span
    / function(x_start, x_end, y_start, y_end)
      return { x_start, y_start, x_end, y_end }
    end
  local size = number
    * "x"
    * number
    / function(width, height)
      return { 0, 0, width - 1, height - 1 }
    end
  local item = size + range
  grammar = lpeg.Ct((item * (";" * item) ^ 0) ^ -1) * space * -1
end

---@param given any { x, y }, { x_start, y_start, x_end, y_end }, or a table with those names
---@return tanto.Range
local function read_range(given)
  expect.table(given, "a range of cores")
  local x, y = given.x_start or given.x or given[1], given.y_start or given.y or given[2]
  local range = { x, y, given.x_end or given[3] or x, given.y_end or given[4] or y }
  for i = 1, 4 do
    local low = i > 2 and range[i - 2] or 0
    range[i] =
      expect.integer(range[i], i % 2 == 1 and "a core's x" or "a core's y", low, MAX_COORDINATE)
  end
  return range
end

---@param value any
---@return table[]
local function given_ranges(value)
  if type(value) == "string" then
    return grammar:match(value)
      or expect.refuse(value, "a grid", 'like "8x8", "0-7,0-3" or "0-7,0; 0,1"')
  elseif type(value) == "userdata" and (getmetatable(value) or {}).__name == "tanto.Grid" then
    local ranges = {}
    for i = 1, value:range_count() do
      ranges[i] = value:range_at(i - 1)
    end
    return ranges
  elseif type(value) ~= "table" then
    expect.refuse(value, "a grid", "a string, a list of ranges or a Grid")
  end
  return (type(value[1]) == "table" or next(value) == nil) and value or { value }
end

---@param value any a string, a range, a list of ranges, a Grid or a set of cores
---@return tanto.Cores
function cores.of(value)
  if getmetatable(value) == Cores then
    return value
  end
  local ranges, list, seen = {}, {}, {}
  for i, given in ipairs(given_ranges(value)) do
    ranges[i] = read_range(given)
    for y = ranges[i][2], ranges[i][4] do
      for x = ranges[i][1], ranges[i][3] do
        if seen[y << 8 | x] then
          expect.fail("core (%d,%d) is in two ranges of one grid", x, y)
        end
        seen[y << 8 | x], list[#list + 1] = true, { x = x, y = y }
      end
    end
  end
  table.sort(list, function(a, b)
    return a.y < b.y or a.y == b.y and a.x < b.x
  end)
  return setmetatable({ ranges = ranges, list = list }, Cores)
end

---@param value any
---@return tanto.Range[]
function cores.ranges_of(value)
  return cores.of(value).ranges
end

---Joins cores into runs along x, and equal runs of neighbouring rows into rectangles.
---@param list { x: integer, y: integer }[] in row-major order
---@return tanto.Cores
function cores.from_list(list)
  local runs, ranges = {}, {}
  for _, core in ipairs(list) do
    local run = runs[#runs]
    if run and run[2] == core.y and run[3] == core.x - 1 then
      run[3] = core.x
    else
      runs[#runs + 1] = { core.x, core.y, core.x, core.y }
    end
  end
  for _, run in ipairs(runs) do
    local above = ranges[#ranges]
    if above and above[1] == run[1] and above[3] == run[3] and above[4] == run[2] - 1 then
      above[4] = run[2]
    else
      ranges[#ranges + 1] = run
    end
  end
  return cores.of(ranges)
end

---@param first integer counted from 1, in row-major order
---@param last integer
---@return tanto.Cores
function Cores:slice(first, last)
  return cores.from_list(table.move(self.list, first, last, 1, {}))
end

function Cores:__len()
  return #self.list
end

function Cores:__tostring()
  local function span(first, last)
    return first == last and first or first .. "-" .. last
  end
  local parts = {}
  for i, range in ipairs(self.ranges) do
    parts[i] = span(range[1], range[3]) .. "," .. span(range[2], range[4])
  end
  return table.concat(parts, "; ")
end

return cores
