-- A write to a buffer of 16 MiB or more bypasses the host's caches, if it has at least 1,024 bytes
-- and covers whole cache lines.
local tanto = require "tanto"

-- The kernel writes into the first row of y, then reads that row and copies it to the fifth.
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
    local other_rows = ("\0"):rep((4096 - 5) * 4096)
    -- The first two bypass the caches. The others start or end within a line, or are too short.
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
      local expected = row .. ("\0"):rep(3 * 4096) .. row .. other_rows
      assert(y:to_bytes() == expected, ("%d elements at %d"):format(count, at))
    end
  end)
end)
