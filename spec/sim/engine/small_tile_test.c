/* A full tile that is shrunk to a small one and expanded again keeps the elements of its top left
   corner, in every format and for every shape. */
#include "sim/engine/small_tile.h"

#include "sim/engine/ieee/convert.h"
#include "spec/support/check.h"

static void check_shape(tanto_data_format format, sim_tile_shape shape) {
  float values[SIM_TILE_SIZE], kept[SIM_TILE_SIZE];
  uint32_t full[SIM_TILE_SIZE], small[SIM_TILE_SIZE];
  for (uint32_t i = 0; i < SIM_TILE_SIZE; i++) values[i] = (float)((i + i / 16) % 7 + 1);
  sim_from_floats(full, format, values, SIM_TILE_SIZE);
  sim_tile_shrink(small, full, format, shape);
  /* Whatever the full tile holds at the end must have come by way of the small one. */
  memset(full, 0x55, sizeof full);
  sim_tile_expand(full, small, format, shape);
  sim_to_floats(kept, full, format, SIM_TILE_SIZE);
  for (uint32_t row = 0; row < SIM_TILE_SIDE; row++) {
    for (uint32_t column = 0; column < SIM_TILE_SIDE; column++) {
      uint32_t at = sim_tile_offset(row, column);
      CHECK(kept[at] == (row < shape.height && column < shape.width ? values[at] : 0));
    }
  }
}

int main(void) {
  for (tanto_data_format format = 0; (int)format < SIM_FORMATS; format++)
    for (uint32_t height = 1; height <= SIM_TILE_SIDE; height *= 2)
      for (uint32_t width = SIM_FACE_SIDE; width <= SIM_TILE_SIDE; width *= 2)
        check_shape(format, (sim_tile_shape){(uint8_t)height, (uint8_t)width});
  return 0;
}
