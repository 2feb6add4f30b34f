local metal = require "spec.support.metal"
local support = require "spec.support"

describe("a core's wall clock", function()
  it("is later after a wait than it was for the kernel that was waited for", function()
    local rig = metal.rig()
    rig.buffer(0, "uint32", 1)
    rig.buffer(16, "uint32", 1)
    local function relay(from, to)
      local wait =
        "cb_wait_front(@, 1); ASSERT(get_timestamp_32b() > *(uint32_t *)get_read_ptr(@));"
      local stamp = "riscv_wait(3000); cb_reserve_back(@, 1);"
        .. "*(uint32_t *)get_write_ptr(@) = get_timestamp_32b(); cb_push_back(@, 1);"
      return ("void kernel_main() { %s %s }"):format(
        from and (wait .. "cb_pop_front(@, 1);"):gsub("@", from) or "",
        to and stamp:gsub("@", to) or "ASSERT(get_timestamp() > 6000);"
      )
    end
    rig.metal("reader", relay(nil, 0))
    rig.metal("math", relay(0, 16))
    rig.metal("writer", relay(16, nil))
    assert.same({}, rig.run().warnings)
    for seed = 1, 3 do
      support.with_settings({ schedule = seed }, { schedule = false }, rig.run)
    end
  end)

  it("counts the work of a kernel that never reads it", function()
    local rig = metal.rig()
    rig.buffer(0, "uint32", 1)
    local work =
      "for (volatile int i = 0; i < 10000; i++) {} cb_reserve_back(0, 1); cb_push_back(0, 1);"
    rig.metal("reader", "void kernel_main() {" .. work .. "}")
    rig.metal(
      "writer",
      "void kernel_main() { cb_wait_front(0, 1); ASSERT(get_timestamp() > 30000); cb_pop_front(0, 1); }"
    )
    assert.same({}, rig.run().warnings)
  end)
end)
