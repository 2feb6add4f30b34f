#include "sim/rv32/leader.h"

#include <inttypes.h>
#include <stdlib.h>

#include "sim/api/catalogue.h"
#include "sim/api/metal/messages.h"
#include "sim/api/threads.h"
#include "sim/chip/registers.h"
#include "sim/rv32/follower.h"
#include "sim/rv32/taint.h"

#define SEPARATE_WAYS                                                                             \
  ". On a card each thread has its own variables and its own side of an #ifdef. Here their code " \
  "is merged, so threads that go separate ways are not simulated"

/* The call or the load that the kernel is about to make, or has just made. */
typedef struct deed {
  sim_site site;
  uint32_t target; /* a load's register */
  rv32_access load;
  const sim_primitive *primitive;
  unsigned makers; /* the threads that stand at the call */
} deed;

typedef struct rv32_team {
  rv32_follower followers[SIM_PROCESSORS - SIM_UNPACK];
  rv32_journal journal;
  deed deed;
  unsigned stirred; /* the threads that may be able to go on */
  uint64_t waited;  /* instructions that followers have run since the kernel last went on */
} rv32_team;

static rv32_team *team_of(const sim_kernel *kernel) { return rv32_hart_of(kernel)->team; }

static rv32_follower *follower_of(const sim_kernel *kernel, sim_processor thread) {
  return &team_of(kernel)->followers[thread - SIM_UNPACK];
}

sim_kernel *rv32_math_thread_of(const sim_kernel *kernel) {
  return &follower_of(kernel, SIM_MATH)->kernel;
}

sim_step rv32_leader_start(sim_kernel *kernel) {
  SIM_TRY(rv32_hart_start(kernel));
  rv32_hart *hart = rv32_hart_of(kernel);
  if (!hart->team) hart->team = calloc(1, sizeof *hart->team);
  rv32_team *team = hart->team;
  if (!team) return sim_fail(kernel, TANTO_OUT_OF_MEMORY, "no host memory for the threads");
  rv32_journal_clear(&team->journal);
  team->deed = (deed){0};
  team->stirred = SIM_COMPUTE_THREADS;
  team->waited = 0;
  SIM_EACH_BIT(thread, SIM_COMPUTE_THREADS)
    SIM_TRY(rv32_follower_start(follower_of(kernel, thread), kernel, &team->journal, thread));
  return SIM_OK;
}

void rv32_leader_stop(sim_kernel *kernel) {
  sim_messages_end(kernel);
  if (team_of(kernel)) rv32_journal_clear(&team_of(kernel)->journal);
}

void rv32_team_drop(rv32_team *team) {
  if (!team) return;
  rv32_journal_clear(&team->journal);
  for (size_t i = 0; i < SIM_COUNT(team->followers); i++) {
    sim_kernel *kernel = &team->followers[i].kernel;
    if (kernel->kept) kernel->drop_kept(kernel->kept);
  }
  free(team);
}

/* A call has a thread's arguments, and so its pointers are into that thread's memory. */
sim_step rv32_leader_reach(sim_kernel *kernel, uint32_t address, uint32_t bytes, uint8_t **out) {
  unsigned makers = team_of(kernel)->deed.makers;
  if (makers) kernel = &follower_of(kernel, __builtin_ctz(makers))->kernel;
  return rv32_hart_reach(kernel, address, bytes, out);
}

/* Ends the leader's turn while a follower is still running. The scheduler must see some steps, and
   a whole slice of them if the follower polls L1, so that it lets other cores run. */
static sim_step yield_to(sim_kernel *kernel, rv32_follower *f) {
  uint64_t limit = kernel->chip->launch->settings.step_limit;
  /* Otherwise the follower might spin on its own store, which another kernel has since changed. */
  if (f->kernel.polled) rv32_compare_stores(f->journal, kernel, f->kernel.thread);
  kernel->polled |= f->kernel.polled;
  kernel->steps += f->kernel.polled ? RV32_FOLLOWER_FUEL : 1;
  team_of(kernel)->waited += RV32_FOLLOWER_FUEL;
  uint64_t idle = kernel->progressed ? 0 : kernel->steps - kernel->steps_at_progress;
  if (sim_max(team_of(kernel)->waited, idle) < limit) return SIM_PREEMPTED;
  SIM_TRY(rv32_follower_vouch(f));
  return sim_fail(&f->kernel, TANTO_STEP_LIMIT,
                  "%s ran %" PRIu64 " instructions while the others waited for it: end this loop "
                  "in each thread, or raise step_limit",
                  sim_processor_names[f->kernel.thread], limit);
}

/* Runs each follower until it stands. Those in `awaited` also run past any loads. */
static sim_step settle(sim_kernel *kernel, unsigned awaited) {
  rv32_team *team = team_of(kernel);
  team->stirred |= awaited;
  for (; team->stirred; team->stirred &= team->stirred - 1) {
    rv32_follower *f = follower_of(kernel, __builtin_ctz(team->stirred));
    sim_step step = rv32_follow(f, awaited >> f->kernel.thread & 1);
    if (step == SIM_FAILED) return step;
    if (step == SIM_PREEMPTED) return yield_to(kernel, f);
  }
  return SIM_OK;
}

static sim_step report_stray(sim_kernel *kernel, const rv32_word *store) {
  if (!sim_is_register(kernel, store->address))
    return sim_report_at(kernel, store->site, SIM_FAILURE, TANTO_ASSERTION,
                         "none of the unpack, math and pack threads makes this store to 0x%x%s",
                         store->address, SEPARATE_WAYS);
  return sim_report_at(kernel, store->site, SIM_FAILURE, TANTO_ASSERTION,
                       "%s does not make this store, and no other moves this pointer of a buffer%s",
                       sim_processor_names[__builtin_ctz(sim_register_threads(store->address))],
                       SEPARATE_WAYS);
}

static sim_step report_store(rv32_follower *f, const rv32_word *store) {
  uint32_t shift = (uint32_t)__builtin_ctz(store->bits);
  SIM_TRY(rv32_follower_vouch(f));
  return sim_report_at(&f->kernel, store->site, SIM_FAILURE, TANTO_ASSERTION,
                       "%s stores %u at 0x%x here, but the merged code does not%s",
                       sim_processor_names[f->kernel.thread], (store->value & store->bits) >> shift,
                       store->address + shift / 8,
                       store->address < SIM_ZEROS_BASE ? RV32_LACKS_POINTER : SEPARATE_WAYS);
}

/* Waits for these threads to reach a call or their end, by which time they must have stored what
   the leader has. A thread that still stands at a load is held there by a store that differs. */
static sim_step meet(sim_kernel *kernel, unsigned threads) {
  rv32_journal *journal = &team_of(kernel)->journal;
  SIM_TRY(settle(kernel, threads));
  if (!rv32_has_stores(journal)) return SIM_OK;
  unsigned behind = 0;
  SIM_EACH_BIT(thread, SIM_COMPUTE_THREADS) {
    const rv32_follower *f = follower_of(kernel, thread);
    if (f->kernel.state != SIM_DONE && !f->call) behind |= 1U << thread;
  }
  const rv32_word *stray = !behind || behind & threads ? rv32_find_stray(journal) : NULL;
  if (stray) return report_stray(kernel, stray);
  SIM_EACH_BIT(thread, threads) {
    const rv32_word *store = rv32_reconcile_stores(journal, kernel, thread);
    if (store) return report_store(follower_of(kernel, thread), store);
  }
  if (behind & threads)
    return yield_to(kernel, follower_of(kernel, __builtin_ctz(behind & threads)));
  if (!behind) rv32_forget_stores(journal);
  return SIM_OK;
}

/* The thread is not at the kernel's call, or at its end if there is none. */
static sim_step report_absence(sim_kernel *kernel, rv32_follower *f, const sim_primitive *call) {
  const char *thread = sim_processor_names[f->kernel.thread];
  SIM_TRY(rv32_follower_vouch(f));
  if (!call)
    return sim_fail(&f->kernel, TANTO_ASSERTION,
                    "%s comes to this call, but the merged code does not%s", thread, SEPARATE_WAYS);
  kernel->primitive = call;
  if (f->kernel.state == SIM_DONE)
    return sim_fail(kernel, TANTO_ASSERTION, "%s returns without making this call%s", thread,
                    SEPARATE_WAYS);
  sim_place place = sim_locate(&f->kernel, f->kernel.site);
  return sim_fail(kernel, TANTO_ASSERTION, "%s does not make this call, but %s() at %s:%u%s",
                  thread, sim_call_name(&f->kernel, f->kernel.site, f->call), place.file,
                  place.line, SEPARATE_WAYS);
}

static bool look_alike(const sim_core *core, uint32_t a, uint32_t b) {
  const sim_cb_config *first = a < SIM_MAX_CBS ? core->cbs[a].config : NULL,
                      *second = b < SIM_MAX_CBS ? core->cbs[b].config : NULL;
  return first && second && first->format == second->format &&
         first->tile.height == second->tile.height && first->tile.width == second->tile.width;
}

/* Each of the call's parameters has one word. */
static sim_step take_argument(sim_kernel *kernel, const deed *d, uint32_t i) {
  const sim_share *share = sim_share_of(d->primitive);
  unsigned readers = share->readers[i] & d->makers ? share->readers[i] & d->makers : d->makers;
  sim_processor first = __builtin_ctz(readers);
  uint32_t word = rv32_words_of(&follower_of(kernel, first)->kernel)[i];
  SIM_EACH_BIT(thread, readers) {
    uint32_t other = rv32_words_of(&follower_of(kernel, thread)->kernel)[i];
    if (other == word || (share->inputs >> i & 1 && look_alike(kernel->core, word, other)))
      continue;
    SIM_TRY(rv32_follower_vouch(follower_of(kernel, thread)));
    SIM_TRY(rv32_follower_vouch(follower_of(kernel, first)));
    kernel->primitive = d->primitive;
    return sim_fail(kernel, TANTO_ASSERTION, "'%s' is %u in %s, but %u in %s%s",
                    d->primitive->parameters[i].name, word, sim_processor_names[first], other,
                    sim_processor_names[thread], SEPARATE_WAYS);
  }
  if (word == rv32_words_of(kernel)[i]) return SIM_OK;
  SIM_TRY(rv32_follower_vouch(follower_of(kernel, first)));
  rv32_words_of(kernel)[i] = word;
  rv32_set_taint(&rv32_hart_of(kernel)->taint, RV32_A0 + i, 0, (sim_cause){0});
  return SIM_OK;
}

/* Finds the threads that make a call which any of them may make. A thread that is still running is
   on its way to a later call. */
static sim_step find_callers(sim_kernel *kernel, const sim_primitive *call, unsigned *callers) {
  sim_place here = sim_locate(kernel, kernel->site);
  *callers = 0;
  SIM_EACH_BIT(thread, sim_share_of(call)->threads) {
    rv32_follower *f = follower_of(kernel, thread);
    if (rv32_follow(f, true) == SIM_FAILED) return SIM_FAILED;
    if (f->call == call && rv32_is_on_line(f, here)) *callers |= 1U << thread;
  }
  if (*callers || call->is_pure) return SIM_OK;
  if (sim_cancelled(kernel->chip)) return SIM_PREEMPTED;
  return sim_fail(
      kernel, TANTO_ASSERTION,
      "none of the unpack, math and pack threads comes here, but the merged code does%s",
      SEPARATE_WAYS);
}

static sim_step note_load(sim_kernel *kernel, rv32_access load) {
  if (rv32_is_ram(load.address)) return SIM_OK;
  rv32_journal *journal = &team_of(kernel)->journal;
  rv32_note_load(journal, rv32_word_around(load, 0));
  if (sim_is_clock(load.address)) journal->clock_site = team_of(kernel)->deed.site;
  team_of(kernel)->stirred = SIM_COMPUTE_THREADS;
  if (settle(kernel, 0) == SIM_FAILED) return SIM_FAILED;
  /* A thread that is held at this very load, and is not merely ahead, has stored something else. */
  SIM_EACH_BIT(thread, SIM_COMPUTE_THREADS) {
    rv32_follower *f = follower_of(kernel, thread);
    const rv32_word *store = f->differs ? rv32_compare_stores(f->journal, kernel, thread) : NULL;
    if (!store || !rv32_has_caught_up(f->journal, thread, store->address) ||
        !rv32_is_on_line(f, sim_locate(kernel, team_of(kernel)->deed.site)))
      continue;
    store = rv32_reconcile_stores(f->journal, kernel, thread);
    if (store) return report_store(f, store);
    if (rv32_follow(f, false) == SIM_FAILED) return SIM_FAILED;
  }
  return SIM_OK;
}

static sim_step note_store(sim_kernel *kernel, rv32_access store) {
  if (rv32_is_ram(store.address) ||
      rv32_note_store(&team_of(kernel)->journal, kernel, rv32_word_around(store, kernel->site)))
    return SIM_OK;
  return sim_fail(kernel, TANTO_OUT_OF_MEMORY, "no host memory for the threads' stores");
}

/* The accesses that a call such as memcpy is about to make, in a follower's order. */
static sim_step note_bytes(sim_kernel *kernel, sim_role role) {
  const uint32_t *words = rv32_words_of(kernel);
  uint32_t second = role == SIM_FILLS ? words[0] : words[1];
  const uint8_t *to = rv32_memory_at(kernel, words[0], words[2]),
                *from = rv32_memory_at(kernel, second, words[2]);
  if (!to || !from || (rv32_is_ram(words[0]) && rv32_is_ram(second))) return SIM_OK;
  for (uint32_t n = 0; role != SIM_FILLS && n < words[2]; n++) {
    uint32_t i = role == SIM_COPIES ? rv32_nth_moved(words, n) : n;
    SIM_TRY(note_load(kernel, (rv32_access){second + i, 1, from[i]}));
    if (role == SIM_COMPARES) SIM_TRY(note_load(kernel, (rv32_access){words[0] + i, 1, to[i]}));
  }
  for (uint32_t i = 0; role != SIM_COMPARES && i < words[2]; i++)
    SIM_TRY(
        note_store(kernel, (rv32_access){words[0] + i, 1, role == SIM_FILLS ? words[1] : from[i]}));
  return SIM_OK;
}

static sim_step gather(sim_kernel *kernel, deed *d) {
  uint32_t *words = rv32_words_of(kernel);
  sim_role role = sim_share_of(d->primitive)->role;
  if (role >= SIM_COPIES) return note_bytes(kernel, role);
  if (role == SIM_ANSWERS) return SIM_OK;
  unsigned makers = role == SIM_JOINT  ? sim_threads_in(kernel, d->primitive, words)
                    : role == SIM_MAIL ? words[0] & SIM_COMPUTE_THREADS
                                       : 0;
  if (role != SIM_JOINT && !makers) SIM_TRY(find_callers(kernel, d->primitive, &makers));
  if (!makers) return SIM_OK;
  SIM_TRY(meet(kernel, makers));
  SIM_EACH_BIT(thread, makers) {
    rv32_follower *f = follower_of(kernel, thread);
    if (f->call != d->primitive) return report_absence(kernel, f, d->primitive);
  }
  d->makers = makers;
  for (uint32_t i = 0; i < d->primitive->parameter_count; i++) SIM_TRY(take_argument(kernel, d, i));
  if (role == SIM_MAIL) words[0] = makers;
  return SIM_OK;
}

/* Lets the threads go on from what the kernel has just done. */
static sim_step share_deed(sim_kernel *kernel, deed *d) {
  if (!d->primitive) {
    d->load.value = rv32_hart_of(kernel)->x[d->target];
    return note_load(kernel, d->load);
  }
  team_of(kernel)->journal.time++;
  team_of(kernel)->stirred |= d->makers;
  SIM_EACH_BIT(thread, d->makers)
    rv32_follower_pass(follower_of(kernel, thread), rv32_words_of(kernel));
  return SIM_OK;
}

sim_step rv32_lead(sim_kernel *kernel, const rv32_instruction *at) {
  rv32_hart *hart = rv32_hart_of(kernel);
  deed *d = &hart->team->deed;
  /* Unless a call is being tried again. */
  if (hart->has_led && d->site != kernel->site) SIM_TRY(share_deed(kernel, d));
  hart->has_led = false;
  *d = (deed){kernel->site, at->rd};
  bool accesses = RV32_IS_ACCESS(at->op);
  rv32_access access = accesses ? rv32_access_of(kernel, at) : (rv32_access){0};
  if (at->op == RV32_ECALL) d->primitive = sim_primitive_at(hart->x[RV32_T0]);
  if (accesses ? rv32_is_ram(access.address) : !d->primitive) return SIM_OK;
  SIM_TRY(settle(kernel, 0));
  if (d->primitive) SIM_TRY(gather(kernel, d));
  else if (rv32_is_store(at->op)) SIM_TRY(note_store(kernel, access));
  else d->load = access;
  hart->has_led = d->makers || d->load.bytes;
  hart->team->waited = 0;
  return SIM_OK;
}

/* Until the threads have ended too, the kernel's return is tried again. */
sim_step rv32_leader_resume(sim_kernel *kernel, uint64_t fuel) {
  sim_step step = rv32_hart_resume(kernel, fuel);
  if (step != SIM_RETURNED) return step;
  SIM_TRY(meet(kernel, SIM_COMPUTE_THREADS));
  SIM_EACH_BIT(thread, SIM_COMPUTE_THREADS) {
    rv32_follower *f = follower_of(kernel, thread);
    if (f->kernel.state != SIM_DONE) return report_absence(kernel, f, NULL);
  }
  return SIM_RETURNED;
}
