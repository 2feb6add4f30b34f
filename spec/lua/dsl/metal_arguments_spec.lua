-- The values that a launch turns into words for a Metal kernel.
local support = require "spec.support"
local tanto = require "tanto"

describe("a core among a Metal kernel's arguments", function()
  local function launch(args)
    local source = [[void kernel_main() {
      ASSERT(get_arg_val<uint32_t>(0) == 6 && get_arg_val<uint32_t>(1) == 7);
      ASSERT(get_arg_val<uint32_t>(2) == 99 && get_common_arg_val<uint32_t>(1) == 2);
    }]]
    return tanto.launch { writer = { source = source, format = "metal", args = args } }
  end

  it("is its two coordinates on the NoC", function()
    assert.equal(1, launch({ tanto.cores "4,5", 99, common = { tanto.cores "0,1" } }).cores)
    support.fails("bad_argument", function()
      launch { tanto.cores "2x1" }
    end, "must have one core")
  end)
end)
