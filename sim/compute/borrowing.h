/* Borrowing is the use of slots past a section's last in half sync. Those slots lie in the other
   half of DST, which the previous and the next section use. A Metal kernel may borrow them if no
   timing of its threads could make the sections collide. Each finding is reported at the line that
   borrowed. */
#pragma once

#include "sim/compute/dst.h"

/* Whether the kernel may use the slots below `end`, of which the last is past the section's own. */
bool sim_may_borrow(const sim_kernel *kernel, uint64_t end);

/* Before math on a slot of this bank, or a pack of one. `index` is as the kernel gave it. */
sim_step sim_borrowing_math(sim_kernel *kernel, sim_bank *bank, uint32_t index);
sim_step sim_borrowing_pack(sim_kernel *kernel, sim_bank *bank, uint32_t index);
/* Before a slot's content is used. */
sim_step sim_borrowing_use(sim_kernel *kernel, sim_bank *bank, uint32_t index);
/* Before a call that assigns the halves of DST itself. Reports any slot that is still borrowed. */
sim_step sim_borrowing_end(sim_kernel *kernel);

/* The math thread knows that a section is over once it gets a page that was pushed after the
   section's last pack. The release clears the half, sooner than a tile is unpacked, unless a
   reserve stalls the pack thread first. */
static inline void sim_note_pack(const sim_kernel *kernel, sim_dst *dst, const sim_cb *cb) {
  dst->last_pack = (sim_pack_note){cb, cb->pushed, kernel->ports.reserves};
}

static inline void sim_note_release(const sim_kernel *kernel, sim_dst *dst) {
  bool may_stall = dst->last_pack.reserves != kernel->ports.reserves;
  dst->signal = may_stall ? (sim_pack_note){0} : dst->last_pack;
  dst->last_pack.cb = NULL;
  dst->has_released = dst->pack_may_lag = true;
}

SIM_INLINE void sim_note_unpack(sim_dst *dst, const sim_cb *cb, uint32_t pages) {
  if (cb == dst->signal.cb && cb->producers == 1U << TANTO_MATH &&
      (int32_t)(cb->popped + pages - dst->signal.pushed) > 0)
    dst->pack_may_lag = false;
}
