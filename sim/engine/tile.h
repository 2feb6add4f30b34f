/* A tile as the engines hold it: 32 bits an element, in the order of its faces. */
#pragma once

#include "sim/tables/format.h"

typedef enum sim_part { SIM_WHOLE, SIM_FIRST_ROW, SIM_FIRST_COLUMN, SIM_FIRST_ELEMENT } sim_part;

typedef union sim_tile {
  _Alignas(64) float floats[SIM_TILE_SIZE];
  uint32_t words[SIM_TILE_SIZE];
} sim_tile;

#define SIM_EACH_ELEMENT(i) for (size_t i = 0; (i) < SIM_TILE_SIZE; (i)++)

static inline bool sim_tile_is_all(const sim_tile *tile, uint32_t word) {
  uint32_t differences = 0;
  SIM_EACH_ELEMENT(i) differences |= tile->words[i] ^ word;
  return differences == 0;
}

/* What the source registers keep of a float. Only silicon numerics heed it. */
typedef enum sim_width { SIM_AS_STORED, SIM_AS_TF32, SIM_AS_BFLOAT16, SIM_AS_FLOAT16 } sim_width;

/* A tile as four faces: in L1, or in a slot, where its format is what sim_held_format gives. */
typedef struct sim_source {
  const void *data;
  tanto_data_format format;
  sim_width width;
} sim_source;

/* The two halves of a transpose: the faces change places, and each face is transposed. */
enum { SIM_TURN_FACES = 1, SIM_TURN_WITHIN = 2, SIM_TURN_BOTH = 3 };

/* `to` and `from` must differ. */
void sim_tile_transpose(sim_tile *to, const sim_tile *from);
/* Applies a set of those halves in place. */
void sim_tile_turn(sim_tile *tile, unsigned turns);
/* Repeats the part over the rest. */
void sim_tile_spread(sim_tile *tile, sim_part part);
/* Zeroes everything but the part. */
void sim_tile_mask(sim_tile *tile, sim_part part);

/* The number of elements in a row, column or element part, and the offset of each. */
static inline uint32_t sim_part_size(sim_part part) {
  return part == SIM_FIRST_ELEMENT ? 1 : SIM_TILE_SIDE;
}

static inline uint32_t sim_part_offset(sim_part part, uint32_t i) {
  return part == SIM_FIRST_COLUMN ? sim_tile_offset(i, 0) : sim_tile_offset(0, i);
}
