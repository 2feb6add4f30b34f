-- Bugs that TT-Metalium's and tt-lang's users have reported, each as a small kernel.
local findings = require "spec.support.findings"

local case = findings.cases(it, { language = "lua", format = "bfloat16", seeds = 0 })

-- A missing call, which the stateful mode must make by itself and list as a warning.
local function init_case(title, given)
  given.reader = "p:reserve_back() p:read(0, x, 0, 1024) k.read_barrier() p:push_back()"
  case(title, given)
  it(title .. ", which the stateful mode repairs", function()
    local repaired = setmetatable({ stateful = true }, { __index = given })
    findings.under({ check = "strict" }, function()
      local listed = findings.run(repaired, true).warnings[1]
      assert.same(
        { given.code, findings.line_of(given.math, "HERE") },
        { listed.code, listed.line }
      )
      assert.matches(
        "stateful mode [%a ]+" .. given.math:match "([%w_]+)%b() %-%- FIX",
        listed.message
      )
    end)
  end)
end

describe("the known bug", function()
  case("of a batch that is larger than its buffer", {
    size = 64,
    code = "pipe_protocol",
    says = "113 tiles can never fit 'p', which holds 64",
    reader = "cb_reserve_back(0, 113) -- BUG HERE\ncb_reserve_back(0, 64) -- FIX",
  })

  case("of a writer that waits for more than the reader makes", {
    size = 4,
    code = "deadlock",
    says = "needs 3 tiles, has 2",
    reader = [[
      cb_reserve_back(0, 2) cb_push_back(0, 2)
      cb_reserve_back(0, 1) cb_push_back(0, 1) -- FIX]],
    writer = "cb_wait_front(0, 3) -- HERE",
  })

  case("of a loop that drops its remainder", {
    size = 4,
    code = "deadlock",
    says = "with 2 tiles pushed",
    math = [[
      for _ = 1, 3 // 2 do cb_reserve_back(16, 2) cb_push_back(16, 2) end
      cb_reserve_back(16, 3 % 2) cb_push_back(16, 3 % 2) -- FIX]],
    writer = "for _ = 1, 3 do cb_wait_front(16, 1) cb_pop_front(16, 1) end -- HERE",
  })

  case("of a push after the wait for it", {
    code = "deadlock",
    says = "never pushed",
    math = [[
      cb_reserve_back(24, 1) -- OTHER
      cb_push_back(24, 1) -- FIX
      cb_wait_front(24, 1) -- HERE
      cb_push_back(24, 1) -- BUG]],
  })

  case("of packing more than the buffer holds", {
    size = 16,
    q_format = "bfloat8_b",
    code = "pipe_protocol",
    says = "17 tiles packed since the last push",
    math = [[
      compute_kernel_hw_startup(0, 0, 16)
      cb_reserve_back(16, 16)
      for _ = 1, 16 do acquire_dst() pack_tile(0, 16) release_dst() end
      acquire_dst() pack_tile(0, 16) release_dst() -- BUG HERE]],
  })

  case("of page counters that wrap at 65,536", {
    size = 64,
    code = "deadlock",
    says = "needs 64 free tiles, has 0",
    reader = [[
      for _ = 1, 65472 // 64 + 1 do cb_reserve_back(0, 64) cb_push_back(0, 64) end
      cb_reserve_back(0, 64) -- BUG HERE]],
    writer = "for _ = 1, 65472 // 64 do cb_wait_front(0, 64) cb_pop_front(0, 64) end",
  })

  case("of a push without a read barrier", {
    size = 4,
    code = "missing_barrier",
    reader = [[
      cb_reserve_back(0, 4)
      for i = 0, 3 do noc_async_read(at(1, 1, get_read_ptr(16)), get_write_ptr(0) + i * 2048, 2048, 0) end -- OTHER
      noc_async_read_barrier(0) -- FIX
      cb_push_back(0, 4) -- HERE]],
  })

  case("of an atomic barrier after a semaphore multicast", {
    check = "strict",
    grid = "0-2,0",
    code = "missing_barrier",
    says = "put noc_async_write_barrier()",
    reader = [[
      local flag = get_semaphore(0)
      if n > 0 then return noc_semaphore_wait(flag, 1) end
      noc_semaphore_set(flag, 1)
      noc_semaphore_set_multicast(flag, box(2, 3, flag), 2, false, 0) -- OTHER
      noc_async_atomic_barrier(0) -- BUG
      noc_async_write_barrier(0) -- FIX
      return -- HERE]],
  })

  case("of waiting for exactly one value of a counter that runs ahead", {
    check = "strict",
    grid = "0-2,0",
    code = "race",
    says = "can miss the value 1",
    reader = [[
      local flag = get_semaphore(0)
      for round = 1, 3 do
        if n == 0 then
          noc_semaphore_set(flag, round)
          noc_semaphore_set_multicast(flag, box(2, 3, flag), 2, false, 0) -- OTHER
          noc_async_write_barrier(0)
        else
          noc_semaphore_wait(flag, round) -- BUG HERE
          noc_semaphore_wait_min(flag, round) -- FIX
        end
      end]],
  })

  case("of a multicast to no core", {
    code = "multicast",
    says = "reaches no other core",
    reader = [[
      local data = get_write_ptr(0)
      noc_async_write_multicast(data, box(1, 1, data), 64, 0, false, 0) -- BUG HERE]],
  })

  case("of a loopback multicast to the sender alone", {
    code = "multicast",
    reader = [[
      local flag = get_semaphore(0)
      noc_semaphore_set_multicast_loopback_src(flag, box(1, 1, flag), 1, false, 0) -- BUG HERE]],
  })

  init_case("of a short init alone", {
    code = "missing_init",
    math = [[
      compute_kernel_hw_startup(0, 0, 16) -- FIX
      copy_tile_init(0) cb_wait_front(0, 1) acquire_dst() copy_tile(0, 0, 0) release_dst() -- HERE]],
  })

  init_case("of an unpacker left in tilize mode", {
    code = "missing_init",
    says = "tilize_init",
    math = [[
      compute_kernel_hw_startup(0, 0, 24) tilize_init(0, 1, 24)
      cb_wait_front(0, 1) cb_reserve_back(24, 1) tilize_block(0, 1, 24, 0, 0) cb_push_back(24, 1)
      tilize_uninit(0, 24) -- FIX
      copy_tile_init(24) cb_wait_front(24, 1) acquire_dst() copy_tile(24, 0, 0) release_dst() -- HERE]],
  })

  init_case("of a second operand in another format", {
    m_format = "bfloat8_b",
    code = "format_mismatch",
    math = [[
      binary_op_init_common(0, 24, 16) cb_wait_front(0, 1)
      reconfig_data_format_srcb(0) -- FIX
      mul_bcast_scalar_init_short(0, 0) acquire_dst()
      mul_tiles_bcast_scalar(0, 0, 0, 0, 0) -- HERE
      release_dst()]],
  })

  init_case("of a packer left in another format", {
    q_format = "bfloat8_b",
    code = "format_mismatch",
    math = [[
      compute_kernel_hw_startup(0, 0, 24) cb_wait_front(0, 1) cb_reserve_back(16, 1)
      pack_reconfig_data_format(16) -- FIX
      tilize_init(0, 1, 16)
      tilize_block(0, 1, 16, 0, 0) -- HERE]],
  })

  case("of a ninth DST slot", {
    code = "dst_overflow",
    reader = "p:reserve_back() p:push_back()",
    math = [[
      init_sfpu(0, 16) cb_wait_front(0, 1) acquire_dst()
      copy_tile(0, 0, 8) -- BUG HERE
      copy_tile(0, 0, 7) -- FIX
      release_dst()]],
  })

  case("of a DRAM read to another offset in its unit", {
    code = "misaligned",
    says = "they are 0 and 4 modulo 32",
    reader = [[
      noc_async_read(at(0, 11, dram + 0x464), get_write_ptr(0), 4, 0) -- BUG HERE
      noc_async_read(at(0, 11, dram + 0x464), get_write_ptr(0) + 4, 4, 0) -- FIX
      noc_async_read_barrier(0)]],
  })

  case("of reading a fourth of three arguments", {
    language = "metal",
    code = "out_of_bounds",
    says = "reads argument 3, but the host gave this core 3",
    reader = [[
      *(volatile uint32_t *)a = get_arg_val<uint32_t>(3); // BUG HERE
      *(volatile uint32_t *)a = get_arg_val<uint32_t>(2); // FIX]],
  })
end)
