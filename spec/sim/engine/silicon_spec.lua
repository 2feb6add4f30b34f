-- The parts of silicon numerics that silicon_hashes_spec.lua does not cover. Each value is worked
-- out from ttsim's source or from Tenstorrent's description of the ISA.
local compute = require "spec.support.compute"
local silicon = require "spec.support.silicon"
local support = require "spec.support"
local tanto = require "tanto"

local PACK = " tile_regs_commit() tile_regs_wait() pack_tile(0, OUT) tile_regs_release()"
local START = "compute_kernel_hw_startup(A, B, OUT) "
local COPY = "copy_tile_init(A) tile_regs_acquire() copy_tile(A, 0, 0) "

local function code_of(format)
  return "<I" .. compute.tile_bytes[format] // 1024
end

-- A tile that starts with these elements, as bits, and has zeroes after them.
local function tile(format, elements)
  local start = string.pack(code_of(format):rep(#elements), table.unpack(elements))
  return start .. ("\0"):rep(compute.tile_bytes[format] - #start)
end

local function shown(elements)
  return ("%X "):rep(#elements):format(table.unpack(elements))
end

-- `case` has the elements `a` and `b`, and is otherwise as for silicon.run.
local function gives(wanted, case)
  local formats = case.formats or {}
  formats.A = formats.A or "bfloat16"
  formats.O, case.formats = formats.O or formats.A, formats
  case.a, case.b = tile(formats.A, case.a), case.b and tile(formats.B or formats.A, case.b)
  local got = { string.unpack(code_of(formats.O):rep(#wanted), silicon.run(case)) }
  got[#got] = nil
  assert.equal(shown(wanted), shown(got))
end

describe("under silicon numerics", function()
  describe("a change of layout", function()
    local WORDS = { 0x3F803FFF, 0x80000000, 0x007FFFFF, 0xFFC00001 }
    local CALLS = {
      tilize = "tilize_init(A, 1, OUT) tilize_block(A, 1, OUT)",
      untilize = "untilize_init(A) untilize_block(A, 1, OUT)",
      pack_untilize = "pack_untilize_init(1, A, OUT) pack_untilize_block(1, A, 1, OUT)",
      copy = COPY .. PACK,
    }
    for name, calls in pairs(CALLS) do
      it("by " .. name .. " loses what the source registers and the packer lose", function()
        local llk, formats = START .. calls, { A = "float32" }
        gives({ 0x3F81, 0, 0, 0xFF80 }, { a = { 0x3F81, 0x8000, 0x007F, 0xFFC1 }, llk = llk })
        gives(
          { 0x3F802000, 0, 0, 0xFF800000 },
          { a = WORDS, formats = formats, fp32_dst = true, llk = llk }
        )
      end)
    end

    it("keeps every bit of integers, and of float32 that goes straight to DST", function()
      for _, name in ipairs { "tilize", "pack_untilize", "copy" } do
        for _, format in ipairs { "float32", "int32" } do
          gives(WORDS, {
            a = WORDS,
            formats = { A = format },
            fp32_dst = true,
            unpack_to_dest = true,
            llk = START .. CALLS[name],
          })
        end
      end
      local tanto_copy = "math<float> m; m.copy(a, 0, 0); m.pack(0, out);"
      gives(WORDS, { a = WORDS, formats = { A = "float32" }, tanto = tanto_copy })
    end)

    it("keeps every bit in a kernel with the option ieee", function()
      local halves = { 0x8000, 0x007F, 0xFFC1 }
      gives(halves, { a = halves, ieee = true, llk = START .. CALLS.tilize })
    end)
  end)

  it("a reconfigure tells the FPU the formats that mm_init gave it crosswise", function()
    local function product(wanted, reconfigure)
      gives({ wanted }, {
        formats = { A = "float32", B = "bfloat16" },
        fp32_dst = true,
        a = { 0x3F802000 }, -- 1 + 2^-10
        b = { 0x3F80 },
        llk = ("mm_init(A, B, OUT) %s tile_regs_acquire() matmul_tiles(A, B, 0, 0, 0)"):format(
          reconfigure
        ) .. PACK,
      })
    end
    product(0x3F800000, "")
    product(0x3F800000, "reconfig_data_format_srca(B)")
    product(0x3F802000, "reconfig_data_format_srcb(A)")
  end)

  it("float32 reaches a 32-bit DST as float16 beside buffers of integers alone", function()
    local function copied(wanted, other)
      gives({ wanted }, {
        formats = { A = "float32", B = other },
        fp32_dst = true,
        a = { 0x49742400 }, -- 10^6
        llk = "compute_kernel_hw_startup(A, A, OUT) " .. COPY .. PACK,
      })
    end
    copied(0x47FFE000, "uint32")
    copied(0x49742000, "float32")
  end)

  describe("float16", function()
    local HALF = { A = "float16" }
    local ADD = START .. "add_tiles_init(A, B) tile_regs_acquire() add_tiles(A, B, 0, 0, 0)" .. PACK

    it("has numbers where IEEE has infinity, saturates, and has no denormals", function()
      gives({ 0x7C00, 0x7FFF, 0, 0x3C01 }, {
        formats = HALF,
        a = { 0x7800, 0x7C00, 0x03FF, 0x3C00 },
        b = { 0x7800, 0x7C00, 0x03FF, 0x1000 }, -- the last is half of the other's last place
        llk = ADD,
      })
    end)

    it("is packed from a 32-bit DST by way of bfloat16", function()
      local case = { formats = HALF, fp32_dst = true, llk = ADD }
      case.a, case.b = { 0x3C03, 0x3C04, 0x0401 }, { 0, 0, 0x8400 }
      gives({ 0x3C00, 0x3C08, 0 }, case)
    end)

    it("adds in L1 to nearest even", function()
      gives({ 0x3C00, 0x3C02, 0x7FFF }, {
        formats = HALF,
        a = { 0x3C00, 0x3C01, 0x7C00 },
        b = { 0x1000, 0x1000, 0x7C00 },
        llk = START
          .. COPY
          .. "copy_tile(B, 0, 1) tile_regs_commit() tile_regs_wait() pack_tile_at(0, OUT, 0) "
          .. "pack_reconfig_l1_acc(1) pack_tile_at(1, OUT, 0) tile_regs_release()",
      })
    end)
  end)

  it("the packer's ReLU sees the rounded number, and only 10 bits of one at its bound", function()
    local function rectified(wanted, out, mode, words)
      gives(wanted, {
        formats = { A = "float32", O = out },
        fp32_dst = true,
        a = words,
        tanto = ("math<float> m; m.pack_relu_config(%d, 0x3F80); m.copy(a, 0, 0); m.pack(0, out);"):format(
          mode
        ),
      })
    end
    rectified({ 0, 0x3F81, 0 }, "bfloat16", 2, { 0x3F807FFF, 0x3F808000, 0xFFC00000 })
    rectified({ 0x3F801FFF, 0x3F800000, 0 }, "float32", 3, { 0x3F801FFF, 0x3F802000, 1 << 31 })
  end)

  it("the SFPU truncates into a 16-bit DST, unless upstream's code for the op rounds", function()
    local function stored(wanted, a, b, method)
      local text = "math<bfloat16> m; m.copy(a, 0, 0); m.copy(b, 0, 1); m.%s; m.pack(0, out);"
      gives(wanted, { a = a, b = b, tanto = text:format(method) })
    end
    stored({ 0x3F80 }, { 0x3F80 }, { 0x3BC0 }, "add_dst(0, 1)") -- 1 + 3/4 of its last place
    stored({ 0x3EAA }, { 0 }, { 0 }, "fill(0, 0x3EAAAAAB)")
    stored({ 0x3EAB }, { 0x4040 }, { 0 }, "recip(0)")
    stored({ 0x3FC2, 0x3FC4 }, { 0x3F81, 0x3F83 }, { 0x3FC0, 0x3FC0 }, "mul_dst(0, 1)") -- two ties
    stored({ 0x3F90 }, { 0x3F88 }, { 0 }, "power(0, 2)") -- 1 + 16.5/128
  end)

  it("selu rounds only below zero, and rdiv rounds its reciprocal", function()
    local function called(wanted, a, init, call)
      gives(wanted, { a = a, llk = ("%s%s %s %s%s"):format(START, COPY, init, call, PACK) })
    end
    -- 1.5 * 1.0507 is 1 + 73.7/128, and 1.0507 * 1.6733 * (exp(-2) - 1) is -(1 + 66.6/128).
    local selu = "selu_tile(0, 0x3F867D5F, 0x3FD62D7D)"
    called({ 0x3FC9, 0xBFC3 }, { 0x3FC0, 0xC000 }, "selu_tile_init()", selu)
    -- 1/3 rounds up to 171/512, and 7 times that is 2 + 21.6/64.
    called({ 0x3EAB }, { 0x4040 }, "rdiv_tile_init()", "rdiv_tile(0, 0x3F800000)")
    called({ 0x4015 }, { 0x4040 }, "rdiv_tile_init()", "rdiv_tile(0, 0x40E00000)")
  end)

  it("a slot's transpose goes through the source registers, unless it moves 32 bits", function()
    for flag, wanted in pairs { [0] = 0x3EAAA000, [1] = 0x3EAAAAAB } do
      local calls = "fill_tile_init() fill_tile_bitcast(0, 0x3EAAAAAB) "
        .. ("transpose_wh_dest_init_short(%d) transpose_wh_dest(0, %d)"):format(flag, flag)
      local llk = START .. COPY .. calls .. PACK
      gives({ wanted }, { formats = { A = "float32" }, fp32_dst = true, a = {}, llk = llk })
    end
  end)

  it("the SFPU's arithmetic gives +0 for a denormal", function()
    gives({ 0, 0x00800000 }, {
      formats = { A = "float32" },
      a = { 0x80800000, 0x01000000 },
      tanto = "math<float> m; m.copy(a, 0, 0); m.mul_scalar(0, 0x3F000000); m.pack(0, out);",
    })
  end)

  it("a maximum scales by its weight's exponent in Metal, and by all of it in Tanto", function()
    local function scaled(wanted, case)
      case.a, case.b = { 0x4000, 0x4080 }, { 0x4040, 0x4040 } -- 2 and 4, by 3
      gives({ wanted }, case)
    end
    local calls =
      "reduce_init(2, 0, A, B, OUT) tile_regs_acquire() reduce_tile(2, 0, A, B, 0, 0, 0)"
    scaled(0x4100, { llk = START .. calls .. PACK })
    scaled(
      0x4140,
      { tanto = "math<bfloat16> m; m.reduce_max_rows(a, b, 0, 0, 0); m.pack(0, out);" }
    )
  end)

  it(
    "enforce_fp32_accumulation keeps a row's sum whole, but takes its terms as bfloat16",
    function()
      local KERNEL = [[
      #include "compute_kernel_api/reduce.h"
      void kernel_main() {
        compute_kernel_hw_startup(0, 1, 16);
        cb_wait_front(0, 1), cb_wait_front(1, 1), cb_reserve_back(16, 1), tile_regs_acquire();
        reduce_init<SUM, REDUCE_ROW, FLAG>(0, 1, 16);
        reduce_tile<SUM, REDUCE_ROW, FLAG>(0, 1, 0, 0, 0);
        reduce_uninit<FLAG>(0);
        copy_tile_init(0), copy_tile(0, 0, 1), tile_regs_commit(), tile_regs_wait();
        pack_tile(SLOT, 16), tile_regs_release(), cb_push_back(16, 1);
      }]]
      local function summed(wanted, flag, slot)
        -- 1 + 2^-9, and in the next group of 8 terms, 2^-20.
        local case = { formats = { A = "float32" }, fp32_dst = true }
        case.a = { 0x3F804000, 0, 0, 0, 0, 0, 0, 0, 0x35800000 }
        case.b = { 0x3F800000, 0, 0, 0, 0, 0, 0, 0, 0x3F800000 }
        case.metal = KERNEL:gsub("FLAG", flag):gsub("SLOT", slot)
        gives({ wanted }, case)
      end
      summed(0x3F804000, "false", 0)
      summed(0x3F800008, "true", 0)
      summed(0x3F804000, "true", 1)
    end
  )

  it("Tanto scales a whole tile's sum once", function()
    gives({ 0x4190 }, {
      a = { 0x4000, 0x4080 },
      b = { 0x4040 },
      tanto = "math<bfloat16> m; m.reduce_sum_scalar(a, b, 0, 0, 0); m.pack(0, out);",
    })
  end)

  it("bytes multiply by the leading bits of their magnitudes at LoFi", function()
    gives({ 96 * 112, 1 << 31 | 96 * 112 }, {
      formats = { A = "int8", O = "int32" },
      fp32_dst = true,
      fidelity = "lofi",
      a = { 127, 0xFF },
      b = { 127, 127 },
      llk = START .. "mul_tiles_init(A, B) tile_regs_acquire() mul_tiles(A, B, 0, 0, 0)" .. PACK,
    })
  end)

  -- A user of tt-metal reported these two from a card.
  it("1.3125 x 7.96875 is 10.4375 at HiFi2 and 10.5 at HiFi4, in any slot of full sync", function()
    for fidelity, product in pairs { hifi2 = 0x4127, hifi4 = 0x4128 } do
      local text = "math<bfloat16> m; m.mul(a, b, 0, 0, 15); m.pack(15, out);"
      gives(
        { product },
        { a = { 0x3FA8 }, b = { 0x40FF }, fidelity = fidelity, full_sync = true, tanto = text }
      )
    end
  end)

  it("small tiles give the bits of the same corner of whole ones", function()
    local function product(rows, columns, tiles)
      local function placed(height, width, seed, shape)
        local x = tanto.randn({ height, width }, { seed = seed })
        return x:to(tanto.default_device(), { layout = "tile", tile = tiles and shape or nil })
      end
      local a, b = placed(rows, 32, 1, { rows, 32 }), placed(32, columns, 2, { 32, columns })
      local y = placed(rows, columns, 3, { rows, columns })
      tanto.launch {
        pipes = { a = { from = a }, b = { from = b }, y = { to = y } },
        math = {
          function(k)
            local left <close> = k.a:front()
            local right <close> = k.b:front()
            local out <close> = k.y:back()
            local m <close> = k.math()
            m:matmul(left, right, 0, 0, 0, false)
            m:pack(0, out)
          end,
          fidelity = "hifi2",
        },
      }
      return y:totable()
    end
    silicon.with(function()
      assert.same(product(8, 16), product(8, 16, true))
      assert.same(product(16, 32), product(16, 32, true))
    end)
  end)

  it("adding onto a block format in L1 is an error, since the chip has no such sum", function()
    local llk = START .. COPY .. "pack_reconfig_l1_acc(1)" .. PACK
    assert.error_matches(function()
      silicon.run { formats = { A = "bfloat16", O = "bfloat8_b" }, llk = llk }
    end, "format_mismatch.*cannot add onto bfloat8_b")
  end)

  it("a launch on Blackhole is refused by name", function()
    local output, status = support.script [[
      local tanto = require "tanto"
      tanto.configure { arch = "blackhole", numerics = "silicon" }
      tanto.ops.exp(tanto.ones { 2 })]]
    assert.equal(1, status)
    assert.matches("bad_argument: exp: silicon numerics are wormhole's, .* blackhole", output)
  end)
end)
