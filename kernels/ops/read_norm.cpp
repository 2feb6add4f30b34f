// Reads each line of a norm for every pass, and for the last also the weight and the bias. Before
// them all comes `mask`, whose ones are the columns that a line's last tile has.
#include "lines.h"

void kernel(global<IN> x, pipe<IN> input, global<float> mask, pipe<float> last_columns,
#ifdef WEIGHT
            global<WEIGHT> weight, pipe<WEIGHT> weight_tiles,
#endif
#ifdef BIAS
            global<BIAS> bias, pipe<BIAS> bias_tiles,
#endif
            LINES, uint32 passes) {
  last_columns.reserve_back();
  last_columns.read(0, mask, 0, TILE);
  read_barrier();
  last_columns.push_back();
  for (uint32 line = first; line < first + count; line++) {
    for (uint32 pass = 1; pass <= passes; pass++) {
      for (uint32 done = 0; done < length; done += chunk) {
        uint32 size = least(chunk, length - done) * TILE;
        input.reserve_back();
        input.read(0, x, (line * length + done) * TILE, size);
        read_barrier();
        input.push_back();
        if (pass < passes) continue;
#ifdef WEIGHT
        weight_tiles.reserve_back();
        weight_tiles.read(0, weight, done * TILE, size);
        read_barrier();
        weight_tiles.push_back();
#endif
#ifdef BIAS
        bias_tiles.reserve_back();
        bias_tiles.read(0, bias, done * TILE, size);
        read_barrier();
        bias_tiles.push_back();
#endif
      }
    }
  }
}
