-- Kernels with one synchronising call or init deleted, and the tally of what became of them.
local expect = require "tanto.util.expect"
local tanto = require "tanto"

local mutants = {}

local SCHEDULES, TARGET = 3, 0.95

-- stylua: ignore
local CALLS = {
  "_barrier$", "wait_front$", "reserve_back$", "push_back$", "pop_front$", "%.wait$", "%.wait_min$",
  "%.inc$", "%.set_mcast$", "%.set_remote$", "^noc_semaphore_", "init$", "_init_", "reconfig",
  "_startup$", "^tile_regs_",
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
---@field label string the call, and which of that name it is
---@field line integer
---@field with fun(statement: string): string the text, with this in the call's place

---@param text string
---@return Mutant[]
function mutants.of(text)
  local found, seen = {}, {}
  for from, name, rest in text:gmatch "()([%a_][%w_.]*)()" do
    local arguments, after = text:match("^(%b());()", text:match("^%b<>()", rest) or rest)
    local before = arguments and synchronises(name, arguments) and text:sub(1, from - 1)
    if before and not before:sub(-200):match("[^\n]*$"):find "//" then
      seen[name] = (seen[name] or 0) + 1
      found[#found + 1] = {
        label = ("%s() %d"):format(name, seen[name]),
        line = select(2, before:gsub("\n", "")) + 1,
        with = function(statement)
          return before .. statement .. text:sub(after)
        end,
      }
    end
  end
  return found
end

---@class Case
---@field run fun(): string gives the result's bytes
---@field expected string

---@param cases Case[]
---@return string? # the first finding's code, or "wrong" for a wrong result without one
local function first_finding(cases)
  local wrong
  for _, case in ipairs(cases) do
    local ok, outcome = pcall(case.run)
    if not ok then
      return outcome.code ~= "compile" and outcome.code or error(outcome)
    end
    wrong = wrong or outcome ~= case.expected and "wrong" or nil
  end
  return wrong
end

---A survivor must have run, and must give the right bits under seeded schedules too.
---@param install fun(statement: string) makes the cases run with this in the call's place
---@param trap string a statement that fails
---@param cases Case[]
---@return string # a finding's code, "survived", "wrong" or "unreached"
function mutants.judge(install, trap, cases)
  install "{}"
  local code = first_finding(cases)
  if code then
    return code
  end
  install(trap)
  local reaching = {}
  for _, case in ipairs(cases) do
    reaching[#reaching + 1] = #reaching < 12 and not pcall(case.run) and case or nil
  end
  install "{}"
  for seed = 1, SCHEDULES do
    tanto.configure { schedule = seed }
    code = code or first_finding(reaching)
    tanto.configure { schedule = "off" }
  end
  return code and "wrong" or #reaching > 0 and "survived" or "unreached"
end

---@param reasons table<string, string> why a survivor is harmless, by its label
---@return fun(label: string, line: integer, verdict: string) count
---@return fun() conclude
function mutants.tally(reasons)
  local counts, total, missed, unexplained = {}, 0, 0, 0
  local function count(label, line, verdict)
    counts[verdict], total = (counts[verdict] or 0) + 1, total + 1
    if verdict == "survived" or verdict == "wrong" or verdict == "unreached" then
      local reason = verdict == "survived" and reasons[label]
      missed, unexplained = missed + 1, unexplained + (reason and 0 or 1)
      print(("%s, at line %d: %s: %s"):format(label, line, verdict, reason or "UNEXPLAINED"))
      io.stdout:flush()
    end
  end
  local function conclude()
    for _, verdict in ipairs(expect.keys(counts)) do
      print(("%5d %s"):format(counts[verdict], verdict))
    end
    local share = 1 - missed / total
    local summary = "%d of %d mutants reported, %.1f%% (target %.0f%%: %s)"
    local verdict = share >= TARGET and "met" or "MISSED"
    print(summary:format(total - missed, total, 100 * share, 100 * TARGET, verdict))
    assert(
      unexplained == 0,
      "some mutants are harmful, or have no reason in tools/unreported_mutants.lua"
    )
  end
  return count, conclude
end

return mutants
