-- The params and options that a launch gives its kernels.
local support = require "spec.support"
local tanto = require "tanto"

local fails = support.fails

describe("a Metal kernel", function()
  it("has its buffers' shapes and its options as constants, from the launch's params", function()
    tanto.launch {
      kernel_format = "metal",
      params = { "small", "wide", 3, depth = 5 },
      pipes = {
        small = { "input", format = "bfloat4_b", tile = { 2, 32 } },
        narrow = { "input", format = "bfloat16", tile = { 32, 16 }, index = 7 },
        wide = { "input", format = "float32" },
        other = { "input", format = "float32", index = 9 },
      },
      reader = {
        params = { "small", width = 6 },
        source = [[
          constexpr uint32_t cb = get_compile_time_arg_val(0);
          static_assert(TANTO_COMPILE_ARG_COUNT == 1);
          static_assert(get_named_compile_time_arg_val("depth") == 5);
          static_assert(get_named_compile_time_arg_val("width") == 6);
          static_assert(get_tile_size(cb) == 16 + 32 && get_tile_hw(cb) == 64);
          static_assert(get_tile_num_faces(cb) == 2 && unpack_tile_face_r_dim[cb] == 2);
          static_assert(unpack_partial_face[cb] && !unpack_narrow_tile[cb]);
          static_assert(get_tile_size(7) == 1024 && get_tile_num_faces(7) == 2);
          static_assert(!unpack_partial_face[7] && unpack_narrow_tile[7]);
          void kernel_main() {}]],
      },
      math = {
        fidelity = "hifi2",
        approx = true,
        pack_precise = true,
        fp32_dst = true,
        unpack_to_dest = { "wide" },
        source = [[
          constexpr uint32_t small = get_compile_time_arg_val(0), wide = get_compile_time_arg_val(1);
          static_assert(TANTO_OPTION_fidelity == 2 && TANTO_OPTION_approx);
          static_assert(pack_tile_r_dim[small] == 2 && pack_tile_size[wide] == 4096);
          static_assert(DataFormat(unpack_dst_format[wide]) == DataFormat::Float32);
          static_assert(DataFormat(unpack_dst_format[9]) == DataFormat::Tf32);
          static_assert(DataFormat(pack_src_format[small]) == DataFormat::Float32);
          void kernel_main() {}]],
      },
    }
  end)

  it("refuses options that it cannot have", function()
    local function nothing() end
    for text, spec in pairs {
      fidelity = { math = { nothing, fidelity = "hifi5" } },
      ["give approx to the math kernel"] = { reader = { nothing, approx = true } },
      ["a pipe's name in unpack_to_dest"] = { math = { nothing, unpack_to_dest = { "p" } } },
      ["past the last"] = { math = { nothing, unpack_to_dest = { 40 } } },
      kernel_format = { math = nothing, kernel_format = "c" },
    } do
      fails("bad_argument", function()
        tanto.launch(spec)
      end, text)
    end
  end)
end)

describe("a launch's params", function()
  it("go to the Tanto kernels that declare them", function()
    local spec = {
      params = { 7, N = 3, M = 4 },
      reader = { source = "param<uint32> N, K; static_assert(N == 3 && K == 7); void kernel() {}" },
      writer = {
        source = "param<uint32> M; static_assert(M == 5); void kernel() {}",
        params = { M = 5 },
      },
      math = { source = "void kernel() {}" },
    }
    tanto.launch(spec)
    spec.math.params = { N = 1 }
    fails("compile", function()
      tanto.launch(spec)
    end, "there is no param 'N'")
  end)
end)
