-- Records launches into a trace and a page. The flags --trace and --report do this for a whole run.
local core = require "tanto.core"
local expect = require "tanto.util.expect"
local report = require "tanto.report"
local rows = require "tanto.report.rows"
local tally = require "tanto.dsl.tally"

local BYTES = { "noc_bytes", "dram_read_bytes", "dram_written_bytes" }
local SUMS = { "launches", "modelled_cycles", table.unpack(BYTES) }

local record = {}

---The open recordings. A state can have only one recorder, so they all share it.
---@type table<tanto.Recording, true>
local open = setmetatable({}, { __mode = "k" })

---@class tanto.Recording
---@field package recorder tanto.Recorder? nil once the recording is closed
---@field package owns_recorder boolean
---@field package has_page boolean
---@field package offsets table<string, integer> what to add to the recorder's sums to get its own
---@field package by_op table<string, table<string, integer>>
local Recording = { __name = "tanto.Recording" }
Recording.__index = Recording

---@param recording tanto.Recording
---@return table<string, integer> # over all its launches so far
local function sums_of(recording)
  local sums = recording.recorder and recording.recorder:sums() or {}
  for _, name in ipairs(SUMS) do
    sums[name] = (sums[name] or 0) + (recording.offsets[name] or 0)
  end
  return sums
end

---Keeps the recording's sums, and from now on adds the launches of this recorder to them.
---@param recording tanto.Recording
---@param recorder tanto.Recorder?
local function count_with(recording, recorder)
  local offsets = sums_of(recording)
  for name, earlier in pairs(recorder and recorder:sums() or {}) do
    offsets[name] = offsets[name] - earlier
  end
  recording.recorder, recording.offsets = recorder, offsets
end

---Recordings may close in any order, so those that outlast the recorder's owner need a new one.
local function replace_recorder()
  local heir = next(open)
  if heir then
    local recorder = core.Recorder()
    heir.owns_recorder = true
    for recording in pairs(open) do
      count_with(recording, recorder)
    end
  end
end

---Ends the recording, and writes its trace and its page. It does not wait for queued launches.
function Recording:close()
  expect.instance(self, "self", "tanto.Recording")
  open[self] = nil
  tally.listener = next(open) and tally.listener or nil
  local recorder <close> = self.owns_recorder and self.recorder
  if not recorder then
    return count_with(self, nil)
  end
  local traced, failure = pcall(recorder.stop, recorder)
  count_with(self, nil)
  replace_recorder()
  if self.has_page then
    recorder:write_page(report.page(recorder:launches()))
  end
  if not traced then
    core.rethrow(failure)
  end
end
Recording.__close = Recording.close

---Returns a table of results with a row for each op: its launches, modelled cycles and bytes.
---The op with the most cycles comes first. Launches outside any op are in the row "launch".
---@return tanto.Sweep
function Recording:totals(...)
  expect.no_options("totals", ...)
  expect.instance(self, "self", "tanto.Recording")
  ---@type tanto.Sweep, table<string, any>
  local totals, rest = rows.new { "op" }, { op = "launch" }
  table.move(SUMS, 1, #SUMS, 2, totals.columns)
  for name, sum in pairs(sums_of(self)) do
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

---@param op string
---@param launched tanto.Report
local function add_launch(op, launched)
  for recording in pairs(open) do
    local sums = recording.by_op[op] or { launches = 0, modelled_cycles = 0 }
    sums.launches = sums.launches + 1
    sums.modelled_cycles = sums.modelled_cycles + (launched.cycles or 0)
    for _, name in ipairs(BYTES) do
      sums[name] = (sums[name] or 0) + launched[name]
    end
    recording.by_op[op] = sums
  end
end

---Starts a recording, which profiles every launch until it is closed. The recording adds up `totals`
---for each op, and can write a Chrome trace and an HTML page.
---@param paths { trace: string?, report: string? }? the files for the trace and the page
---@return tanto.Recording
function record.start(paths)
  paths = expect.options(paths, "the files to record into", { "trace", "report" })
  if paths.trace ~= nil and paths.trace == paths.report then
    expect.fail "the trace and the page need different files"
  end
  local outer = not next(paths) and next(open)
  local recording = setmetatable(
    { owns_recorder = not outer, has_page = paths.report ~= nil, offsets = {}, by_op = {} },
    Recording
  )
  count_with(recording, outer and outer.recorder or core.Recorder(paths.trace, paths.report))
  open[recording], tally.listener = true, add_launch
  return recording
end

core.dsl.keep_callers(Recording)

return record
