-- Breakpoints and watches, and the lines and addresses that they stand for in each launch.
local cores = require "tanto.util.cores"
local expect = require "tanto.util.expect"

---A breakpoint has a `file` and a `line`, and a watch has a `watch`.
---@class tanto.Point
---@field text string
---@field number integer
---@field file string?
---@field line integer?
---@field watch "nan"|"finding"|"address"|nil
---@field x integer?
---@field y integer?
---@field address integer?

---@class tanto.Points
---@field list tanto.Point[]
---@field made integer how many points have been added, including the deleted ones
---@field cores tanto.Cores? where breakpoints and NaNs count; nil for all
---@field chosen integer[] the indices of those cores on the last launch's chip
---@field lines table<string, table<integer, true>> by file, the lines that have had code on those cores
local Points = {}
Points.__index = Points

---@return tanto.Points
function Points.new()
  return setmetatable({ list = {}, made = 0, lines = {} }, Points)
end

---@param point table
---@return tanto.Point
function Points:add(point)
  self.made = self.made + 1
  point.number = self.made
  table.insert(self.list, point)
  return point
end

---@param text any
---@return tanto.Point
function Points:add_breakpoint(text)
  local file, digits = expect.string(text, "a breakpoint"):match "^(.+):(%d+)$"
  local line = math.tointeger(tonumber(digits))
  if not line then
    expect.refuse(text, "a breakpoint", 'a file and a line, such as "math.cpp:14"')
  end
  return self:add { text = text, file = file, line = line }
end

---@param watch any
---@return tanto.Point
function Points:add_watch(watch)
  if type(watch) ~= "table" then
    return self:add { text = watch, watch = expect.one_of(watch, "a watch", { "nan", "finding" }) }
  end
  watch = expect.options(watch, "a watch", { "x", "y", "address" })
  local point = { watch = "address" } ---@type table<string, any>
  for _, key in ipairs { "x", "y", "address" } do
    point[key] = expect.integer(watch[key], "a watch's " .. key, 0)
  end
  point.text = ("0x%x on core (%d,%d)"):format(point.address, point.x, point.y)
  return self:add(point)
end

---@param is_chosen fun(point: tanto.Point): boolean
---@return boolean # whether any point was removed
function Points:remove(is_chosen)
  local before = #self.list
  for i = before, 1, -1 do
    if is_chosen(self.list[i]) then
      table.remove(self.list, i)
    end
  end
  return #self.list < before
end

---@param path string
---@return string # with a slash before each of its parts, and no "." or ".." among them
local function parts_of(path)
  local parts = {}
  for part in path:gsub("^tanto:", "tanto:/"):gmatch "[^/]+" do
    if part == ".." then
      table.remove(parts)
    elseif part ~= "." then
      table.insert(parts, part)
    end
  end
  return "/" .. table.concat(parts, "/")
end

---Either path may leave out leading folders.
---@param a string
---@param b string
---@return boolean
local function is_same_file(a, b)
  a, b = parts_of(a), parts_of(b)
  return a:sub(-#b) == b or b:sub(-#a) == a
end

---@param debugger tanto.Debugger
---@param at { x: integer?, y: integer? }
---@param what string
---@return integer
local function index_of(debugger, at, what)
  local width, height = debugger:chip()
  if at.x >= width or at.y >= height then
    expect.fail(
      "%s has core (%d,%d), but the chip has %dx%d cores",
      what,
      at.x,
      at.y,
      width,
      height
    )
  end
  return at.y * width + at.x
end

---Notes which lines have code, at the start of a launch.
---@param debugger tanto.Debugger
function Points:learn(debugger)
  self.chosen = {}
  for i, at in ipairs((self.cores or cores.of(("%dx%d"):format(debugger:chip()))).list) do
    self.chosen[i] = index_of(debugger, at, "the option cores")
  end
  for file, line in debugger:lines(self.chosen):gmatch "([^\0]*)\0(%d+)\0" do
    self.lines[file] = self.lines[file] or {}
    self.lines[file][
      tonumber(line) --[[@as integer]]
    ] = true
  end
end

---@return string
function Points:where()
  return self.cores and (' on the cores "%s"'):format(self.cores) or ""
end

---@param point tanto.Point
---@return string? # why no launch so far could have stopped there
function Points:fault_of(point)
  if not point.file then
    local is_idle = point.watch == "nan" and self.cores and not next(self.lines)
    return is_idle and ("no kernel was launched%s to watch"):format(self:where()) or nil
  end
  local line, nearest = point.line, nil
  for file, lines in pairs(self.lines) do
    for other in pairs(is_same_file(file, point.file) and lines or {}) do
      -- The quarter breaks a tie in favour of the later line.
      if not nearest or math.abs(other - line - 0.25) < math.abs(nearest - line - 0.25) then
        nearest = other
      end
    end
  end
  if nearest then
    local text = "%s has no code to stop at%s: the nearest line with code is %d"
    return nearest ~= line and text:format(point.text, self:where(), nearest) or nil
  elseif not next(self.lines) then
    return ("no kernel was launched%s, so none has code from %s"):format(self:where(), point.file)
  end
  local text = "no kernel%s has code from %s: their files are %s"
  return text:format(self:where(), point.file, table.concat(expect.keys(self.lines), ", "))
end

---Hands the points to the debugger. The launch must be at a stop.
---@param debugger tanto.Debugger
function Points:apply(debugger)
  local lines, addresses, watches, l1_bytes = {}, {}, {}, select(3, debugger:chip())
  for _, point in ipairs(self.list) do
    for file, known in pairs(point.file and self.lines or {}) do
      if known[point.line] and is_same_file(file, point.file) then
        table.move({ file, point.line }, 1, 2, #lines + 1, lines)
      end
    end
    if point.address then
      table.insert(addresses, index_of(debugger, point, "a watch"))
      table.insert(addresses, expect.integer(point.address, "a watch's address", 0, l1_bytes - 1))
    end
    watches[point.watch or ""] = true
  end
  debugger:set(lines, addresses, self.chosen, watches.nan, watches.finding)
end

return Points
