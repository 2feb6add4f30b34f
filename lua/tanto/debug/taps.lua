-- The pages that were pushed to the tapped pipes.
local expect = require "tanto.util.expect"
local notes = require "tanto.report.inspect.notes"
local stopped = require "tanto.report.inspect.core"

local LONGEST_NAME = 63

---One pipe of one core in one launch.
---@class tanto.Tapped
---@field key string|integer
---@field launch integer the launch's number, from 1
---@field x integer
---@field y integer
---@field rank integer the core's position in the split's order
---@field pipe table as a stopped core describes it
---@field pieces string[]

---@class tanto.Taps
---@field keys (string|integer)[] the names and indices that were asked for
---@field list tanto.Tapped[] in order
---@field open table<integer, tanto.Tapped[]> the taps of the last launch, by core and pipe index
---@field known table<string, true> the names of all the pipes so far, for error messages
local Taps = {}
Taps.__index = Taps

---@param which any
---@return string|integer
local function key_of(which)
  if expect.class_of(which) == "tanto.Pipe" then
    return which:index()
  elseif type(which) ~= "string" and math.type(which) ~= "integer" then
    expect.refuse(which, "a tap", "a pipe's name, its index or a Pipe")
  end
  return which
end

---@param pipes any[]
---@return tanto.Taps
function Taps.new(pipes)
  local keys, seen = {}, {}
  for _, which in ipairs(pipes) do
    local key = key_of(which)
    keys[#keys + 1], seen[key] = not seen[key] and key or nil, true
  end
  return setmetatable({ keys = keys, list = {}, open = {}, known = {} }, Taps)
end

---@param debugger tanto.Debugger
function Taps:collect(debugger)
  for pages, core, index in debugger.tapped, debugger do
    for _, tapped in ipairs(self.open[core << 8 | index] or {}) do
      table.insert(tapped.pieces, pages)
    end
  end
end

---Chooses the pipes to tap, at the start of a launch. Cores that the split leaves out come last, row by row.
---@param debugger tanto.Debugger
---@param launch integer
---@param split tanto.Split?
function Taps:choose(debugger, launch, split)
  self:collect(debugger)
  local remains <close>, text = debugger:remains()
  local ranks, found, chosen = {}, {}, {}
  for rank, share in ipairs(split and split.shares or {}) do
    ranks[share.y << 8 | share.x] = rank
  end
  self.open = {}
  for _, core in ipairs(remains and notes.read(text).cores) do
    local rank = ranks[core.y << 8 | core.x] or 1 << 16 | core.index
    for _, pipe in ipairs(core.pipes) do
      self.known[pipe.name and ("'%s'"):format(pipe.name) or tostring(pipe.index)] = true
      for _, key in ipairs(self.keys) do
        if key == pipe.index or type(key) == "string" and key:sub(1, LONGEST_NAME) == pipe.name then
          local tapped = { key = key, launch = launch, x = core.x, y = core.y, rank = rank }
          tapped.pipe, tapped.pieces, found[#found + 1] = pipe, {}, tapped
          local place = core.index << 8 | pipe.index
          self.open[place] = { tapped, table.unpack(self.open[place] or {}) }
          table.move({ core.index, pipe.index }, 1, 2, #chosen + 1, chosen)
        end
      end
    end
  end
  table.sort(found, function(a, b)
    return a.rank < b.rank
  end)
  table.move(found, 1, #found, #self.list + 1, self.list)
  debugger:tap(chosen)
end

---@param key string|integer
---@return tanto.Tapped[] # at least one
function Taps:all_of(key)
  local found = {}
  for _, tapped in ipairs(self.list) do
    found[#found + 1] = tapped.key == key and tapped or nil
  end
  if not found[1] then
    local known = next(self.known) and table.concat(expect.keys(self.known), ", ") or "none"
    expect.fail("no launch had a pipe %s to tap: their pipes are %s", expect.show(key), known)
  end
  return found
end

---@param a table
---@param b table
---@return boolean
local function are_alike(a, b)
  return a.format == b.format
    and a.page_bytes == b.page_bytes
    and a.tile[1] == b.tile[1]
    and a.tile[2] == b.tile[2]
end

---@param which any
---@param x any
---@param y any
---@param options any
---@return tanto.Tensor
function Taps:tensor(which, x, y, options)
  if type(x) == "table" and y == nil and options == nil then
    x, options = nil, x
  end
  options = expect.options(options, "the options", { "layout", "launch" })
  local key, has_core = key_of(which), x ~= nil or y ~= nil
  local launch = options.launch and expect.integer(options.launch, "launch", 1)
  if has_core then
    x, y = expect.integer(x, "x", 0), expect.integer(y, "y", 0)
  end
  local is_asked_for = false
  for _, own in ipairs(self.keys) do
    is_asked_for = is_asked_for or own == key
  end
  if not is_asked_for then
    expect.fail("%s was not tapped: name it in the option taps", expect.show(key))
  end

  local first, pieces = nil, {}
  for _, tapped in ipairs(self:all_of(key)) do
    if
      (not has_core or tapped.x == x and tapped.y == y)
      and (launch or tapped.launch) == tapped.launch
    then
      first = first or tapped
      if not are_alike(first.pipe, tapped.pipe) then
        expect.fail(
          "the pages of %s on core (%d,%d) in launch %d differ in format or size from those on "
            .. "core (%d,%d) in launch %d: choose a core, or the option launch",
          expect.show(key),
          tapped.x,
          tapped.y,
          tapped.launch,
          first.x,
          first.y,
          first.launch
        )
      end
      table.move(tapped.pieces, 1, #tapped.pieces, #pieces + 1, pieces)
    end
  end
  if not first then
    local core = has_core and (" on core (%d,%d)"):format(x, y) or ""
    expect.fail(
      "there was no pipe %s%s%s",
      expect.show(key),
      core,
      launch and " in launch " .. launch or ""
    )
  end
  return stopped.pages_as_tensor(
    first --[[@as tanto.Tapped]].pipe,
    table.concat(pieces),
    options.layout
  )
end

return Taps
