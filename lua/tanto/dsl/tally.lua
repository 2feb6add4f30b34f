-- Facts about launches that recordings, sweeps and debuggers need, and that reports lack.
local tally = {
  ---The op that is running, if any.
  ---@type string?
  op = nil,
  ---While a recording is open, it hears of each op's launch.
  ---@type fun(op: string, report: tanto.Report)?
  listener = nil,
  ---The split of the launch that is being made, for a debugger.
  ---@type tanto.Split?
  split = nil,
  ---The fields that a launch's table added to its report.
  ---@type table<tanto.Report, table<string, any>>
  added = setmetatable({}, { __mode = "k" }),
}

---@param report tanto.Report
---@param added table<string, any>
function tally.add(report, added)
  tally.added[report] = next(added) and added
  if tally.listener and tally.op then
    tally.listener(tally.op, report)
  end
end

return tally
