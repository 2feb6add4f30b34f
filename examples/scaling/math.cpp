// Turns each block into tiles and back.
param<uint32> width;

void kernel(pipe<T> rows, pipe<T> tiles, pipe<T> out, uint32 count) {
  for (uint32 block = 0; block < count; block++) {
    rows.wait_front();
    tiles.reserve_back();
    tilize_block(rows, width, tiles);
    tiles.push_back();
    rows.pop_front();

    tiles.wait_front();
    out.reserve_back();
    untilize_block(tiles, width, out);
    out.push_back();
    tiles.pop_front();
  }
}
