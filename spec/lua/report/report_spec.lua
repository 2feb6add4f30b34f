local dkjson = require "dkjson"
local tanto = require "tanto"
local timing = require "spec.support.timing"

describe("a launch's counted facts", function()
  it("give the cores, bytes and tiles that the kernels must use", function()
    local report = timing.stream { tiles = 30, grid = "0-2,0", tanh = true }
    assert.same({ 3, 2 * 30 * 2048, 30 * 2048, 30 * 2048, 60 }, {
      report.cores,
      report.noc_bytes,
      report.dram_read_bytes,
      report.dram_written_bytes,
      report.transfers,
    })
    assert.same({ unpack = 30, fpu = 30, sfpu = 30, pack = 30 }, report.tiles)
    assert.same({
      { noc = 0, read_bytes = 30 * 2048, written_bytes = 0 },
      { noc = 1, read_bytes = 0, written_bytes = 30 * 2048 },
    }, report.nocs)
    for i, bank in ipairs(report.banks) do
      local bytes = (i <= 30 % 12 and 3 or 2) * 2048
      assert.same({ bank = i - 1, read_bytes = bytes, written_bytes = bytes }, bank)
    end
    assert.same(
      { 2, 0, 10 },
      { report.per_core[3].x, report.per_core[3].y, report.per_core[3].tiles.pack }
    )
    assert.is_nil(report.cycles)
    assert.is_nil(report.lines)
  end)

  it("share any run of transfers out among the banks", function()
    math.randomseed(9)
    local cases = { { page = 256, row = 256 }, { page = 96, row = 96 }, { page = 128, row = 320 } }
    for _, case in ipairs(cases) do
      local across, size = math.ceil(case.row / case.page), 40 * case.row
      local options = { page_bytes = case.page, row_size = case.row }
      local x <close> = tanto.Global(tanto.default_device(), "uint8", size, nil, options)
      local reads, expected, at = {}, {}, 0
      for i = 1, 50 do
        local bytes = 32 * math.random(20)
        at = (i % 3 == 0 or at + bytes > size) and 32 * math.random(0, (size - bytes) // 32) or at
        reads[i] = ("near.read(0, x, %d, %d);"):format(at, bytes)
        for byte = at, at + bytes - 1 do
          local bank = (byte // case.row * across + byte % case.row // case.page) % 12
          expected[bank] = (expected[bank] or 0) + 1
        end
        at = at + bytes
      end
      local source = "void kernel(global<uint8> x, local<uint8> near) { %s read_barrier(); }"
      local report = tanto.launch {
        locals = { near = { size = 1024, format = "uint8" } },
        args = { x = x },
        reader = { "reader.cpp", source = source:format(table.concat(reads, "read_barrier();\n")) },
      }
      for _, bank in ipairs(report.banks) do
        assert.equal(expected[bank.bank] or 0, bank.read_bytes)
      end
    end
  end)

  it("list each core's L1 by buffer, and count a pipe over a local once", function()
    -- Buffers that earlier tests have dropped would otherwise still be in L1.
    collectgarbage()
    collectgarbage()
    local report = tanto.launch {
      grid = "0-1,0",
      format = "float32",
      locals = { table = 2048, extra = { size = 8, grid = "1,0" } },
      pipes = { own = { "input", frames = 3 }, laid = { "input", size = 2, over = "table" } },
      reader = {
        "r.cpp",
        source = "void kernel(local<float> table, pipe<float> own, pipe<float> laid) {}",
      },
    }
    local first, second = table.unpack(report.per_core)
    assert.equal(8192, timing.find(first.buffers, { name = "table", kind = "local" }).bytes)
    assert.equal(3 * 4096, timing.find(first.buffers, { name = "own", borrowed = false }).bytes)
    assert.equal(8192, timing.find(first.buffers, { name = "laid", borrowed = true }).bytes)
    local others = 0
    for _, buffer in ipairs(first.buffers) do
      others = others + (buffer.name and 0 or buffer.bytes)
    end
    assert.equal(8192 + 3 * 4096, first.l1_bytes - others)
    assert.equal("local", timing.find(second.buffers, { bytes = 8 * 4 }).kind)
    assert.equal(8 * 4, second.l1_bytes - first.l1_bytes)
  end)

  it("print as a summary", function()
    local text = tostring(timing.stream { tiles = 4 })
    assert.matches("^1 core ran %d+ instructions", text)
    assert.matches("8 KiB on NoC 0 and 8 KiB on NoC 1, in 8 transfers", text, 1, true)
    assert.matches("4 unpacked, 4 on the FPU, 0 on the SFPU, 4 packed", text, 1, true)
  end)

  it("convert to JSON, in which text stays text", function()
    local report = timing.stream { tiles = 4 }
    report.path = 'a"b\\c\n</script>é\xFF'
    local decoded = dkjson.decode(report:to_json())
    assert.equal('a"b\\c\n</script>é\u{FFFD}', decoded.path)
    assert.same(report.per_core, decoded.per_core)
    assert.same(report.banks, decoded.banks)
    assert.equal(8192, dkjson.decode(dkjson.encode { report })[1].dram_read_bytes)
  end)
end)

describe("a report's summary", function()
  it("names no call for a wait in a polling loop", function()
    local function kernel(name, body)
      local opening =
        "void kernel_main() { auto word = (volatile uint32_t *)get_arg_val<uint32_t>(0);"
      return { name, source = opening .. body .. "}", format = "metal", args = { "word" } }
    end
    local report = timing.launch {
      locals = { word = { size = 4, format = "uint32" } },
      reader = kernel("r.cpp", "while (*word != 0xABCD) {}"),
      writer = kernel("w.cpp", "for (volatile int i = 0; i < 999; i = i + 1) {} *word = 0xABCD;"),
    }
    assert.matches("reader waits %d+%% of the time at r.cpp:1$", tostring(report))
  end)
end)
