-- The manual's tests pass a right page, and name the line of each kind of mistake.
local links = require "spec.manual.links"
local page_faults = require "spec.manual.page"
local support = require "spec.support"

if support.sanitized then
  pending "pages run in the plain build: their own programs cannot load a sanitized library"
  return
end

local function block(mark, language, text)
  return ("%s\n```%s\n%s\n```\n"):format(mark and "<!-- " .. mark .. " -->" or "", language, text)
end

local function lua(text)
  return block(nil, "lua", text)
end

local function sh(text)
  return block(nil, "sh", text)
end

local function output(text)
  return block("output", "text", text)
end

local function prompt(text)
  return block("prompt", "text", text)
end

local function faults_of(check, pieces)
  local folder <close> = support.folder()
  folder:write("other.md", "# Other\n## `f(x [, y])` × 2\n## Other\n```sh\n# Comment\n```\n")
  local faults = check(folder:write("page.md", table.concat(pieces)))
  return (table.concat(faults, "\n"):gsub("%S*/page.md:", ""))
end

describe("a page", function()
  it("runs from top to bottom, in one folder", function()
    local page = {
      lua 'local n = 6 io.open("n.txt", "w"):write(n):close()',
      sh "cat n.txt; WORD=kept; test -x build/tanto-lua; cd examples",
      output "6",
      block("save: deep/seven.lua", "lua", "return 7 -- it's"),
      lua 'print(n * require "deep.seven", ops == nil)',
      sh "echo $WORD; seq 5; echo at a.lua:3",
      output "42   true\nkept\n1\n...\n5\nat b.lua:9",
      block("fails: bad_argument", "lua", 'require("tanto").zeros(false)'),
      output "bad_argument:\n...",
      block("fails", "sh", "false\ntrue"),
      prompt "> x = 2\n> if x then\n>> print(x) end\n2",
      prompt "> x + 1\n3",
      prompt "$ echo a\na\n$ lua5.4 -l tanto -e 'print(1)'\n1",
      prompt "$ printf '(tanto) => 7 | x'\n(tanto) next\n=> 8 | x",
      sh "python3 -c 'import numpy'",
      block("checkout", "sh", 'sudo test -f Makefile -a "$PREFIX" = ~/usr'),
      block("from: Makefile", "make", "clean:\n# ...\ninclude $(wildcard tools/*.mk)"),
      block("diagram", "text", "a -> b"),
    }
    assert.equal("", faults_of(page_faults, page))
  end)

  it("builds a C host", function()
    local host = "#include <tanto.h>\nint main(void) { return !tanto_platform_get_default(); }"
    local build = "cc host.c $(pkg-config --cflags --libs tanto)\n./a.out"
    assert.equal("", faults_of(page_faults, { block("save: host.c", "c", host), sh(build) }))
  end)

  for name, case in pairs {
    ["a wrong output"] = { "6: the page shows", lua "print(12)", output "13" },
    ["a part of an output"] = { "6: the page shows", lua "print(1, 2)", output "2" },
    ["a part of a word"] = { "6: the page shows", lua "print(12)", output "...\n2" },
    ["an output that comes later"] = { "2: the page shows", output "1", lua "print(1)" },
    ["a wrong transcript"] = { "2: the page shows", prompt "> 1 + 1\n3" },
    ["an untested fence"] = { "2: nothing tests", block(nil, "c", "int x;") },
    ["an indented fence"] = { "2: nothing tests", "- a\n  ~~~\n  b\n  ~~~" },
    ["an unknown mark"] = { "2: nothing tests", block("skip", "lua", "") },
    ["code as a diagram"] = { "2: nothing tests", block("diagram", "lua", "") },
    ["an unused saved file"] = { "6: no later block", sh ": a.c", block("save: a.c", "c", "") },
    ["an error"] = { "6: the page stopped.* 7: oh", lua "", lua "error 'oh'" },
    ["an early exit"] = { "2: the page stopped", lua "os.exit(0)" },
    ["a failed command"] = { "2: the page stopped", sh "false\ntrue" },
    ["a command that should fail"] = { "2: .*did not fail", block("fails", "sh", "true") },
    ["Lua that should fail"] = { "2: .*no error", block("fails: io", "lua", "") },
    ["another error"] = {
      "2: .*is not io",
      block("fails: io", "lua", 'require("tanto").zeros(false)'),
    },
    ["a missing target"] = { "2: .*nothing_such", block("checkout", "sh", "make nothing_such") },
    ["an install with apt"] = { "2: .*installs no package", sh "sudo apt-get --version" },
    ["a changed file"] = { "2: this differs", block("file: Makefile", "make", "clean:") },
    ["a changed excerpt"] = { "2: this is not in", block("from: Makefile", "make", "cleaner:") },
  } do
    it("fails with " .. name, function()
      assert.matches("^" .. case[1], faults_of(page_faults, { table.unpack(case, 2) }))
    end)
  end
end)

describe("a link", function()
  it("may lead to a file, a heading or the web", function()
    local page = {
      "# A [title](other.md)\n[a](#a-title) [b](other.md#other-1) [`c`](other.md#fx--y--2)\n",
      "[d](https://example.com/none) `t[1](none)`\n",
      lua "t[1](none)",
    }
    assert.equal("", faults_of(links.faults, page))
  end)

  for link, target in pairs {
    ["[a](none.md)"] = "none.md",
    ["![a](none.png)"] = "none.png",
    ["[a](#other)"] = "#other",
    ["[a](other.md#comment)"] = "other.md#comment",
    ["[a]: other.md#other-2"] = "other.md#other-2",
    ['<img src="none.svg">'] = "none.svg",
  } do
    it("is broken in " .. link, function()
      assert.equal(("2: %s leads nowhere"):format(target), faults_of(links.faults, { "\n", link }))
    end)
  end
end)
