// Writes the reader's chunks back where they came from.
param<uint32> width;
constexpr uint32 pitch = width * 32;

void kernel(global<T> y, pipe<T> out, uint32 height, uint32 columns, uint32 first, uint32 count) {
  for (uint32 top = first * 32; top < (first + count) * 32; top += 32) {
    uint32 lines = height - top < 32 ? height - top : 32;
    for (uint32 left = 0; left < columns; left += pitch) {
      uint32 length = columns - left < pitch ? columns - left : pitch;
      out.wait_front();
      for (uint32 line = 0; line < lines; line++) {
        out.write(line * pitch, y, (top + line) * columns + left, length);
      }
      write_barrier();
      out.pop_front();
    }
  }
}
