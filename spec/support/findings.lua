-- Faulty kernels and their correct look-alikes, from one text. In a kernel's lines:
--   BUG    only the faulty kernel has this line
--   FIX    only the correct one has it
--   HERE   the finding is at this line
--   OTHER  and names this one too
local assert = require "luassert"
local bundle = require "spec.support.bundle"
local support = require "spec.support"
local tanto = require "tanto"

local findings = {}

findings.KINDS = { "reader", "math", "writer" }
local DEFAULTS = { check = "basic", allow = "none", schedule = "off", step_limit = 1000000000 }

-- The text that comes before a body, whose lines keep their numbers. `n` is the core's index: cores
-- 0, 1 and 2 lie at (1,1), (2,1) and (3,1).
local OPENINGS = {
  tanto = "void kernel(global<T> x, global<T> y, pipe<T> p, pipe<T> q, pipe<T> m, local<T> a, "
    .. "local<T> b, semaphore s, semaphore t, uint32 n) {",
  tanto_math = "void kernel(pipe<T> p, pipe<T> q, pipe<T> m, uint32 n) {",
  metal = "void kernel_main() { [[maybe_unused]] uint32_t a = get_arg_val<uint32_t>(0), "
    .. "n = get_arg_val<uint32_t>(1), s = get_semaphore(0);",
  metal_math = '#include "compute_kernel_api.h"\n#include "compute_kernel_api/reduce.h"\n'
    .. '#include "compute_kernel_api/tilize.h"\n#line 1\nvoid kernel_main() {',
  lua = "return function(k) local _ENV = setmetatable({ k = k, n = k.n, assert = assert }, { __index = "
    .. "function(_, name) return name:find '_' and k.llk[name] or k[name] end }) "
    .. "local function at(x, y, address) return y << 42 | x << 36 | address end "
    .. "local function box(x0, x1, address) return 1 << 54 | x0 << 48 | at(x1, 1, address) end ",
}

function findings.under(settings, action)
  return support.with_settings(settings, DEFAULTS, action)
end

-- Empties the lines that have the mark.
function findings.without(text, mark)
  return (text:gsub("[^\n]*%f[%w]" .. mark .. "%f[%W][^\n]*", ""))
end

-- The number of the first line that has the mark, or nil.
function findings.line_of(text, mark)
  local before = text:match("^(.-)%f[%w]" .. mark .. "%f[%W]")
  return before and select(2, before:gsub("\n", "")) + 1
end

-- The kind of the kernel that has the mark, and the mark's line.
function findings.marked(case, mark)
  for _, kind in ipairs(findings.KINDS) do
    local line = findings.line_of(case[kind] or "", mark)
    if line then
      return kind, line
    end
  end
end

local function file_of(case, kind)
  return kind .. (case.language == "lua" and ".lua" or ".cpp")
end

local function text_of(case, kind, faulty)
  local language = case.language or "tanto"
  return (OPENINGS[language .. "_" .. kind] or OPENINGS[language])
    .. findings.without(case[kind], faulty and "FIX" or "BUG")
    .. (language == "lua" and "\nend" or "\n}")
end

-- Makes the correct Metal readers of these cases share one compilation.
function findings.bundle_fixes(cases)
  local readers = bundle(2)
  for _, case in ipairs(cases) do
    if case.language == "metal" and case.reader then
      case.readers = readers
      readers:add(text_of(case, "reader", false))
    end
  end
end

local function kernel_of(case, kind, faulty)
  local file, text = file_of(case, kind), text_of(case, kind, faulty)
  if case.language == "lua" then
    local code = assert(load(text, "@" .. file))()
    return kind == "math" and { code, stateful = case.stateful } or { code, noc = 0 }
  end
  local kernel = { file, source = text, format = case.language or "tanto", params = case.params }
  kernel.dynamic_noc = kind ~= "math" and case.dynamic_noc or nil
  if case.language == "metal" then
    kernel.args = { kind == "math" and 0 or "a", "core_index", 0 }
  end
  if case.readers and kind == "reader" and not faulty then
    kernel.args[3] = case.readers:add(text)
    kernel.source = case.readers:source()
  end
  return kernel
end

-- Runs the faulty or the correct kernels. x has 4 tiles that count up from 0, and y has 4 unwritten
-- tiles. Returns the report, and the elements of y if the case `reads_y`.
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
  for _, kind in ipairs(findings.KINDS) do
    experiment[kind] = case[kind] and kernel_of(case, kind, faulty)
  end
  local report = tanto.launch(experiment)
  return report, case.reads_y and y:totable()
end

local function check_finding(case, finding)
  local message = finding.message
  assert.equal(case.code, finding.code, message)
  local kind, line = findings.marked(case, "HERE")
  if kind then
    assert.same({ file_of(case, kind), line }, { finding.file, finding.line }, message)
  end
  kind, line = findings.marked(case, "OTHER")
  if kind then
    local place = file_of(case, kind) .. ":" .. line
    local named = message:find(place .. "%f[%D]") or message:find("line " .. line .. "%f[%D]")
    assert(named, ("%s is not named in: %s"):format(place, message))
  end
  assert.matches(case.says or "", message, 1, true)
end

local function check_faulty(case)
  if case.check == "pedantic" then
    local warnings = findings.run(case, true).warnings
    assert.equal(1, #warnings, warnings[2] and warnings[2].message)
    return check_finding(case, warnings[1])
  end
  local failure = support.fails(case.code, function()
    findings.run(case, true)
  end)
  check_finding(case, failure)
end

-- Checks that the faulty kernels get the finding `code`, whose message has the text `says`, at the
-- level `check`. Under pedantic, the finding is a warning. The correct kernels must be clean, also
-- under the schedules from 1 to `seeds`. No schedule may hide a race, but one may turn it into the
-- finding `or_code`.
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

-- Returns a function of a title and a case, which declares a test that verifies the case. It needs
-- busted's `it`, which only a spec can see. A case gets the fields of `defaults` that it lacks.
function findings.cases(it, defaults)
  return function(title, case)
    for key, value in pairs(defaults or {}) do
      case[key] = case[key] or value
    end
    it(title, function()
      findings.verify(case)
    end)
  end
end

return findings
