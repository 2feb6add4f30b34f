#include "sim/compute/borrowing.h"

#include "sim/chip/fault.h"

static uint32_t half(const sim_kernel *kernel) { return sim_dst_capacity(kernel->config); }

/* A small tile overwrites only part of a slot, so what a borrower left there could survive. */
static bool has_small_tiles(const sim_core *core) {
  for (const sim_cb *cb = core->cbs; cb < core->cbs + SIM_MAX_CBS; cb++)
    if (cb->config && !sim_is_full_tile(cb->config->tile)) return true;
  return false;
}

/* In a 32-bit DST, the rows past the second half wrap back into that half, so only the first
   section can borrow. */
bool sim_may_borrow(const sim_kernel *kernel, uint64_t end) {
  const sim_compute *compute = sim_compute_of(kernel);
  if (kernel->config->full_sync || end > 2 * (uint64_t)half(kernel)) return false;
  if (kernel->config->fp32_dst && compute->dst.has_released) return false;
  return sim_class_of(kernel)->is_machine_code && !compute->in_tanto &&
         !sim_checks(kernel, SIM_STRICT) && !has_small_tiles(kernel->core);
}

#define LIES "slot %u lies in the other half of DST, "
#define ADVICE ": work on fewer tiles at a time, or set full_sync"

static sim_step report_lent(sim_kernel *kernel, sim_bank *bank, uint32_t slot, const char *harm) {
  bank->lent &= ~(1U << slot);
  return sim_report_at(kernel, bank->lent_at[slot], SIM_FINDING, TANTO_DST_OVERFLOW,
                       LIES "where line %u %s" ADVICE, half(kernel) + slot,
                       sim_locate(kernel, kernel->site).line, harm);
}

static void lend(const sim_kernel *kernel, sim_bank *bank, uint32_t slot) {
  if (!(bank->lent >> slot & 1)) bank->lent_at[slot] = kernel->site;
  bank->lent |= 1U << slot;
}

sim_step sim_borrowing_math(sim_kernel *kernel, sim_bank *bank, uint32_t index) {
  const sim_dst *dst = &sim_compute_of(kernel)->dst;
  bool is_alone = dst->acquired && sim_backlog(dst) == 0 && !dst->pack_may_lag;
  if (index >= half(kernel)) {
    lend(kernel, bank, index - half(kernel));
    return is_alone ? SIM_OK
                    : sim_find(kernel, TANTO_DST_OVERFLOW,
                               LIES "which the pack thread may still be packing or clearing" ADVICE,
                               index);
  }
  if (!((bank->lent & bank->packed) >> index & 1)) return SIM_OK;
  bank->packed &= ~(1U << index);
  return is_alone ? SIM_OK : report_lent(kernel, bank, index, "may change it before it is packed");
}

sim_step sim_borrowing_use(sim_kernel *kernel, sim_bank *bank, uint32_t index) {
  if (index >= half(kernel)) return SIM_OK;
  if ((bank->lent & bank->written) >> index & 1)
    return report_lent(kernel, bank, index, "expects an empty slot and finds this data");
  bank->lent &= ~(1U << index);
  return SIM_OK;
}

sim_step sim_borrowing_pack(sim_kernel *kernel, sim_bank *bank, uint32_t index) {
  const sim_dst *dst = &sim_compute_of(kernel)->dst;
  if (index < half(kernel)) return sim_borrowing_use(kernel, bank, index);
  lend(kernel, bank, index - half(kernel));
  if (sim_backlog(dst) + dst->acquired <= 1) return SIM_OK;
  return sim_find(kernel, TANTO_DST_OVERFLOW, LIES "which the next section holds" ADVICE, index);
}

sim_step sim_borrowing_end(sim_kernel *kernel) {
  sim_bank *banks = sim_compute_of(kernel)->dst.banks;
  for (sim_bank *bank = banks; bank < banks + SIM_DST_BANKS; bank++)
    while (bank->lent)
      SIM_TRY(report_lent(kernel, bank, (uint32_t)__builtin_ctz(bank->lent),
                          "may start a section that does not expect it"));
  return SIM_OK;
}
