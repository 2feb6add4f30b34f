// The shapes of tensors, and their layouts in rows, tiles and faces.
#include <tt-metalium/shape.hpp>
#include <tt-metalium/shape2d.hpp>
#include <tt-metalium/tilize_utils.hpp>

#include "spec/support/check.hpp"

using enum TensorLayoutType;
using tt::tt_metal::Shape;
using Values = std::vector<uint32_t>;

static Values ascending(size_t count) {
  Values values(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

static void tilizes_two_matrices() {
  Values rows = ascending(2 * 64 * 96);
  Values swizzled = tilize_swizzled(rows, 64, 96), faces = tilize_nfaces(rows, 64, 96);
  for (uint32_t index : rows) {
    uint32_t y = index / 96, x = index % 96, tile = y / 32 * 3 + x / 32;
    uint32_t face = y % 32 / 16 * 2 + x % 32 / 16;
    CHECK(swizzled[tile * 1024 + y % 32 * 32 + x % 32] == index);
    CHECK(faces[tile * 1024 + face * 256 + y % 16 * 16 + x % 16] == index);
  }
  CHECK(untilize_swizzled(swizzled, 64, 96) == rows && untilize_nfaces(faces, 64, 96) == rows);
  CHECK(convert_layout_tile_swizzled_to_tile_nfaces<uint32_t>(swizzled) == faces);
  CHECK(convert_layout_tile_nfaces_to_tile_swizzled<uint32_t>(faces) == swizzled);
  CHECK(convert_layout<uint32_t>(rows, Values{4, 2, 16, 96}, LIN_ROW_MAJOR, TILED_NFACES) == faces);
}

static void transposes(bool within_face, bool of_faces, const Values &expected) {
  PhysicalSize tile{4, 4}, face{2, 2};
  Values rows = ascending(16);
  for (TensorLayoutType plain : {LIN_ROW_MAJOR, TILED_SWIZZLED}) {
    CHECK(convert_layout<uint32_t>(rows, tile, plain, TILED_NFACES, tile, face, within_face,
                                   of_faces) == expected);
    CHECK(convert_layout<uint32_t>(expected, tile, TILED_NFACES, plain, tile, face, within_face,
                                   of_faces) == rows);
  }
}

static void refuses_what_does_not_tile() {
  Values tile = ascending(1024);
  PhysicalSize shape{32, 32}, flat{8, 32};
  CHECK_THROWS("empty", tilize_nfaces(Values(), 32, 32));
  CHECK_THROWS("not whole matrices", tilize_nfaces(tile, 64, 32));
  CHECK_THROWS("not whole matrices", untilize_nfaces(tile, 0, 32));
  CHECK_THROWS("not whole tiles", tilize_swizzled(tile, 16, 64));
  CHECK_THROWS("not whole faces",
               convert_layout<uint32_t>(tile, shape, LIN_ROW_MAJOR, TILED_NFACES, flat));
  CHECK_THROWS("TILED_NFACES to itself",
               convert_layout<uint32_t>(tile, shape, TILED_NFACES, TILED_NFACES));
  CHECK_THROWS("rank 1", convert_layout<uint32_t>(tile, Values{1024}, LIN_ROW_MAJOR, TILED_NFACES));
  CHECK(convert_layout<uint32_t>({}, shape, LIN_ROW_MAJOR, TILED_NFACES).empty());
}

static void addresses_a_tensor() {
  TensAddr tensor({2, 3, 4, 5});
  CHECK(tensor.numel() == 120 && tensor.offs(1, 2, 0, 3) == 60 + 40 + 3);
  CHECK_THROWS("outside the shape", tensor.offs(0, 3, 0, 0));
  CHECK(round_up_to_mul16(17) == 32 && round_up_to_mul32(64) == 64 && round_up_to_tile(9, 8) == 16);
}

static void indexes_shapes() {
  Shape shape({2, 3, 5});
  CHECK(shape.rank() == 3 && shape.volume() == 30 &&
        std::ranges::equal(shape.view(), Values{2, 3, 5}));
  CHECK(shape[0] == 2 && shape[-1] == 5 && shape[-4] == 1 && shape.get_normalized_index(-1) == 2);
  CHECK_THROWS("out of range", shape[3]);
  CHECK_THROWS("out of range", shape[-5]);
  CHECK_THROWS("out of range", shape.get_normalized_index(-4));
  CHECK(shape.to_rank(4).to_array_4D() == std::array{1u, 2u, 3u, 5u});
  CHECK(shape.to_rank(5).to_rank(3) == shape && shape.to_rank(4) != shape);
  CHECK_THROWS("does not fit", shape.to_rank(2));
  CHECK_THROWS("four dimensions", shape.to_array_4D());
  auto strides = compute_strides(shape);
  CHECK(strides == std::vector<size_t>{15, 5, 1});
  CHECK(tt::tt_metal::compute_flat_indices(Values{1, 2, 3}, strides) == 28);
  tt::tt_metal::Shape2D sides(2, 3);
  auto [height, width] = sides * 4;
  CHECK(height == 8 && width == 12);
  CHECK(fmt::format("{} {}", shape, sides) == "Shape([2, 3, 5]) (2, 3)");
}

extern "C" int tilize_test() {
  tilizes_two_matrices();
  transposes(false, false, {0, 1, 4, 5, 2, 3, 6, 7, 8, 9, 12, 13, 10, 11, 14, 15});
  transposes(true, false, {0, 4, 1, 5, 2, 6, 3, 7, 8, 12, 9, 13, 10, 14, 11, 15});
  transposes(false, true, {0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15});
  transposes(true, true, {0, 4, 1, 5, 8, 12, 9, 13, 2, 6, 3, 7, 10, 14, 11, 15});
  refuses_what_does_not_tile();
  addresses_a_tensor();
  indexes_shapes();
  return 0;
}
