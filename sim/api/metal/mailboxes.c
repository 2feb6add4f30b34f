/* Metal's mailbox calls. Words: the set of the kernel's threads that call, and the other end. */
#include "sim/chip/fault.h"

/* A call that names none of a math kernel's threads runs on all three. */
static sim_step find_callers(sim_kernel *kernel, uint32_t *words) {
  if (words[1] >= SIM_PROCESSORS)
    return sim_fail(kernel, TANTO_OUT_OF_BOUNDS, "%u is not a ThreadId", words[1]);
  words[0] &= SIM_COMPUTE_THREADS;
  if (kernel->kind != TANTO_MATH) words[0] = 1 << SIM_BRISC;
  else if (words[0] == 0) words[0] = SIM_COMPUTE_THREADS;
  if (kernel->kind == TANTO_READER)
    sim_warn(
        kernel, TANTO_ILLEGAL_INSTRUCTION,
        "a card runs this kernel on NCRISC, which has no mailboxes, so this uses BRISC's: move "
        "the kernel to RISCV_0, the writer's processor");
  return SIM_OK;
}

static sim_step mailbox_write(sim_kernel *kernel, uint32_t *words) {
  SIM_TRY(find_callers(kernel, words));
  return sim_mail_send(kernel, words[0], words[1], words[2]);
}

static sim_step mailbox_read(sim_kernel *kernel, uint32_t *words) {
  SIM_TRY(find_callers(kernel, words));
  return sim_mail_take(kernel, words[0], words[1], &words[0]);
}

static const sim_primitive rows[] = {
    {"mailbox_write", "uint32 threads, uint32 to, uint32 value", SIM_IN_ANY, mailbox_write,
     "Sends a word to another processor of this core."},
    {"mailbox_read", "uint32 threads, uint32 from -> uint32", SIM_IN_ANY, mailbox_read,
     "Waits for a word from another processor of this core."},
};
SIM_GROUP(metal_mailboxes) { SIM_ADD_ROWS(SIM_FOR_HEADERS, rows); }
