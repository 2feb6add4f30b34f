// Reads or writes `count` pages, going round a buffer of `pages`, and waits for them all.
param<uint32> reads;

void kernel(local<uint8> near, global<uint8> far, uint32 count, uint32 bytes, uint32 start,
            uint32 pages) {
  for (uint32 i = 0; i < count; i++) {
    uint32 offset = (start + i) % pages * bytes;
    if (reads) {
      near.read(0, far, offset, bytes);
    } else {
      near.write(0, far, offset, bytes);
    }
  }
  if (reads) {
    read_barrier();
  } else {
    write_barrier();
  }
}
