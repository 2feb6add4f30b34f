-- Times work beside its baseline. The repeats are interleaved, so that both meet the same machine.
local baselines = require "baselines"
local tanto = require "tanto"

local measure = {}

---@param times number[]
---@return number
function measure.median(times)
  table.sort(times)
  return times[(#times + 1) // 2]
end

---@param work fun()
---@param baseline fun()
---@param repeats integer?
---@return number work the median, in seconds
---@return number baseline
function measure.pair(work, baseline, repeats)
  local times = { {}, {} }
  for lap = -2, repeats or 21 do
    for i, action in ipairs { work, baseline } do
      local start = tanto.clock()
      action()
      if lap > 0 then
        times[i][lap] = tanto.clock() - start
      end
    end
  end
  return measure.median(times[1]), measure.median(times[2])
end

---@param case { name: string, baseline_name: string, target: number }
---@param work number in seconds
---@param baseline number
function measure.report(case, work, baseline)
  local verdict = work / baseline <= case.target and "met" or "MISSED"
  local line = "%-36s %9.3f ms  %-22s %8.3f ms  %6.3fx  (target %.3gx: %s)"
  print(
    line:format(
      case.name,
      work * 1e3,
      case.baseline_name,
      baseline * 1e3,
      work / baseline,
      case.target,
      verdict
    )
  )
end

---@param case { name: string, work: fun(), baseline_name: string, baseline: fun(), target: number, repeats: integer? }
function measure.ratio(case)
  measure.report(case, measure.pair(case.work, case.baseline, case.repeats))
end

local to, from

---The usual baseline: a memcpy of 32 MiB on one thread.
function measure.memcpy()
  to, from = to or baselines.buffer(32 << 20), from or baselines.buffer(32 << 20)
  baselines.copy(to, from)
end

return measure
