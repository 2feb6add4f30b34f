// Writes the blocks back where they came from.
param<uint32> width;
constexpr uint32 row = width * 32;

void kernel(global<T> y, pipe<T> out, uint32 first, uint32 count) {
  for (uint32 block = first; block < first + count; block++) {
    out.wait_front();
    for (uint32 line = 0; line < 32; line++) {
      out.write(line * row, y, (block * 32 + line) * row, row);
    }
    write_barrier();
    out.pop_front();
  }
}
