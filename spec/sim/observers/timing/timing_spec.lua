local compute = require "spec.support.compute"
local matmul = require "bench.silicon.matmul"
local replay = require "bench.silicon.replay"
local support = require "spec.support"
local tanto = require "tanto"
local timing = require "spec.support.timing"

local function stream(options)
  return timing.profiled(function()
    return timing.stream(options)
  end)
end

local function read_dram(...)
  local arguments = { ... }
  return timing.profiled(function()
    return timing.read_dram(table.unpack(arguments))
  end)
end

local function launch(description, threads)
  return timing.profiled(function()
    return tanto.launch(description)
  end, { threads = threads or 2 }, { threads = 2 })
end

local function assert_between(low, high, value)
  assert(low <= value and value <= high, ("%s is not from %s to %s"):format(value, low, high))
end

-- Core (0,0) works for a while, and then lets core (1,0) go on.
local function handshake(work, signal, wait, first)
  local x, y = tanto.default_device():worker_core_from_logical_core(first and 0 or 1, 0)
  local head = "void kernel(semaphore go, local<uint32> flag, uint32 x, uint32 y, uint32 work) {\n"
  local delay = "flag.set(4, 1); for (uint32 i = 0; i < work; i++) flag.set(8 + i % 8, i);\n"
  return {
    grid = "0-1,0",
    semaphores = { go = 0 },
    locals = { flag = { size = 16, format = "uint32" } },
    args = { x = x, y = y, work = work },
    reader = {
      { "sender.cpp", grid = first and "1,0" or "0,0", source = head .. delay .. signal .. "}" },
      { "waiter.cpp", grid = first and "0,0" or "1,0", source = head .. wait .. "}" },
    },
  }
end

describe("the timing model", function()
  it("prices each pass of a product, and none of a maximum", function()
    local function busy(fidelity, calls)
      local report = timing.profiled(function()
        local llk = "tile_regs_acquire() for _ = 1, 100 do %s end tile_regs_commit()"
        local a = ("\0"):rep(8 * 2048)
        llk = calls[1] .. " " .. llk:format(calls[2])
        return select(2, compute.run { llk = llk, fidelity = fidelity, a = a, b = a })
      end)
      for _, kernel in ipairs(report.kernels) do
        if kernel.kernel == "math" then
          return kernel.threads.math.busy / 100, kernel.threads.unpack.busy / 100
        end
      end
    end
    local START = "compute_kernel_hw_startup(A, B, OUT) "
    local BLOCK = { "mm_block_init(A, B, OUT, 0, 4, 2, 1)", "matmul_block(A, B, 0, 0, 0, 4, 2, 1)" }
    for calls, pass in pairs {
      [{ "mm_init(A, B, OUT)", "matmul_tiles(A, B, 0, 0, 0)" }] = 16,
      [BLOCK] = 8 * 16,
      [{ START .. "mul_tiles_init(A, B)", "mul_tiles(A, B, 0, 0, 0)" }] = 8,
      [{ START .. "reduce_init(0, 1, A, B, OUT)", "reduce_tile(0, 1, A, B, 0, 0, 0)" }] = 8,
      [{ START .. "reduce_init(2, 1, A, B, OUT)", "reduce_tile(2, 1, A, B, 0, 0, 0)" }] = 0,
    } do
      for more, fidelity in ipairs { "hifi2", "hifi3", "hifi4" } do
        assert.near(more * pass, busy(fidelity, calls) - busy("lofi", calls), 0.1)
      end
    end
    -- Upstream's loop unpacks 2 + 4 tiles for such a block, and not 16.
    assert_between(6 * 32, 7 * 32, select(2, busy("lofi", BLOCK)))
  end)

  it("multiplies about as fast as TT-Metalium's published matmuls", function()
    for _, case in ipairs(matmul.published) do
      local modelled, published = timing.profiled(function()
        return matmul.cycles(case)
      end)
      assert.near(1, modelled / published, 0.08)
    end
  end)

  it("prices an init on the threads that run it", function()
    local function busy(inits)
      local llk = "compute_kernel_hw_startup(A, B, OUT) for _ = 1, 100 do %s end "
      local report = timing.profiled(function()
        local a = ("\0"):rep(2048)
        return select(2, compute.run { llk = llk:format(inits), a = a, b = a })
      end)
      local threads = timing.find(report.kernels, { kernel = "math" }).threads
      return { threads.unpack.busy, threads.math.busy, threads.pack.busy }
    end
    local none = busy ""
    -- From docs/profiling.md.
    for inits, costs in pairs {
      ["add_tiles_init(A, B)"] = { 50, 50, 0 },
      ["exp_tile_init()"] = { 0, 20, 0 },
      ["reconfig_data_format_srca(B) pack_reconfig_data_format(OUT)"] = { 25, 0, 50 },
    } do
      for thread, cycles in ipairs(busy(inits)) do
        assert.equal(100 * costs[thread], cycles - none[thread])
      end
    end
  end)

  it("stays near silicon on a sample of each published experiment", function()
    local all = {}
    for _, experiment in ipairs(replay.experiments()) do
      local errors = {}
      for i = 1, #experiment.points, 7 do
        local point = experiment.points[i]
        if point.measured < 1.3e6 then -- the longest move gigabytes
          errors[#errors + 1] = timing.profiled(function()
            return replay.error(experiment.name, point)
          end)
          all[#all + 1] = errors[#errors]
        end
      end
      assert_between(0, 0.15, replay.percentile(errors, 0.5))
    end
    assert.is_true(#all > 100)
    assert_between(0, 0.20, replay.percentile(all, 0.9))
  end)

  it("overlaps reading, computing and writing when pipes have two frames", function()
    local single, double = stream { tiles = 100, frames = 1 }, stream { tiles = 100, frames = 2 }
    assert_between(1.05, 2, single.cycles / double.cycles)
    -- A tile's tanh is published as 767 cycles, which hides its read and its write of some 450 each.
    local report = stream { tiles = 100, tanh = true }
    assert_between(767, 850, report.cycles / 100)
    assert.matches("math unit of core (0,0)", report.bottleneck, 1, true)
    assert.matches("math.cpp:8, in tanh()", report.bottleneck, 1, true)
  end)

  it("lets the speed-up flatten at DRAM's bandwidth", function()
    local x <close> = tanto.zeros({ 4096, 1024 }):to(tanto.default_device())
    local function run(cores)
      return timing.profiled(function()
        local y <close> = tanto.ops.tilize_untilize(x, { cores = cores })
        return y:report()
      end)
    end
    local one, four, half, all = run(1), run(4), run(32), run(64)
    assert_between(3.7, 4, one.cycles / four.cycles)
    assert_between(0.85, 1.2, half.cycles / all.cycles)
    -- Twelve banks peak at 24 bytes a cycle.
    assert_between(0.6 * 288, 288, 2 * 4096 * 1024 * 2 / all.cycles)
    assert.matches("DRAM", all.bottleneck)
    assert.matches("unpacker", one.bottleneck)
  end)

  it("makes contended DRAM reads slower on NoC 1, but not lone ones", function()
    assert_between(2, 3.5, read_dram("8x8", 64, 1).cycles / read_dram("8x8", 64, 0).cycles)
    assert_between(0.95, 1.05, read_dram("0,0", 64, 1).cycles / read_dram("0,0", 64, 0).cycles)
  end)

  it("loads the links of a packet's route and its bank, and no others", function()
    -- Bank 0 is at physical (0,11), and core (1,1) at (2,2).
    local routes = {
      [0] = "eject 2,2; inject 0,11; x 0,11; x 1,11; y 2,0; y 2,1; y 2,11",
      "eject 2,2; inject 0,11; x 0,2; x 3,2; x 4,2; x 5,2; x 6,2; x 7,2; x 8,2; x 9,2; "
        .. "y 0,10; y 0,11; y 0,3; y 0,4; y 0,5; y 0,6; y 0,7; y 0,8; y 0,9",
    }
    for noc = 0, 1 do
      local report, names = read_dram("1,1", 1, noc), {}
      for i, link in ipairs(report.links) do
        names[i] = ("%s %d,%d"):format(link.kind, link.x, link.y)
        assert.equal(noc, link.noc)
        assert_between(2048 / 32, 2048 / 28, link.utilisation * report.cycles)
      end
      table.sort(names)
      assert.equal(routes[noc], table.concat(names, "; "))
      assert_between(2048 / 24, 2048 / 21, report.banks[1].utilisation * report.cycles)
      assert.equal(0, report.banks[2].utilisation)
    end
  end)

  it("accounts for each kernel's time by source line", function()
    local report = stream { tiles = 40, grid = "0-1,0", tanh = true }
    local tanh = timing.find(report.lines, { file = "math.cpp", line = 8, thread = "math" })
    assert.same({ "tanh", 2 }, { tanh.call, tanh.cores })
    assert_between(767, 790, tanh.busy / 40)
    local starved =
      timing.find(report.lines, { file = "writer.cpp", line = 3, call = "wait_front" })
    assert_between(0.2, 0.7, starved.waiting / 2 / report.cycles)
    local by_line, by_kernel = 0, 0
    for _, line in ipairs(report.lines) do
      by_line = by_line + (line.kernel == "writer" and line.busy + line.waiting or 0)
    end
    for _, kernel in ipairs(report.kernels) do
      assert.is_true(kernel.busy + kernel.waiting <= report.cycles + 1)
      by_kernel = by_kernel + (kernel.kernel == "writer" and kernel.busy + kernel.waiting or 0)
    end
    assert.near(by_kernel, by_line, 10)
    assert.matches("modelled +" .. report.cycles .. " cycles", tostring(report))
    assert.matches("modelled", report:to_json())
  end)

  it("makes a semaphore wait last until the signal lands", function()
    for _, signal in ipairs {
      "go.inc(x, y, 1);",
      "go.set(1); go.set_remote(go, x, y); write_barrier();",
      "go.set(1); go.set_mcast(go, x, y, x, y, 1); write_barrier();",
    } do
      local report = launch(handshake(2000, signal, "go.wait(1);"))
      local sender = timing.find(report.kernels, { x = 0 })
      local wait = timing.find(report.lines, { file = "waiter.cpp", call = "wait" })
      assert.is_true(sender.busy > 2000 * 3)
      assert.near(sender.busy, wait.waiting, 200)
    end
  end)

  it("gives the same figures on one thread and two, and under any schedule", function()
    local x <close> = tanto
      .rand({ 256, 256 }, { seed = 1 })
      :to(tanto.default_device(), { layout = "tile" })
    local function figures(settings)
      return timing.profiled(function()
        local product <close> = tanto.ops.matmul(x, x)
        local sum <close> = tanto.ops.sum(x)
        local all = {}
        for i, r in ipairs {
          product:report(),
          sum:report(),
          timing.stream { tiles = 200, grid = "8x8" },
        } do
          all[i] = { assert(r.cycles, r.unmodelled), r.lines, r.links, r.kernels }
        end
        return all
      end, settings, { threads = 2, schedule = "off" })
    end
    local expected = figures { threads = 1 }
    assert.same(expected, figures { threads = 2 })
    assert.same(expected, figures { schedule = 7 })
  end)

  it("times Metal and Lua kernels, at their own lines", function()
    local x <close> = tanto.Global(tanto.default_device(), "uint8", 8192, 11)
    local report = launch {
      locals = { near = { size = 2048, format = "uint8" }, own = { size = 8192, format = "uint8" } },
      args = { x = x },
      reader = function(k)
        k.near:read(0, k.x, 0, 2048)
        k.read_barrier()
      end,
      writer = {
        "metal.cpp",
        format = "metal",
        args = { "own" },
        source = '#include "dataflow_api.h"\nvoid kernel_main() { auto at = get_arg_val<uint32_t>(0);\n'
          .. "noc_async_write(at, get_noc_addr(at + 4096), 4096);\nnoc_async_write_barrier(); }",
      },
    }
    local lua = timing.find(report.lines, { kernel = "reader", call = "read_barrier" })
    assert.matches("timing_spec.lua", lua.file, 1, true)
    assert_between(300, 500, lua.waiting)
    assert_between(
      4096 / 32,
      200,
      timing.find(report.lines, { file = "metal.cpp", line = 4 }).waiting
    )
  end)

  it("models a launch whose events outgrow memory, or says why not", function()
    local script = [[
      package.path = "./?.lua;" .. package.path
      local tanto = require "tanto"
      tanto.configure { profile = true }
      local source = "void kernel(pipe<float> p, uint32 n) { for (uint32 i = 0; i < n; i++) "
        .. "{ p.reserve_back(); p.push_back(); p.wait_front(); p.pop_front(); } }"
      for _, n in ipairs { 1000, 2000, 400000 } do
        local r = tanto.launch { format = "float32", pipes = { p = { "input" } }, args = { n = n },
          reader = { "r.cpp", source = source } }
        print(r.cycles or r.unmodelled)
      end]]
    local short, longer, long = support.script(script):match "(%d+)\n(%d+)\n(%d+)"
    assert.equal(short + 399 * (longer - short), tonumber(long))
    local output = support.run { "env", "TMPDIR=/no/such/folder", support.program, "-e", script }
    assert.matches("could not be kept in memory or under TMPDIR", output, 1, true)
  end)
end)

describe("what the model cannot time", function()
  local function assert_no_cycles(report, reason)
    assert.is_nil(report.cycles)
    assert.is_nil(report.bottleneck)
    assert.matches(reason, report.unmodelled, 1, true)
    assert.matches("no cycles", tostring(report), 1, true)
  end

  it("includes a poll of two words, even one that ends at its first look", function()
    local signal = "flag.write(4, flag, 0, 1, x, y); write_barrier();"
    local wait = "while (flag.get(0) + flag.get(1) == 0) {}"
    local clear = "void kernel(local<uint32> flag) { flag.set(0, 0); flag.set(1, 0); }"
    for _, waiter_first in ipairs { false, true } do
      local program = handshake(10, signal, wait, waiter_first)
      tanto.launch { grid = "0-1,0", locals = program.locals, reader = { "c.cpp", source = clear } }
      assert_no_cycles(launch(program, 1), "polls at waiter.cpp:2")
    end
  end)

  it("does not include a loop that merely reads one word again", function()
    local loop =
      "flag.set(2, 50); uint32 n = 0; for (uint32 i = 0; i < flag.get(2); i++) n += i; flag.set(1, n);"
    assert.is_number(launch(handshake(1, "", loop)).cycles)
  end)

  it("includes a look at a pipe that the kernel does not repeat", function()
    local source =
      '#include "dataflow_api.h"\nvoid kernel_main() {\nif (cb_pages_available_at_front(0, 1)) cb_pop_front(0, 1); }'
    local report = launch {
      format = "float32",
      pipes = { p = { "input" } },
      reader = { "poll.cpp", format = "metal", source = source, args = {} },
    }
    assert_no_cycles(report, "poll.cpp:3")
  end)

  it("includes a wait that loses a race at the chip's pace", function()
    local slow = "for (uint32 i = 0; i < 2000; i++) flag.set(8 + i % 8, i);\ngo.wait(0);"
    assert_no_cycles(
      launch(handshake(1, "go.inc(x, y, 1);", slow, true), 1),
      "wait at waiter.cpp:3 is never met"
    )
  end)

  it("includes Blackhole, which still gets its counts", function()
    local output = support.script [[
      local tanto = require "tanto"
      tanto.configure { arch = "blackhole", profile = true }
      local report = tanto.ops.tilize_untilize(tanto.zeros { 64, 64 }):report()
      print(report.cycles, report.unmodelled, #report.banks, report.dram_read_bytes, #report:to_html() > 0)]]
    assert.equal("nil\tthe model is of Wormhole, not blackhole\t8\t8192\ttrue\n", output)
  end)
end)
