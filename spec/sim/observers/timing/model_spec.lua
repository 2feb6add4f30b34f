-- Whole launches under the timing model: how kernels overlap and wait, and what it cannot time.
local support = require "spec.support"
local tanto = require "tanto"
local timing = require "spec.support.timing"

local assert_between, launch = timing.assert_between, timing.launch

local function stream(options)
  return timing.profiled(function()
    return timing.stream(options)
  end)
end

-- One core works for so many rounds, and then signals to the other. The sender is on core (0,0),
-- which one host thread runs first, unless `waiter_first` swaps the two.
local function handshake(work, signal, wait, waiter_first)
  local sender, waiter = waiter_first and 1 or 0, waiter_first and 0 or 1
  local x, y = tanto.default_device():worker_core_from_logical_core(waiter, 0)
  local head = "void kernel(semaphore go, local<uint32> flag, uint32 x, uint32 y, uint32 work) {\n"
  local delay = "flag.set(4, 1); for (uint32 i = 0; i < work; i++) flag.set(8 + i % 8, i);\n"
  return {
    grid = "0-1,0",
    semaphores = { go = 0 },
    locals = { flag = { size = 16, format = "uint32" } },
    args = { x = x, y = y, work = work },
    reader = {
      { "sender.cpp", grid = sender .. ",0", source = head .. delay .. signal .. "}" },
      { "waiter.cpp", grid = waiter .. ",0", source = head .. wait .. "}" },
    },
  }
end

describe("the timing model", function()
  it("overlaps reading, computing and writing when pipes have two frames", function()
    local single, double = stream { tiles = 100, frames = 1 }, stream { tiles = 100, frames = 2 }
    assert_between(1.05, 2, single.cycles / double.cycles)
    -- A tile's tanh is published as 767 cycles, which hides its read and its write of some 450 each.
    local report = stream { tiles = 100, tanh = true }
    assert_between(767, 850, report.cycles / 100)
    assert.matches("math unit of core (0,0)", report.bottleneck, 1, true)
    assert.matches("math.cpp:8, in tanh()", report.bottleneck, 1, true)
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
    assert.matches('"model":"[^"]*modelled', report:to_json())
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
      end, settings)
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
    assert.matches("model_spec.lua", lua.file, 1, true)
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
      assert_no_cycles(launch(program, { threads = 1 }), "polls at waiter.cpp:2")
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
      launch(handshake(1, "go.inc(x, y, 1);", slow, true), { threads = 1 }),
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
