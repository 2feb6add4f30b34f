-- Parts of buffers, memory by address, and the rule for memory that nothing owns.
local metal = require "spec.support.metal"
local support = require "spec.support"
local tanto = require "tanto"

local fails = support.fails

local function noise(count)
  local bytes = {}
  for i = 1, count do
    bytes[i] = string.char(math.random(1, 255))
  end
  return table.concat(bytes)
end

local function zeros(count)
  return ("\0"):rep(count)
end

local function l1(x, y, address)
  return { memory = "l1", x = x, y = y, address = address }
end

local function dram(bank, address)
  return { memory = "dram", x = bank, address = address }
end

local device, queue, chip

local function bytes_in(size, options)
  options.uninitialized = true
  return tanto.Global(device, "uint8", size, options)
end

-- Runs a Metal reader on core (0,0). With `tiles`, it has a pipe at the bottom of L1.
local function run(body, args, tiles)
  local rig = metal.rig()
  if tiles then
    rig.buffer(0, "uint8", tiles)
  end
  local source = "#define A(i) get_arg_val<uint32_t>(i)\nvoid kernel_main() {" .. body .. "}"
  rig.metal("reader", source, { args = args })
  return rig.run()
end

-- FETCH takes a DRAM bank, an address in it, an L1 address and a number of bytes. COPY then takes
-- the bank and the address to which it writes those bytes back.
local FETCH = [[
  noc_async_read(get_noc_addr_from_bank_id<true>(A(0), A(1)), A(2), A(3));
  noc_async_read_barrier();]]
local COPY = FETCH
  .. [[
  noc_async_write(A(2), get_noc_addr_from_bank_id<true>(A(4), A(5)), A(3));
  noc_async_write_barrier();]]

before_each(function()
  math.randomseed(1)
  tanto.default_device():close()
  device = tanto.default_device()
  queue, chip = tanto.Queue(device, 0), device:chip()
end)

after_each(function()
  tanto.configure { check = "basic", allow = "none" }
end)

local function each_placement(action)
  local shard = { strategy = "ordered", grid = "1-6,0", shape = { 4, 2 } }
  for _, memory in ipairs { "dram", "l1" } do
    action(bytes_in(3000, { page_bytes = 100, memory = memory }))
    action(bytes_in(3000, { page_bytes = 64, memory = memory }))
    action(bytes_in(3000, { page_bytes = 100, row_size = 300, memory = memory, shard = shard }))
  end
end

describe("a part of a buffer", function()
  it("is read and written at any offset, and leaves the rest", function()
    each_placement(function(global)
      local model = noise(global:bytes())
      queue:enqueue_write(global, model)
      for _ = 1, 40 do
        local offset = math.random(0, #model)
        local data = noise(math.random(0, math.min(500, #model - offset)))
        queue:enqueue_write_part(global, offset, data)
        model = model:sub(1, offset) .. data .. model:sub(offset + #data + 1)
        local first = math.random(0, #model)
        local count = math.random(0, #model - first)
        assert.equal(
          model:sub(first + 1, first + count),
          queue:enqueue_read_part(global, first, count)
        )
      end
      assert.equal(model, queue:enqueue_read(global))
    end)
  end)

  it("counts as written, and a strict read checks no more than its part", function()
    tanto.configure { check = "strict" }
    each_placement(function(global)
      queue:enqueue_write_part(global, 150, noise(300))
      queue:enqueue_read_part(global, 150, 300)
      for element, part in pairs { [149] = { 149, 2 }, [450] = { 400, 51 }, [0] = { 0, 3000 } } do
        fails("uninitialized", function()
          queue:enqueue_read_part(global, part[1], part[2])
        end, ("element %d "):format(element))
      end
      queue:enqueue_write_part(global, 0, noise(150))
      queue:enqueue_write_part(global, 450, noise(2550))
      queue:enqueue_read(global)
    end)
  end)

  it("goes in the queue's order without blocking, and must lie within the pages", function()
    local global = bytes_in(100, { page_bytes = 64 })
    queue:enqueue_write_part(global, 125, "abc", false)
    assert.equal("bc", queue:enqueue_read_part(global, 126, 2, false):wait())
    fails("bad_argument", function()
      queue:enqueue_write_part(global, 126, "abc")
    end, "3 bytes at offset 126 pass the end of the global, whose pages have 128")
  end)
end)

describe("memory by address", function()
  it("has an interleaved buffer's pages round the banks", function()
    local data = noise(130 * 64)
    for _, memory in ipairs { "dram", "l1" } do
      local global, banks =
        bytes_in(#data, { page_bytes = 64, memory = memory }), chip[memory].bank_count
      queue:enqueue_write(global, data)
      for page = 0, 129 do
        local address, x, y =
          global:address() + page // banks * 64, device:bank_core(memory, page % banks)
        local place = memory == "l1" and l1(x, y, address) or dram(page % banks, address)
        assert.equal(data:sub(page * 64 + 1, page * 64 + 64), queue:enqueue_read_at(place, 64))
      end
    end
  end)

  it("runs through several buffers and the bytes between them", function()
    tanto.configure { check = "strict" }
    local a, b = bytes_in(13 * 32, { page_bytes = 32 }), bytes_in(12 * 32, { page_bytes = 32 })
    assert.same({ chip.dram.base, chip.dram.base + 64 }, { a:address(), b:address() })
    local data = noise(128)
    queue:enqueue_write_at(dram(1, a:address()), data)
    assert.equal(zeros(8) .. data .. zeros(8), queue:enqueue_read_at(dram(1, a:address() - 8), 144))
    assert.equal(data:sub(1, 32), queue:enqueue_read_part(a, 32, 32))
    assert.equal(data:sub(65, 96), queue:enqueue_read_part(b, 32, 32))
    fails("uninitialized", function()
      queue:enqueue_read_part(b, 32, 33)
    end, "element 64 ")
  end)

  it("keeps long writes to each bank apart, up to its last byte", function()
    local data = noise(1000):rep(700)
    for _, place in ipairs { dram(11, (1 << 30) - #data), l1(7, 7, chip.l1.bank_bytes - #data) } do
      queue:enqueue_write_at(place, data)
      assert.is_true(data == queue:enqueue_read_at(place, #data))
      place.x = place.x - 1
      assert.is_true(zeros(#data) == queue:enqueue_read_at(place, #data))
    end
  end)

  it("shows what a finished program left in its semaphores and pipes", function()
    local rig = metal.rig "2,3"
    rig.buffer(0, "uint8", 1)
    local semaphore = tanto.Semaphore(rig.program, rig.grid, 77)
    local source = [[void kernel_main() {
      *(volatile uint32_t *)get_write_ptr(0) = get_semaphore(get_arg_val<uint32_t>(0)); }]]
    rig.metal("reader", source, { args = { semaphore:id() } })
    rig.run()
    local address = ("<I4"):unpack(queue:enqueue_read_at(l1(2, 3, chip.l1.base), 4))
    assert.equal(77, (("<I4"):unpack(queue:enqueue_read_at(l1(2, 3, address), 4))))
  end)

  it("refuses a place that does not exist, or is reserved", function()
    for text, place in pairs {
      ["no DRAM bank (12,0)"] = dram(12, 8192),
      ["core (8,0) is outside"] = l1(8, 0, chip.l1.base),
      ["reserved part of L1"] = l1(0, 0, chip.l1.base - 1),
      ["reserved part of a DRAM bank"] = dram(0, 0),
      ["pass the end of L1"] = l1(0, 0, chip.l1.bank_bytes - 3),
      ["pass the end of a DRAM bank"] = dram(0, 0xFFFFFFFE),
      ["the place's y"] = { memory = "l1", x = 0, address = chip.l1.base },
    } do
      fails("bad_argument", function()
        queue:enqueue_write_at(place, "abcd")
      end, text)
    end
  end)
end)

describe("unowned memory", function()
  local FAR = (1 << 20) - 64

  it("is an error by default, for each memory and device", function()
    local function fetch()
      return run(FETCH, { 3, FAR, chip.l1.base, 64 })
    end
    fails("out_of_bounds", fetch, "no buffer lies at L1")
    device:set_unowned("l1", "usable")
    local other <close> = tanto.Device(device:platform(), 1)
    other:set_unowned("dram", "usable")
    other:close()
    fails("out_of_bounds", fetch, "no buffer lies at 0xfffc0 in DRAM bank 3")
    device:set_unowned("dram", "usable")
    assert.same({}, fetch().warnings)
    device:set_unowned("dram", "error")
    fails("out_of_bounds", fetch, "in DRAM bank 3")
  end)

  it("stays an error after a read, or a write to a buffer's bytes", function()
    local global = bytes_in(64, { page_bytes = 64 })
    queue:enqueue_write_at(dram(0, global:address()), noise(64))
    queue:enqueue_read_at(dram(3, FAR), 64)
    fails("out_of_bounds", function()
      run(FETCH, { 3, FAR, chip.l1.base, 64 }, 1)
    end, "in DRAM bank 3")
  end)

  for _, check in ipairs { "basic", "strict" } do
    it("is usable once the host has written to it, under " .. check, function()
      tanto.configure { check = check }
      local data, result = noise(256), bytes_in(256, { page_bytes = 256 })
      queue:enqueue_write_at(dram(3, FAR), data)
      queue:enqueue_write_at(l1(5, 5, chip.l1.base), "x")
      local report = run(COPY, { 3, FAR, chip.l1.base, 256, 7, 2 * FAR })
      assert.same({}, report.warnings)
      assert.equal(data, queue:enqueue_read_at(dram(7, 2 * FAR), 256))
      assert.equal(data, queue:enqueue_read_at(l1(0, 0, chip.l1.base), 256))
      run(COPY, { 7, 2 * FAR, chip.l1.base, 256, 0, result:address() })
      assert.equal(data, queue:enqueue_read(result))
    end)
  end

  it("is defined under strict, as is what the host wrote where a pipe now lies", function()
    tanto.configure { check = "strict" }
    local data, result = noise(64), bytes_in(64, { page_bytes = 64 })
    local function send(address)
      run(
        "noc_async_write(A(0), get_noc_addr_from_bank_id<true>(0, A(1)), 64); noc_async_write_barrier();",
        { address, result:address() },
        1
      )
      return queue:enqueue_read(result)
    end
    queue:enqueue_write_at(l1(0, 0, chip.l1.base), data)
    assert.equal(data, send(chip.l1.base))
    assert.equal(zeros(64), send(chip.l1.base + 4096))
    fails("uninitialized", function()
      send(chip.l1.base + 64)
    end)
  end)

  it("is usable under the rule `warning`, which reports each memory", function()
    local data, source = noise(64), bytes_in(64, { page_bytes = 64 })
    queue:enqueue_write(source, data)
    device:set_unowned("dram", "warning")
    device:set_unowned("l1", "warning")
    local warnings = run(COPY, { 0, source:address(), chip.l1.base, 64, 2, FAR }).warnings
    local text = {}
    for i, warning in ipairs(warnings) do
      assert.equal("out_of_bounds", warning.code)
      text[i] = warning.message
    end
    assert.matches("in DRAM bank 2", table.concat(text))
    assert.matches("no buffer lies at L1", table.concat(text))
    assert.equal(data, queue:enqueue_read_at(dram(2, FAR), 64))
  end)

  it("is reached past a buffer's end with allow, as is the next buffer", function()
    local a, b = bytes_in(12 * 64, { page_bytes = 64 }), bytes_in(64, { page_bytes = 64 })
    local first, second = noise(12 * 64), noise(64)
    queue:enqueue_write(a, first)
    queue:enqueue_write(b, second)
    -- Where unowned DRAM is usable, the overrun is an error only once something uses its bytes.
    local function fetch()
      local report = run(FETCH, { 0, a:address(), chip.l1.base, 192 }, 1)
      queue:enqueue_read_at(l1(0, 0, chip.l1.base), 192)
      return report
    end
    fails("out_of_bounds", fetch, "reach page 12 of the buffer")
    tanto.configure { allow = "out_of_bounds" }
    assert.equal("out_of_bounds", fetch().warnings[1].code)
    assert.equal(
      first:sub(1, 64) .. second .. zeros(64),
      queue:enqueue_read_at(l1(0, 0, chip.l1.base), 192)
    )
    tanto.configure { allow = "none" }
    device:set_unowned("dram", "usable")
    fails("out_of_bounds", fetch, "reach page 12 of the buffer")
  end)

  it("does not excuse an overrun of a pipe, or an address outside the banks", function()
    device:set_unowned("dram", "usable")
    device:set_unowned("l1", "usable")
    for text, args in pairs {
      ["pass the end of buffer 0"] = { 0, FAR, chip.l1.base, 2048 },
      ["no buffer lies at 0x0 "] = { 0, 0, chip.l1.base, 64 },
      ["no buffer lies at 0x3fffffe0"] = { 0, (1 << 30) - 32, chip.l1.base, 64 },
      ["firmware"] = { 0, FAR, 0, 64 },
    } do
      fails("out_of_bounds", function()
        run(FETCH, args, 1)
      end, text)
    end
  end)

  it("is checked for races", function()
    tanto.configure { check = "strict" }
    device:set_unowned("dram", "usable")
    device:set_unowned("l1", "usable")
    local rig = metal.rig "0-1,0"
    local source = [[void kernel_main() {
      noc_async_write(0x20000, get_noc_addr_from_bank_id<true>(5, 0x123400), 64);
      noc_async_write_barrier(); }]]
    rig.metal("reader", source)
    fails("race", rig.run, "at 0x123400 of DRAM bank 5")
  end)
end)
