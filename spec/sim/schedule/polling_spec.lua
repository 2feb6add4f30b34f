-- A core that waits for another core by re-reading memory must give up its host thread, however it
-- reads. With one thread, it would otherwise spin until the step limit.
local metal = require "spec.support.metal"
local support = require "spec.support"
local tanto = require "tanto"

-- Core (0,0) loops until core (1,0), which needs several turns, has incremented its semaphore.
local SOURCE = [[
#include <cstring>
void kernel_main() {
  uint32_t way = get_arg_val<uint32_t>(0), bytes = get_arg_val<uint32_t>(1), own[2] = {};
  uint32_t address = get_semaphore(0), *flag = (uint32_t *)address;
  if (get_absolute_logical_x() == 1) {
    for (int i = 0; i < 100000; i++) own[1] += *(volatile uint32_t *)flag;
    noc_semaphore_inc(get_noc_addr(1, 1, address), 1);
    noc_async_atomic_barrier();
    return;
  }
  while (way == 1   ? *flag == 0
         : way == 2 ? (memcpy(own, flag, bytes), own[0] == 0)
         : way == 3 ? memcmp(flag, own, bytes) == 0
                    : memcmp(own, flag, bytes) == 0)
    asm volatile("" ::: "memory");
}]]

describe("a core that polls L1", function()
  for way, name in ipairs { "a load", "memcpy", "memcmp's first operand", "memcmp's second" } do
    it("through " .. name .. " lets the other core run", function()
      support.with_settings({ threads = 1, step_limit = 1e7 }, tanto.settings(), function()
        local rig = metal.rig "0-1,0"
        tanto.Semaphore(rig.program, rig.grid, 0)
        rig.metal("reader", SOURCE, { args = { way, 4 } })
        assert.is_true(rig.run().instructions < 5e6)
      end)
    end)
  end
end)
