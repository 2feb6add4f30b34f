local support = require "spec.support"
local tanto = require "tanto"

local fails = support.fails

local COPY = [[
void kernel(global<uint32> from, global<uint32> to, local<uint32> scratch, uint32 count) {
  scratch.read(0, from, 0, count);
  read_barrier();
  scratch.write(0, to, 0, count);
  write_barrier();
}]]

local function words(first, count)
  local list = {}
  for i = 1, count do
    list[i] = ("<I4"):pack(first + i - 1)
  end
  return table.concat(list)
end

describe("Device", function()
  it("has Wormhole's geometry", function()
    local device = tanto.Device(tanto.Platform.get_default(), 0)
    assert.equal(tanto.default_device(), device)
    assert.equal(tanto.Platform.get_default(), device:platform())
    assert.equal(0, device:id())
    assert.same({ 12, 1 }, { device:dram_grid_size() })
    assert.same({ 8, 8 }, { device:worker_grid_size() })
    assert.same({ 1, 1 }, { device:worker_core_from_logical_core(0, 0) })
    assert.same({ 6, 7 }, { device:worker_core_from_logical_core(4, 5) })
    assert.same({ 9, 9 }, { device:worker_core_from_logical_core(7, 7) })
    fails("bad_argument", function()
      device:worker_core_from_logical_core(8, 0)
    end, "outside the 8x8 grid")
    fails("bad_argument", function()
      tanto.Device(device:platform(), 8)
    end, "no device 8")
  end)

  it("has Blackhole's when asked", function()
    support.with_settings({ arch = "blackhole" }, { arch = "wormhole" }, function()
      local device = tanto.default_device()
      assert.same({ 8, 1 }, { device:dram_grid_size() })
      assert.same({ 13, 10 }, { device:worker_grid_size() })
      assert.same({ 10, 11 }, { device:worker_core_from_logical_core(7, 9) })
    end)
  end)

  it("closes for every handle, and opens again", function()
    local rig = support.rig()
    local global = rig.global("uint32", 16)
    tanto.default_device():close()
    fails("closed", rig.run)
    fails("closed", function()
      global:size()
    end)
    fails("closed", function()
      tanto.Program(rig.device)
    end)
    assert.not_equal(rig.device, tanto.default_device())
    local x = tanto.rand { 64, 64 }
    assert.is_true(tanto.ops.tilize_untilize(x):equal(x))
  end)

  it("keeps all its settings if one change is refused", function()
    for _, wrong in ipairs { "threads", "check", "allow", "schedule", "profile", "absent" } do
      fails("bad_argument", function()
        tanto.configure { arch = "blackhole", [wrong] = "?" }
      end)
      assert.equal("wormhole", tanto.default_device():arch())
    end
  end)

  it("refuses a setting that it does not know", function()
    fails("bad_argument", function()
      tanto.configure { threads = 0 }
    end, "threads is '0'")
    fails("bad_argument", function()
      tanto.configure { thread = 1 }
    end, "threads")
    local output, status =
      support.run { "env", "TANTO_ARCH=grayskull", support.program, "examples/tilize_untilize.lua" }
    assert.equal(1, status)
    assert.matches("TANTO_ARCH is 'grayskull'", output)
  end)
end)

describe("Grid", function()
  it("takes a core, corners, ranges or a string", function()
    local program = tanto.Program(tanto.default_device())
    local function ranges(...)
      local grid, list = tanto.Grid(program, ...), {}
      assert.equal(program, grid:program())
      for i = 0, grid:range_count() - 1 do
        local range = grid:range_at(i)
        list[i + 1] = { range.x_start, range.y_start, range.x_end, range.y_end }
      end
      return list
    end
    assert.same({ { 2, 3, 2, 3 } }, ranges(2, 3))
    assert.same({ { 0, 1, 7, 2 } }, ranges(0, 1, 7, 2))
    assert.same({ { 0, 0, 7, 3 }, { 0, 4, 0, 4 } }, ranges "0-7,0-3; 0,4")
    assert.same({ { 0, 0, 1, 1 }, { 5, 5, 6, 5 } }, ranges { { 0, 0, 1, 1 }, { 5, 5, 6, 5 } })
    assert.same({}, ranges {})
    fails("bad_argument", function()
      ranges(0, 0, 8, 0)
    end, "outside")
    fails("bad_argument", function()
      ranges(3, 0, 2, 0)
    end, "ends before")
    fails("bad_argument", function()
      ranges "0-3,0; 3,0"
    end, "(3,0)")
    fails("bad_argument", function()
      tanto.Grid(program, 0, 0):range_at(1)
    end, "no range 1")
  end)
end)

describe("Global", function()
  it("rounds its bytes up to whole pages", function()
    local device = tanto.default_device()
    local global = tanto.Global(device, "bfloat16", 1500, 10)
    assert.same({ "bfloat16", 1500, 1024, 10, 4096, 2048 }, {
      global:data_format(),
      global:size(),
      global:page_size(),
      global:log2_page_size(),
      global:bytes(),
      global:page_bytes(),
    })
    assert.equal(device, global:device())
    assert.equal(2176, tanto.Global(device, "bfloat8_b", 2048, 10):bytes())
    fails("bad_argument", function()
      tanto.Global(device, "bfloat8_b", 1000, 10)
    end, "whole tiles")
    fails("bad_argument", function()
      tanto.Global(device, "uint8", 1, 40)
    end, "at most")
  end)

  it("takes an equal share of each bank, and coalesces what is freed", function()
    tanto.default_device():close()
    local device = tanto.default_device()
    local function global(pages_per_bank)
      return tanto.Global(device, "uint8", 12 * 1024 * pages_per_bank, 10)
    end
    local a, b, c, d = global(1), global(2), global(1), global(1)
    local start = a:address()
    assert.same(
      { 1024, 3072, 4096 },
      { b:address() - start, c:address() - start, d:address() - start }
    )
    a:release()
    c:release()
    b:release()
    assert.equal(start, global(4):address())
  end)

  it("reports a full DRAM, and collects garbage before it gives up", function()
    local device, held = tanto.default_device(), {}
    local function third_of_dram()
      return tanto.Global(device, "uint32", 1000 << 20, 10)
    end
    collectgarbage "stop"
    finally(function()
      collectgarbage "restart"
    end)
    for _ = 1, 8 do
      third_of_dram()
    end
    for i = 1, 3 do
      held[i] = third_of_dram()
    end
    fails("dram_overflow", third_of_dram, "each DRAM bank")
    table.remove(held):release()
    assert.equal(1000 << 20, third_of_dram():size())
  end)

  it("tells the collector of its size", function()
    local alive = setmetatable({}, { __mode = "k" })
    local most = 0
    for _ = 1, 100 do
      alive[tanto.Global(tanto.default_device(), "uint8", 64 << 20, 10, { uninitialized = true })] =
        true
      local count = 0
      for _ in pairs(alive) do
        count = count + 1
      end
      most = math.max(most, count)
    end
    assert.is_true(most <= 8, most)
  end)

  for name, options in pairs {
    ["pages smaller than their stride"] = { page_bytes = 48 },
    ["L1 banks"] = { page_bytes = 64, memory = "l1" },
    shards = { page_bytes = 64, shard = { strategy = "height", grid = "2-5,3", shape = { 5, 1 } } },
  } do
    it("keeps its content over " .. name, function()
      local rig = support.rig()
      local global = tanto.Global(rig.device, "uint32", 288, nil, options)
      rig.queue:enqueue_write(global, words(1, 288))
      assert.equal(words(1, 288), rig.queue:enqueue_read(global))
    end)
  end
end)

describe("Pipe, Local, Semaphore and Kernel", function()
  it("answer for what they were made with", function()
    local rig = support.rig "0-1,0"
    local pipe = rig.pipe("output", "uint16", 4, 2)
    assert.same(
      { "output", "uint16", 4, 2, 16 },
      { pipe:kind(), pipe:data_format(), pipe:size(), pipe:frame_size(), pipe:index() }
    )
    assert.same({ 0, 1, 24 }, {
      rig.pipe("input", "uint8"):index(),
      rig.pipe("input", "uint8"):index(),
      rig.pipe("intermed", "uint8"):index(),
    })
    local scratch, kept =
      tanto.Local(rig.program, rig.grid, "int32", 10), tanto.Local(rig.device, "uint8", 7)
    assert.same(
      { "int32", 10, "program" },
      { scratch:data_format(), scratch:size(), scratch:scope() }
    )
    assert.same({ "uint8", 7, "device" }, { kept:data_format(), kept:size(), kept:scope() })
    assert.is_nil(kept:program())
    assert.equal(rig.device, scratch:device())
    local semaphore = tanto.Semaphore(rig.program, rig.grid, 5)
    assert.equal(5, semaphore:init_value())
    local kernel = rig.kernel(
      "math",
      "param<uint32> n; void kernel() {}",
      nil,
      { 3 },
      { T = "int32" }
    )
    assert.same(
      { "math", "tanto", "math.cpp", { 3 }, { T = "int32" } },
      { kernel:kind(), kernel:format(), kernel:path(), kernel:compile_args(), kernel:defines() }
    )
    for _, part in ipairs { pipe, scratch, semaphore, kernel } do
      assert.equal(rig.program, part:program())
      assert.equal(rig.grid, part:grid())
    end
  end)

  it("are limited for each core", function()
    local rig = support.rig()
    for _ = 1, 32 do
      rig.pipe("input", "uint8")
    end
    fails("bad_argument", function()
      rig.pipe("input", "uint8")
    end, "32 circular buffers")
    for _ = 1, 16 do
      tanto.Semaphore(rig.program, rig.grid, 0)
    end
    fails("bad_argument", function()
      tanto.Semaphore(rig.program, rig.grid, 0)
    end, "16 semaphores")
    rig.kernel("reader", "void kernel() {}")
    fails("bad_argument", function()
      rig.kernel("reader", "void kernel() {}")
    end, "already")
    local other = tanto.Grid(rig.program, 1, 0)
    assert.equal(0, tanto.Pipe(rig.program, other, "input", "uint8", 1, 1):index())
    fails("bad_argument", function()
      tanto.Pipe(rig.program, other, "input", "uint8", 1, 2)
    end, "frame_size")
    fails("bad_argument", function()
      tanto.Pipe(support.rig().program, other, "input", "uint8", 1, 1)
    end, "another program")
  end)

  it("lay a pipe over a persistent local, whose data outlasts the launch", function()
    local fill = support.rig()
    local kept = tanto.Local(fill.device, "uint32", 1024)
    fill.kernel(
      "reader",
      COPY,
      { fill.global("uint32", 1024, words(7, 1024)), fill.global("uint32", 1024), kept, 1024 }
    )
    fill.run()

    local drain = support.rig()
    local pipe, out = drain.pipe("output", "uint32"), drain.global("uint32", 1024)
    pipe:set_local(kept)
    kept:release()
    collectgarbage()
    drain.kernel(
      "writer",
      [[
      void kernel(pipe<uint32> p, global<uint32> out) { p.write(0, out, 0, 1024); write_barrier(); p.pop_front(); }
    ]],
      { pipe, out }
    )
    drain.run()
    assert.equal(words(7, 1024), drain.queue:enqueue_read(out))
    fails("bad_argument", function()
      pipe:set_local(tanto.Local(drain.device, "uint32", 8))
    end, "4096 bytes")
  end)

  it("find a kernel beside the script, and compile it again when it changes", function()
    local folder <close> = support.folder()
    local script = folder:write(
      "main.lua",
      [[
      local tanto = require "tanto"
      local program = tanto.Program(tanto.default_device())
      local kernel = tanto.Kernel(program, tanto.Grid(program, 0, 0), "reader", "tanto", "k.cpp")
      kernel:set_args(0, 0, { first = 1 })
    ]]
    )
    fails("io", loadfile(script), folder.path .. "/k.cpp")
    folder:write("k.cpp", "void kernel(uint32 first) {}")
    dofile(script)
    folder:write("k.cpp", "void kernel(uint32 other) {}")
    fails("bad_argument", loadfile(script), "no parameter 'first'")
  end)
end)

describe("Queue", function()
  local function copier(count)
    local rig = support.rig()
    rig.from, rig.to = rig.global("uint32", count), rig.global("uint32", count)
    rig.scratch = tanto.Local(rig.program, rig.grid, "uint32", count)
    rig.copy = rig.kernel("reader", COPY, { rig.from, rig.to, rig.scratch, count })
    return rig
  end

  it("runs requests in order, each with the arguments that it was enqueued with", function()
    local rig, reads = copier(1024), {}
    for i = 1, 50 do
      local to = rig.global("uint32", 1024)
      rig.queue:enqueue_write(rig.from, words(i, 1024), false)
      rig.copy:set_args(rig.grid, { from = rig.from, to = to, scratch = rig.scratch, count = 1024 })
      rig.queue:enqueue_program(rig.program, false)
      reads[i] = rig.queue:enqueue_read(to, nil, false)
      to:release()
      collectgarbage "step"
    end
    for i, read in ipairs(reads) do
      assert.equal(words(i, 1024), read:wait())
    end
  end)

  it("returns before the work is done, and leaves the other queue free", function()
    local rig = support.rig()
    rig.kernel(
      "reader",
      "void kernel(pipe<uint8> p) { for (;;) { p.reserve_back(); p.push_back(); p.wait_front(); p.pop_front(); } }",
      { rig.pipe("input", "uint8") }
    )
    local request = rig.queue:enqueue_program(rig.program, false)
    local other = tanto.Queue(rig.device, 1)
    assert.same({ 1, rig.device }, { other:id(), other:device() })
    assert.equal(4096, #other:enqueue_read(tanto.Global(rig.device, "uint32", 1, 10)))
    assert.is_false(request:is_done())
    rig.queue:cancel()
    fails("cancelled", function()
      request:wait()
    end)
    rig.queue:finish()
    fails("bad_argument", function()
      tanto.Queue(rig.device, 2)
    end, "no queue 2")
  end)

  it("takes any length from the size to the bytes, and zeroes the rest", function()
    local rig = support.rig()
    local global = rig.global("uint32", 10, words(1, 1024))
    rig.queue:enqueue_write(global, words(5, 10))
    assert.equal(words(5, 10) .. ("\0"):rep(4056), rig.queue:enqueue_read(global))
    fails("bad_argument", function()
      rig.queue:enqueue_write(global, words(1, 9))
    end, "36 bytes")
    fails("bad_argument", function()
      rig.queue:enqueue_write(global, words(1, 1025))
    end, "4100 bytes")
  end)

  it("moves tensors", function()
    local rig = support.rig()
    local x, y =
      tanto.rand({ 3, 100 }, { dtype = "int32" }), tanto.rand({ 3, 100 }, { dtype = "int32" })
    local global = rig.global("int32", 300, x)
    assert.equal(y, rig.queue:enqueue_read(global, y))
    assert.is_true(y:equal(x))
  end)

  it("drops what is behind a failure, and raises it at the next blocking call", function()
    local rig, bad = copier(8), support.rig()
    bad.kernel(
      "reader",
      "void kernel(pipe<uint8> p) { p.wait_front(); }",
      { bad.pipe("input", "uint8") }
    )
    rig.queue:enqueue_program(bad.program, false)
    local dropped = rig.queue:enqueue_write(rig.from, words(1, 8), false)
    fails("deadlock", function()
      rig.queue:finish()
    end)
    fails("cancelled", function()
      dropped:wait()
    end, "deadlock")
    assert.equal(("\0"):rep(4096), rig.queue:enqueue_read(rig.from))
  end)

  it("fails the program when nobody collects a failure", function()
    local output, status = support.script [[
      local rig = require("spec.support").rig()
      rig.kernel("reader", "void kernel(pipe<uint8> p) { p.wait_front(); }", { rig.pipe("input", "uint8") })
      rig.queue:enqueue_program(rig.program, false)
    ]]
    assert.equal(1, status)
    assert.matches("nobody waited for it: deadlock", output)
  end)
end)
