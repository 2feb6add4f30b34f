-- The order of requests on a queue, their data, and what a failure does to those behind it.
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

local ENDLESS = [[
void kernel(pipe<uint8> p) {
  for (;;) { p.reserve_back(); p.push_back(); p.wait_front(); p.pop_front(); }
}]]

local function words(first, count)
  local list = {}
  for i = 1, count do
    list[i] = ("<I4"):pack(first + i - 1)
  end
  return table.concat(list)
end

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
    rig.kernel("reader", ENDLESS, { rig.pipe("input", "uint8") })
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

  it("cancels its requests when its device is closed, whether or not they have begun", function()
    local rig = support.rig()
    rig.kernel("reader", ENDLESS, { rig.pipe("input", "uint8") })
    local first = rig.queue:enqueue_program(rig.program, false)
    local second = rig.queue:enqueue_program(rig.program, false)
    rig.device:close()
    fails("cancelled", function()
      first:wait()
    end)
    fails("cancelled", function()
      second:wait()
    end, "closed before the request ran")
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
