local findings = require "spec.support.findings"
local markdown = require "spec.support.markdown"
local support = require "spec.support"

local PAGE = "docs/sanitizer.md"
local ENTRY = "<!%-%- ([^\n]-) %-%->\n```diff\n(.-)```\n+```text\n(.-)```"

local function loosely(text)
  return (text:gsub("0x%x+", "ADDRESS"):gsub("%s+", " "):gsub(" $", ""))
end

describe(PAGE, function()
  local entries = 0
  for comment, diff, report in markdown.read(PAGE):gmatch(ENTRY) do
    local case = findings.from_diff(comment, diff)
    entries = entries + 1
    it("shows the report of " .. case.code .. ", and a fix", function()
      assert.matches("^" .. case.code .. ": ", report)
      assert.equal(loosely(report), loosely(findings.message_of(case)))
      findings.under({ check = case.check or "strict" }, function()
        assert.same({}, findings.run(case, false).warnings)
      end)
    end)
  end

  it("has an entry for each of the 16 codes, and Lua that runs", function()
    assert.equal(16, entries)
    local output, status = support.script(markdown.script(PAGE))
    assert(status == 0, output)
  end)
end)

describe("under strict, the example", function()
  for path in support.run({ "sh", "-c", "ls examples/*.lua" }):gmatch "[^\n]+" do
    it(path .. " is clean", function()
      local output, status = support.run { support.program, "--check", "strict", path }
      assert(status == 0, output)
    end)
  end
end)
