-- Metal's packs and conversions. Each formula is worked out from upstream's LLK and the ISA's pages.
local compute = require "spec.support.compute"
local engines = require "spec.support.engines"
local support = require "spec.support"

local same, tiles = compute.same, compute.tiles
local COPY = "init_sfpu(A, OUT) %s acquire_dst() copy_tile(A, 0, 0) %s release_dst()"

local function data(row, column, tile)
  return (row * 5 + column * 3 + (tile or 0) * 7) % 13 - 6
end

local function blank(bytes)
  return ("\255"):rep(bytes)
end

describe("the packer", function()
  it("packs the first rows of 16 into a page", function()
    local a = engines.tile(32, 32, data)
    for _, rows in ipairs { 1, 17, 64 } do
      local text = COPY:format(("pack_rows_init(%d)"):format(rows), "pack_rows(0, OUT, 1)")
      local result = engines.run { a = { a }, out = { blank(4096) }, llk = text }
      assert(result == blank(2048) .. a:sub(1, rows * 32) .. blank(2048 - rows * 32))
    end
    support.fails("missing_init", function()
      compute.run { llk = COPY:format("pack_rows_init(2)", "pack_tile(0, OUT)") }
    end, "pack_rows_uninit()")
  end)

  it("rectifies with a threshold", function()
    for config, wanted in pairs {
      [0x40000002] = function(x)
        return x > 2 and x or 0
      end,
      [0x40400003] = function(x)
        return math.min(math.max(x, 0), 3)
      end,
    } do
      local text = COPY:format(("llk_pack_relu_config(%d)"):format(config), "pack_tile(0, OUT)")
      same(
        "bfloat16",
        tiles("bfloat16", function(r, c)
          return wanted(data(r, c))
        end),
        (compute.run { a = tiles("bfloat16", data), llk = text })
      )
    end
    support.fails("bad_argument", function()
      compute.run { llk = "llk_pack_relu_config(0xC0000002)" }
    end, "without a sign")
  end)

  it("cuts off what bfloat4_b lacks, after a rounding that pack_precise leaves out", function()
    local function first_of(value, pack_precise)
      local result = engines.run {
        a = { engines.tile(32, 32, function()
          return value
        end) },
        out = { blank(576), format = "bfloat4_b", page_bytes = 576 },
        llk = COPY:format("", "pack_tile(0, OUT)"),
        pack_precise = pack_precise,
      }
      return (result:byte(65) & 7) * 2.0 ^ (result:byte(1) - 127 - 2)
    end
    assert.same(
      { 1.25, 2, 1.75 },
      { first_of(1.4375), first_of(255 / 128), first_of(255 / 128, true) }
    )
  end)

  it("does not convert between floats and integers", function()
    local case =
      { formats = { A = "float32", O = "int32" }, fp32_dst = true, a = tiles("float32", data) }
    case.llk = COPY:format("", "pack_tile(0, OUT)")
    local result, report = compute.run(case)
    assert(result == case.a)
    assert.matches("takes their bits", report.warnings[1].message)
    case.formats.O = "uint16"
    support.fails("format_mismatch", function()
      compute.run(case)
    end, "does not convert floats to uint16")
  end)

  it("does not convert between uint16 and other integers", function()
    local copy, tilize =
      COPY:format("", "pack_tile(0, OUT)"),
      "init_sfpu(A, OUT) tilize_init(A, 1, OUT) tilize_block(A, 1, OUT)"
    for _, llk in ipairs { copy, tilize } do
      for _, formats in ipairs { { A = "uint16", O = "uint32" }, { A = "int32", O = "uint16" } } do
        support.fails("format_mismatch", function()
          compute.run { formats = formats, fp32_dst = true, llk = llk }
        end, "integers to " .. formats.O)
      end
    end
  end)

  it("adds 32-bit integers onto L1 in sign and magnitude, and cannot add onto a block", function()
    local MINUS, twice =
      1 << 31, "pack_tile_at(1, OUT, 0) pack_reconfig_l1_acc(1) pack_tile(0, OUT)"
    local llk = COPY:format("", "copy_tile(B, 0, 1) " .. twice)
    local function row(words)
      return tiles("uint32", function(_, c)
        return words[c + 1] or 0
      end)
    end
    local result = compute.run {
      format = "int32",
      fp32_dst = true,
      a = row { 5, MINUS | 5, MINUS | 5, 0x7FFFFFF0, MINUS | 0x7FFFFFF0, MINUS | 4 },
      b = row { MINUS | 7, 7, MINUS | 7, 0x100, MINUS | 0x100, 4 },
      llk = llk,
    }
    assert(result == row { MINUS | 2, 2, MINUS | 12, 0x7FFFFFFF, 0xFFFFFFFF, 0 })
    local _, report = compute.run { formats = { O = "bfloat8_b" }, llk = llk }
    assert.matches("cannot add onto bfloat8_b", report.warnings[1].message)
  end)

  it("and the unpacker step by pages, whatever a tile's size", function()
    local a = engines.tile(32, 32, data) .. engines.tile(32, 32, function(r)
      return r
    end)
    local result = engines.run {
      a = { a, page_bytes = 512 },
      out = { blank(4096), page_bytes = 1024 },
      llk = "init_sfpu(A, OUT) acquire_dst() copy_tile(A, 1, 0) pack_tile(0, OUT) pack_tile(0, OUT) release_dst()",
    }
    assert(result == a:sub(513, 1536) .. a:sub(513, 2560) .. blank(1024))
  end)
end)

describe("untilizing", function()
  it("a block repeats its first row of tiles, as upstream's loop does", function()
    local result = engines.run {
      a = { tiles("bfloat16", data, 4) },
      out = { blank(8192) },
      llk = "init_sfpu(A, OUT) pack_untilize_init(2, 2, A, OUT) pack_untilize_block(2, 2, A, 2, OUT, 0)",
    }
    assert(result == compute.rows("bfloat16", data, 2) .. blank(4096))
  end)

  it("from DST keeps the rows that its faces give, which its init must know", function()
    local function run(init, call)
      return engines.run {
        a = { engines.tile(32, 32, data) },
        out = { blank(2048) },
        metal = ([[
          init_sfpu(A, OUT);
          pack_untilize_dest_init<1>(OUT, %s);
          acquire_dst();
          copy_tile(A, 0, 0);
          pack_untilize_dest<1>(OUT, 1, 0, %s);
          release_dst();]]):format(init, call),
      }
    end
    assert(run("3, 4", "3, 4") == engines.rows(3, 32, data) .. blank(2048 - 3 * 64))
    support.fails("missing_init", function()
      run("1, 2", "16, 4")
    end, "other widths or faces")
  end)

  it("to narrow rows takes the left faces of one tile", function()
    local function run(shape, faces)
      local text = [[
        init_sfpu(A, OUT);
        pack_untilize_dest_init<1, 1, SHAPE>(OUT, 16, FACES);
        acquire_dst();
        copy_tile(A, 0, 0);
        pack_untilize_dest<1, 1, false, SHAPE>(OUT, 1, 0, 16, FACES);
        release_dst();]]
      local defines = { SHAPE = shape, FACES = faces }
      local a = { engines.tile(32, 32, data) }
      return engines.run { a = a, out = { blank(2048) }, metal = text, defines = defines }
    end
    assert(run("true, 8", "2") == engines.rows(16, 8, data) .. blank(2048 - 16 * 16))
    support.fails("assertion", function()
      run("true, 24", "4")
    end, "at most 16 elements")
  end)

  it("on the unpacker needs pages of one tile", function()
    support.fails("format_mismatch", function()
      engines.run {
        a = { tiles("bfloat16", data, 2) },
        out = { blank(4096), page_bytes = 128 },
        llk = "init_sfpu(A, OUT) untilize_init(A) untilize_block(A, 2, OUT)",
      }
    end, "whose pages have 128")
  end)
end)

describe("tilizing", function()
  it("makes tiles of its buffers' shape", function()
    for _, tile in ipairs { { 16, 32 }, { 32, 16 }, { 2, 32 } } do
      local height, width = table.unpack(tile)
      local function right(r, c)
        return data(r, c + width)
      end
      local result = engines.run {
        a = { engines.rows(height, 2 * width, data), tile = tile },
        out = { blank(4 * height * width), tile = tile },
        llk = "init_sfpu(A, OUT) tilize_init(A, 2, OUT) tilize_block(A, 2, OUT)",
      }
      assert(result == engines.tile(height, width, data) .. engines.tile(height, width, right))
    end
  end)
end)
