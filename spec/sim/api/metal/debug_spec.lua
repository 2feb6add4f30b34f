-- Metal's prints and debugging calls. Each test runs a script, so that it can read what is printed.
local support = require "spec.support"

describe("a Metal kernel", function()
  it("prints pages and DST slots", function()
    local output = support.script [=[
      require("spec.support.metal").pipeline [[
        #include "api/debug/dprint_tensix.h"
        void kernel_main() {
          init_sfpu(0, 16), fill_tile_init(), tile_regs_acquire();
          fill_tile(2, 1.25f);
          dprint_tensix_dest_reg(2);
          tile_regs_commit(), tile_regs_wait(), pack_tile(2, 16), tile_regs_release();
          tt::data_movement::common::print_bf16_pages(get_write_ptr(16), 3, 1, 5);
        }]]("", "", 0)]=]
    assert.matches("DST slot 2.*1%.25.*math: 5: 1%.25 1%.25 1%.25\n$", output)
  end)

  it("prints slices of small tiles, and of every format", function()
    local output = support.script [=[
      local rig, tanto = require("spec.support.metal").rig(), require "tanto"
      for index, format in ipairs { "bfloat4_b", "float16", "int8" } do
        tanto.Pipe(rig.program, rig.grid, "input", format, 1, 1, { index = index, tile = { 16, 32 } })
      end
      rig.metal("reader", [[#include "api/debug/dprint_pages.h"
        void kernel_main() {
          auto bytes = [](int cb) { return reinterpret_cast<uint8_t *>(get_write_ptr(cb)); };
          // Row 1 of the second face starts at element 272, whose exponent is number 17 of 32.
          bytes(1)[17] = 128, bytes(1)[32 + 136] = 0xD4;
          for (uint32_t i : {0, 1}) reinterpret_cast<uint16_t *>(bytes(2))[272 + i] = 0xBE00 + 0x400 * i;
          bytes(3)[272] = 5, bytes(3)[273] = 0xFE;
          for (int cb : {1, 2, 3}) DPRINT << TileSlice<128>(cb, 0, {1, 2, 1, 16, 18, 1}, TSLICE_INPUT_CB);
          uint32_t words[] = {10, 255};
          DPRINT << U32_ARRAY(words, 2) << ENDL();
        }]])
      rig.run()]=]
    assert.equal("2 -2.5\n-1.5 -3\n5 -2\n0xa 0xff \n", (output:gsub("%(0,0%) reader: ", "")))
  end)

  it("prints whole lines, on both chips", function()
    local script = [=[
      local metal = require "spec.support.metal"
      metal.run_body [[
        auto *tile = reinterpret_cast<uint16_t *>(get_write_ptr(0));
        for (int i = 0; i < 1024; i++) tile[i] = 0x3F80 + (i / 256 << 7);
        DPRINT << "banks " << NUM_DRAM_BANKS << ' ';
        DPRINT << -3 << " " << HEX() << 255u << DEC() << SETW(5) << BF16(0xC020) << SETW(0) << ENDL();
        DPRINT << TSLICE(0, 0, SliceRange::hw0_32_16());
        DPRINT_MATH(DPRINT << "only in math kernels");
        DPRINT("{{{}}} {:.2f} %s", uint64_t(1) << 40, 0.125f + 1);]]]=]
    for arch, banks in pairs { wormhole = 12, blackhole = 8 } do
      local output, status = support.run {
        "env",
        "TANTO_ARCH=" .. arch,
        support.program,
        "-e",
        script,
      }
      assert.equal(0, status, output)
      local expected = "@banks %d -3 ff -2.5\n@1 2\n@4 8\n@{1099511627776} 1.12 %%s\n"
      assert.equal(expected:format(banks):gsub("@", "(0,0) reader: "), output)
    end
  end)
end)

describe("the debugging calls", function()
  it(
    "read DST in the chip's layout, with the exponent last, and can supply a missing reconfigure",
    function()
      local output, status = support.script [=[
      local engines = require "spec.support.engines"
      local result = engines.run {
        a = { engines.tile(32, 32, function(r, c) return r == 1 and c == 0 and -1.5 or 2 end) },
        b = { ("\x85\0"):rep(512), format = "int8", page_bytes = 1024 },
        defines = { TT_METAL_COMPUTE_KERNEL_SENTINEL_ENABLED = "1" },
        metal = [[compute_kernel_hw_startup(B, OUT);
          ComputeKernelSentinel::instance().enable_injection();
          copy_tile_init(A);
          ASSERT(TEST_RECONFIG_CALLS(RECONFIG_CHANGED_SRCA));
          acquire_dst();
          copy_tile(A, 0, 0);
          copy_tile_init(B), copy_tile(B, 0, 1);
          dbg_halt();
          dbg_read_dest_acc_row(1, reinterpret_cast<uint32_t *>(get_write_ptr(OUT)));
          dbg_read_dest_acc_row(64, reinterpret_cast<uint32_t *>(get_write_ptr(OUT) + 4));
          dbg_unhalt();
          release_dst();]],
      }
      print(("%04X %04X %04X %04X"):format(string.unpack("<I2I2I2I2", result)))]=]
      assert.equal(0, status, output)
      assert.matches("reconfig_data_format_srca() was made for line 5\n", output, 1, true)
      -- An int8 has a sign, 10 bits of magnitude, and the exponent 16 unless it is 0.
      assert.matches("\nC07F 0080 80B0 0000\n", output, 1, true)
    end
  )
end)
