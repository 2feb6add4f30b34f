-- The checks that one call can fail: a wrong line, and the right one that looks like it.
local findings = require "spec.support.findings"
local support = require "spec.support"
local tanto = require "tanto"

-- Each row has a code, a part of the report, the wrong line and the right one. Its named fields go
-- to findings.verify. Both lines stand between `before` and `after`.
local function pairs_of(language, kind, before, after, rows)
  local comment = language == "lua" and "--" or "//"
  for _, row in ipairs(rows) do
    it(("is %s: %s"):format(row[1], row[2]), function()
      local text = "%s\n%s %s BUG HERE\n%s %s FIX\n%s"
      row.code, row.says, row.language, row.seeds = row[1], row[2], language, 0
      row.format = row.format or "bfloat16"
      row[kind] = text:format(before, row[3], comment, row[4], comment, after)
      findings.verify(row)
    end)
  end
end

describe("a wrong dataflow call", function()
  local barrier = "noc_async_full_barrier(0)"
  pairs_of("lua", "reader", "local data, flag = get_write_ptr(0), get_semaphore(0)", barrier, {
    {
      "pipe_protocol",
      "pushing 1 tile overruns 'p', which has room for 0",
      "cb_push_back(0, 2) cb_push_back(0, 1)",
      "cb_push_back(0, 1) cb_push_back(0, 1)",
    },
    { "out_of_bounds", "there is no semaphore 99", "get_semaphore(99)", "get_semaphore(1)" },
    {
      "misaligned",
      "not the address of an aligned word",
      "noc_semaphore_set(flag + 2, 1)",
      "noc_semaphore_set(flag, 1)",
    },
    {
      "multicast",
      "this call has one destination",
      "noc_async_write(data, box(1, 1, data + 64), 64, 0)",
      "noc_async_write(data, at(1, 1, data + 64), 64, 0)",
    },
    {
      "out_of_bounds",
      "has a corner off the chip",
      "noc_async_write_multicast(data, box(2, 40, data), 64, 1, false, 0)",
      "if n == 0 then noc_async_write_multicast(data, box(2, 2, data + 64), 64, 1, false, 0) end",
      grid = "0-1,0",
    },
    {
      "uninitialized",
      "this wait is decided by the word",
      "noc_semaphore_wait_min(data, 0)",
      "noc_semaphore_set(data, 0) noc_semaphore_wait_min(data, 0)",
      check = "strict",
    },
    {
      "pipe_protocol",
      "reads a part of 'q' that it has not waited for",
      "noc_async_write(get_read_ptr(16), at(1, 1, data), 64, 0)",
      "cb_reserve_back(0, 1) noc_async_write(data + 64, at(1, 1, data), 64, 0)",
      check = "pedantic",
    },
    {
      "illegal_instruction",
      "a reader kernel cannot call",
      "tile_regs_acquire()",
      "get_read_ptr(0)",
    },
  })

  pairs_of("metal", "reader", "", "", {
    {
      "misaligned",
      "a 4-byte access",
      "*(volatile uint32_t *)(a + 2) = 1;",
      "*(volatile uint16_t *)(a + 2) = 1;",
    },
    {
      "out_of_bounds",
      "is the pointer null?",
      "*(volatile uint32_t *)(n + 8) = 1;",
      "*(volatile uint32_t *)(a + 8) = 1;",
    },
    {
      "out_of_bounds",
      "pass the end of the program's pipes and locals",
      "noc_async_read(get_noc_addr(a + 64), a, 1 << 16);",
      "noc_async_read(get_noc_addr(a + 64), a, 64), noc_async_read_barrier();",
    },
    {
      "out_of_bounds",
      "no buffer in DRAM has the address",
      "TensorAccessor(TensorAccessorArgs<0>(), 1 << 29);",
      "TensorAccessor(TensorAccessorArgs<0>(), 1 << 29, 2048);",
      params = { 2 },
    },
    {
      "out_of_bounds",
      "would be neither in L1",
      "DPRINT << (const char *)(n + 0x30000000);",
      'DPRINT << (const char *)"";',
    },
    {
      "out_of_bounds",
      "the stack overflowed",
      'auto *big = (char *)__builtin_alloca((1 << 17) + n); memset(big, 1, 64 + n); asm volatile("" :: "r"(big) : "memory");',
      'auto *big = (char *)__builtin_alloca((1 << 11) + n); memset(big, 1, 64 + n); asm volatile("" :: "r"(big) : "memory");',
    },
  })

  pairs_of("tanto", "reader", "uint32 list[2] = {0, 0};", "read_barrier();", {
    { "out_of_bounds", "index 2 is outside an array of 2", "list[n + 2] = 1;", "list[n + 1] = 1;" },
  })

  pairs_of("lua", "reader", "q:reserve_back()", "k.read_barrier()", {
    {
      "format_mismatch",
      "a transfer cannot convert between",
      "q:read(0, x, 0, 1024)",
      "a:read(0, x, 0, 1024)",
      q_format = "float32",
    },
  })

  pairs_of("lua", "reader", "", "", {
    {
      "misaligned",
      "moves in whole tiles",
      "q:copy(0, m, 0, 512)",
      "q:copy(0, m, 0, 1024)",
      q_format = "bfloat8_b",
      m_format = "bfloat8_b",
    },
  })

  it("is out_of_bounds: past the end of a buffer in L1", function()
    local device = tanto.default_device()
    local source <close> = tanto.Global(device, "uint8", 256, 8, { memory = "l1" })
    local target <close> = tanto.Global(device, "uint8", 64, 6, { memory = "l1" })
    local from, to = source:address(), target:address()
    local function copy(bytes)
      tanto.launch {
        reader = function(k)
          k.llk.noc_async_read(k.llk.get_noc_addr(1, 1, from), to, bytes, 0)
          k.read_barrier()
        end,
      }
    end
    copy(64)
    support.fails("out_of_bounds", function()
      copy(65)
    end, "out_of_bounds: 65 bytes ", " has 64 bytes")
  end)
end)

describe("a wrong compute call", function()
  local start = "init_sfpu(0, 16) cb_reserve_back(16, 2) acquire_dst()"
  local function rows(shape)
    return "pack_untilize_dest_init(1, 2, 16) pack_untilize_dest(" .. shape .. ")"
  end
  local right = rows "1, 2, 16, 1, 1, 0, 32, 32"
  local bitwise = " binary_bitwise_tile_init() bitwise_or_binary_tile(0, 0, 0)"
  pairs_of("lua", "math", start, "release_dst()", {
    { "bad_argument", "no part of 33 rows", rows "1, 2, 16, 1, 1, 0, 33, 32", right },
    { "bad_argument", "needs at least one tile", rows "1, 2, 16, 0, 1, 0, 32, 32", right },
    { "out_of_bounds", "cannot fit L1", rows "1, 1 << 20, 16, 1, 1, 0, 32, 32", right },
    { "out_of_bounds", "outside a row of 2 tiles", rows "1, 2, 16, 1, 2, 0, 32, 32", right },
    {
      "bad_argument",
      "the reuse type must be",
      "binary_dest_reuse_tiles_init(2, 0, 0) binary_dest_reuse_tiles(2, 0, 0, 0, 0)",
      "binary_dest_reuse_tiles_init(2, 0, 0)",
    },
    {
      "format_mismatch",
      "this operation takes integers",
      "fill_tile_init() fill_tile_bitcast(0, 1.0)" .. bitwise,
      "fill_tile_init() fill_tile_bitcast(0, 1.0) typecast_tile_init(5, 9) typecast_tile(0, 5, 9)"
        .. bitwise,
    },
  })

  pairs_of("lua", "math", "", "", {
    {
      "dst_protocol",
      "is still alive",
      'local one <close> = k.math "bfloat16"; k.math "bfloat16"',
      'do local one <close> = k.math "bfloat16" end local two <close> = k.math "bfloat16"',
    },
  })
end)

describe("a tile that is larger than its page", function()
  it("is reported as that, and not as a page that the kernel never named", function()
    local rig = support.rig()
    tanto.Pipe(rig.program, rig.grid, "input", "bfloat16", 2, 1, { index = 0, page_bytes = 192 })
    local source =
      "return function(k) local _ENV = k.llk; init_sfpu(0, 0) acquire_dst() copy_tile(0, 0, 0) end"
    tanto
      .Kernel(rig.program, rig.grid, "math", "lua", "math.lua", nil, nil, { source = source })
      :set_args(rig.grid, {})
    support.fails(
      "out_of_bounds",
      rig.run,
      "a tile of bfloat16 has 2048 bytes, but a page of buffer 0 has 192"
    )
  end)
end)
