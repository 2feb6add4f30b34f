/* The state that inits leave in a core's SFPU. */
#pragma once

#include "sim/chip/code.h"
#include "sim/tables/primitive.h"

/* The call that left some state behind. `primitive` is NULL if none did. */
typedef struct sim_origin {
  const sim_primitive *primitive;
  sim_site site;
} sim_origin;

/* What one of the SFPU's stores holds (see sim_sfpu_store). An init is identified by the op in its
   catalogue row, which its overloads share. */
typedef struct sim_sfpu_held {
  const sim_sfpu_op *init; /* NULL if nothing is left of it */
  sim_sfpu_content content;
  sim_origin origin; /* of the call that loaded or overwrote it */
} sim_sfpu_held;

enum { SIM_INIT_WORDS = 2, SIM_MAX_FILLS = 16 };

typedef struct sim_sfpu_inits {
  bool seen[SIM_SFPU_OP_COUNT]; /* by init; see `init_words` in state.h */
  const sim_sfpu_op *last;
  sim_origin last_origin;
  sim_sfpu_held stores[SIM_SFPU_STORES];
  sim_sfpu_held running; /* the sums or means that the registers carry from tile to tile */
  bool is_seeded;
  /* What the SFPU machine has not yet been told: the set of overwritten stores, and a new seed. */
  unsigned unseen;
  bool has_new_seed;
  uint32_t seed;
  struct {
    uint32_t word;
    bool is_typeless;
  } fills[SIM_MAX_FILLS]; /* each slot's last fill, which may have been overwritten since */
} sim_sfpu_inits;
