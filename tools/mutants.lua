-- A mutant is a kernel with one synchronising call or init deleted, or with one id, channel or flag
-- changed. This module makes mutants, runs them, and counts how many the sanitizer reports.
local expect = require "tanto.util.expect"
local tanto = require "tanto"

-- "scheduled" is a pipe's count that goes out of bounds, but only under a seeded schedule.
local UNREPORTED = { survived = true, wrong = true, unreached = true, scheduled = true }

local mutants = {}

local SCHEDULES = 3

-- stylua: ignore
local CALLS = {
  "_barrier$", "wait_front$", "reserve_back$", "push_back$", "pop_front$", "%.wait$", "%.wait_min$",
  "%.inc$", "%.set_mcast$", "%.set_remote$", "^noc_semaphore_", "init$", "_init_", "reconfig",
  "_startup$", "^tile_regs_",
}

-- By call, and then by the name of the change. `%s` stands for the call's arguments.
local CHANGES = {
  noc_async_read_barrier = {
    id = "noc_async_read_barrier_with_trid(1)",
    noc = "noc_async_read_barrier(1 - noc_index)",
  },
  noc_async_write_barrier = {
    id = "noc_async_write_barrier_with_trid(1)",
    flush = "noc_async_writes_flushed()",
    posted = "noc_async_posted_writes_flushed()",
  },
  noc_async_write = {
    channel = "noc_async_write(%s, noc_index, 2)",
    posted = "noc_async_write<NOC_MAX_BURST_SIZE + 1, true, true>(%s)",
  },
  noc_semaphore_inc = {
    channel = "noc_semaphore_inc(%s, noc_index, 2)",
    posted = "noc_semaphore_inc<true>(%s)",
  },
  noc_async_write_multicast = { linked = "noc_async_write_multicast(%s, true)" },
  noc_semaphore_set_multicast = { linked = "noc_semaphore_set_multicast(%s, true)" },
}

---@param name string
---@param arguments string
---@return boolean
local function synchronises(name, arguments)
  for _, pattern in ipairs(CALLS) do
    if name:find(pattern) then
      return true
    end
  end
  return name:find "%.set$" ~= nil and not arguments:find ","
end

---@class Mutant
---@field label string the call, which of that name it is, and the change unless it is deleted
---@field line integer
---@field statement string what takes the call's place
---@field with fun(statement: string): string the text, with this in the call's place

---@param name string
---@param arguments string with their brackets
---@return table<string, string> # statements, by the end of their labels
local function replacements(name, arguments)
  local found = { [""] = synchronises(name, arguments) and "{}" or nil }
  for change, form in pairs(CHANGES[name] or {}) do
    found[" " .. change] = form:format(arguments:sub(2, -2)) .. ";"
  end
  return found
end

---@param text string
---@return Mutant[]
function mutants.of(text)
  local found, seen = {}, {}
  for from, name, rest in text:gmatch "()([%a_][%w_.]*)()" do
    local arguments, after = text:match("^(%b());()", text:match("^%b<>()", rest) or rest)
    local statements = arguments and replacements(name, arguments) or {}
    local before = next(statements) and text:sub(1, from - 1)
    if before and not before:sub(-200):match("[^\n]*$"):find "//" then
      seen[name] = (seen[name] or 0) + 1
      for _, change in ipairs(expect.keys(statements)) do
        found[#found + 1] = {
          label = ("%s() %d%s"):format(name, seen[name], change),
          line = select(2, before:gsub("\n", "")) + 1,
          statement = statements[change],
          with = function(statement)
            return before .. statement .. text:sub(after)
          end,
        }
      end
    end
  end
  return found
end

---@class Case
---@field run fun(): string, tanto.Report gives the result's bytes
---@field expected string

---@param cases Case[]
---@return string? # the first finding's code, or "wrong" for a wrong result without one
local function first_finding(cases)
  local wrong
  for _, case in ipairs(cases) do
    local ok, outcome, report = pcall(case.run)
    if not ok then
      return outcome.code ~= "compile" and outcome.code or error(outcome)
    elseif report.warnings and report.warnings[1] then
      return report.warnings[1].code .. ", as a warning"
    end
    wrong = wrong or outcome ~= case.expected and "wrong" or nil
  end
  return wrong
end

---A survivor must have run, and must give the right bits under seeded schedules too.
---@param install fun(statement: string) makes the cases run with this in the call's place
---@param statement string the mutant's
---@param trap string a statement that fails
---@param cases Case[]
---@return string # a finding's code, "survived", "wrong" or "unreached"
function mutants.judge(install, statement, trap, cases)
  install(statement)
  local code = first_finding(cases)
  if code then
    return code
  end
  install(trap)
  local reaching = {}
  for _, case in ipairs(cases) do
    reaching[#reaching + 1] = #reaching < 12 and not pcall(case.run) and case or nil
  end
  install(statement)
  for seed = 1, SCHEDULES do
    tanto.configure { schedule = seed }
    code = code or first_finding(reaching)
    tanto.configure { schedule = "off" }
  end
  if code == "pipe_protocol" then
    return "scheduled"
  end
  return code and "wrong" or #reaching > 0 and "survived" or "unreached"
end

---@param reasons { harmless: table<string, string>, dead: table<string, string>?, scheduled: table<string, string>? }
---@return fun(label: string, line: integer, verdict: string) count
---@return fun() conclude
function mutants.tally(reasons)
  local counts, total, missed, unexplained = {}, 0, 0, 0
  local function count(label, line, verdict)
    counts[verdict], total = (counts[verdict] or 0) + 1, total + 1
    if UNREPORTED[verdict] then
      local kind = label:gsub("^%S+ (%S+) %d+", "%1")
      local known = verdict == "survived" and reasons.harmless
        or verdict == "unreached" and reasons.dead
        or verdict == "scheduled" and reasons.scheduled
      local reason = known and (known[label] or known[kind])
      missed, unexplained = missed + 1, unexplained + (reason and 0 or 1)
      print(("%s, at line %d: %s: %s"):format(label, line, verdict, reason or "UNEXPLAINED"))
      io.stdout:flush()
    end
  end
  local function conclude()
    for _, verdict in ipairs(expect.keys(counts)) do
      print(("%5d %s"):format(counts[verdict], verdict))
    end
    print(("%d of %d mutants reported"):format(total - missed, total))
    assert(
      unexplained == 0,
      "some mutants are harmful, or have no reason in tools/unreported_mutants.lua"
    )
  end
  return count, conclude
end

return mutants
