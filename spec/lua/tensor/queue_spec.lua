local support = require "spec.support"
local tanto = require "tanto"

local fails, I32 = support.fails, { dtype = "int32" }

describe("with tensors in a queue's transfers,", function()
  it("a non-blocking write sends what the tensor held at the call", function()
    local device = tanto.default_device()
    local queue, other = tanto.Queue(device, 0), tanto.Queue(device, 1)
    local endless = tanto.build { reader = { source = "void kernel() { for (;;) {} }" } }
    local twos, host = tanto.full({ 8 }, 2, I32):to(device), tanto.ones({ 8 }, I32)
    local first, second = tanto.empty_like(twos), tanto.empty_like(twos)
    local x <close> = tanto.empty_like(twos, { memory = "l1" })
    -- The first queue cannot get past a transfer to L1 while the other's launch has the chip.
    other:enqueue_program(endless.program, false)
    repeat
      local _, why = tanto.inspect()
    until tostring(why):find "still running"
    queue:enqueue_write(x, tanto.ones({ 8 }, I32), false)
    queue:enqueue_write(first, host, false)
    host:set(1, 9)
    queue:enqueue_write(second, host, false)
    queue:enqueue_read(twos, host, false)
    other:cancel()
    fails("cancelled", function()
      other:finish()
    end)
    queue:finish()
    assert.same({ 1, 9, 2 }, { first:get(1), second:get(1), host:get(1) })
  end)

  it("a set comes after a non-blocking read", function()
    local device = tanto.default_device()
    local queue, host = tanto.Queue(device, 0), tanto.zeros({ 8 }, I32)
    local fives, copy = tanto.full({ 8 }, 5, I32):to(device), tanto.zeros({ 8 }, I32):to(device)
    local slow = "void kernel() { for (uint32 i = 0; i < 1000000; i++) read_barrier(); }"
    queue:enqueue_program(tanto.build({ reader = { source = slow } }).program, false)
    queue:enqueue_read(fives, host, false):release()
    queue:enqueue_write(copy, host, false)
    host:set(2, 9)
    queue:finish()
    assert.same({ 5, 9, 5, 5 }, { host:get(1), host:get(2), copy:get(1), copy:get(2) })
  end)

  it("a queue takes no tensor whose pages are not its rows", function()
    local device, host = tanto.default_device(), tanto.arange(100, I32):reshape { 2, 50 }
    local queue = tanto.Queue(device, 0)
    local shard = { strategy = "width", grid = "2x1", shape = { 2, 32 } }
    for _, place in ipairs { { layout = "tile" }, { shard = shard } } do
      local x <close> = host:to(device, place)
      fails("bad_argument", function()
        queue:enqueue_read(x)
      end, "t:global() gives its raw pages")
      fails("bad_argument", function()
        queue:enqueue_write(x, host)
      end, "t:global() gives its raw pages")
      assert.equal(x:raw_bytes(), queue:enqueue_read(x:global()))
    end
    assert.equal(host:to_bytes(), queue:enqueue_read(host:to(device)))
  end)
end)
