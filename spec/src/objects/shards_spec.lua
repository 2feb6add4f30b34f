-- Where the shards of a buffer go, in L1 and in DRAM, and how kernels reach them.
local metal = require "spec.support.metal"
local support = require "spec.support"
local tanto = require "tanto"

local fails = support.fails
local device, queue

before_each(function()
  tanto.default_device():close()
  device = tanto.default_device()
  queue = tanto.Queue(device, 0)
end)

after_each(function()
  tanto.configure { check = "basic", profile = false }
end)

-- Page n is 64 bytes of n + 1.
local function page(number)
  return string.char(number + 1):rep(64)
end

local function pages(count)
  local list = {}
  for number = 0, count - 1 do
    list[number + 1] = page(number)
  end
  return table.concat(list)
end

-- 5x3 pages, in six shards of 2x2.
local function sharded(memory, grid, orientation)
  local shard = { strategy = "ordered", grid = grid, shape = { 2, 2 }, orientation = orientation }
  local options =
    { page_bytes = 64, row_size = 192, memory = memory, shard = shard, uninitialized = true }
  return tanto.Global(device, "uint8", 15 * 64, options)
end

describe("ordered shards", function()
  -- Each shard's four slots. A slot at the right or bottom edge has no page.
  local SLOTS =
    { { 0, 1, 3, 4 }, { 2, nil, 5 }, { 6, 7, 9, 10 }, { 8, nil, 11 }, { 12, 13 }, { 14 } }
  local function check_owners(memory, global, owners)
    queue:enqueue_write(global, pages(15))
    for shard, slots in ipairs(SLOTS) do
      for slot, number in pairs(slots) do
        local x, y = table.unpack(owners[shard])
        local place =
          { memory = memory, x = x, y = y, address = global:address() + (slot - 1) * 64 }
        assert.equal(page(number), queue:enqueue_read_at(place, 64))
      end
    end
  end

  it("go to the cores range by range, in the orientation", function()
    local grid = { { 4, 4, 5, 5 }, { 0, 0, 2, 0 } }
    check_owners(
      "l1",
      sharded("l1", grid),
      { { 4, 4 }, { 5, 4 }, { 4, 5 }, { 5, 5 }, { 0, 0 }, { 1, 0 } }
    )
    check_owners(
      "l1",
      sharded("l1", grid, "col_major"),
      { { 4, 4 }, { 4, 5 }, { 5, 4 }, { 5, 5 }, { 0, 0 }, { 1, 0 } }
    )
  end)

  it("go to DRAM banks range by range", function()
    local global = sharded("dram", { { 8, 0, 11, 0 }, { 1, 0, 3, 0 } })
    check_owners("dram", global, { { 8, 0 }, { 9, 0 }, { 10, 0 }, { 11, 0 }, { 1, 0 }, { 2, 0 } })
    assert.matches("sharded in DRAM", tostring(global))
  end)

  it("need a core or a bank each", function()
    for text, case in pairs {
      ["the grid has 5 cores"] = { "l1", "0-4,0" },
      ["the grid has 5 banks"] = { "dram", "0-4,0" },
      ["not a range of DRAM banks"] = { "dram", "7-12,0" },
      ["(0,0) to (11,0)"] = { "dram", "0-5,1" },
    } do
      fails("bad_argument", function()
        sharded(case[1], case[2])
      end, text)
    end
  end)
end)

describe("DRAM shards", function()
  it("are found by a TensorAccessor, and counted and timed by their banks", function()
    tanto.configure { check = "strict", profile = true }
    local from, to = sharded("dram", "6-11,0"), sharded("dram", "0-5,0")
    queue:enqueue_write(from, pages(15))
    local params = from:accessor_args()
    table.move(to:accessor_args(), 1, #params, #params + 1, params)
    local rig = metal.rig()
    rig.buffer(0, "uint8", 1)
    local source = [[void kernel_main() {
      constexpr auto first = TensorAccessorArgs<0>();
      constexpr auto second = TensorAccessorArgs<first.next_compile_time_args_offset()>();
      auto from = TensorAccessor(first, get_arg_val<uint32_t>(0), 64);
      auto to = TensorAccessor(second, get_arg_val<uint32_t>(1), 64);
      for (uint32_t i = 0; i < 15; i++) noc_async_read_page(i, from, get_write_ptr(0) + 64 * i);
      noc_async_read_barrier();
      for (uint32_t i = 0; i < 15; i++) noc_async_write_page(i, to, get_write_ptr(0) + 64 * i);
      noc_async_write_barrier(); }]]
    rig.metal("reader", source, { params = params, args = { from:address(), to:address() } })
    local report = rig.run()
    assert.equal(pages(15), queue:enqueue_read(to))
    local shard_pages = { 4, 2, 4, 2, 2, 1 }
    for shard, count in ipairs(shard_pages) do
      local written, read = report.banks[shard], report.banks[6 + shard]
      assert.same({ 64 * count, 0 }, { read.read_bytes, read.written_bytes })
      assert.same({ 0, 64 * count }, { written.read_bytes, written.written_bytes })
      assert.near(count, read.utilisation / report.banks[12].utilisation, 0.01)
    end
  end)

  it("each lie in one piece in their bank, and no other bank has them", function()
    local global, rig = sharded("dram", "6-11,0"), metal.rig()
    queue:enqueue_write(global, pages(15))
    rig.buffer(0, "uint8", 1)
    local source = [[void kernel_main() {
      noc_async_read(get_noc_addr_from_bank_id<true>(get_arg_val<uint32_t>(0), get_arg_val<uint32_t>(1)),
                     get_write_ptr(0), 256);
      noc_async_read_barrier(); }]]
    local reader = rig.metal("reader", source, { args = { 8, global:address() } })
    rig.run()
    local pipe = { memory = "l1", x = 0, y = 0, address = device:chip().l1.base }
    assert.equal(page(6) .. page(7) .. page(9) .. page(10), queue:enqueue_read_at(pipe, 256))
    reader:set_args(rig.grid, { 5, global:address() })
    fails("out_of_bounds", rig.run, "in DRAM bank 5 lie outside the shards")
    fails("bad_argument", function()
      reader:set_args(rig.grid, { global })
    end, "not interleaved in DRAM")
  end)

  it("are read by a Tanto kernel in page order, and counted by their banks", function()
    tanto.configure { profile = true }
    local global, rig = sharded("dram", "6-11,0"), support.rig()
    queue:enqueue_write(global, pages(15))
    local row = tanto.Local(rig.program, rig.grid, "uint8", 192)
    local source =
      "void kernel(global<uint8> x, local<uint8> row) { row.read(0, x, 64, 192); read_barrier(); }"
    rig.kernel("reader", source, { global, row })
    local busy = {}
    for _, bank in ipairs(rig.run().banks) do
      busy[bank.bank] = bank.utilisation > 0 and bank.read_bytes or nil
    end
    assert.same({ [6] = 128, [7] = 64 }, busy)
    local place = { memory = "l1", x = 0, y = 0, address = row:address() }
    assert.equal(page(1) .. page(2) .. page(3), queue:enqueue_read_at(place, 192))
  end)

  it("hold tensors, which ops take and give", function()
    tanto.configure { check = "strict" }
    local x = tanto.rand { 200, 100 }
    for _, layout in ipairs { "tile", "row_major" } do
      for _, strategy in ipairs { "height", "width" } do
        local place =
          { layout = layout, memory = "dram", shard = { strategy = strategy, grid = "2-11,0" } }
        local there = x:to(device, place)
        assert.matches("in dram", tostring(there))
        assert.is_true(there:equal(x))
        assert.is_true(tanto.ops.abs(there, { memory = "dram", shard = place.shard }):equal(x))
        assert.is_true(tanto.ops.transpose(tanto.ops.transpose(there)):equal(x))
        assert.is_true(
          (layout == "tile" and tanto.ops.untilize or tanto.ops.tilize)(there):equal(x)
        )
        fails("bad_argument", function()
          tanto.split_shards(there)
        end, "in L1")
      end
    end
  end)
end)
