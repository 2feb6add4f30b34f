-- How long objects live, and that all of their memory comes back.
local support = require "spec.support"
local tanto = require "tanto"

describe("ownership", function()
  it("lets a program run after every other handle is gone", function()
    tanto.default_device():close()
    local x = tanto.rand({ 1024 }, { dtype = "uint32" }):to_bytes()
    local program, result = (function()
      local rig = support.rig()
      local pipe, out = rig.pipe("input", "uint32"), rig.global("uint32", 1024)
      pipe:set_local(tanto.Local(rig.device, "uint32", 1024))
      rig.kernel(
        "reader",
        [[
        void kernel(global<uint32> x, pipe<uint32> p) { p.reserve_back(); p.read(0, x, 0, 1024); read_barrier(); p.push_back(); }
      ]],
        { rig.global("uint32", 1024, x), pipe }
      )
      rig.kernel(
        "writer",
        [[
        void kernel(global<uint32> y, pipe<uint32> p) { p.wait_front(); p.write(0, y, 0, 1024); write_barrier(); p.pop_front(); }
      ]],
        { out, pipe }
      )
      return rig.program, out
    end)()
    collectgarbage()
    collectgarbage()
    -- These would take the place of anything that was freed.
    local queue = tanto.Queue(program:device(), 0)
    for _ = 1, 4 do
      queue:enqueue_write(tanto.Global(program:device(), "uint32", 1024, 10), ("\xEE"):rep(4096))
    end
    queue:enqueue_program(program)
    assert(x == queue:enqueue_read(result))
  end)

  it("makes a released handle null, and leaves the object's other handles alone", function()
    local rig = support.rig()
    local twin = rig.grid:program()
    do
      local _ <close> = rig.program
    end
    assert.is_true(rig.program:is_null())
    assert.is_false(twin:is_null())
    support.fails("closed", rig.run, "released")
    assert.equal(twin, rig.grid:program())
  end)

  it("gives the outcome of each request after the device has closed", function()
    local output, status = support.script [[
      local tanto = require "tanto"
      local device = tanto.default_device()
      local queue, global = tanto.Queue(device, 0), tanto.Global(device, "uint8", 32, 5)
      queue:enqueue_write(global, ("x"):rep(32))
      local read = queue:enqueue_read(global, nil, false)
      queue:finish()
      local endless = tanto.build { reader = { source = "void kernel() { for (;;) {} }" } }
      local launch = queue:enqueue_program(endless.program, false)
      device:close()
      print(read:wait(), launch:is_done(), select(2, pcall(launch.wait, launch)).code)]]
    assert.same({ ("x"):rep(32) .. "\ttrue\tcancelled\n", 0 }, { output, status })
  end)

  it("frees 100,000 objects that are dropped in random order", function()
    tanto.default_device():close()
    local device = tanto.default_device()
    local free_l1, first_address =
      device:free_l1_bytes(), tanto.Global(device, "uint8", 1, 0):address()
    math.randomseed(2)
    local live, made = {}, 0
    local function keep(object)
      local slot = math.random(400)
      if live[slot] and math.random(2) == 1 then
        live[slot]:release()
      end
      live[slot], made = object, made + 1
      return object
    end
    local function make_family()
      local program = tanto.Program(device)
      local grid = tanto.Grid(program, math.random(0, 7), math.random(0, 7))
      local global = tanto.Global(device, "uint8", math.random(1, 50000), 10)
      local kept = tanto.Local(device, "uint8", 1024)
      local pipe = tanto.Pipe(program, grid, "input", "uint8", 1, 1)
      pipe:set_local(kept)
      local source = "void kernel(global<uint8> g, pipe<uint8> p, local<uint8> l, semaphore s) {}"
      local kernel =
        tanto.Kernel(program, grid, "reader", "tanto", "k.cpp", nil, nil, { source = source })
      local scratch, semaphore =
        tanto.Local(program, grid, "uint8", 64), tanto.Semaphore(program, grid, 0)
      kernel:set_args(grid, { global, pipe, scratch, semaphore })
      local queue = tanto.Queue(device, math.random(0, 1))
      if math.random(20) == 1 then
        keep(queue:enqueue_program(program, false))
      end
      for _, object in ipairs {
        program,
        grid,
        global,
        kept,
        pipe,
        kernel,
        scratch,
        semaphore,
        queue,
        program:device(),
      } do
        keep(object)
      end
    end
    while made < 100000 do
      make_family()
    end
    live = {}
    tanto.Queue(device, 0):finish()
    tanto.Queue(device, 1):finish()
    collectgarbage()
    assert.equal(free_l1, device:free_l1_bytes())
    assert.equal(first_address, tanto.Global(device, "uint8", 1 << 30, 10):address())
  end)

  if not support.sanitized then
    it("needs less than 40 MB for a first result", function()
      local output = support.script [[
        local tanto = require "tanto"
        local x = tanto.rand { 32, 32 }
        assert(tanto.ops.tilize_untilize(x):equal(x))
        print(io.open("/proc/self/status"):read("a"):match "VmHWM:%s*(%d+) kB")
      ]]
      assert.is_true(tonumber(output) * 1024 < 40e6, output)
    end)
  end
end)

describe("a binding", function()
  it("survives the release of its arguments by a finalizer or a metamethod", function()
    local output, status = support.run { support.program, "spec/support/releases.lua" }
    assert(status == 0, output)
    local bindings, finalizers, metamethods =
      output:match "(%d+) bindings, %d+ calls, (%d+) finalizers, (%d+) metamethods"
    assert(
      tonumber(bindings) > 100 and tonumber(finalizers) > 100 and tonumber(metamethods) > 10,
      output
    )
  end)
end)

describe("garbage in L1", function()
  it("never makes a program overflow that fits without it", function()
    local device = tanto.default_device()
    collectgarbage()
    collectgarbage "stop"
    finally(function()
      collectgarbage "restart"
    end)
    local room = device:free_l1_bytes()
    for _, bytes in ipairs { 4096, 65536 } do
      local locals = { rest = { size = room - bytes, format = "uint8" } }
      for i = 1, 40 do
        local args = { live = i % 2 == 0 and tanto.Local(device, "uint8", bytes) }
        args.live = args.live or tanto.Global(device, "uint8", bytes * 64, 10, { memory = "l1" })
        assert.equal(
          1,
          tanto.launch({ locals = locals, args = args, reader = { source = "void kernel() {}" } }).cores
        )
      end
    end
  end)
end)
