-- Long writes to a large buffer go past the host's caches, in whole lines.
local tanto = require "tanto"

local WRITES = [[
  void kernel(global<uint32> x, global<uint32> y, local<uint32> room, uint32 at, uint32 count) {
    room.read(0, x, 0, 1024);
    read_barrier();
    room.write(4, y, at, count);
    write_barrier();
    room.read(0, y, 0, 1024);
    read_barrier();
    room.write(0, y, 4096, 1024);
    write_barrier();
  }]]

describe("a write to a buffer of 16 MiB", function()
  it("changes its own bytes and no others, wherever it starts and ends", function()
    local x = tanto.arange(1024, { dtype = "uint32" }):to(tanto.default_device())
    for _, case in ipairs { { 16, 256 }, { 16, 272 }, { 20, 256 }, { 16, 260 }, { 16, 240 } } do
      local at, count = table.unpack(case)
      local y <close> = tanto.zeros({ 4096, 1024 }, { dtype = "uint32" }):to(tanto.default_device())
      tanto.launch {
        locals = { room = { size = 1024, format = "uint32" } },
        args = { x = x, y = y, at = at, count = count },
        reader = { source = WRITES },
      }
      local row = ("\0"):rep(4 * at)
        .. x:to_bytes():sub(17, 16 + 4 * count)
        .. ("\0"):rep(4 * (1024 - at - count))
      assert(
        y:to_bytes():sub(1, 5 * 4096) == row .. ("\0"):rep(3 * 4096) .. row,
        at .. " " .. count
      )
    end
  end)
end)
