// Number formats, their sizes and their conversions.
#include <hostdevcommon/kernel_structs.h>

#include <sstream>
#include <tt-metalium/base_types.hpp>
#include <tt-metalium/bfloat4.hpp>
#include <tt-metalium/bfloat8.hpp>
#include <tt-metalium/tt_align.hpp>

#include "spec/support/check.hpp"

using tt::DataFormat;
using tt::tt_metal::Tile;
using Words = std::vector<uint32_t>;

static uint16_t bits(bfloat16 value) { return std::bit_cast<uint16_t>(value); }

static void rounds_integers() {
  CHECK(tt::div_up(9, 4u) == 3 && tt::round_up(9, 3) == 9 && tt::round_up(10, 3) == 12);
  CHECK(tt::round_down(11, 3) == 9 && tt::align(0u, 32) == 0 && tt::align(33u, 32) == 64);
  CHECK(tt::align(uint64_t{1} << 40 | 1, 16u) == (uint64_t{1} << 40) + 16);
}

static void rounds_bfloat16_to_nearest_even() {
  // The step above 1 is 2^-7.
  CHECK(bits(1) == 0x3f80 && bits(1 + 0x1p-8) == 0x3f80 && bits(1 + 0x3p-8) == 0x3f82);
  CHECK(bits(1 + 0x3p-9) == 0x3f81 && bits(bfloat16::truncate(1 + 0x3p-9)) == 0x3f80);
  CHECK(bits(-NAN) == 0x7fc0 && bits(-INFINITY) == 0xff80 && bits(3.4e38f) == 0x7f80);
  bfloat16 value = 256, one = 1, four = 4;
  CHECK(bits(value += one) == bits(256) && bits(value -= one) == bits(255));
  CHECK(bits(value /= four) == bits(63.75) && bits(value *= four) == bits(255));
  CHECK(one < four && bfloat16(0.0) == bfloat16(-0.0));
  CHECK(std::vector<bfloat16>{0.0} != std::vector<bfloat16>{-0.0});
}

// Metalium prints the bits, and not the value.
static void prints_bfloat16() {
  std::ostringstream text;
  text << bfloat16(1) << ' ' << std::hex << bfloat16(-2);
  CHECK(text.str() == "16256 c000");
}

static void makes_vectors_of_bfloat16() {
  std::vector<bfloat16> values{1, -2};
  CHECK(pack_bfloat16_vec_into_uint32_vec(values) == Words{0xc0003f80});
  CHECK(unpack_uint32_vec_into_bfloat16_vec({0xc0003f80}) == values);
  CHECK(unpack_uint32_vec_into_bfloat16_vec({0x4000bf80}, std::negate<float>()) == values);
  CHECK_THROWS("whole words", pack_bfloat16_vec_into_uint32_vec({bfloat16(1)}));
  CHECK(create_constant_vector_of_bfloat16(8, 1) == Words{0x3f803f80, 0x3f803f80});
  CHECK(create_constant_vector_of_bfloat16(2, 1) == Words{0x3f80});
  CHECK(create_identity_matrix(2, 3, 2) == std::vector<bfloat16>{1, 0, 0, 0, 1, 0});
  // With the seed 5489, the Mersenne Twister starts with 0.81472 and 0.13548 of its range.
  std::vector<bfloat16> random{8.1472 - 5, 1.3548 - 5};
  CHECK(create_random_vector_of_bfloat16_native(4, 10, 5489, -5) == random);
  CHECK(create_random_vector_of_bfloat16(7, 10, 5489, -5) ==
        pack_bfloat16_vec_into_uint32_vec(random));
}

static void compares_floats() {
  CHECK(is_close(100, 101) && !is_close(100, 102) && is_close(0, 0.0005f) && !is_close(NAN, NAN));
  CHECK(equal_within_n_sig_figs(0.01234f, 0.01239f, 3) &&
        !equal_within_n_sig_figs(12.34f, 12.39f, 4));
}

static void sizes_formats_and_tiles() {
  static_assert(tt::tile_size(DataFormat::Float16_b) == 2048);
  CHECK(tt::tile_size(DataFormat::Bfp8_b) == 1024 + 64 &&
        tt::tile_size(DataFormat::Bfp2) == 256 + 64);
  CHECK(tt::datum_size(DataFormat::Int32) == 4 && tt::datum_size(DataFormat::UInt8) == 1);
  CHECK(is_integer_format(DataFormat::RawUInt16) && !is_integer_format(DataFormat::Bfp8_b));
  CHECK_THROWS("block format", tt::datum_size(DataFormat::Bfp4_b));
  CHECK_THROWS("Tf32 has no size", tt::tile_size(DataFormat::Tf32));
  Tile flat({2, 32});
  CHECK(flat.get_face_shape() == std::array{2u, 16u} && flat.get_num_faces() == 2);
  CHECK(flat.get_partial_face() && !flat.get_narrow_tile() && flat != Tile());
  CHECK(flat.get_tile_size(DataFormat::Bfp4_b) == 32 + 16 &&
        flat.get_tile_size(DataFormat::Float32) == 256);
  CHECK(Tile({16, 16}, true).get_transpose_of_faces() && Tile().get_num_faces() == 4);
  CHECK_THROWS("no tile of 3 by 32", Tile({3, 32}));
  CHECK_THROWS("transposed", Tile({8, 32}, true));
}

static void packs_one_block() {
  Tile row({1, 16});
  // The exponent is that of 4. A step is then 1/16 in 8 bits, and 1 in 4 bits.
  std::vector<float> values{4, -1, 2.5, 7.99, 1 / 32.0, 3 / 32.0, -1 / 64.0};
  values.resize(16);
  Words bfp8{129, 0, 0, 0, 0x7f289040, 0x200, 0, 0}, bfp4{129, 0, 0, 0, 0x7294, 0};
  CHECK(pack_as_bfp8_tiles<float>(values, false, false, row) == bfp8);
  CHECK(pack_as_bfp4_tiles<float>(values, false, false, row) == bfp4);
  std::vector<float> fine{4, -1, 2.5, 127 / 16.0, 0, 1 / 8.0}, coarse{4, -1, 2, 7};
  fine.resize(16);
  coarse.resize(16);
  CHECK(unpack_bfp8_tiles_into_float_vec(bfp8, false, false, row) == fine);
  CHECK(unpack_bfp4_tiles_into_float_vec(bfp4, false, false, row) == coarse);
  bfp8[0] = 15 + 2;
  CHECK(pack_as_bfp8_tiles<float>(values, false, true, row) == bfp8);
  CHECK(unpack_bfp8_tiles_into_float_vec(bfp8, false, true, row) == fine);
  CHECK_THROWS("not whole tiles", pack_as_bfp8_tiles<float>(values, false, false));
  CHECK_THROWS("not whole tiles", unpack_bfp4_tiles_into_float_vec(bfp4, false, false));
}

static void packs_rows_into_faces() {
  std::vector<int> values(2048);
  values[1024 + 2 * 32 + 17] = 8; // In the second tile's second face, at row 2 and column 1.
  Words expected(2 * 272);
  expected[272 + 18 / 4] = 130 << 16;
  expected[272 + 16 + 18 * 4] = 0x40 << 8;
  CHECK(pack_as_bfp8_tiles(ttsl::make_const_span(values), true, false) == expected);
  CHECK(std::ranges::equal(unpack_bfp8_tiles_into_float_vec(expected, true, false), values));
  CHECK(unpack_bfp8_tiles_into_float_vec(expected, false, false)[1024 + 18 * 16 + 1] == 8);
}

static void formats_values() {
  enum class Own : uint8_t { first = 65 };
  CHECK(fmt::format("{} {} {}", DataFormat::Bfp8_b, tt::ARCH::WORMHOLE_B0, MathFidelity::HiFi3) ==
        "Bfp8_b wormhole_b0 HiFi3");
  CHECK(fmt::format("{} {} {:x}", Own::first, tt::c_63, tt::c_intermed7) == "65 63 1f");
  CHECK(fmt::format("{:.2f} {}", bfloat16(1.5), std::vector<bfloat16>{1, 2.5}) == "1.50 [1, 2.5]");
  CHECK(fmt::format("{} {}", std::optional(3), std::optional<int>()) == "optional(3) none");
  CHECK(fmt::format("{}", Tile({8, 32})) ==
        "Tile(tile_shape={8, 32},face_shape={8, 16},num_faces=2)");
  CHECK(tt::arch_from_str("Blackhole") == tt::ARCH::BLACKHOLE &&
        tt::arch_from_str("") == tt::ARCH::Invalid);
}

extern "C" int numbers_test() {
  rounds_integers();
  rounds_bfloat16_to_nearest_even();
  prints_bfloat16();
  makes_vectors_of_bfloat16();
  compares_floats();
  sizes_formats_and_tiles();
  packs_one_block();
  packs_rows_into_faces();
  formats_values();
  return 0;
}
