-- Records launches into a trace and a page. The flags --trace and --report do this for a whole run.
local core = require "tanto.core"
local expect = require "tanto.util.expect"
local report = require "tanto.report"

local record = {}

---@class tanto.Recording
---@field recorder tanto.Recorder?
---@field has_page boolean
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
  if self.has_page then
    recorder:write_page(report.page(recorder:launches()))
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
  elseif paths.trace == paths.report then
    expect.fail "the trace and the page need different files"
  end
  local recorder = core.Recorder(paths.trace, paths.report)
  return setmetatable({ recorder = recorder, has_page = paths.report ~= nil }, Recording)
end

return record
