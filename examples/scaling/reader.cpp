// Reads `count` blocks of 32 rows, each `width` tiles wide.
param<uint32> width;
constexpr uint32 row = width * 32;

void kernel(global<T> x, pipe<T> rows, uint32 first, uint32 count) {
  for (uint32 block = first; block < first + count; block++) {
    rows.reserve_back();
    for (uint32 line = 0; line < 32; line++) {
      rows.read(line * row, x, (block * 32 + line) * row, row);
    }
    read_barrier();
    rows.push_back();
  }
}
