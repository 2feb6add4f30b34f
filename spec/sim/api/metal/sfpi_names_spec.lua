-- Which kernels get SFPI's headers, and what those allow on each chip.
local compute = require "spec.support.compute"
local sfpi = require "spec.support.sfpi"
local support = require "spec.support"

describe("SFPI's headers", function()
  it("come with a kernel whose own header names SFPI", function()
    local folder <close> = support.folder()
    folder:write(
      "triple.h",
      [[inline void triple_face() { for (int i = 0; i < 8; i++) dst_reg[i] = dst_reg[i] * 3.0f; }
        inline void triple_tile(int slot) { _llk_math_eltwise_unary_sfpu_params_<false>(triple_face, slot); }]]
    )
    local result = compute.run {
      a = compute.tiles("bfloat16", function(row)
        return row
      end),
      metal = ([[#include "%s/triple.h"
        void kernel_main() {
          init_sfpu(0, 16), cb_wait_front(0, 1), cb_reserve_back(16, 1), acquire_dst();
          copy_tile(0, 0, 0), triple_tile(0), pack_tile(0, 16), release_dst(), cb_push_back(16, 1);
        }]]):format(folder.path),
    }
    assert.equal(3 * 7, compute.element(result, "bfloat16", compute.offset(7, 20)))
  end)

  it("leave their names to a kernel that has none of it", function()
    local result = compute.run {
      metal = [[// No vFloat here, nor "dst_reg".
        constexpr float lut[] = {1, 2}, sfpi_x = 3, shft = 4, exexp = 5, v_if = 6, ADDR_MOD_0 = 7;
        void kernel_main() {
          init_sfpu(0, 16), cb_reserve_back(16, 1), acquire_dst(), fill_tile_init();
          fill_tile(0, lut[1] + sfpi_x + shft + exexp + v_if + ADDR_MOD_0);
          pack_tile(0, 16), release_dst(), cb_push_back(16, 1);
        }]],
    }
    assert.equal(27, compute.element(result, "bfloat16", 0))
  end)

  it("refuse what Tenstorrent's would refuse or get wrong", function()
    local kernel = sfpi.kernel {}
    kernel:add "vInt i = 1; vUInt u = 1; i >> 1; u - vConstTileId; i += vConstTileId; vConstTileId < i;"
    support.fails("compile", function()
      kernel:run(1, { value = sfpi.eighths })
    end, "cannot shift a vInt right", "SFPI adds here", "SFPI subtracts here", "swaps the sides")
  end)

  it("run SFPI on Blackhole, but refuse Wormhole's words", function()
    local script = [[
      local sfpi = require "spec.support.sfpi"
      local kernel = sfpi.kernel {}
      kernel:add "UNARY([] { EACH_VECTOR dst_reg[0] = dst_reg[0] + dst_reg[32]; }, 0);"
      local result = kernel:run(1, { value = sfpi.eighths }):check(function(x, y) return x + y end)
      kernel:add "TTI_SFPNOP;"
      local _, failure = pcall(kernel.run, kernel, 2, { value = sfpi.eighths })
      print(result.report.arch, failure.code, failure.line == kernel:line_of(2, "TTI"), failure.message)]]
    local output = support.run { "env", "TANTO_ARCH=blackhole", support.program, "-e", script }
    assert.matches("^blackhole\tcompile\ttrue\t.*only Wormhole's SFPU instructions", output)
  end)
end)
