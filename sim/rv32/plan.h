/* The translator's plan, which is made before any code is written: which instructions to translate,
   where jumps join them, and which RISC-V registers are kept in host registers. */
#pragma once

#include "sim/api/catalogue.h"
#include "sim/rv32/notes.h"

/* The most instructions that translated code is given at a time. */
enum { RV32_MOST_FUEL = 1 << 15 };

/* An array is memory that some accesses of a loop are sure to stay within, so that one check before
   the loop covers them all. It starts at x[base] + start, and has `bytes` plus x[length] << shift
   bytes. */
typedef struct rv32_array {
  uint8_t base, length, shift, width; /* the last is its alignment */
  uint32_t in_l1, start, bytes;
  /* If the loop moves the base: how far it can go before the fuel ends, and the step that does. */
  int32_t travel;
  sim_site mover;
} rv32_array;

enum { RV32_MAP_PLACES = 10, RV32_MAP_ARRAYS = 6 };
/* RV32_POINTER + r is a pseudo-register: the host address of the L1 that register r points at. The
   loop must not change r. */
enum { RV32_POINTER = RV32_SINK + 1 };
typedef struct rv32_map {
  /* The register that each host register holds, or 0. All others stay in the hart's memory. */
  uint8_t holds[RV32_MAP_PLACES];
  uint16_t array_count;
  rv32_array arrays[RV32_MAP_ARRAYS];
} rv32_map;

/* One counter has the instructions in its high bits and the accesses to L1 in its low bits. The
   scheduler needs to know whether there were any such accesses, and this way it costs nothing. */
enum { RV32_STEP = 1 << 21 };

/* The state of translated code just before an instruction: its register map, and its lag. */
typedef struct rv32_stand {
  uint32_t map;
  /* The lag is what has run but is not yet counted, since straight-line code does no counting. */
  int32_t lag;
} rv32_stand;

typedef struct rv32_spot {
  uint8_t notes;
  bool is_wanted;        /* it has run, and so is translated */
  bool is_label;         /* control may come to it from elsewhere than the wanted one before it */
  bool is_loop;          /* by a jump backwards, which leaves no lag */
  bool is_checked;       /* an access needs no check of its own, or a branch is never taken */
  uint8_t pointer;       /* the RV32_POINTER that such a load can index, or 0 */
  bool has_lag, has_map; /* those of `stand` are settled, by a jump to it and by its own loop */
  int32_t depth;         /* in loops */
  sim_site next;         /* the next that is wanted, or the end */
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

#define RV32_EACH_WANTED(site, plan, first, end)                                   \
  for (sim_site site = (first); (site) < (end); (site) = (plan)->spots[site].next) \
    if ((plan)->spots[site].is_wanted)

/* Returns false if out of memory. The plan must be dropped in either case. */
bool rv32_make_plan(rv32_plan *plan, const rv32_image *image, const atomic_uchar *notes);
void rv32_drop_plan(rv32_plan *plan);

/* The routine of the compiler's library that an ecall is sure to call, if it is one that the host
   has an instruction for. Else NULL. */
const sim_primitive *rv32_float_routine_at(const rv32_plan *plan, sim_site site);

/* arrays.c: adds the arrays of a loop without calls to its map, and marks the checks that they
   save. */
void rv32_find_arrays(rv32_plan *plan, rv32_map *map, sim_site first, sim_site end);
/* Whether one of the map's arrays contains this one, and moves in the same way. */
bool rv32_has_array(const rv32_map *map, const rv32_array *array);

static inline bool rv32_is_jump(rv32_op op) { return op == RV32_JAL || RV32_IS_BRANCH(op); }

/* What an instruction adds to the count. */
static inline int32_t rv32_count_of(const rv32_plan *plan, sim_site site) {
  return RV32_STEP + (RV32_IS_ACCESS(plan->code[site].op) &&
                      rv32_is_in_l1(rv32_window_of(plan->spots[site].notes)));
}

/* Of a branch or a jal. */
static inline sim_site rv32_target_of(const rv32_plan *plan, sim_site site) {
  return site + (uint32_t)plan->code[site].imm;
}

/* Whether a jump only passes over instructions that are not wanted, such as an error's. */
static inline bool rv32_only_skips(const rv32_plan *plan, sim_site site) {
  sim_site target = rv32_target_of(plan, site);
  return target == plan->spots[site].next && target > site + 1 && plan->spots[target].is_wanted;
}
