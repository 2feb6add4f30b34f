-- Each example of docs/findings.md gives the report that the page shows, and its fix is clean.
local findings = require "spec.support.findings"
local markdown = require "spec.support.markdown"
local support = require "spec.support"

-- The case of a diff block, whose mark has the detail `CODE name=value ...`.
local function case_of(comment, text)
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
local function message_of(case)
  local typed = setmetatable({}, { __index = case })
  for _, kind in ipairs(findings.KINDS) do
    typed[kind] = case[kind] and case[kind]:gsub("[^\n]*// FIX\n", "")
  end
  return findings.under({ check = case.check, step_limit = case.step_limit }, function()
    local ok, outcome = pcall(findings.run, typed, true)
    return ok and "warning: " .. outcome.warnings[1].message or outcome.message
  end)
end

local function loosely(text)
  return (text:gsub("0x%x+", "ADDRESS"):gsub("%s+", " "):gsub(" $", ""))
end

describe("docs/findings.md", function()
  local blocks, prose = markdown.parse(support.read "docs/findings.md")
  local cases, has_example = {}, {}

  for i = 1, #blocks, 2 do
    local diff, report = blocks[i], blocks[i + 1]
    local is_pair = diff.mark == "finding" and report and report.mark == "report"
    assert(is_pair, ("line %d should start a finding and its report"):format(diff.line))
    local case = case_of(diff.detail, diff.text)
    cases[#cases + 1], has_example[case.code] = case, true
    it(("shows a report of %s at line %d, and a fix"):format(case.code, diff.line), function()
      assert.matches("^" .. case.code .. ": ", (report.text:gsub("^warning: ", "")))
      assert.equal(loosely(report.text), loosely(message_of(case)))
      findings.under({ check = case.check or "strict" }, function()
        assert.same({}, findings.run(case, false).warnings)
      end)
    end)
  end
  findings.bundle_fixes(cases)

  it("has a section, an example and a row of the index for each code of a kernel", function()
    local not_of_kernels = prose:match "The remaining codes(.-)\n\n"
    local codes = support.read("sim/tanto_types.h"):match "X%(OK, ok%)(.-)\n\n"
    for code in codes:gmatch ", ([%w_]+)%)" do
      local is_covered = not not_of_kernels:find("`" .. code .. "`")
      assert.same({ code, is_covered, is_covered, is_covered }, {
        code,
        prose:find("\n## " .. code .. "\n") ~= nil,
        has_example[code] ~= nil,
        prose:find(("\n| [`%s`](#%s) |"):format(code, code), 1, true) ~= nil,
      })
    end
  end)
end)
