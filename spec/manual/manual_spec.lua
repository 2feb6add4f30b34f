-- Every Markdown page of the repository. PAGES="README.md docs/ops.md" tests only those.
local links = require "spec.manual.links"
local page_faults = require "spec.manual.page"
local support = require "spec.support"

if support.sanitized then
  pending "pages run in the plain build: their own programs cannot load a sanitized library"
  return
end

local function assert_none(faults)
  if faults[1] then
    error(table.concat(faults, "\n"), 0)
  end
end

-- Runs `find` on the files that are neither built nor in a hidden folder.
local function find(...)
  local output, status = support.run {
    "sh",
    "-c",
    [[find * \( -name '.*' -o -path build -o -samefile "$0" \) -prune -o -type f "$@" | sort]],
    support.build,
    ...,
  }
  assert(status == 0 and output ~= "", output)
  return output
end

local chosen = os.getenv "PAGES"

for path in (chosen or find("-name", "*.md", "-print")):gmatch "%S+" do
  describe(path, function()
    -- That page's commands install the linters, which the tests must not need. .ci/run names it.
    local test = path == "CONTRIBUTING.md" and not chosen and pending or it
    test("has blocks that do what it shows", function()
      assert_none(page_faults(path))
    end)

    it("has links that lead somewhere", function()
      assert_none(links.faults(path))
    end)
  end)
end

if not chosen then
  it("the sources name only pages and headings that exist", function()
    local mention, faults = [[(?<![\w/])docs/[\w-]+\.md(#[\w-]+)?]], {}
    local found = find("-exec", "grep", "-HInoP", mention, "{}", "+")
    for place, target in found:gmatch "(%S+):(%S+)" do
      if not links.resolves(target) then
        faults[#faults + 1] = ("%s: %s leads nowhere"):format(place, target)
      end
    end
    assert_none(faults)
  end)
end
