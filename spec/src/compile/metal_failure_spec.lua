-- A Metal kernel's mistake is reported at its own line, and the device stays usable.
local metal = require "spec.support.metal"
local support = require "spec.support"
local tanto = require "tanto"

local fails = support.fails

local function assert_at(failure, file, line)
  assert.same({ file, line }, { failure.file, failure.line })
end

describe("a running Metal kernel", function()
  local SOURCE = [[
    #include <algorithm>
    __attribute__((noinline)) int descend(volatile int *above) { volatile int here[64] = {*above}; return descend(here) + 1; }
    void kernel_main() {
      uint32_t which = get_arg_val<uint32_t>(0), wild = get_arg_val<uint32_t>(1);
      if (which == 5) *reinterpret_cast<volatile uint32_t *>(wild) = 1;
      if (which == 2) { volatile int top = 0; descend(&top); }
      if (which == 7) asm volatile(".word 0xFFFFFFFF");
      if (which == 8) while (true) {}
      if (which == 9) std::sort(reinterpret_cast<int *>(wild), reinterpret_cast<int *>(wild) + (wild >> 24));
      if (which == 10) memset(reinterpret_cast<void *>(wild), 0, wild / 1000);
      if (which == 11) cb_reserve_back(0, get_arg_val<uint32_t>(2));
      ASSERT(which != 12);
      if (which == 13) cb_wait_front(0, 1);
      if (which == 14) cb_wait_front(0, 1);
      if (which == 15) noc_async_read_page(3, InterleavedAddrGen<true>{wild, 64}, get_write_ptr(0));
      if (which == 16) reinterpret_cast<void (*)()>(wild)();
      if (which == 17) noc_async_read_one_packet(get_noc_addr(0), get_write_ptr(0), 9000);
      if (which == 18) assert(wild == 0);
      if (which == 19) cb_push_back(9, 1);
    }]]

  local function run(which)
    local rig = metal.rig()
    rig.buffer(0, "bfloat16", 8)
    rig.metal("reader", SOURCE, { args = { which, 0x30000000 } })
    return rig.run()
  end

  -- Each `which` makes the mistake that is on the line with the same number.
  for line, expected in pairs {
    [2] = { "out_of_bounds", "stack overflowed" },
    [5] = { "out_of_bounds", "0x30000000" },
    [7] = { "illegal_instruction", "0xffffffff" },
    [8] = { "step_limit", "reader.cpp:8" },
    [9] = { "out_of_bounds", "0x300" },
    [10] = { "out_of_bounds", "0x30000000" },
    [11] = { "out_of_bounds", "reads argument 2, but the host gave this core 2" },
    [12] = { "assertion", "ASSERT(which != 12)" },
    [13] = { "deadlock", "cb_wait_front" },
    [14] = { "deadlock", "cb_wait_front" },
    [15] = { "out_of_bounds", "noc_async_read" },
    [16] = { "illegal_instruction", "left the kernel's code" },
    [17] = { "assertion", "one packet" },
    [18] = { "assertion", "wild == 0" },
    [19] = { "out_of_bounds", "buffer 9" },
  } do
    it(("reports %s at line %d"):format(expected[1], line), function()
      support.with_settings({ step_limit = 1000000 }, { step_limit = 1000000000 }, function()
        local failure = fails(expected[1], function()
          run(line)
        end, expected[2])
        assert_at(failure, "reader.cpp", line)
        assert.equal(1, run(0).cores)
      end)
    end)
  end

  it("is blamed in its own header, wherever that is and however it was saved", function()
    local folder <close> = support.folder()
    local odd = "a b$(x);'#é"
    local header =
      folder:write(odd .. "/wait.h", "\r\ninline void wait() { cb_wait_front(0, 1); }\r\n")
    local text = '\xEF\xBB\xBF#include "wait.h"\r\nvoid kernel_main() {\r\n wait(); } // end\\'
    local rig = metal.rig()
    rig.buffer(0, "bfloat16", 1)
    tanto.Kernel(rig.program, rig.grid, "reader", "metal", folder:write(odd .. '/k"\\.cpp', text))
    assert_at(fails("deadlock", rig.run), header, 2)
  end)

  it("is blamed for an init that a contract call lacks", function()
    local run_math = metal.pipeline [[#include "tanto/contract.h"
      void kernel_main() {
        compute_kernel_hw_startup(0, 1, 16);
        compute::matmul_tensor(0, 1, 16, 1, 1, 1);
      }]]
    local tile = ("\0"):rep(2048)
    local failure = fails("missing_init", function()
      run_math(tile, tile, 1)
    end)
    assert_at(failure, "math.cpp", 4)
  end)
end)

describe("compiling a Metal kernel", function()
  local function refuses(kind, source, line, ...)
    local rig = metal.rig()
    rig.metal(kind, source)
    assert_at(fails("compile", rig.run, ...), kind .. ".cpp", line)
  end

  it("names the user's line, also for an error inside our headers", function()
    refuses("reader", "void kernel_main() {\n oops; }", 2, "undeclared identifier 'oops'")
    refuses("reader", "\n\nint a = get_compile_time_arg_val(0);", 3, "fewer compile arguments")
    refuses("reader", '\n#include "absent.h"', 2, "'absent.h' file not found")
    refuses("reader", "int absent();\nvoid kernel_main() {\n absent(); }", 3, "absent()")
    refuses("reader", "void kernel() {}", 0, "must define kernel_main()")
  end)

  it("refuses what is not simulated, and says so", function()
    local sfpu = "\nvoid f() { dst_reg[0] = ckernel::sfpu::_twice_(dst_reg[0]); }"
    refuses("math", sfpu, 2, "sfpu = checkout")
    refuses("math", "void kernel_main() { MATH((llk_math_reduce(0))); }", 1, "LLK", "not simulated")
    refuses("reader", '#include "api/socket_api.h"', 1, "sockets", "not simulated")
    refuses("reader", "void kernel_main() { tile_regs_acquire(); }", 1, "tile_regs_acquire")
  end)

  it("refuses data that cannot fit", function()
    local rig = metal.rig()
    rig.metal("reader", "volatile char big[1 << 20]; void kernel_main() { big[0] = 1; }")
    fails("compile", rig.run, "bytes of data")
  end)

  it("takes defines as text, whatever their names and values", function()
    local folder <close> = support.folder()
    local trap = folder.path .. "/trap"
    local text = ("$(touch %s); `touch %s` -o @x"):format(trap, trap)
    metal.run_body(
      'static_assert(std::string_view(TEXT) == "' .. text .. '" && F(T) + size == 7);',
      {
        defines = { TEXT = '"' .. text .. '"', T = 3, size = "1 \\", ["F(x)"] = "2 * x // twice" },
      }
    )
    assert.is_nil(io.open(trap))
    fails("bad_argument", function()
      metal.run_body("", { defines = { ["A\n#error"] = 1 } })
    end, "cannot be a define's name")
  end)
end)

describe("program:compile", function()
  it("raises a Metal kernel's error without a launch", function()
    local program = tanto.Program(tanto.default_device())
    local function add(kind, source)
      tanto.Kernel(program, tanto.Grid(program, 0, 0), kind, "metal", "k.cpp", {}, {}, {
        source = source,
      })
    end
    add("reader", 'void kernel_main() { for (;;) asm volatile(""); }')
    program:compile()
    add("writer", "void kernel_main() {\nnonsense(); }")
    support.fails("compile", function()
      program:compile()
    end, "k.cpp:2")
  end)
end)
