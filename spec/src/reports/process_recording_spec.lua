-- TANTO_TRACE and TANTO_REPORT in a process that exits.
local support = require "spec.support"

local LAUNCH = "tanto.ops.exp(tanto.zeros { 64, 64 })"

describe("the variables for a trace and a page", function()
  local folder
  local function path(name)
    return folder.path .. "/" .. name
  end
  local function read(name)
    return support.read(path(name))
  end
  local function run(trace, page, ...)
    return support.run {
      "env",
      "TANTO_TRACE=" .. trace,
      "TANTO_REPORT=" .. page,
      support.program,
      ...,
    }
  end
  before_each(function()
    folder = support.folder()
  end)
  after_each(function()
    local _ <close> = folder
  end)

  it("write what the flags write", function()
    local script = LAUNCH .. LAUNCH
    local flags = { "--trace", path "a.json", "--report", path "a.html", "-e", script }
    assert.same({ "", 0 }, { run("", "", table.unpack(flags)) })
    assert.same({ "", 0 }, { run(path "b.json", path "b.html", "-e", script) })
    assert.equal(read "a.json", read "b.json")
    local function without_host_time(page)
      return (page:gsub('"seconds":[^,}]*', ""))
    end
    assert.equal(without_host_time(read "a.html"), without_host_time(read "b.html"))
  end)

  it("cover a script's own recording, and are written at os.exit", function()
    run(path "t.json", path "p.html", "-e", "r = tanto.record() " .. LAUNCH .. " os.exit(3)")
    assert.matches('"launch 1"', read "t.json")
    assert.matches('"total":1', read "p.html")
  end)

  it("work beside the flag --trace, even if it names the same path", function()
    run(path "t.json", path "p.html", "--trace", path "t.json", "-e", LAUNCH)
    assert.matches('"launch 1"', read "t.json")
    assert.matches('"total":1', read "p.html")
  end)

  it("write nothing without a launch", function()
    assert.same({ "", 0 }, { run(path "t.json", path "p.html", "-e", "tanto.default_device()") })
    assert.equal("", (support.run { "ls", "-A", folder.path }))
  end)

  it("say which file cannot be written", function()
    local output, status = run(path "absent/t.json", "", "-e", LAUNCH)
    assert.equal(1, status)
    assert.matches("cannot write " .. path "absent/t.json", output, 1, true)
    assert.matches("warning: io: cannot write /dev/full", (run("/dev/full", "", "-e", LAUNCH)))
    assert.matches("different files", (run(path "x", path "x", "-e", LAUNCH)))
  end)
end)
