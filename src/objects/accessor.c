/* The compile arguments from which a Metal kernel's TensorAccessor learns a buffer's placement. */
#include <string.h>

#include "src/objects/program.h"

enum { SHARDED = 1, IN_DRAM = 2, RANK = 2 };

size_t tanto_global_accessor_args(const tanto_global *global,
                                  uint32_t words[TANTO_MAX_ACCESSOR_ARGS]) {
  const sim_buffer *buffer = global->buffer;
  uint32_t memory = buffer->placement == SIM_IN_DRAM ? IN_DRAM : 0;
  if (!sim_buffer_is_sharded(buffer)) {
    words[0] = memory;
    return 1;
  }
  const sim_shard *shard = &buffer->shard;
  uint32_t columns = (uint32_t)buffer->pages_per_row, rows = (uint32_t)(buffer->pages / columns);
  const uint32_t shapes[] = {SHARDED | memory, RANK,          shard->core_count, rows,
                             columns,          shard->height, shard->width};
  _Static_assert(SIM_COUNT(shapes) + (SIM_MAX_CORES + 1) / 2 <= TANTO_MAX_ACCESSOR_ARGS, "room");
  memcpy(words, shapes, sizeof shapes);
  size_t count = SIM_COUNT(shapes);
  for (uint32_t i = 0; i < shard->core_count; i++) {
    sim_xy at = memory == IN_DRAM ? (sim_xy){shard->cores[i], 0}
                                  : sim_translated_xy(host_arch(global), shard->cores[i]);
    if (i % 2 == 0) words[count++] = at.x << 8 | at.y;
    else words[count - 1] |= (at.x << 8 | at.y) << 16;
  }
  return count;
}
