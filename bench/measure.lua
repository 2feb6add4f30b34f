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

---@param is_met boolean
---@return string
function measure.verdict(is_met)
  return is_met and "met" or "MISSED"
end

---@class bench.Case
---@field name string
---@field baseline_name string?
---@field target number? the largest ratio that counts as met
---@field work fun()?
---@field baseline fun()?
---@field repeats integer?

---Prints a row for two figures.
---@param case bench.Case
---@param unit string
---@param work number
---@param baseline number
function measure.row(case, unit, work, baseline)
  local ratio, line = work / baseline, "%-36s %9.3f %s  %-22s %8.3f %s  %6.3fx"
  line = line:format(case.name, work, unit, case.baseline_name, baseline, unit, ratio)
  if case.target then
    line = line
      .. ("  (target %.3gx: %s)"):format(case.target, measure.verdict(ratio <= case.target))
  end
  print(line)
end

---Prints a row for two times, which are given in seconds.
---@param case bench.Case
---@param work number
---@param baseline number
function measure.report(case, work, baseline)
  measure.row(case, "ms", work * 1e3, baseline * 1e3)
end

---@param case bench.Case
function measure.ratio(case)
  measure.report(case, measure.pair(case.work, case.baseline, case.repeats))
end

local to, from

---As `ratio`, with a memcpy of 32 MiB on one thread as the baseline.
---@param case bench.Case
function measure.against_memcpy(case)
  to, from = to or baselines.buffer(32 << 20), from or baselines.buffer(32 << 20)
  case.baseline_name = "memcpy of 32 MiB"
  function case.baseline()
    baselines.copy(to, from)
  end
  measure.ratio(case)
end

---@param side integer
---@return fun(threads: integer?) # multiplies two squares with OpenBLAS, on two threads by default
function measure.sgemm(side)
  local bytes = 4 * side * side
  local a, b, c = baselines.buffer(bytes), baselines.buffer(bytes), baselines.buffer(bytes)
  return function(threads)
    baselines.sgemm(c, a, b, side, threads or 2)
  end
end

measure.SGEMM_NAME = "OpenBLAS " .. baselines.blas_kernel()

---The end of a script that prints the peak resident memory of its process, in MB.
measure.PRINT_PEAK = [[

  print(io.open("/proc/self/status"):read("a"):match "VmHWM:%s*(%d+) kB" * 1024e-6)]]

---Runs a script in a new tanto-lua, and prints a row for its peak resident memory.
---@param script string with no single quote
---@param target integer in MB
function measure.peak(script, target)
  local command = ("%s/tanto-lua -e '%s'"):format(
    os.getenv "TANTO_BUILD",
    script .. measure.PRINT_PEAK
  )
  local process = assert(io.popen(command))
  local peak = process:read "n"
  assert(process:close())
  local line = "%-36s %9.1f MB  (target %d MB: %s)"
  print(line:format("its peak resident memory", peak, target, measure.verdict(peak < target)))
end

return measure
