-- Faulty kernels and their correct look-alikes, from one text. In a kernel's lines:
--   BUG    only the faulty kernel has this line
--   FIX    only the correct one has it
--   HERE   the finding is at this line
--   OTHER  and names this one too
local assert = require "luassert"
local support = require "spec.support"
local tanto = require "tanto"

local findings = {}

local KINDS = { "reader", "math", "writer" }
local DEFAULTS = { check = "basic", allow = "none", schedule = "off", step_limit = 1000000000 }

-- A body's lines keep their numbers after these. `n` is the core's index: cores 0, 1
-- and 2 lie at (1,1), (2,1) and (3,1).
local OPENINGS = {
  tanto = "void kernel(global<T> x, global<T> y, pipe<T> p, pipe<T> q, pipe<T> m, local<T> a, "
    .. "local<T> b, semaphore s, semaphore t, uint32 n) {",
  tanto_math = "void kernel(pipe<T> p, pipe<T> q, pipe<T> m, uint32 n) {",
  metal = "void kernel_main() { [[maybe_unused]] uint32_t a = get_arg_val<uint32_t>(0), "
    .. "n = get_arg_val<uint32_t>(1), s = get_semaphore(0);",
  metal_math = '#include "compute_kernel_api.h"\n#include "compute_kernel_api/reduce.h"\n'
    .. '#include "compute_kernel_api/tilize.h"\n#line 1\nvoid kernel_main() {',
  lua = "return function(k) local _ENV = setmetatable({ k = k, n = k.n }, { __index = "
    .. "function(_, name) return name:find '_' and k.llk[name] or k[name] end }) "
    .. "local function at(x, y, address) return y << 42 | x << 36 | address end "
    .. "local function box(x0, x1, address) return 1 << 54 | x0 << 48 | at(x1, 1, address) end ",
}

function findings.under(settings, action)
  return support.with_settings(settings, DEFAULTS, action)
end

local function file_of(case, kind)
  return kind .. (case.language == "lua" and ".lua" or ".cpp")
end

local function kernel_of(case, kind, dropped)
  local language, file = case.language or "tanto", file_of(case, kind)
  local body = case[kind]:gsub("[^\n]*%f[%w]" .. dropped .. "%f[%W][^\n]*", "")
  local text = (OPENINGS[language .. "_" .. kind] or OPENINGS[language]) .. body
  if language == "lua" then
    local code = assert(load(text .. "\nend", "@" .. file))()
    return kind == "math" and { code, fp32_dst = case.fp32_dst } or { code, noc = 0 }
  end
  local args = language == "metal" and { kind == "math" and 0 or "a", "core_index", 0 } or nil
  local kernel = { file, source = text .. "\n}", format = language, args = args }
  kernel.params, kernel.dynamic_noc = case.params, kind ~= "math" and case.dynamic_noc or nil
  return kernel
end

local function marked(case, mark)
  for _, kind in ipairs(KINDS) do
    local before = case[kind] and case[kind]:match("^(.-)%f[%w]" .. mark .. "%f[%W]")
    if before then
      return file_of(case, kind), select(2, before:gsub("\n", "")) + 1
    end
  end
end

-- Runs the faulty or the correct kernels. x has 4 tiles counting up from 0, and y 4 unwritten ones.
function findings.run(case, faulty)
  local device, format = tanto.default_device(), case.format or "uint32"
  local x <close> = tanto.arange(4096, { dtype = format }):reshape({ 4, 1024 }):to(device)
  local y <close> = tanto.empty_like(x)
  local experiment = {
    grid = case.grid,
    format = format,
    defines = { T = format },
    pipes = {
      p = { "input", index = 0, size = case.size or 2 },
      m = { "intermed", index = 24, size = 2, format = case.m_format },
      q = { "output", index = 16, size = case.size or 2, format = case.q_format },
    },
    locals = { a = 1024, b = 1024 },
    semaphores = { s = 0, t = 0 },
    args = {
      x = x,
      y = y,
      dram = x:global():address(),
      n = function(core)
        return core.index
      end,
    },
  }
  for _, kind in ipairs(KINDS) do
    experiment[kind] = case[kind] and kernel_of(case, kind, faulty and "FIX" or "BUG")
  end
  if case.stateful then
    experiment.math.stateful = true
  end
  local report = tanto.launch(experiment)
  return report, case.reads_y and y:totable()
end

local function check_finding(case, finding)
  local file, line = marked(case, "HERE")
  assert.equal(case.code, finding.code, finding.message)
  if file then
    assert.equal(file .. ":" .. line, finding.file .. ":" .. finding.line, finding.message)
  end
  file, line = marked(case, "OTHER")
  if file then
    local message = finding.message
    local named = message:find(file .. ":" .. line .. "%f[%D]")
      or message:find("line " .. line .. "%f[%D]")
    assert(named, ("%s:%d is not named in: %s"):format(file, line, message))
  end
  assert.matches(case.says or "", finding.message, 1, true)
end

local function check_faulty(case)
  if case.check == "pedantic" or case.warns then
    local warnings = findings.run(case, true).warnings
    assert.equal(1, #warnings, warnings[2] and warnings[2].message)
    return check_finding(case, warnings[1])
  end
  local failure = support.fails(case.code, function()
    findings.run(case, true)
  end)
  check_finding(case, failure)
end

-- With `warns`, the finding is a warning. It must not depend on the schedule, though the side of a race that meets it may.
function findings.verify(case)
  local level = case.check or "basic"
  findings.under({ check = level }, function()
    check_faulty(case)
  end)
  if level == "pedantic" then
    findings.under({ check = "strict" }, function()
      assert.same({}, findings.run(case, true).warnings)
    end)
  end
  for seed = 0, case.seeds or 4 do
    local settings = { check = level == "basic" and "strict" or level }
    settings.schedule = seed > 0 and seed or "off"
    findings.under(settings, function()
      assert.same({}, findings.run(case, false).warnings)
      if case.code == "race" then
        local ok, failure = pcall(findings.run, case, true)
        assert(not ok, "schedule " .. seed .. " hides the race")
        assert(failure.code == "race" or failure.code == case.or_code, failure.message)
      end
    end)
  end
end

-- The case of a diff block in docs/findings.md, whose mark has the detail `CODE name=value ...`.
function findings.from_diff(comment, text)
  local case, kind = { code = comment:match "^[%w_]+" }, nil
  for name, value in comment:gmatch "([%w_]+)=(%S+)" do
    case[name] = value
  end
  for sign, line in text:gmatch "(.)([^\n]*)\n" do
    kind = line:match "^// (%a+)%.cpp$" or kind
    local mark = ({ ["-"] = " // BUG", ["+"] = " // FIX" })[sign] or ""
    case[kind] = (case[kind] or "") .. line .. mark .. "\n"
  end
  return case
end

-- The report of the faulty kernels as they would be typed, without the fix's lines.
function findings.message_of(case)
  local typed = setmetatable({}, { __index = case })
  for _, kind in ipairs(KINDS) do
    typed[kind] = case[kind] and case[kind]:gsub("[^\n]*// FIX\n", "")
  end
  return findings.under({ check = case.check, step_limit = case.step_limit }, function()
    local ok, outcome = pcall(findings.run, typed, true)
    return ok and "warning: " .. outcome.warnings[1].message or outcome.message
  end)
end

return findings
