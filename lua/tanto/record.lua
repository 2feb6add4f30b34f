-- Records launches into a trace and a page. The flags --trace and --report do this for a whole run.
local core = require "tanto.core"
local expect = require "tanto.expect"
local files = require "tanto.files"
local report = require "tanto.report"

local record = {}

---@class tanto.Recording
---@field recorder tanto.Recorder?
---@field page string?
local Recording = { __name = "tanto.Recording" }
Recording.__index = Recording

---Ends the trace and writes the page. Launches that are still queued are not waited for.
function Recording:close()
  expect.instance(self, "self", "tanto.Recording")
  local recorder = self.recorder
  self.recorder = nil
  if not recorder then
    return
  end
  local traced, failure = pcall(recorder.stop, recorder)
  if self.page then
    files.write(self.page, report.page(recorder:launches()))
  end
  if not traced then
    error(failure, 0)
  end
end
Recording.__close = Recording.close

---Profiles every launch until the result is closed, into a Chrome trace, an HTML page or both.
---@param paths { trace: string?, report: string? }
---@return tanto.Recording
function record.start(paths)
  paths = expect.options(paths, "the files to record into", { "trace", "report" })
  if paths.trace == nil and paths.report == nil then
    expect.fail "a recording needs a file: give `trace`, `report` or both"
  end
  local page = paths.report ~= nil and expect.string(paths.report, "the page's path") or nil
  if page == paths.trace then
    expect.fail "the trace and the page need different files"
  end
  local recorder = core.start_recording(paths.trace)
  -- A page that cannot be written should fail now, and not after the work.
  local writable, failure = pcall(function()
    return page and files.write(page, report.page({}, 0))
  end)
  if not writable then
    recorder:stop()
    error(failure, 0)
  end
  return setmetatable({ recorder = recorder, page = page }, Recording)
end

return record
