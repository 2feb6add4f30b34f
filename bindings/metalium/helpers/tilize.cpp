#include <tt-metalium/tilize_utils.hpp>

#include <tt-metalium/constants.hpp>

using namespace tt::constants;

std::ostream &operator<<(std::ostream &stream, TensorLayoutType layout) {
  constexpr std::array names{"LIN_ROW_MAJOR", "TILED_SWIZZLED", "TILED_NFACES"};
  return stream << names.at(static_cast<size_t>(layout));
}

uint32_t TensAddr::numel() const {
  return std::reduce(sh.begin(), sh.end(), 1u, std::multiplies());
}

int TensAddr::offs(int n, int c, int h, int w) const {
  uint32_t offset = 0, axis = 0;
  for (uint32_t index : {n, c, h, w}) {
    TT_FATAL(index < sh.at(axis), "({}, {}, {}, {}) is outside the shape {}", n, c, h, w, sh);
    offset = offset * sh[axis++] + index;
  }
  return offset;
}

namespace tanto::metalium {
namespace {

// Where a layout keeps a face: its first element, and the steps to the next row and column.
struct Placement {
  size_t start, row_step, column_step;
};

struct Geometry {
  size_t width;
  PhysicalSize tile, face;
  bool transpose_within_face, transpose_of_faces;

  // The face's corner is at row y and column x, with all matrices stacked.
  Placement place(TensorLayoutType layout, size_t y, size_t x) const {
    if (layout == TensorLayoutType::LIN_ROW_MAJOR) return {y * width + x, width, 1};
    size_t row = y % tile[0], column = x % tile[1];
    size_t start = (y - row) * width + (x - column) * tile[0];
    if (layout == TensorLayoutType::TILED_SWIZZLED)
      return {start + row * tile[1] + column, tile[1], 1};
    start +=
        transpose_of_faces ? column * tile[0] + row * face[1] : row * tile[1] + column * face[0];
    return transpose_within_face ? Placement{start, 1, face[0]} : Placement{start, face[1], 1};
  }
};

bool divides(PhysicalSize part, PhysicalSize whole) {
  return part[0] > 0 && part[1] > 0 && whole[0] % part[0] == 0 && whole[1] % part[1] == 0;
}

Geometry geometry_of(size_t count, PhysicalSize shape, TensorLayoutType from, TensorLayoutType to,
                     const Tiling &tiling) {
  auto involves = [&](TensorLayoutType layout) { return from == layout || to == layout; };
  PhysicalSize tile = tiling.tile.value_or(PhysicalSize{TILE_HEIGHT, TILE_WIDTH});
  PhysicalSize face = tiling.face.value_or(PhysicalSize{FACE_HEIGHT, FACE_WIDTH});
  if (!involves(TensorLayoutType::TILED_NFACES)) face = tile;
  if (!involves(TensorLayoutType::LIN_ROW_MAJOR)) shape = tile;
  size_t area = size_t{shape[0]} * shape[1];
  TT_FATAL(from != to, "There is no conversion from {} to itself", from);
  TT_FATAL(area > 0 && count % area == 0, "{} values are not whole matrices of {}", count, shape);
  TT_FATAL(divides(tile, shape), "The shape {} is not whole tiles of {}", shape, tile);
  TT_FATAL(divides(face, tile), "The tile {} is not whole faces of {}", tile, face);
  return {shape[1], tile, face, tiling.transpose_within_face, tiling.transpose_of_faces};
}

} // namespace

void reorder(ttsl::Span<const std::byte> input, void *output, size_t element_size,
             PhysicalSize shape, TensorLayoutType from, TensorLayoutType to, const Tiling &tiling) {
  if (input.empty()) return;
  size_t count = input.size() / element_size;
  Geometry geometry = geometry_of(count, shape, from, to, tiling);
  auto [rows, columns] = geometry.face;
  for (size_t y = 0; y < count / geometry.width; y += rows)
    for (size_t x = 0; x < geometry.width; x += columns) {
      Placement source = geometry.place(from, y, x), target = geometry.place(to, y, x);
      size_t run = source.column_step == 1 && target.column_step == 1 ? columns : 1;
      for (size_t row = 0; row < rows; row++)
        for (size_t column = 0; column < columns; column += run) {
          auto offset = [&](const Placement &face) {
            return (face.start + row * face.row_step + column * face.column_step) * element_size;
          };
          std::memcpy(static_cast<std::byte *>(output) + offset(target), &input[offset(source)],
                      run * element_size);
        }
    }
}

PhysicalSize as_matrix(ttsl::Span<const uint32_t> shape) {
  TT_FATAL(shape.size() >= 2, "A shape of rank {} has no rows and columns", shape.size());
  return {std::reduce(shape.begin(), shape.end() - 1, 1u, std::multiplies()), shape.back()};
}

} // namespace tanto::metalium
