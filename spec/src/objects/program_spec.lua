-- The parts of a program: grids, pipes, locals, semaphores and kernels.
local metal = require "spec.support.metal"
local support = require "spec.support"
local tanto = require "tanto"

local fails = support.fails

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

describe("Pipe, Local, Semaphore and Kernel", function()
  it("return the values that they were made with", function()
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

  it("give a semaphore the lowest id that is free on all its cores", function()
    local program, ids = tanto.Program(tanto.default_device()), {}
    for i, cores in ipairs { "0,0", "1,0", "0,0", "0-1,0", "1,0", "2,0" } do
      ids[i] = tanto.Semaphore(program, tanto.Grid(program, cores), 0):id()
    end
    assert.same({ 0, 0, 1, 2, 1, 0 }, ids)
  end)

  it("lay a pipe over a persistent local, whose data outlasts the launch", function()
    local fill = support.rig()
    local kept = tanto.Local(fill.device, "uint32", 1024)
    local data = tanto.arange(1024, { dtype = "uint32" }):to_bytes()
    local source =
      "void kernel(global<uint32> x, local<uint32> l) { l.read(0, x, 0, 1024); read_barrier(); }"
    fill.kernel("reader", source, { fill.global("uint32", 1024, data), kept })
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
    assert.equal(data, drain.queue:enqueue_read(out))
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

describe("untyped memory, which is a buffer of uint8,", function()
  local device = tanto.default_device()
  local queue = tanto.Queue(device, 0)

  local function untyped(size, options)
    options.uninitialized = true
    return tanto.Global(device, "uint8", size, options)
  end

  it("lies under pipes of any formats at once, and Metal kernels move it to any pipe", function()
    tanto.configure { check = "strict" }
    finally(function()
      tanto.configure { check = "basic" }
    end)
    local data = metal.tiles(1, function(i)
      return i % 100
    end)
    local shard = { strategy = "height", grid = "7,7", shape = { 2, 1 } }
    for _, under in ipairs {
      untyped(64 * 4096, { page_bytes = 4096, memory = "l1" }),
      untyped(4096, { page_bytes = 2048, shard = shard }),
      tanto.Local(device, "uint8", 4096),
    } do
      local rig, from, to =
        metal.rig(), untyped(2048, { page_bytes = 2048 }), untyped(2048, { page_bytes = 2048 })
      queue:enqueue_write(from, data)
      rig.buffer(0, "bfloat16", 2):set_local(under)
      rig.buffer(1, "float32", 1):set_local(under)
      local source = [[void kernel_main() {
        noc_async_read(get_noc_addr_from_bank_id<true>(0, get_arg_val<uint32_t>(0)), get_write_ptr(0), 2048);
        noc_async_read_barrier();
        noc_async_write(get_read_ptr(1), get_noc_addr_from_bank_id<true>(0, get_arg_val<uint32_t>(1)), 2048);
        noc_async_write_barrier(); }]]
      rig.metal("reader", source, { args = { from:address(), to:address() } })
      assert.same({}, rig.run().warnings)
      assert.equal(data, queue:enqueue_read(to))
      assert.equal(
        data,
        queue:enqueue_read_at({ memory = "l1", x = 0, y = 0, address = under:address() }, 2048)
      )
    end
  end)

  it(
    "is the only kind that fits a pipe of another format, and must be large enough and in L1",
    function()
      local pipe = metal.rig().buffer(0, "bfloat16", 1)
      local shard = { strategy = "height", grid = "7,7", shape = { 1, 1 } }
      local in_bank = { strategy = "ordered", grid = "0,0", shape = { 1, 1 } }
      for text, under in pairs {
        ["holds float32"] = tanto.Global(device, "float32", 1024, 10, { memory = "l1" }),
        ["the pipe is on core (0,0)"] = tanto.Global(
          device,
          "bfloat16",
          1024,
          10,
          { shard = shard }
        ),
        ["the buffer has 1024"] = untyped(4096, { page_bytes = 1024, memory = "l1" }),
        ["is in DRAM"] = untyped(2048, { page_bytes = 2048, memory = "dram", shard = in_bank }),
        ["tensor is interleaved"] = tanto
          .ones({ 32, 32 })
          :to(device, { memory = "l1", layout = "tile" }),
      } do
        fails("bad_argument", function()
          pipe:set_local(under)
        end, text)
      end
    end
  )
end)
