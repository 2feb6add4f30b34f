/* Memory that no buffer owns, for hosts that choose addresses themselves. It comes into use in
   stripes, each of which is the same addresses of every bank. The caller must have the chip to
   itself, as a launch does, but a launch's threads may call these at the same time. */
#pragma once

#include <stdatomic.h>

#include "sim/memory/buffer.h"

typedef struct sim_memory sim_memory;

typedef enum sim_rule { SIM_FORBIDDEN, SIM_TOLERATED, SIM_USABLE } sim_rule;

enum { SIM_DRAM_STRIPE = 256 << 10, SIM_L1_STRIPE = 16 << 10, SIM_MAX_L1_STRIPES = 96 };

typedef struct sim_unowned {
  _Atomic sim_rule dram_rule, l1_rule; /* for kernels; any thread may set them */
  sim_buffer **dram_stripes;           /* NULL, or by address: NULL for one not in use */
  bool l1_stripes[SIM_MAX_L1_STRIPES]; /* whether each is in use */
  struct sim_host_wrote {
    uint32_t start, end;
  } host_wrote[SIM_MAX_CORES]; /* spans all that the host wrote to each core's unowned L1 */
} sim_unowned;

/* Asked before a stripe, or a launch, takes so many bytes of the host's memory. */
typedef struct sim_payer {
  bool (*pay)(void *data, uint64_t bytes);
  void *data;
} sim_payer;

/* Brings these addresses into use, or returns `denied` or `out_of_memory`. */
tanto_status sim_unowned_claim(sim_memory *memory, bool in_dram, uint32_t address, uint32_t bytes,
                               sim_payer payer);
/* The message for a failure of sim_unowned_claim. */
const char *sim_unowned_refusal(tanto_status status);
/* The first piece of `bytes` of DRAM. A stripe that is not in use has no buffer, and reads 0. */
sim_piece sim_unowned_piece(sim_memory *memory, sim_page place, uint32_t bytes);
/* Notes a write by address, which shows that the host chooses this memory's addresses itself. */
void sim_unowned_note_write(sim_memory *memory, bool in_dram, sim_page place, uint32_t bytes);
/* Gives the stripes back. */
void sim_unowned_clear(sim_memory *memory);
