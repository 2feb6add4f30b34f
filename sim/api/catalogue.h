/* Every primitive, by its number. Dispatch, the compiler's built-ins, Lua kernels' methods, the
   Metal declarations and the reference all come from here. */
#pragma once

#include "sim/chip/fault.h"
#include "sim/compute/trace.h"

/* Fills the two below, once, and gives the first. Every search does that, as does making code. */
const sim_primitive *sim_open_catalogue(void);
extern sim_primitive sim_catalogue[SIM_MAX_PRIMITIVES];
extern uint32_t sim_catalogue_size;

/* By sim_api, and by the position of a bit of sim_arg_type. */
extern const char *const sim_api_names[], *const sim_object_names[];

#define SIM_EACH_PRIMITIVE(row)                         \
  for (const sim_primitive *row = sim_open_catalogue(); \
       (row) < sim_catalogue + sim_catalogue_size; (row)++)

/* NULL if there is none. */
static inline const sim_primitive *sim_primitive_at(uint32_t number) {
  return number < sim_catalogue_size ? &sim_catalogue[number] : NULL;
}

/* The first overload, or NULL. `receiver` is one bit of sim_arg_type, or 0 for a function. */
const sim_primitive *sim_find_primitive(sim_api api, unsigned receiver, const char *name);

__attribute__((cold)) sim_step sim_refuse_call(sim_kernel *kernel);

/* Runs a primitive. The caller has set `kernel->site`. */
static inline sim_step sim_call(sim_kernel *kernel, const sim_primitive *primitive,
                                uint32_t *words) {
  /* One primitive can move a megabyte, so fuel alone would be slow to notice. */
  if (sim_cancelled(kernel->chip)) return SIM_PREEMPTED;
  kernel->primitive = primitive;
  if (!(primitive->kinds & 1U << kernel->kind)) return sim_refuse_call(kernel);
  if (__builtin_expect(kernel->sfpu_is_behind, 0) && primitive->kinds == SIM_IN_MATH &&
      !primitive->traces)
    SIM_TRY(sim_trace_catch_up(kernel));
  sim_step step = primitive->run(kernel, words);
  if (step == SIM_OK) kernel->primitive = NULL;
  return step;
}
