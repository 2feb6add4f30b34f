/* The source registers, through which pairs of tiles reach the FPU. A kernel may unpack into them
   ahead of its math. */
#pragma once

#include "sim/compute/unpacker.h"

/* Two whole tiles, ready for the engine. */
typedef struct sim_operands {
  sim_source a, b;
  uint32_t faces; /* of their result */
  bool is_tall;   /* it is a matrix product with two faces, one above the other */
} sim_operands;

/* Checks two tiles, and gives `event` their places. What needs rearranging goes into `rooms`. */
sim_step sim_load_operands(sim_kernel *kernel, sim_operation operation, sim_input first,
                           sim_input second, sim_tile rooms[2], sim_operands *operands,
                           sim_engine_event *event);
/* Warns if a buffer's float32 tiles would be damaged on their way through the source registers. */
void sim_note_through_sources(sim_kernel *kernel, uint32_t cb);

sim_step sim_unpack_ahead(sim_kernel *kernel, sim_operation operation, sim_input first,
                          sim_input second);
/* As sim_unpack_ahead, but tilizes the first operand from rows that are `width` tiles wide. */
sim_step sim_tilize_ahead(sim_kernel *kernel, sim_input rows, uint32_t width, uint32_t faces,
                          sim_input second);
/* Takes the oldest unpacked pair, and gives its number. `faces` is 0 if any count will do. */
sim_step sim_take_unpacked(sim_kernel *kernel, sim_operation operation, uint32_t faces,
                           sim_operands *operands, uint32_t *number);
