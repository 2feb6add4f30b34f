-- A report in a few lines.
local summary = {}

---@param count integer
---@return string
local function bytes(count)
  for power, unit in ipairs { "KiB", "MiB", "GiB" } do
    if count >= 1 << 10 * power and (count < 1 << 10 * (power + 1) or power == 3) then
      return ("%.4g %s"):format(count / (1 << 10 * power), unit)
    end
  end
  return count .. " B"
end

---@param count integer
---@param noun string
---@return string
local function counted(count, noun)
  return ("%d %s%s"):format(count, noun, count == 1 and "" or "s")
end

---The line where a kernel waits longest. A math kernel's threads mostly wait for the busiest of
---them, so only that one counts.
---@param report tanto.Report
---@param kernel string
---@return table?
local function longest_wait(report, kernel)
  local busy, busiest, longest = {}, nil, nil
  for _, line in ipairs(report.lines) do
    if line.kernel == kernel then
      busy[line.thread] = (busy[line.thread] or 0) + line.busy
      busiest = busy[line.thread] > (busy[busiest] or -1) and line.thread or busiest
    end
  end
  for _, line in ipairs(report.lines) do
    if line.thread == busiest and line.waiting > (longest and longest.waiting or 0) then
      longest = line
    end
  end
  return longest
end

---@param report tanto.Report
---@param add fun(label: string, format: string, ...: any)
local function add_counts(report, add)
  if report.l1_bytes > 0 then
    local share = 100 * report.l1_bytes / report.l1_capacity
    add("L1", "%s on the fullest core (%.0f%%)", bytes(report.l1_bytes), share)
  end
  if report.noc_bytes > 0 then
    local first = report.nocs[1].read_bytes + report.nocs[1].written_bytes
    local transfers = counted(report.transfers, "transfer")
    local second = bytes(report.noc_bytes - first)
    add("NoC", "%s on NoC 0 and %s on NoC 1, in %s", bytes(first), second, transfers)
  end
  if report.dram_read_bytes + report.dram_written_bytes > 0 then
    add(
      "DRAM",
      "%s read, %s written",
      bytes(report.dram_read_bytes),
      bytes(report.dram_written_bytes)
    )
  end
  local t = report.tiles
  if t.unpack + t.fpu + t.sfpu + t.pack > 0 then
    add(
      "tiles",
      "%d unpacked, %d on the FPU, %d on the SFPU, %d packed",
      t.unpack,
      t.fpu,
      t.sfpu,
      t.pack
    )
  end
end

---@param report tanto.Report
---@param add fun(label: string, format: string, ...: any)
local function add_model(report, add)
  add("modelled", "%d cycles (%.1f us at 1 GHz)", report.cycles, report.cycles / 1e3)
  add("", "%s", report.bottleneck)
  for _, kernel in ipairs { "reader", "math", "writer" } do
    local line = longest_wait(report, kernel)
    if line then
      local share = 100 * line.waiting / (line.cores * report.cycles)
      local call = line.call and (", in %s()"):format(line.call) or "" -- a polling loop is no call
      add("", "%s waits %.0f%% of the time at %s:%d%s", kernel, share, line.file, line.line, call)
    end
  end
end

---@param report tanto.Report
---@return string
function summary.of(report)
  local lines = {
    ("%s ran %s in %.3f ms of host time"):format(
      counted(report.cores, "core"),
      counted(report.instructions, "instruction"),
      report.seconds * 1e3
    ),
  }
  local function add(label, format, ...)
    lines[#lines + 1] = ("  %-9s " .. format):format(label, ...)
  end
  if report.path then
    add("path", "%s", report.path)
  end
  add_counts(report, add)
  if report.cycles then
    add_model(report, add)
  elseif report.unmodelled then
    add("modelled", "no cycles: %s", report.unmodelled)
  end
  for _, warning in ipairs(report.warnings or {}) do
    add("warning", "%s", (tostring(warning.message):gsub("\n", "\n          ")))
  end
  return table.concat(lines, "\n")
end

return summary
