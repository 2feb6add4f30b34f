/* The state of a core's unpacker, matrix engine (FPU), vector engine (SFPU), packer and DST. */
#pragma once

#include "sim/chip/cb.h"
#include "sim/chip/observer.h"
#include "sim/compute/init_state.h"
#include "sim/compute/marks.h"
#include "sim/engine/engine.h"
#include "sim/tables/arch.h"

enum { SIM_MAX_SLOTS = 16, SIM_DST_BANKS = 2 };

/* What one section, from an acquire to its release, has done to its slots. */
typedef struct sim_bank {
  uint32_t written, packed, reduced; /* sets of slots; the unwritten ones read 0 */
  uint8_t formats[SIM_MAX_SLOTS];    /* float32, int32 or uint32 */
  uint8_t bits[SIM_MAX_SLOTS];       /* of the format that a copy or a call named, or 0 */
  uint32_t unflushed;                /* see sim_dst_flush_later */
  uint32_t untyped;                  /* see sim_dst_wrote_cells */
  bool has_short_cells;              /* the untyped slots lie in a 16-bit DST */
  uint32_t marked;                   /* the set of slots whose marks are valid */
  sim_site packed_at[SIM_MAX_SLOTS];
  uint32_t strays; /* slots written without holding DST, which is harmless until they are used */
  sim_site stray_at[SIM_MAX_SLOTS];
  uint32_t lent; /* slots that the previous section has borrowed */
  sim_site lent_at[SIM_MAX_SLOTS / 2];
} sim_bank;

/* A pack's buffer, or NULL, and the counts as they were then. */
typedef struct sim_pack_note {
  const sim_cb *cb;
  uint32_t pushed, reserves;
} sim_pack_note;

/* The math thread works in section `committed`, and the pack thread in section `released`. */
typedef struct sim_dst {
  sim_bank banks[SIM_DST_BANKS];
  uint32_t committed, released;
  uint32_t last_slot; /* where math's last call has left DST's offset */
  bool acquired, waited;
  bool has_overflowed; /* a slot past the last has been let through */
  bool has_borrowed;   /* by borrowing, and not through `allow`: see borrowing.h */
  bool has_released;
  bool pack_may_lag;               /* on the chip, the last released section may not be over */
  sim_pack_note last_pack, signal; /* of the open section, and of the last released one */
  sim_site acquired_at, waited_at;
  bool holds_float16;   /* a 16-bit DST holds float16 in Metal's calls */
  bool unpacks_float16; /* those calls unpack float32 as float16 */
  bool mixes_exponents; /* the core has buffers with exponents of both 5 and 8 bits */
  /* The buffers that the open section has packed into before its commit. */
  uint64_t early_buffers;
} sim_dst;

/* Each column's running mean, and its sum of squared deviations. */
typedef struct sim_welford {
  float means[SIM_TILE_SIDE], squares[SIM_TILE_SIDE];
  uint32_t marked_means, marked_squares; /* sets of columns */
} sim_welford;

/* What the SFPU carries from tile to tile. */
typedef struct sim_across {
  sim_welford welford;
  float sums[SIM_TILE_SIDE], averages[SIM_TILE_SIDE];
  uint32_t marked_sums, marked_averages;
  bool has_sort_recorded; /* the replay buffer holds a sort's loads and stores */
} sim_across;

typedef struct sim_compute {
  const sim_engine *engine;
  sim_dst dst;
  sim_inits inits;
  sim_cb_set routine_buffers; /* see routine.h */
  bool in_tanto;              /* within a Tanto method or `math` scope */
  bool quiet;                 /* in stateful mode at the kernel's own request */
  uint64_t draws;             /* the seed, and how many tiles have drawn random numbers since */
  bool has_across;            /* see sim_across_of */
  /* A launch does not clear what follows. */
  sim_tile slots[SIM_DST_BANKS * SIM_MAX_SLOTS];
  /* The arguments of each SFPU init, if `seen`. */
  uint32_t init_words[SIM_SFPU_OP_COUNT][SIM_INIT_WORDS];
  /* How many pages had been pushed to each of the `early_buffers` before its first such pack. */
  uint32_t pushed_before[SIM_MAX_CBS];
  sim_across across;
  sim_marks marks[SIM_DST_BANKS * SIM_MAX_SLOTS];
  sim_unpacked sources[SIM_MAX_UNPACKED];
} sim_compute;

/* Before a math kernel starts, and when it has returned. */
sim_step sim_compute_start(sim_kernel *kernel);
sim_step sim_compute_finish(sim_kernel *kernel);
