local dkjson = require "dkjson"
local support = require "spec.support"
local tanto = require "tanto"
local timing = require "spec.support.timing"

local function cycles_of(microseconds)
  return math.floor(microseconds * 1000 + 0.5)
end

describe("a trace", function()
  local events, reports
  setup(function()
    local folder <close> = support.folder()
    do
      local _ <close> = tanto.record { trace = folder.path .. "/t.json" }
      reports = {
        timing.stream { tiles = 24, grid = "0-2,0", tanh = true, path = timing.ODD_PATH },
        timing.stream { tiles = 2 },
      }
    end
    local text = support.read(folder.path .. "/t.json")
    assert(utf8.len(text))
    events = assert(dkjson.decode(text)).traceEvents
  end)

  it("has a track for each kernel, whose slices add up to the report's times", function()
    local cores, names, ends, busy = {}, {}, {}, {}
    for _, event in ipairs(events) do
      if event.name == "process_name" then
        cores[event.pid] = event.args.name
      elseif event.name == "thread_name" then
        names[event.tid] = cores[event.pid] .. " " .. event.args.name
      elseif event.cat then
        local name = names[event.tid]
        assert.is_true(cycles_of(event.ts) >= (ends[name] or 0))
        ends[name] = cycles_of(event.ts) + cycles_of(event.dur)
        busy[name] = (busy[name] or 0) + (event.cat == "busy" and cycles_of(event.dur) or 0)
      end
    end
    for _, kind in ipairs { "reader", "math", "writer" } do
      local kernel = timing.find(reports[1].kernels, { x = 2, kernel = kind })
      assert.near(kernel.busy, busy["core (2,0) " .. kind], 16)
      assert.near(kernel.busy + kernel.waiting, ends["core (2,0) " .. kind], 1)
    end
    assert.equal(reports[1].cycles, cycles_of(timing.find(events, { name = "launch 2" }).ts))
  end)

  it("counts each pipe's pages in the order of time", function()
    local fill, time, changes = 0, 0, 0
    for _, event in ipairs(events) do
      if event.ph == "C" and event.pid == 2 and event.name == "pipe 0 input" then
        assert.equal(1, math.abs(event.args.pages - fill))
        assert.is_true(event.args.pages <= 2 and event.ts >= time)
        fill, time, changes = event.args.pages, event.ts, changes + 1
      end
    end
    assert.same({ 0, 16 }, { fill, changes })
  end)

  it("keeps a file's name as text", function()
    assert.equal(timing.SHOWN_PATH .. ":4", timing.find(events, { name = "read" }).args.at)
  end)

  it("does not change the cycles", function()
    local function run()
      return timing.stream({ tiles = 500, grid = "8x8" }).kernels
    end
    local plain = timing.profiled(run)
    local _ <close> = tanto.record { trace = "/dev/null" }
    assert.same(plain, run())
  end)

  it("is written while it grows, named when whole, and has launches nobody waited for", function()
    local folder <close> = support.folder()
    local path = folder.path .. "/t.json"
    local recording <close> = tanto.record { trace = path }
    timing.stream { tiles = 400 }
    assert.equal("", (support.run { "ls", "-A", folder.path }))
    local stat <close> = assert(io.open "/proc/self/stat")
    local size_of_draft = 'find "/proc/$1/fd" -lname "$2/*" -exec stat -Lc %s {} + 2>/dev/null'
    local early =
      support.run { "sh", "-c", size_of_draft, "sh", tostring(stat:read "n"), folder.path }
    local rig = support.rig()
    rig.kernel("reader", "void kernel() {}")
    rig.queue:enqueue_program(rig.program, false)
    rig.queue:finish()
    recording:close()
    local text = support.read(path)
    assert.is_true(tonumber(early) > 0.95 * #text)
    assert.matches('"launch 2"', text, 1, true)
  end)

  it("reports a file that it cannot write, and a second recording", function()
    for _, key in ipairs { "trace", "report" } do
      support.fails("io", function()
        tanto.record { [key] = "/no/such/folder/file" }
      end, "/no/such/folder/file")
    end
    local full = tanto.record { trace = "/dev/full" }
    support.fails("bad_argument", function()
      tanto.record { trace = "/dev/null" }
    end, "a recording is open")
    support.fails("io", function()
      full:close()
    end, "/dev/full")
    assert.is_nil(timing.stream({ tiles = 1 }).cycles)
  end)

  it("comes from --trace, beside the page from --report, even if the script fails", function()
    local folder <close> = support.folder()
    local trace, page = folder.path .. "/t.json", folder.path .. "/p.html"
    local script = 'local t = require "tanto"; t.ops.exp(t.zeros { 32, 32 }); error "late"'
    local _, status =
      support.run { support.program, "--trace", trace, "--report", page, "-e", script }
    assert.equal(1, status)
    assert.is_table(timing.find(dkjson.decode(support.read(trace)).traceEvents, { name = "exp" }))
    assert.matches('"call":"exp"', support.read(page), 1, true)
  end)
end)

describe("a recording's totals", function()
  it("have a row for each op, and one for other launches", function()
    local x = tanto.rand({ 64, 64 }):to(tanto.default_device(), { layout = "tile" })
    local recording <close> = tanto.record()
    local cycles = tanto.ops.exp(x):report().cycles + tanto.ops.exp(x):report().cycles
    local outside = tanto.launch { pipes = { p = { from = x, to = x } } }
    support.fails("bad_argument", function() -- later launches must not count as this op's
      tanto.ops.exp(tanto.ones({ 1 }, { dtype = "int32" }))
    end, "int32")
    local built = tanto.build { reader = function() end }
    local raw = tanto.Queue(tanto.default_device(), 0):enqueue_program(built.program)
    local open = recording:totals()
    recording:close()
    tanto.ops.exp(x)
    local function row(op, modelled_cycles, bytes)
      return {
        op = op,
        launches = 2,
        modelled_cycles = modelled_cycles,
        noc_bytes = 2 * bytes,
        dram_read_bytes = bytes,
        dram_written_bytes = bytes,
      }
    end
    local expected = { row("exp", cycles, 16384), row("launch", outside.cycles + raw.cycles, 8192) }
    assert.same(expected, { table.unpack(recording:totals()) })
    assert.equal(open:to_csv(), recording:totals():to_csv())
  end)

  local function launches(recording)
    local counts = {}
    for _, row in ipairs(recording:totals()) do
      counts[row.op] = row.launches
    end
    return counts
  end

  it("count a stock op's conversions as its own, within another recording too", function()
    local x = tanto.rand({ 64, 64 }):to(tanto.default_device())
    local outer <close> = tanto.record { trace = "/dev/null" }
    x:tilize()
    local inner = tanto.record()
    x:exp()
    inner:close()
    x:tilize()
    assert.same({ { exp = 2 }, { exp = 2, tilize = 2 } }, { launches(inner), launches(outer) })
  end)

  it("have each recording's own launches, in whatever order the recordings close", function()
    local x = tanto.rand({ 64, 64 }):to(tanto.default_device())
    for _, order in ipairs {
      { 1, 2, 3 },
      { 1, 3, 2 },
      { 2, 1, 3 },
      { 2, 3, 1 },
      { 3, 1, 2 },
      { 3, 2, 1 },
    } do
      local recordings = { tanto.record { trace = "/dev/null" }, tanto.record(), tanto.record() }
      for _, which in ipairs(order) do
        x:tilize()
        recordings[which]:close()
      end
      assert.is_nil(x:tilize():report().cycles)
      for count, which in ipairs(order) do
        recordings[which]:close()
        assert.same({ tilize = count }, launches(recordings[which]))
      end
    end
  end)
end)
