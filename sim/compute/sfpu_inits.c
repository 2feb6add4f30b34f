#include "sim/compute/sfpu_inits.h"

#include "sim/chip/fault.h"

#define EACH_STORE(store, set)                                         \
  for (sim_sfpu_store store = 0; (store) < SIM_SFPU_STORES; (store)++) \
    if ((set) >> (store)&1)

static sim_sfpu_inits *inits_of(const sim_kernel *kernel) {
  return &sim_compute_of(kernel)->inits.sfpu;
}

unsigned sim_sfpu_usual_mode(const sim_kernel *kernel) {
  const sim_sfpu_op *op = kernel->primitive->sfpu;
  if (kernel->primitive->api != SIM_FOR_METAL) return SIM_SFPU_PRECISE;
  return SIM_SFPU_METAL | op->mode |
         (op->by_option && kernel->config->approx ? SIM_SFPU_APPROXIMATE : 0);
}

static void lose(sim_kernel *kernel, sim_sfpu_held *held) {
  if (held->init) *held = (sim_sfpu_held){.origin = sim_here(kernel)};
}

void sim_sfpu_overwrite(sim_kernel *kernel, sim_sfpu_store store) {
  inits_of(kernel)->unseen |= 1U << store;
  lose(kernel, &inits_of(kernel)->stores[store]);
}

static const uint32_t *words_of(const sim_kernel *kernel, const sim_sfpu_op *init) {
  static const uint32_t none[SIM_INIT_WORDS];
  return inits_of(kernel)->seen[init->id] ? sim_compute_of(kernel)->init_words[init->id] : none;
}

static void note_seen(sim_kernel *kernel, const sim_sfpu_op *init, uint32_t first,
                      uint32_t second) {
  uint32_t *words = sim_compute_of(kernel)->init_words[init->id];
  inits_of(kernel)->seen[init->id] = true;
  words[0] = first;
  words[1] = second;
}

/* Constants and macros are loaded by way of the working registers. */
static void load(sim_kernel *kernel, const sim_sfpu_op *init, sim_sfpu_setup setup, uint32_t first,
                 uint32_t second) {
  sim_sfpu_inits *inits = inits_of(kernel);
  /* A Tanto method's inits are not counted, because they depend on its translation. */
  sim_compute_of(kernel)->inits.made[SIM_INIT_SFPU] += !sim_compute_of(kernel)->in_tanto;
  note_seen(kernel, init, first, second);
  inits->last = init;
  inits->last_origin = sim_here(kernel);
  sim_sfpu_overwrite(kernel, SIM_IN_LANE_MODE);
  if (setup.stores & ~(1U << SIM_IN_REPLAY)) sim_sfpu_overwrite(kernel, SIM_IN_TABLE);
  if (setup.stores >> SIM_IN_TABLE & 1) sim_sfpu_overwrite(kernel, SIM_IN_REGISTER);
  inits->unseen |= setup.stores;
  EACH_STORE(store, setup.stores)
    inits->stores[store] = (sim_sfpu_held){init, setup.content, sim_here(kernel)};
}

void sim_sfpu_seed(sim_kernel *kernel, uint32_t seed) {
  inits_of(kernel)->is_seeded = inits_of(kernel)->has_new_seed = true;
  inits_of(kernel)->seed = seed;
  sim_compute_of(kernel)->draws = (uint64_t)seed << 32;
}

static void run_init(sim_kernel *kernel, const sim_sfpu_op *init, unsigned mode, uint32_t first,
                     uint32_t second) {
  sim_begin_init(kernel);
  load(kernel, init, sim_sfpu_setup_of(init, mode, kernel->config->fp32_dst), first, second);
  if (init->shape == SIM_SHAPE_SEEDED) sim_sfpu_seed(kernel, first);
}

void sim_init_sfpu(sim_kernel *kernel, const sim_primitive *init, uint32_t word) {
  run_init(kernel, init->sfpu, sim_sfpu_usual_mode(kernel), word, 0);
}

void sim_init_sfpu_as(sim_kernel *kernel, unsigned mode, uint32_t first, uint32_t second) {
  run_init(kernel, kernel->primitive->sfpu, mode, first, second);
}

/* The contract's forms have no modes, so their own init serves in any. */
static bool serves(const sim_sfpu_held *held, const sim_sfpu_op *init, sim_sfpu_setup setup,
                   unsigned mode) {
  if (held->init == init) return held->content == setup.content || !(mode & SIM_SFPU_METAL);
  return held->init && held->content == setup.content && setup.content > SIM_FOR_APPROXIMATION;
}

static const sim_sfpu_held *find_loss(const sim_sfpu_inits *inits, const sim_sfpu_op *init,
                                      sim_sfpu_setup setup, unsigned mode) {
  EACH_STORE(store, setup.is_unread ? 0 : setup.stores) {
    if (!serves(&inits->stores[store], init, setup, mode)) return &inits->stores[store];
  }
  return NULL;
}

static sim_step report_loss(sim_kernel *kernel, const sim_sfpu_op *init,
                            const sim_sfpu_held *held) {
  static const char *const losses[] = {
      "this operation's constants in the SFPU were replaced",
      "this operation's instruction macros in the SFPU were replaced",
      "this operation's table in the SFPU's registers was overwritten",
      "the mode that this operation needs in the SFPU was reset",
      "this operation's recorded instructions in the SFPU were replaced",
      "this operation's number in the SFPU's registers was overwritten",
  };
  const sim_sfpu_inits *inits = inits_of(kernel);
  bool was_loaded = held->origin.primitive && (inits->last != init || !held->init);
  if (held->init == init || !was_loaded)
    return sim_report_init(kernel, "the SFPU was set up for another mode of this operation",
                           inits->last == init ? inits->last_origin : held->origin);
  return sim_report_init(kernel, losses[held - inits->stores], held->origin);
}

static sim_step report_absence(sim_kernel *kernel, bool needs_seed) {
  const sim_sfpu_inits *inits = inits_of(kernel);
  if (needs_seed && sim_compute_of(kernel)->in_tanto)
    return sim_find(kernel, TANTO_MISSING_INIT,
                    "the random number generator has no seed: call dropout_init() once, first");
  return sim_report_init(kernel,
                         inits->last ? "the SFPU was set up for another operation"
                                     : "the SFPU has no init in force",
                         inits->last_origin);
}

/* Most inits only set a few registers to the values that they have after a reset. So the chip runs
   many calls whose init never ran, as ttnn's kernels show. */
static bool can_do_without(const sim_kernel *kernel, const sim_sfpu_op *init, sim_sfpu_setup setup,
                           unsigned mode) {
  const sim_sfpu_inits *inits = inits_of(kernel);
  return mode & SIM_SFPU_METAL && !kernel->config->stateful &&
         !sim_repairs_quietly(sim_compute_of(kernel)) && !init->own_init &&
         init->id != SIM_SFPU_dropout && (inits->last || !setup.stores);
}

static void warn_of_absence(sim_kernel *kernel, bool needs_seed) {
  sim_warn(kernel, TANTO_MISSING_INIT, "%s: call %s() first",
           needs_seed ? "the random number generator has no seed, so a card would continue the "
                        "previous program's sequence"
                      : "this operation's init never ran, though a Wormhole card can do without it",
           kernel->primitive->init->name);
}

static void note_run(sim_kernel *kernel, const sim_sfpu_op *op, sim_sfpu_setup setup,
                     unsigned mode) {
  sim_sfpu_inits *inits = inits_of(kernel);
  if (setup.is_unread || !(setup.stores >> SIM_IN_TABLE & 1))
    sim_sfpu_overwrite(kernel, SIM_IN_TABLE);
  if (!op->is_small && !(setup.stores >> SIM_IN_REGISTER & 1))
    sim_sfpu_overwrite(kernel, SIM_IN_REGISTER);
  if (!op->is_small && inits->running.init != op) lose(kernel, &inits->running);
  EACH_STORE(store, mode & SIM_SFPU_METAL ? op->spoils : 0) sim_sfpu_overwrite(kernel, store);
}

sim_step sim_sfpu_expect_mode(sim_kernel *kernel, unsigned mode) {
  sim_sfpu_inits *inits = inits_of(kernel);
  const sim_sfpu_op *op = kernel->primitive->sfpu, *init = kernel->primitive->init->sfpu;
  const sim_sfpu_held *lanes = &inits->stores[SIM_IN_LANE_MODE];
  sim_sfpu_setup setup = sim_sfpu_setup_of(op, mode, kernel->config->fp32_dst);
  bool needs_seed = init->shape == SIM_SHAPE_SEEDED; /* which is given once, by any call */
  SIM_TRY(sim_expect_configured(kernel));
  const sim_sfpu_held *loss = find_loss(inits, init, setup, mode);
  /* ttnn's pooling copies slots under another operation's init, whose mode its own would end. */
  bool is_served = needs_seed ? inits->is_seeded : init->id == SIM_SFPU_copy && inits->last;
  bool is_absent = !inits->seen[init->id] && !is_served;
  bool is_reversed = op->swaps && lanes->init == &sim_sfpu_ops[SIM_SFPU_column_reduce];
  if (loss || is_reversed || (is_absent && !can_do_without(kernel, init, setup, mode))) {
    SIM_TRY(is_absent ? report_absence(kernel, needs_seed)
            : loss    ? report_loss(kernel, init, loss)
                      : sim_report_init(kernel, "the SFPU's order was reversed", lanes->origin));
    load(kernel, init, setup, words_of(kernel, init)[0], words_of(kernel, init)[1]);
  } else if (is_absent) {
    warn_of_absence(kernel, needs_seed);
    note_seen(kernel, init, 0, 0);
  } else if (inits->last && inits->last != init && !needs_seed &&
             !sim_repairs_quietly(sim_compute_of(kernel)) && sim_checks(kernel, SIM_PEDANTIC)) {
    sim_warn(kernel, TANTO_CONTRACT,
             "the SFPU's last init is %s() at line %u, not this operation's own",
             sim_call_name(kernel, inits->last_origin.site, inits->last_origin.primitive),
             sim_locate(kernel, inits->last_origin.site).line);
  }
  note_run(kernel, op, setup, mode);
  return SIM_OK;
}

void sim_sfpu_start_running(sim_kernel *kernel) {
  inits_of(kernel)->running = (sim_sfpu_held){kernel->primitive->sfpu, .origin = sim_here(kernel)};
}

/* Only a warning, because the compiler decides which registers the other call overwrites. */
void sim_sfpu_keep_running(sim_kernel *kernel) {
  const sim_sfpu_held *running = &inits_of(kernel)->running;
  if (running->init == kernel->primitive->sfpu) return;
  if (running->origin.primitive)
    sim_warn(kernel, TANTO_MISSING_INIT,
             "this call continues from values in the SFPU's registers, which %s() at line %u may "
             "have overwritten on a card: finish with these tiles before any other SFPU call",
             sim_call_name(kernel, running->origin.site, running->origin.primitive),
             sim_locate(kernel, running->origin.site).line);
  sim_sfpu_start_running(kernel);
}

sim_step sim_sfpu_expect_init(sim_kernel *kernel) {
  return sim_sfpu_expect_mode(kernel, sim_sfpu_usual_mode(kernel));
}

const uint32_t *sim_sfpu_init_words(const sim_kernel *kernel) {
  const sim_sfpu_inits *inits = inits_of(kernel);
  const sim_sfpu_op *init = kernel->primitive->init->sfpu;
  if (init->setup.content == SIM_FOR_DIVISOR) init = inits->stores[SIM_IN_CONSTANTS].init;
  return words_of(kernel, init);
}

void sim_sfpu_hand_over(sim_kernel *kernel, sim_machine *machine) {
  sim_sfpu_inits *inits = inits_of(kernel);
  sim_machine_forget(machine, inits->unseen);
  if (inits->has_new_seed) sim_machine_seed(machine, inits->seed);
  inits->has_new_seed = false;
  machine->filled = 0;
}

/* Code that has reached DST or loaded a store has used working registers. */
void sim_sfpu_take_back(sim_kernel *kernel, const sim_machine *machine) {
  sim_stores stores = machine->filled;
  if (machine->dst.readable | machine->dst.writable || stores & ~(1U << SIM_IN_LANE_MODE)) {
    stores |= 1U << SIM_IN_TABLE | 1U << SIM_IN_REGISTER;
    lose(kernel, &inits_of(kernel)->running);
  }
  EACH_STORE(store, stores) sim_sfpu_overwrite(kernel, store);
  inits_of(kernel)->unseen = 0;
}
