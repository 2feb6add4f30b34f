-- Sets of cores as plain values, in logical coordinates. They need no program, and never change.
local device = require "tanto.util.device"
local expect = require "tanto.util.expect"
local lpeg = require "tanto.util.peg"
local memo = require "tanto.util.memo"

local MAX_COORDINATE = 63

local cores = {}

---@alias tanto.Range [integer, integer, integer, integer] x_start, y_start, x_end, y_end

-- Internal fields: `ranges` are disjoint, `list` is in row-major order, `text` is what the set prints
-- as, and the keys of `members` are `y << 8 | x`.

---A set of cores. The operators +, - and & give the union, the difference and the intersection.
---@class tanto.Cores
---@field ranges tanto.Range[]
---@field list { x: integer, y: integer }[]
---@field text string
---@field members table<integer, boolean>
---@field slices table<integer, tanto.Cores>
---@operator add(any): tanto.Cores
---@operator sub(any): tanto.Cores
---@operator band(any): tanto.Cores
---@operator len: integer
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
      if width == 0 or height == 0 then
        expect.fail 'a grid\'s size is at least "1x1", and the empty grid is ""'
      end
      return { 0, 0, width - 1, height - 1 }
    end
  local item = size + range
  grammar = lpeg.compiled(lpeg.Ct((item * (";" * item) ^ 0) ^ -1) * space * -1)
end

local RANGE_KEYS = { "x_start", "y_start", "x_end", "y_end" }

---A share of a split stands for its core, so a table with `x` may have any other field.
---@param given any { x, y }, { x_start, y_start, x_end, y_end }, or a table with those names
---@return tanto.Range
local function read_range(given)
  local what = "a range of cores"
  if expect.table(given, what)[1] ~= nil then
    if #expect.list(given, what) ~= 2 and #given ~= 4 then
      expect.fail("%s is { x, y } or two corners, but this one has %d values", what, #given)
    end
  elseif given.x == nil then
    expect.options(given, what, RANGE_KEYS)
  end
  local x, y = given.x_start or given.x or given[1], given.y_start or given.y or given[2]
  local range = { x, y, given.x_end or given[3] or x, given.y_end or given[4] or y }
  for i = 1, 4 do
    range[i] =
      expect.integer(range[i], i % 2 == 1 and "a core's x" or "a core's y", 0, MAX_COORDINATE)
  end
  if range[3] < range[1] or range[4] < range[2] then
    expect.fail("the range from (%d,%d) to (%d,%d) ends before it starts", table.unpack(range))
  end
  return range
end

---@param value any
---@return table[]
local function given_ranges(value)
  if type(value) == "string" then
    local ranges = grammar:match(value)
    if not ranges then
      expect.refuse(value, "a grid", 'like "8x8", "0-7,0-3" or "0-7,0; 0,1"')
    end
    return ranges
  elseif expect.class_of(value) == "tanto.Grid" then
    local ranges = {}
    for i = 1, value:range_count() do
      ranges[i] = value:range_at(i - 1)
    end
    return ranges
  elseif type(value) ~= "table" or expect.class_of(value) then
    expect.refuse(value, "a grid", "a string, a list of ranges or a Grid")
  end
  local is_list = type(value[1]) == "table" or next(value) == nil
  return is_list and expect.list(value, "the ranges of a grid") or { value }
end

---@param ranges tanto.Range[]
---@return string
local function spell(ranges)
  local function span(first, last)
    return first == last and first or first .. "-" .. last
  end
  local parts = {}
  for i, range in ipairs(ranges) do
    parts[i] = span(range[1], range[3]) .. "," .. span(range[2], range[4])
  end
  return table.concat(parts, "; ")
end

---@param ranges tanto.Range[]
---@return tanto.Cores
local function from_ranges(ranges)
  local list, members = {}, {}
  for _, range in ipairs(ranges) do
    for y = range[2], range[4] do
      for x = range[1], range[3] do
        if members[y << 8 | x] then
          expect.fail("core (%d,%d) is in two ranges of one grid", x, y)
        end
        members[y << 8 | x], list[#list + 1] = true, { x = x, y = y }
      end
    end
  end
  table.sort(list, function(a, b)
    return a.y < b.y or a.y == b.y and a.x < b.x
  end)
  local set = { ranges = ranges, list = list, members = members, text = spell(ranges), slices = {} }
  return setmetatable(set, Cores)
end

local known = memo.new(256)

---Makes a set of cores from a string such as "8x8" or "0-7,0-3; 0,4", a list of ranges or a Grid.
---@param value any the grid, in any of those forms
---@return tanto.Cores
function cores.of(value)
  if getmetatable(value) == Cores then
    return value
  end
  local set = type(value) == "string" and known:get(value)
  if set then
    return set
  end
  local ranges = {}
  for i, given in ipairs(given_ranges(value)) do
    ranges[i] = read_range(given)
  end
  local text = spell(ranges)
  set = known:get(text) or known:put(text, from_ranges(ranges))
  return type(value) == "string" and known:put(value, set) or set
end

---@param on tanto.Device
---@return tanto.Cores # all its workers
function cores.of_device(on)
  return cores.of(("%dx%d"):format(on:worker_grid_size()))
end

---@param value any
---@return tanto.Range[]
function cores.ranges_of(value)
  return cores.of(value).ranges
end

---Joins cores into runs along x, and equal runs of neighbouring rows into rectangles.
---@param places integer[] each `y << 8 | x`
---@return tanto.Cores
local function join(places)
  local runs, ranges, open = {}, {}, {}
  table.sort(places)
  for _, place in ipairs(places) do
    local run, x, y = runs[#runs], place & 255, place >> 8
    if run and run[2] == y and run[3] == x - 1 then
      run[3] = x
    else
      runs[#runs + 1] = { x, y, x, y }
    end
  end
  for _, run in ipairs(runs) do
    local above = open[run[1] << 8 | run[3]]
    if above and above[4] == run[2] - 1 then
      above[4] = run[2]
    else
      ranges[#ranges + 1], open[run[1] << 8 | run[3]] = run, run
    end
  end
  return cores.of(ranges)
end

local joined = memo.new(64)

---@param list { x: integer, y: integer }[] in any order
---@return tanto.Cores
function cores.from_list(list)
  local places = {}
  for i = 1, #list do
    places[i] = list[i].y << 8 | list[i].x
  end
  local key = ("I2"):rep(#places):pack(table.unpack(places))
  return joined:get(key) or joined:put(key, join(places))
end

---@param value any
---@return tanto.Cores
local function check(value)
  return getmetatable(value) == Cores and value or expect.refuse(value, "self", "a set of cores")
end

---Returns the set of the cores from position `first` to `last`, in row-major order.
---@param first integer from 1
---@param last integer which is included
---@return tanto.Cores
function Cores:slice(first, last)
  first = expect.integer(first, "the first core", 1, #check(self).list + 1)
  last = expect.integer(last, "the last core", 0, #self.list)
  local key = first << 16 | last
  self.slices[key] = self.slices[key] or cores.from_list(table.move(self.list, first, last, 1, {}))
  return self.slices[key]
end

---Returns whether the core with these logical coordinates is in the set.
---@param x integer
---@param y integer
---@return boolean
function Cores:contains(x, y)
  x, y = expect.integer(x, "a core's x", 0), expect.integer(y, "a core's y", 0)
  return check(self).members[y << 8 | x] == true and x <= MAX_COORDINATE
end

---Iterates over each core's x and y, in row-major order.
---@return fun(): integer?, integer?
function Cores:each()
  local list, at = check(self).list, 0
  return function()
    at = at + 1
    if list[at] then
      return list[at].x, list[at].y
    end
  end
end

---@class tanto.Rectangle
---@field x_start integer
---@field y_start integer
---@field x_end integer
---@field y_end integer
---@field count integer the workers in it

---Returns the set as a list of rectangles in the NoC's coordinates, which a multicast takes.
---@param on tanto.Device? the default device if nil
---@return tanto.Rectangle[]
function Cores:physical(on)
  on = on == nil and device.default() or expect.instance(on, "the device", "tanto.Device")
  local rectangles = {}
  for i, range in ipairs(cores.from_list(check(self).list).ranges) do
    local box = { count = (range[3] - range[1] + 1) * (range[4] - range[2] + 1) }
    box.x_start, box.y_start = on:worker_core_from_logical_core(range[1], range[2])
    box.x_end, box.y_end = on:worker_core_from_logical_core(range[3], range[4])
    rectangles[i] = box
  end
  return rectangles
end

---@param from any
---@param other any
---@param inside boolean whether to keep the cores that are in `other`, or those that are not
local function filter(from, other, inside)
  local kept, members = {}, cores.of(other).members
  for _, core in ipairs(cores.of(from).list) do
    kept[#kept + 1] = (members[core.y << 8 | core.x] == true) == inside and core or nil
  end
  return kept
end

function Cores.__add(a, b)
  local list, more = cores.of(a).list, filter(b, a, false)
  return cores.from_list(table.move(list, 1, #list, #more + 1, more))
end
Cores.__bor = Cores.__add

function Cores.__sub(a, b)
  return cores.from_list(filter(a, b, false))
end

function Cores.__band(a, b)
  return cores.from_list(filter(a, b, true))
end

function Cores.__eq(a, b)
  return getmetatable(a) == getmetatable(b) and #a == #b and #filter(a, b, false) == 0
end

function Cores:__len()
  return #self.list
end

function Cores:__tostring()
  return self.text
end

require("tanto.core").dsl.keep_callers(Cores)

return cores
