/* From the handles and element offsets of Tanto's methods to the chip's bytes. */
#ifndef SIM_TANTO_OBJECT_H
#define SIM_TANTO_OBJECT_H

#include "catalogue.h"
#include "route.h"

enum { SIM_IN_L1_OBJECT = SIM_ARG_PIPE | SIM_ARG_LOCAL };

typedef enum sim_side { SIM_READ_FRAME, SIM_WRITE_FRAME } sim_side;

/* Part of a global, of a local, or of a pipe's frame. */
typedef struct sim_stretch {
  const sim_arg *object;
  tanto_data_format format;
  uint64_t start; /* a logical byte offset into a global, else an L1 address */
  uint32_t bytes;
} sim_stretch;

/* Fails unless the handle is one of `types`, a set of sim_arg_type. */
sim_step sim_object(sim_kernel *kernel, uint32_t handle, unsigned types, const sim_arg **object);

/* Fails for a local, a pipe or a semaphore whose grid lacks the core. */
sim_step sim_check_on_core(sim_kernel *kernel, const sim_arg *object, uint32_t core);

/* `count` elements from `offset`, checked against the object's bound. `side` matters to pipes. */
sim_step sim_stretch_of(sim_kernel *kernel, uint32_t handle, unsigned types, sim_side side,
                        uint64_t offset, uint64_t count, sim_stretch *stretch);
/* The same, of a local or a pipe on this core. */
sim_step sim_own_stretch(sim_kernel *kernel, uint32_t handle, sim_side side, uint64_t offset,
                         uint64_t count, sim_stretch *stretch);
sim_step sim_check_same_format(sim_kernel *kernel, const sim_stretch *a, const sim_stretch *b);

/* `words` are two corners, in either order, and num_dests. Each target must have the object. */
sim_step sim_multicast_targets(sim_kernel *kernel, const sim_arg *object, const uint32_t *words,
                               bool with_self, sim_cores *targets);

#endif
