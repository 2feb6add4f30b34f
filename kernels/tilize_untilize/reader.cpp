// Reads `count` blocks of 32 rows, each in chunks of `width` tiles. At the matrix's edges, the
// rest of the frame keeps what it had: the writer never copies it.
param<uint32> width;
constexpr uint32 pitch = width * 32;

void kernel(global<T> x, pipe<T> rows, uint32 height, uint32 columns, uint32 first, uint32 count) {
  for (uint32 top = first * 32; top < (first + count) * 32; top += 32) {
    uint32 lines = height - top < 32 ? height - top : 32;
    for (uint32 left = 0; left < columns; left += pitch) {
      uint32 length = columns - left < pitch ? columns - left : pitch;
      rows.reserve_back();
      for (uint32 line = 0; line < lines; line++) {
        rows.read(line * pitch, x, (top + line) * columns + left, length);
      }
      read_barrier();
      rows.push_back();
    }
  }
}
