local findings = require "spec.support.findings"
local markdown = require "spec.support.markdown"
local support = require "spec.support"

local ENTRY = "<!%-%- ([^\n]-) %-%->\n```diff\n(.-)```\n+```text\n(.-)```"

local function loosely(text)
  return (text:gsub("0x%x+", "ADDRESS"):gsub("%s+", " "):gsub(" $", ""))
end

for page, expected in pairs { ["docs/sanitizer.md"] = 22, ["docs/findings-noc.md"] = 17 } do
  describe(page, function()
    local entries = 0
    for comment, diff, report in markdown.read(page):gmatch(ENTRY) do
      local case = findings.from_diff(comment, diff)
      entries = entries + 1
      it(("shows report %d, of %s, and a fix"):format(entries, case.code), function()
        local said = report:gsub("^warning: ", "")
        assert.matches("^" .. case.code .. ": ", said)
        assert.equal(loosely(report), loosely(findings.message_of(case)))
        findings.under({ check = case.check or "strict" }, function()
          assert.same({}, findings.run(case, false).warnings)
        end)
      end)
    end

    it("has all its entries", function()
      assert.equal(expected, entries)
    end)
  end)
end

describe("under strict, the example", function()
  for path in support.run({ "sh", "-c", "ls examples/*.lua" }):gmatch "[^\n]+" do
    it(path .. " is clean", function()
      local output, status = support.run { support.program, "--check", "strict", path }
      assert(status == 0, output)
    end)
  end
end)
