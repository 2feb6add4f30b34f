#include "sim/engine/tile.h"

#include <string.h>

typedef uint32_t quad __attribute__((vector_size(16), may_alias));

static void transpose_4x4(uint32_t *to, const uint32_t *from) {
  enum { ROW = SIM_FACE_SIDE / 4 };
  const quad *in = (const quad *)from;
  quad *out = (quad *)to;
  quad low01 = __builtin_shufflevector(in[0], in[ROW], 0, 4, 1, 5);
  quad high01 = __builtin_shufflevector(in[0], in[ROW], 2, 6, 3, 7);
  quad low23 = __builtin_shufflevector(in[2 * ROW], in[3 * ROW], 0, 4, 1, 5);
  quad high23 = __builtin_shufflevector(in[2 * ROW], in[3 * ROW], 2, 6, 3, 7);
  out[0] = __builtin_shufflevector(low01, low23, 0, 1, 4, 5);
  out[ROW] = __builtin_shufflevector(low01, low23, 2, 3, 6, 7);
  out[2 * ROW] = __builtin_shufflevector(high01, high23, 0, 1, 4, 5);
  out[3 * ROW] = __builtin_shufflevector(high01, high23, 2, 3, 6, 7);
}

void sim_tile_transpose(sim_tile *to, const sim_tile *from) {
  for (uint32_t i = 0; i < SIM_TILE_SIDE; i += 4)
#pragma GCC unroll 8
    for (uint32_t j = 0; j < SIM_TILE_SIDE; j += 4)
      transpose_4x4(&to->words[sim_tile_offset(j, i)], &from->words[sim_tile_offset(i, j)]);
}

void sim_tile_turn(sim_tile *tile, unsigned turns) {
  if (turns & SIM_TURN_WITHIN) {
    sim_tile upright = *tile;
    sim_tile_transpose(tile, &upright);
    turns ^= SIM_TURN_FACES;
  }
  if (!(turns & SIM_TURN_FACES)) return;
  uint32_t held[SIM_FACE_SIZE], *second = &tile->words[SIM_FACE_SIZE];
  memcpy(held, second, sizeof held);
  memcpy(second, second + SIM_FACE_SIZE, sizeof held);
  memcpy(second + SIM_FACE_SIZE, held, sizeof held);
}

void sim_tile_spread(sim_tile *tile, sim_part part) {
  if (part == SIM_WHOLE) return;
  for (uint32_t row = 0; row < SIM_TILE_SIDE; row++) {
    uint32_t value = tile->words[part == SIM_FIRST_COLUMN ? sim_tile_offset(row, 0) : 0];
#pragma GCC unroll 8
    for (uint32_t column = 0; column < SIM_TILE_SIDE; column += 4) {
      quad *to = (quad *)&tile->words[sim_tile_offset(row, column)];
      if (part == SIM_FIRST_ROW) *to = *(const quad *)&tile->words[sim_tile_offset(0, column)];
      else *to = (quad){value, value, value, value};
    }
  }
}

void sim_tile_mask(sim_tile *tile, sim_part part) {
  if (part == SIM_WHOLE) return;
  uint32_t kept[SIM_TILE_SIDE];
  for (uint32_t i = 0; i < sim_part_size(part); i++)
    kept[i] = tile->words[sim_part_offset(part, i)];
  memset(tile, 0, sizeof *tile);
  for (uint32_t i = 0; i < sim_part_size(part); i++)
    tile->words[sim_part_offset(part, i)] = kept[i];
}
