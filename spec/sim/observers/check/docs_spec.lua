-- Each example of docs/findings.md gives the report that the page shows, and its fix is clean.
local findings = require "spec.support.findings"
local markdown = require "spec.support.markdown"
local support = require "spec.support"

local function loosely(text)
  return (text:gsub("0x%x+", "ADDRESS"):gsub("%s+", " "):gsub(" $", ""))
end

describe("docs/findings.md", function()
  local blocks, prose = markdown.parse(support.read "docs/findings.md")
  local has_example = {}

  for i = 1, #blocks, 2 do
    local diff, report = blocks[i], blocks[i + 1]
    local is_pair = diff.mark == "finding" and report and report.mark == "report"
    assert(is_pair, ("line %d should start a finding and its report"):format(diff.line))
    local case = findings.from_diff(diff.detail, diff.text)
    has_example[case.code] = true
    it(("shows a report of %s at line %d, and a fix"):format(case.code, diff.line), function()
      assert.matches("^" .. case.code .. ": ", (report.text:gsub("^warning: ", "")))
      assert.equal(loosely(report.text), loosely(findings.message_of(case)))
      findings.under({ check = case.check or "strict" }, function()
        assert.same({}, findings.run(case, false).warnings)
      end)
    end)
  end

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

describe("under strict, the example", function()
  -- The sanitizers would take most of a minute over the whole networks, whose ops other specs run.
  local listing = "ls examples/*.lua"
    .. (support.sanitized and " | grep -Ev 'resnet18|llama'" or "")
  for path in support.run({ "sh", "-c", listing }):gmatch "[^\n]+" do
    it(path .. " is clean", function()
      local output, status = support.run { support.program, "--check", "strict", path }
      assert(status == 0, output)
    end)
  end
end)
