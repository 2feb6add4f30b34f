// Repeats one transfer with another core's L1, or a rectangle of them, and waits for them all.
param<uint32> way;
constexpr uint32 READ = 0;
constexpr uint32 WRITE = 1;

void kernel(local<uint8> near, local<uint8> far, uint32 count, uint32 bytes, uint32 x, uint32 y,
            uint32 x_end, uint32 y_end, uint32 receivers) {
  for (uint32 i = 0; i < count; i++) {
    if (way == READ) {
      near.read(0, far, 0, bytes, x, y);
    } else if (way == WRITE) {
      near.write(0, far, 0, bytes, x, y);
    } else {
      near.write_mcast(0, far, 0, bytes, x, y, x_end, y_end, receivers);
    }
  }
  if (way == READ) {
    read_barrier();
  } else {
    write_barrier();
  }
}
