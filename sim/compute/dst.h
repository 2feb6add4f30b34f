/* DST: its slots, and the lock that passes between the math thread and the pack thread. A section
   is the work from one acquire to its release. Each half of DST is a bank. */
#pragma once

#include "sim/chip/chip.h"
#include "sim/compute/state.h"
#include "sim/engine/machine/cells.h"

static inline sim_compute *sim_compute_of(const sim_kernel *kernel) {
  return kernel->core->compute;
}

/* Few kernels need this state, so it is cleared at its first use. */
static inline sim_across *sim_across_of(const sim_kernel *kernel) {
  sim_compute *compute = sim_compute_of(kernel);
  if (!compute->has_across) compute->across = (sim_across){0};
  compute->has_across = true;
  return &compute->across;
}

static inline uint32_t sim_dst_capacity(const sim_kernel_config *config) {
  return (config->fp32_dst ? 4 : 8) << config->full_sync;
}

/* An engine's step leaves float16 unrounded: sim_dst_wrote rounds it. */
SIM_INLINE tanto_data_format sim_dst_precision(const sim_kernel *kernel) {
  if (kernel->config->fp32_dst) return TANTO_FLOAT32;
  const sim_compute *compute = sim_compute_of(kernel);
  return compute->dst.holds_float16 && !compute->in_tanto ? TANTO_FLOAT16 : TANTO_BFLOAT16;
}

static inline const sim_engine *sim_engine_of(const sim_kernel *kernel) {
  return sim_compute_of(kernel)->engine;
}

/* Sections take the halves of DST in turn. */
SIM_INLINE sim_bank *sim_bank_of(sim_compute *compute, uint32_t section) {
  return &compute->dst.banks[section % SIM_DST_BANKS];
}
SIM_INLINE sim_tile *sim_slot_of(sim_compute *compute, uint32_t section, uint32_t index) {
  return &compute->slots[section % SIM_DST_BANKS * SIM_MAX_SLOTS + index];
}

/* The sections that the math thread has finished and the pack thread has not. */
static inline int32_t sim_backlog(const sim_dst *dst) {
  return (int32_t)(dst->committed - dst->released);
}

static inline bool sim_dst_is_free(const sim_dst *dst) {
  return !dst->acquired && !dst->waited && sim_backlog(dst) == 0;
}

sim_step sim_dst_acquire(sim_kernel *kernel);
sim_step sim_dst_commit(sim_kernel *kernel);
sim_step sim_dst_wait(sim_kernel *kernel);
sim_step sim_dst_release(sim_kernel *kernel);
/* A full init goes back to the first half, and leaves behind what math wrote without the lock. */
sim_step sim_dst_restart(sim_kernel *kernel);

/* Checks that DST is free, for a call that acquires it itself and uses `slots` slots at a time. */
sim_step sim_dst_check_free(sim_kernel *kernel, uint64_t slots);
/* Fails unless all slots below `end` exist. */
sim_step sim_dst_check_size(sim_kernel *kernel, uint64_t end);
/* The same, but only a warning where the kernel may borrow them: see borrowing.h. */
sim_step sim_dst_check_reach(sim_kernel *kernel, uint64_t end);
/* Fails for 32-bit integers in a 16-bit DST. */
sim_step sim_dst_check_width(sim_kernel *kernel, tanto_data_format format);

typedef struct sim_slot {
  const sim_tile *tile;
  tanto_data_format format;
  bool empty, reduced;
  uint8_t bits; /* see sim_dst_note_width */
} sim_slot;

/* The math thread's side. A write ends with sim_dst_wrote. */
sim_step sim_dst_source(sim_kernel *kernel, uint32_t index, sim_slot *slot);
sim_step sim_dst_target(sim_kernel *kernel, uint32_t index, sim_target *target);
/* A target onto whose content, if it has any, a result of this format is added. */
sim_step sim_dst_accumulator(sim_kernel *kernel, uint32_t index, tanto_data_format format,
                             sim_target *target);
typedef enum sim_write { SIM_REPLACED, SIM_MODIFIED, SIM_REDUCED } sim_write;
void sim_dst_wrote(sim_kernel *kernel, uint32_t index, tanto_data_format format, sim_write how);
/* The part of sim_dst_wrote that updates the bank. */
SIM_INLINE void sim_bank_wrote(sim_bank *bank, uint32_t index, tanto_data_format format,
                               sim_write how) {
  uint32_t bit = 1U << index;
  bank->written |= bit;
  bank->unflushed &= ~bit;
  bank->formats[index] = (uint8_t)format;
  bank->bits[index] = 0;
  if (how == SIM_REPLACED) bank->reduced &= ~bit;
  if (how == SIM_REDUCED) bank->reduced |= bit;
}
/* Call after sim_dst_wrote if the element format is known. The width matters because a uint16 lies
   in the high half of a 32-bit element. */
void sim_dst_note_width(sim_kernel *kernel, uint32_t index, tanto_data_format format);
/* On the chip, the copy into this slot has turned -0 and denormals into +0. Only the SFPU can turn
   that into more than a rounding error, so the flush is put off until a Metal call reads the slot.
   A copy that is only packed keeps every bit. */
void sim_dst_flush_later(sim_kernel *kernel, uint32_t index);

/* Reinterprets the cells of a checked slot as another type. Returns the old type. */
sim_typing sim_dst_retype(sim_kernel *kernel, uint32_t index, sim_typing to);
/* Ends a write by the SFPU machine, which sees cells as floats. The slot is shown as a `format`,
   but as on the chip it is whatever the next call takes it for. */
void sim_dst_wrote_cells(sim_kernel *kernel, uint32_t index, tanto_data_format format,
                         sim_write how);
/* As sim_dst_source, but a slot that the SFPU machine wrote is read as `format`. */
sim_step sim_dst_source_as(sim_kernel *kernel, uint32_t index, tanto_data_format format,
                           sim_slot *slot);

static inline bool sim_dst_has_marks(const sim_kernel *kernel) {
  const sim_bank *banks = sim_compute_of(kernel)->dst.banks;
  return banks[0].marked | banks[1].marked;
}
/* The marks of a checked slot, in the math thread's section or in the pack thread's. */
sim_marks sim_dst_marks(const sim_kernel *kernel, uint32_t index);
sim_marks sim_dst_marks_to_pack(const sim_kernel *kernel, uint32_t index);
void sim_dst_mark(sim_kernel *kernel, uint32_t index, const sim_marks *marks);

/* The pack thread's side. */
sim_step sim_dst_take(sim_kernel *kernel, uint32_t index, uint32_t cb, sim_slot *slot);
/* Before unpacking `pages` pages from a buffer that this same section may have filled. */
sim_step sim_dst_check_feedback(sim_kernel *kernel, uint32_t cb, uint32_t pages);

/* For printing and inspection: neither needs the lock. The first needs a slot that exists. */
tanto_data_format sim_dst_copy(const sim_core *core, uint32_t index, sim_tile *copy);
sim_step sim_dst_peek(sim_kernel *kernel, uint32_t index, sim_tile *copy,
                      tanto_data_format *format);
/* Gives the slot's bits as the elements of this format would hold them. */
sim_step sim_dst_peek_as(sim_kernel *kernel, uint32_t index, tanto_data_format format,
                         sim_tile *copy);
