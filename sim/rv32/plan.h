/* What the translator decides before it writes any code: which instructions it takes, where jumps
   join them, and which registers are kept in the host's. */
#pragma once

#include "sim/api/catalogue.h"
#include "sim/rv32/notes.h"

/* The registers that are kept in the host's, with 0 in a place that is free. The hart has the rest.
   A register is never in different places of two maps that meet, unless by way of the hart. */
enum { RV32_MAP_PLACES = 10 };
typedef struct rv32_map {
  uint8_t holds[RV32_MAP_PLACES];
} rv32_map;

/* How things stand just before an instruction. */
typedef struct rv32_stand {
  uint32_t map;
  /* The instructions that have run, and are not yet counted. Straight code counts nothing. */
  int32_t lag;
} rv32_stand;

typedef struct rv32_spot {
  uint8_t notes;
  bool is_taken; /* it is translated */
  bool is_label; /* control may come to it from elsewhere than the instruction taken before it */
  bool is_loop;  /* by a jump backwards, which leaves no lag */
  bool is_checked;  /* an earlier access's check has covered this one */
  bool has_lag, has_map; /* those of `stand` are settled, by a jump to it and by its own loop */
  int32_t depth;         /* in loops */
  sim_site next;         /* the next that is taken, or the end */
  rv32_stand stand;
  uint32_t offset; /* of its translation */
} rv32_spot;

typedef struct rv32_plan {
  const rv32_instruction *code;
  uint32_t count;
  rv32_spot *spots; /* one more than that */
  rv32_map *maps;   /* the first is for indirect jumps, and wherever no loop has its own */
  uint32_t map_count;
} rv32_plan;

#define RV32_EACH_TAKEN(site, plan, first, end) \
  for (sim_site site = (first); (site) < (end); (site) = (plan)->spots[site].next) \
    if ((plan)->spots[site].is_taken)

/* False without memory. Either way, it must be dropped. */
bool rv32_make_plan(rv32_plan *plan, const rv32_image *image, const atomic_uchar *notes);
void rv32_drop_plan(rv32_plan *plan);

/* The routine of the compiler's library that an ecall is sure to call, if it is one that the host
   has an instruction for. Else NULL. */
const sim_primitive *rv32_float_routine_at(const rv32_plan *plan, sim_site site);

/* Of a branch or a jal. */
static inline sim_site rv32_target_of(const rv32_plan *plan, sim_site site) {
  return site + (uint32_t)plan->code[site].imm;
}

/* Whether a jump only passes over instructions that are not taken, such as an error's. */
static inline bool rv32_only_skips(const rv32_plan *plan, sim_site site) {
  sim_site target = rv32_target_of(plan, site);
  return target == plan->spots[site].next && target > site + 1 && plan->spots[target].is_taken;
}
