/* Tracks and checks inits, by the contract's five classes of call: configure, reconfigure, init,
   execute and uninit. These functions check that their buffers exist, except for the sim_expect_
   functions. */
#pragma once

#include "sim/compute/dst.h"

static inline sim_origin sim_here(const sim_kernel *kernel) {
  return (sim_origin){kernel->primitive, kernel->site};
}

/* An operation as a row's `variant`. */
#define SIM_DOES(family, op, part) .variant = ((family) | (op) << 8 | (part) << 16)

static inline sim_operation sim_operation_of(const sim_primitive *row) {
  return (sim_operation){row->variant & 0xFF, row->variant >> 8 & 0xFF, row->variant >> 16 & 0xFF};
}

/* Sets every format, and undoes every init that needs undoing. */
sim_step sim_configure(sim_kernel *kernel, uint32_t a, uint32_t b, uint32_t out);
/* The same without setting formats, as Ronin's configure does. */
sim_step sim_configure_bare(sim_kernel *kernel);
sim_step sim_reconfigure(sim_kernel *kernel, sim_port port, uint32_t cb);
/* Switches the FPU to bytes if either buffer holds bytes or int32, and else to floats. Both must
   exist. */
void sim_choose_math(sim_kernel *kernel, uint32_t a, uint32_t b);

/* Marks the start of any init. */
void sim_begin_init(sim_kernel *kernel);
void sim_init_unpack(sim_kernel *kernel, sim_operation operation);
void sim_init_fpu(sim_kernel *kernel, sim_operation operation);
/* Both. */
void sim_init(sim_kernel *kernel, sim_operation operation);
void sim_init_pack_mode(sim_kernel *kernel, sim_pack_mode mode);
void sim_init_pack_mask(sim_kernel *kernel, sim_part mask, bool meant);

/* For the families whose init must be undone. */
void sim_uninit_unpack(sim_kernel *kernel, sim_family family);
/* Under pedantic, reports an uninit whose init is not `in_force`. */
void sim_note_uninit(sim_kernel *kernel, bool in_force);

/* The unpacker does not care what the FPU makes of its tiles. */
static inline sim_operation sim_unpack_side(sim_operation operation) {
  operation.op = 0;
  if (operation.family == SIM_ELTWISE) operation.flag = false;
  return operation;
}

static inline bool sim_is_set_to(const sim_unit *unit, sim_operation operation) {
  return memcmp(&unit->operation, &operation, sizeof operation) == 0;
}

/* Each of these passes if the state is right, or makes it so in stateful mode, or reports it. */
sim_step sim_expect_configured(sim_kernel *kernel);
sim_step sim_expect_format(sim_kernel *kernel, sim_port port, uint32_t cb);
sim_step sim_expect_unpack(sim_kernel *kernel, sim_operation operation);
sim_step sim_expect_fpu(sim_kernel *kernel, sim_operation operation);
/* Both. */
sim_step sim_expect_operation(sim_kernel *kernel, sim_operation operation);
sim_step sim_expect_pack(sim_kernel *kernel, sim_pack_mode mode);

/* Whether a wrong state is repaired without a warning. */
static inline bool sim_repairs_quietly(const sim_compute *compute) {
  return compute->in_tanto || compute->quiet;
}

/* The kinds of call that can be missing. The first three go with sim_port. */
typedef enum sim_repair {
  SIM_REPAIR_SRC_A,
  SIM_REPAIR_SRC_B,
  SIM_REPAIR_PACKER,
  SIM_REPAIR_CONFIGURE,
  SIM_REPAIR_INIT,
  SIM_REPAIR_UNPACK_MODE,
  SIM_REPAIR_PACK_MODE,
  SIM_REPAIR_PACK_MASK,
} sim_repair;

/* Reports a wrong state, or in stateful mode warns of its repair. `fix` names the missing call, and
   `earlier`, which may be empty, is the call that left the state. If this returns SIM_OK, the
   caller makes the repair. */
sim_step sim_report_state(sim_kernel *kernel, sim_repair repair, const char *problem,
                          sim_origin earlier, const char *fix);
/* The same, where the fix is the running primitive's own init. */
sim_step sim_report_init(sim_kernel *kernel, const char *problem, sim_origin earlier);
