-- Records launches into a trace and a page. The flags --trace and --report do this for a whole run.
local core = require "tanto.core"
local expect = require "tanto.util.expect"
local report = require "tanto.report"
local rows = require "tanto.report.rows"
local tally = require "tanto.dsl.tally"

local BYTES = { "noc_bytes", "dram_read_bytes", "dram_written_bytes" }
local SUMS = { "launches", "modelled_cycles", table.unpack(BYTES) }

local record = {}
local open = setmetatable({}, { __mode = "v" }) -- `recording`: the one that has the state's recorder

---@class tanto.Recording
---@field recorder tanto.Recorder?
---@field has_page boolean
---@field outer_listener function? of the recording that this one lies within
---@field by_op table<string, table<string, integer>>
---@field sums table<string, integer>? of all its launches, once it is closed
local Recording = { __name = "tanto.Recording" }
Recording.__index = Recording

---Ends the trace and writes the page. Launches that are still queued are not waited for.
function Recording:close()
  expect.instance(self, "self", "tanto.Recording")
  local recorder <close> = self.recorder
  self.recorder = nil
  if not recorder then
    return
  end
  local traced, failure = pcall(recorder.stop, recorder)
  self.sums = recorder:sums()
  tally.listener = open.recording and open.recording.recorder and self.outer_listener or nil
  if self.has_page then
    recorder:write_page(report.page(recorder:launches()))
  end
  if not traced then
    core.rethrow(failure)
  end
end
Recording.__close = Recording.close

---Gives a row for each op, with its launches, modelled cycles and bytes; the dearest comes first.
---Launches outside any op are in the row "launch".
---@return tanto.Sweep
function Recording:totals(...)
  expect.no_options("totals", ...)
  expect.instance(self, "self", "tanto.Recording")
  ---@type tanto.Sweep, table<string, any>
  local totals, rest = rows.new { "op" }, { op = "launch" }
  table.move(SUMS, 1, #SUMS, 2, totals.columns)
  for name, sum in pairs(self.sums or self.recorder:sums()) do
    rest[name] = sum
  end
  for op, sums in pairs(self.by_op) do
    local row = { op = op } ---@type table<string, any>
    for name, sum in pairs(sums) do
      row[name], rest[name] = sum, rest[name] - sum
    end
    totals[#totals + 1] = row
  end
  totals[#totals + 1] = rest.launches > 0 and rest or nil
  table.sort(totals, function(a, b)
    return a.modelled_cycles > b.modelled_cycles
      or a.modelled_cycles == b.modelled_cycles and a.op < b.op
  end)
  return totals
end

---@param by_op table<string, table<string, integer>>
---@param outer function? that hears of the launches too
---@return fun(op: string, launched: tanto.Report)
local function adder(by_op, outer)
  return function(op, launched)
    if outer then
      outer(op, launched)
    end
    local sums = by_op[op] or { launches = 0, modelled_cycles = 0 }
    sums.launches, sums.modelled_cycles =
      sums.launches + 1, sums.modelled_cycles + (launched.cycles or 0)
    for _, name in ipairs(BYTES) do
      sums[name] = (sums[name] or 0) + launched[name]
    end
    by_op[op] = sums
  end
end

---Stands in for a recorder of its own, which a state cannot have beside another.
---@param outer tanto.Recording
---@return tanto.Recorder
local function part_of(outer)
  local before = assert(outer.recorder):sums()
  local function sums()
    local since = {}
    for name, sum in pairs(outer.sums or assert(outer.recorder):sums()) do
      since[name] = sum - before[name]
    end
    return since
  end
  return setmetatable({ sums = sums, stop = sums }, { __close = sums }) --[[@as tanto.Recorder]]
end

---Profiles every launch until the result is closed, for its `totals`, a Chrome trace or an HTML page.
---@param paths { trace: string?, report: string? }?
---@return tanto.Recording
function record.start(paths)
  paths = expect.options(paths, "the files to record into", { "trace", "report" })
  if paths.trace ~= nil and paths.trace == paths.report then
    expect.fail "the trace and the page need different files"
  end
  local outer = not next(paths) and open.recording and open.recording.recorder and open.recording
  local recording = setmetatable({
    recorder = outer and part_of(outer) or core.Recorder(paths.trace, paths.report),
    outer_listener = outer and tally.listener or nil,
    has_page = paths.report ~= nil,
    by_op = {},
  }, Recording)
  tally.listener, open.recording =
    adder(recording.by_op, recording.outer_listener), outer or recording
  return recording
end

return record
