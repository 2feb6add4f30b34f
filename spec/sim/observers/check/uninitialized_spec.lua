local findings = require "spec.support.findings"
local support = require "spec.support"
local tanto = require "tanto"

local case = findings.cases(it, { check = "strict", code = "uninitialized", seeds = 0 })

local function strictly(title, action)
  it(title, function()
    findings.under({ check = "strict" }, action)
  end)
end

-- The rig's writer branches once on each element of a result. Counts those that are undefined.
local function undefined_branches(rig)
  local warnings = findings.under({ check = "strict", allow = "uninitialized" }, rig.run).warnings
  return warnings[1] and warnings[1].count or 0
end

describe("a value that nothing wrote", function()
  case("cannot decide a branch", {
    says = "a branch",
    reader = [[
      a.set(4, 1);
      a.set(5, 1); // FIX
      b.set(0, a.get(5) + 1);
      if (b.get(0) > 3) s.set(1); // HERE]],
  })

  case("cannot decide an offset, having come from DRAM", {
    reader = [[
      a.read(0, y, 0, 8); // BUG
      a.read(0, x, 0, 8); // FIX
      read_barrier();
      b.set(a.get(7) % 1024, 0); // HERE]],
  })

  case("is followed bit by bit, through the stack and through floats", {
    reader = [[
      uint32 kept[4];
      kept[n] = a.get(0) << 16 | 5;
      uint32 whole = kept[n];
      whole &= 0xFFFF; // FIX
      if (float(whole) > 9.5f) s.set(1); // HERE]],
  })

  case("cannot choose a DST slot", {
    reader = [[
      p.reserve_back();
      p.set(0, 1); // FIX
      p.push_back();]],
    math = [[
      p.wait_front();
      math<T> dst;
      dst.abs(p.get(0) & 1); // HERE]],
  })

  case("cannot decide a Metal kernel's address", {
    language = "metal",
    says = "an address",
    reader = [[
      auto bytes = (volatile uint8_t *)a;
      bytes[0] = 3;
      uint32_t word = *(volatile uint32_t *)a;
      bytes[word >> 8 & 63] = 0; // BUG HERE
      bytes[word & 63] = 0; // FIX]],
  })

  case("can only be copied by a Lua kernel", {
    language = "lua",
    reader = [[
      b:set(0, a:get(0))
      b:set(0, 1) -- FIX
      if b:get(0) > 3 then s:set(1) end -- HERE]],
  })

  case("cannot reach the host, which is told of the write", {
    reads_y = true,
    says = "element 3071",
    reader = [[
      for (uint32 i = 0; i < 4; i++) {
        p.reserve_back();
        p.read(0, x, 0, 1024); // FIX
        if (i != 2) p.read(0, x, 0, 1024); // BUG
        read_barrier();
        if (i == 2) { p.copy(0, a, 0, 1024); p.read(0, x, 0, 1023); read_barrier(); } // BUG
        p.push_back();
      }]],
    writer = [[
      for (uint32 i = 0; i < 4; i++) {
        p.wait_front();
        p.write(0, y, i * 1024, 1024); // HERE
        write_barrier(); p.pop_front();
      }]],
  })
end)

describe("undefined padding in a tile", function()
  -- p's first tile is defined only in its top left 5x3, and its second tile is whole.
  local function undefined_elements(operation)
    local rig = support.rig()
    local p, q = rig.pipe("input", "float32", 2, 2), rig.pipe("output", "float32")
    local x = rig.global("float32", 1024, ("\0"):rep(4096))
    local reader = [[void kernel(global<float> x, pipe<float> p) {
      p.reserve_back();
      for (uint32 row = 0; row < 5; row++) p.read(row * 16, x, 0, 3);
      p.read(1024, x, 0, 1024); read_barrier(); p.push_back();
    }]]
    local math = [[void kernel(pipe<float> p, pipe<float> q) {
      p.wait_front(); q.reserve_back();
      { math<float> dst; OPERATION; }
      q.push_back();
    }]]
    local writer = [[void kernel(pipe<float> q) {
      q.wait_front();
      for (uint32 i = 0; i < 1024; i++)
        if (std::bit_cast<uint32>(q.get(i)) == 0x12345678) write_barrier();
    }]]
    rig.kernel("reader", reader, { x, p })
    rig.kernel("math", math, { p, q }, nil, { OPERATION = operation })
    rig.kernel("writer", writer, { q })
    return undefined_branches(rig)
  end

  for operation, expected in pairs {
    ["dst.copy(p, 1, 0); dst.exp(0); dst.pack(0, q)"] = 0,
    ["dst.copy(p, 0, 0); dst.exp(0); dst.pack(0, q)"] = 1024 - 15,
    ["dst.copy(p, 0, 0); dst.fill(0, 0); dst.pack(0, q)"] = 0,
    ["dst.copy(p, 0, 1); dst.copy(p, 1, 0); dst.add_dst(0, 1); dst.pack(0, q)"] = 1024 - 15,
    ["dst.transpose(p, 0, 0); dst.pack_row(0, q)"] = 32 - 3,
    ["dst.add_bcast_rows(p, p, 1, 0, 0); dst.pack(0, q)"] = 32 * (32 - 3),
    ["dst.add_bcast_cols(p, p, 1, 0, 0); dst.pack(0, q)"] = 32 * (32 - 5),
    ["dst.mul_bcast_scalar(p, p, 1, 0, 0); dst.pack(0, q)"] = 0,
    ["dst.reduce_sum_rows(p, p, 1, 0, 0); dst.pack_row(0, q)"] = 0,
    ["dst.reduce_sum_cols(p, p, 0, 1, 0); dst.pack(0, q)"] = 32,
    ["dst.matmul(p, p, 0, 1, 0, false); dst.pack(0, q)"] = 1024,
  } do
    it(("spoils %d elements in %s"):format(expected, operation), function()
      assert.equal(expected, undefined_elements(operation))
    end)
  end
end)

describe("one undefined element in Metal's calls", function()
  local READER = [[void kernel(global<bfloat16> x, pipe<bfloat16> p) {
    p.reserve_back();
    p.read(0, x, 0, HOLE); p.read(HOLE + 1, x, HOLE + 1, 4095 - HOLE);
    read_barrier(); p.push_back();
  }]]
  local WRITER = [[void kernel(pipe<bfloat16> q) {
    q.wait_front();
    for (uint32 i = FIRST; i <= LAST; i++)
      if (float(q.get(i)) == 77) write_barrier();
  }]]
  local MATH = "return function(k) local _ENV = k.llk; cb_wait_front(0, %d) cb_reserve_back(16, 2) "
    .. "binary_op_init_common(0, 0, 16) %s cb_push_back(16, 2) end"

  -- The input has 4,096 ones, except that the element `hole` is undefined and the element `zero`
  -- is 0. Gives how many of the output's elements from `first` to `last` are undefined.
  local function spoiled(given, first, last)
    local rig, tile = support.rig(), given.tile or { 32, 32 }
    local pages = 4096 // (tile[1] * tile[2])
    local p = tanto.Pipe(rig.program, rig.grid, "input", "bfloat16", pages, pages, { tile = tile })
    local options = { tile = tile, page_bytes = given.page_bytes }
    local q = tanto.Pipe(rig.program, rig.grid, "output", "bfloat16", 2, 2, options)
    local ones, zero = ("\x80\x3F"):rep(4096), 2 * (given.zero or given.hole)
    local x = rig.global("bfloat16", 4096, ones:sub(1, zero) .. "\0\0" .. ones:sub(zero + 3))
    rig.kernel("reader", READER, { x, p }, nil, { HOLE = given.hole })
    rig.kernel("writer", WRITER, { q }, nil, { FIRST = first, LAST = last or first })
    local source = { source = MATH:format(pages, given.llk) }
    tanto
      .Kernel(rig.program, rig.grid, "math", "lua", "math.lua", nil, nil, source)
      :set_args(rig.grid, {})
    return undefined_branches(rig)
  end
  local function in_dst(text)
    return "acquire_dst() " .. text .. " pack_tile(0, 16) release_dst()"
  end
  local ROW_SUMS = "reduce_init(0, 0, 0, 0, 16) reduce_tile(0, 0, 0, 0, 1, 2, 0)"

  it("spoils a row's sum unless its weight is 0, and as a weight, the sums of a face", function()
    local llk = in_dst(ROW_SUMS)
    assert.equal(1, spoiled({ llk = llk, hole = 1024 + 3 * 16 + 5 }, 0, 1023))
    assert.equal(0, spoiled({ llk = llk, hole = 1024 + 3 * 16 + 5, zero = 2048 + 5 }, 0, 1023))
    assert.equal(16, spoiled({ llk = llk, hole = 2048 + 5 }, 0, 1023))
    assert.equal(0, spoiled({ llk = llk, hole = 2048 + 16 }, 0, 1023))
  end)

  it("goes from a slot's first row into the sums of rows, and not from its first column", function()
    local llk = in_dst("copy_tile_init(0) copy_tile(0, 0, 0) " .. ROW_SUMS)
    assert.equal(1, spoiled({ llk = llk, hole = 5 }, 5 * 16))
    assert.equal(0, spoiled({ llk = llk, hole = 5 * 16 }, 0, 1023))
  end)

  -- The hole is in row 3 and column 5 of the first tile, which slot 0 holds. Slots 1 to 3 hold ones.
  local HOLE = 3 * 16 + 5
  local function after_sfpu(calls, slot, first, last, zero)
    local llk =
      "acquire_dst() copy_tile_init(0) for i = 0, 3 do copy_tile(0, i, i) end %s pack_tile(%d, 16) release_dst()"
    return spoiled(
      { llk = llk:format(calls, slot), hole = HOLE, zero = zero },
      first or 0,
      last or first or 1023
    )
  end

  for calls, expected in pairs {
    ["cumsum_tile_init() cumsum_tile(0, 1)"] = { 29, 0 },
    ["cumsum_tile_init() cumsum_tile(0, 1) cumsum_tile(1, 0)"] = { 29, 32 },
    ["cumsum_tile_init() cumsum_tile(0, 1) cumsum_tile(1, 1)"] = { 29, 0 },
    ["ema_init(0.5, 0.5) ema_clear_previous_output() ema_tile(0)"] = { 1, 29 },
    ["welford_init() welford_update_rows(0, 0, 0, 32) welford_finalize_to_row(1, 31)"] = { 1, 1 },
    ["welford_init() welford_update_rows(0, 0, 4, 28) welford_finalize_to_row(1, 27)"] = { 1, 0 },
    ["welford_init() welford_update_rows(0, 0, 0, 32) welford_save_state(2, 7) welford_clear() " .. "welford_restore_state(2, 7) welford_finalize_to_row(0, 31)"] = {
      1,
      1,
    },
    ["topk_tile_init() topk_local_sort(0, 0, 5)"] = { 32, 32 },
    ["topk_tile_init() topk_local_sort(0, 0, 1)"] = { 4, 0 },
    ["sfpu_reduce_init(0, 5) sfpu_reduce(0, 0, 5)"] = { 4, 0 },
    ["tiled_prod_tile_init() tiled_prod_tile(0)"] = { 31, 1 },
  } do
    it(
      ("spoils %d and %d elements of two slots in %s"):format(expected[1], expected[2], calls),
      function()
        assert.same(expected, { after_sfpu(calls, 0), after_sfpu(calls, 1) })
      end
    )
  end

  it("moves with its element, and spoils the indices that it is compared for", function()
    assert.equal(
      1,
      after_sfpu("alt_complex_rotate90_tile_init() alt_complex_rotate90_tile(0)", 0, HOLE - 1)
    )
    assert.equal(32, after_sfpu("topk_tile_init() topk_local_sort(0, 0, 5)", 3))
    local argmax = "max_reduce_with_indices_init(0) max_reduce_with_indices(0, 2, 0, 9, 0, 0)"
    assert.same({ 1, 0 }, { after_sfpu(argmax, 2, 5), after_sfpu(argmax, 2, 6, 15) })
  end)

  it("is dropped where a choice or a mask discards it, unless it makes the choice", function()
    local zero = 1024 + HOLE
    for calls, expected in pairs {
      ["where_tile_init() where_tile(1, 0, 2, 0)"] = { 1, 0 },
      ["where_tile_init() where_tile(1, 2, 0, 0)"] = { 0, 1 },
      ["where_tile_init() where_tile(0, 1, 2, 0)"] = { 1, 1 },
      ["mask_tile_init() mask_tile(0, 1)"] = { 1, 0 },
    } do
      assert.same(expected, { after_sfpu(calls, 0), after_sfpu(calls, 0, 0, 1023, zero) }, calls)
    end
  end)

  it("stays with its own section while the next is computed", function()
    local llk = [[copy_tile_init(0)
      for tile = 0, 1 do tile_regs_acquire() copy_tile(0, tile, 0) tile_regs_commit() end
      for _ = 0, 1 do tile_regs_wait() pack_tile(0, 16) tile_regs_release() end]]
    assert.equal(1, spoiled({ llk = llk, hole = 7 }, 0, 1023))
    assert.equal(0, spoiled({ llk = llk, hole = 7 }, 1024, 2047))
  end)

  it("is followed into the lower face of a tall tile", function()
    local tall = { tile = { 32, 16 }, hole = 20 * 16 + 3 }
    for llk, count in pairs {
      ["tilize_init(0, 1, 16) tilize_block(0, 1, 16)"] = 1,
      [in_dst "tilize_init(0, 1, 16) tilize_tile(0, 1, 0, 0)"] = 1,
      [in_dst "mm_init_short(0, 0) matmul_tiles(0, 0, 0, 1, 0)"] = 16,
    } do
      tall.llk = llk
      assert.equal(count, spoiled(tall, 20 * 16, 21 * 16 - 1), llk)
      assert.equal(count, spoiled(tall, 0, 511), llk)
    end
  end)

  it("is followed into pages that are larger than their tiles", function()
    local llk = "tilize_init(0, 2, 16) tilize_block(0, 2, 16)"
    local given = { llk = llk, hole = 32, page_bytes = 4096 }
    assert.equal(1, spoiled(given, 2048, 3071))
    assert.equal(1024, spoiled(given, 1024, 2047))
  end)
end)

describe("the host's read", function()
  local function write_first(count, target)
    tanto.launch {
      locals = { a = { size = 1024, format = "uint32" } },
      args = { y = target, count = count },
      reader = function(k)
        for i = 0, 1023 do
          k.a:set(i, i)
        end
        k.a:write(0, k.y, 0, k.count)
        k.write_barrier()
      end,
    }
  end

  for _, memory in ipairs { "dram", "l1" } do
    strictly("needs every element of a Global in " .. memory .. ", but not its padding", function()
      local device = tanto.default_device()
      local queue = tanto.Queue(device, 0)
      local y <close> = tanto.Global(device, "uint32", 1000, 8, { memory = memory })
      write_first(999, y)
      support.fails("uninitialized", function()
        queue:enqueue_read(y)
      end, "element 999")
      write_first(1000, y)
      assert.equal(4096, #queue:enqueue_read(y))
    end)
  end

  strictly("spares the padding of a tensor's tiles", function()
    local x = tanto.zeros({ 2, 3 }, { dtype = "uint32" })
    local y <close> = tanto.empty_like(x, { layout = "tile" })
    write_first(18, y)
    support.fails("uninitialized", function()
      y:totable()
    end)
    write_first(19, y)
    assert.same({ { 0, 1, 2 }, { 16, 17, 18 } }, y:totable())
  end)

  it("trusts what a launch without the checker may have written", function()
    local y <close> = tanto.empty_like(tanto.zeros({ 1024 }, { dtype = "uint32" }))
    write_first(1024, y)
    findings.under({ check = "strict" }, function()
      assert.equal(1023, y:get(1024))
    end)
  end)
end)
