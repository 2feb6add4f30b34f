/* The primitives: all that a kernel can ask of the chip. Each is one row beside its function, and
   call numbers, dispatch and the compiler's built-ins come from these rows. */
#ifndef SIM_CATALOGUE_H
#define SIM_CATALOGUE_H

#include "sim/chip/chip.h"

enum { SIM_MAX_CALL_WORDS = 10 };

enum {
  SIM_IN_DATAFLOW = 1 << TANTO_READER | 1 << TANTO_WRITER,
  SIM_IN_MATH = 1 << TANTO_MATH,
  SIM_IN_ANY = SIM_IN_DATAFLOW | SIM_IN_MATH,
};

struct sim_primitive {
  /* "f" for a function, "pipe.f" or "pipe|local.f" for a method. Rows may share a name if they
     differ in their number of parameters. */
  const char *name;
  /* "TYPE name, ...", then " -> TYPE" if it returns one. A TYPE is a scalar type of the kernel
     language, `element` for the receiver's element type, or object types joined by "|". */
  const char *signature;
  unsigned kinds;
  /* `words` holds a method's receiver, then the arguments, 64-bit ones low word first. The result
     replaces the first one or two. One that returns SIM_BLOCKED must have had no effect. */
  sim_step (*run)(sim_kernel *kernel, uint32_t *words);
  const char *effect; /* one sentence, for the reference */
  uint32_t variant;   /* tells apart the rows that share a function */
  /* States, joined by ", ". "DST[slot]: HAS_DATA" is one resource's; "SFPU: EXP_INITIALIZED", with
     no brackets, is the whole kernel's, and is what an init produces. Any of these may be NULL. */
  const char *needs, *produces;
  const char *deprecation;
};

typedef struct sim_group {
  /* Who calls it by name: "tanto" or "metal" kernels, or the compilers' "runtime". */
  const char *api;
  const sim_primitive *rows;
  size_t count;
} sim_group;

/* At the start of a line: the build lists every such table in groups.def. */
#define SIM_GROUP(group, api, rows)                                                 \
  _Static_assert(SIM_COUNT(rows) <= SIM_GROUP_ROWS, "too many rows for one group"); \
  const sim_group sim_##group##_group = {api, rows, SIM_COUNT(rows)}

extern const sim_group *const sim_groups[];
extern const size_t sim_group_count;

/* Call numbers may change from release to release. */
enum { SIM_GROUP_ROWS = 128 };

static inline uint32_t sim_call_number(size_t group, size_t row) {
  return (uint32_t)(group * SIM_GROUP_ROWS + row);
}

/* NULL if there is none. */
static inline const sim_primitive *sim_primitive_at(uint32_t number) {
  size_t group = number / SIM_GROUP_ROWS, row = number % SIM_GROUP_ROWS;
  if (group >= sim_group_count || row >= sim_groups[group]->count) return NULL;
  return &sim_groups[group]->rows[row];
}

/* Without its receiver. */
const char *sim_primitive_short_name(const sim_primitive *primitive);

/* The first row that produces the kernel-wide state that this one needs, or NULL. */
const sim_primitive *sim_init_for(const sim_primitive *primitive);

__attribute__((cold)) sim_step sim_refuse_call(sim_kernel *kernel);

/* Runs a primitive. The caller has set `kernel->site`. */
static inline sim_step sim_call(sim_kernel *kernel, const sim_primitive *primitive,
                                uint32_t *words) {
  /* One primitive can move a megabyte, so fuel alone would be slow to notice. */
  if (sim_cancelled(kernel->chip)) return SIM_PREEMPTED;
  kernel->primitive = primitive;
  if (!(primitive->kinds & 1U << kernel->kind)) return sim_refuse_call(kernel);
  sim_step step = primitive->run(kernel, words);
  if (step == SIM_OK) kernel->primitive = NULL;
  return step;
}

#endif
