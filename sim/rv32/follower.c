#include "sim/rv32/follower.h"

#include <string.h>

#include "sim/api/catalogue.h"
#include "sim/api/threads.h"
#include "sim/chip/registers.h"

void rv32_drop_others_calls(rv32_image *image, sim_processor thread) {
  for (uint32_t i = 1; i < image->instruction_count; i++) {
    rv32_instruction *at = image->instructions + i;
    if (at->op != RV32_ECALL || at[-1].op != RV32_LI || at[-1].rd != RV32_T0) continue;
    const sim_primitive *primitive = sim_primitive_at((uint32_t)at[-1].imm);
    const sim_share *share = primitive ? sim_share_of(primitive) : NULL;
    if (share && !((share->threads | share->more_on_blackhole) >> thread & 1))
      *at = (rv32_instruction){RV32_LI, RV32_A0};
  }
}

sim_step rv32_follower_start(rv32_follower *f, const sim_kernel *leader, rv32_journal *journal,
                             sim_processor thread) {
  void *kept = f->kernel.kept;
  *f = (rv32_follower){{leader->chip, leader->core, leader->kind, &f->config, leader->args},
                       *leader->config,
                       leader,
                       journal};
  f->config.code = rv32_image_of(leader)->threads[thread];
  f->kernel.kept = kept;
  f->kernel.thread = thread;
  SIM_TRY(rv32_hart_start(&f->kernel));
  f->kernel.state = SIM_LIVE;
  return SIM_OK;
}

/* A field of a buffer's interface that another thread keeps is 0, and a store to it is lost. */
static rv32_word own_part_of(const rv32_follower *f, rv32_access access) {
  rv32_word word = rv32_word_around(access, f->kernel.site);
  for (uint32_t i = 0; i < sizeof word.bits && sim_is_register(f->leader, word.address); i++)
    if (!(sim_register_threads(word.address + i) >> f->kernel.thread & 1))
      word.bits &= ~(0xFFU << 8 * i);
  return word;
}

static uint8_t *in_ram(const rv32_follower *f, rv32_access access) {
  return rv32_is_ram(access.address) ? rv32_memory_at(&f->kernel, access.address, access.bytes)
                                     : NULL;
}

static sim_step refuse_address(rv32_follower *f, uint32_t address) {
  return sim_fail(&f->kernel, TANTO_OUT_OF_BOUNDS,
                  "address 0x%x is neither in a kernel's part of L1 nor in the thread's own memory",
                  address);
}

/* A load from the firmware's L1, as through a pointer that this thread does not have. On a card
   that is harmless until the value is used. */
static sim_step load_junk(rv32_follower *f, rv32_access *access) {
  f->has_junk = true;
  f->junk_site = f->kernel.site;
  memset(&access->value, RV32_UNSET, access->bytes);
  return sim_report(&f->kernel, sim_checks(f->leader, SIM_STRICT) ? SIM_FINDING : SIM_WARNING,
                    TANTO_OUT_OF_BOUNDS,
                    "address 0x%x is in the firmware's part of L1" RV32_LACKS_POINTER,
                    access->address);
}

sim_step rv32_follower_vouch(rv32_follower *f) {
  if (!f->has_junk) return SIM_OK;
  return sim_report_at(
      &f->kernel, f->junk_site, SIM_FINDING, TANTO_OUT_OF_BOUNDS,
      "this loads junk from the firmware's part of L1, which then changes what the "
      "thread does" RV32_LACKS_POINTER);
}

bool rv32_is_on_line(const rv32_follower *f, sim_place place) {
  return sim_same_line(sim_locate(&f->kernel, f->kernel.site), place);
}

static bool has_same_stores(rv32_follower *f) {
  return !rv32_find_stray(f->journal) &&
         !rv32_compare_stores(f->journal, f->leader, f->kernel.thread);
}

static sim_step load(rv32_follower *f, rv32_access *access, bool is_awaited) {
  const uint8_t *ram = in_ram(f, *access);
  rv32_word word = own_part_of(f, *access);
  access->value = 0;
  if (ram) memcpy(&access->value, ram, access->bytes);
  if (ram || !word.bits || word.address == SIM_NO_ARGUMENT) return SIM_OK;
  if (sim_is_clock(word.address)) {
    f->journal->timers |= 1U << f->kernel.thread;
    /* A reading on another line was another thread's. */
    if (!is_awaited && !rv32_is_on_line(f, sim_locate(f->leader, f->journal->clock_site)))
      return SIM_BLOCKED;
  } else {
    /* A change in a polled word may be the answer to the thread's stores, so compare them now. */
    f->differs =
        rv32_has_seen_change(f->journal, f->kernel.thread, word.address) && !has_same_stores(f);
  }
  if (f->differs) return SIM_BLOCKED;
  bool exists = rv32_peek(f->leader, word.address, &word.value);
  if (!rv32_take_load(f->journal, f->kernel.thread, &word)) {
    if (!is_awaited) return SIM_BLOCKED;
    if (word.address < SIM_ZEROS_BASE) return load_junk(f, access);
    if (!exists) return refuse_address(f, access->address);
    f->kernel.polled = true;
  }
  access->value = (word.value & word.bits) >> 8 * (access->address - word.address);
  return SIM_OK;
}

static sim_step store(rv32_follower *f, rv32_access access, bool is_awaited) {
  uint8_t *ram = in_ram(f, access);
  rv32_word word = own_part_of(f, access);
  if (ram) memcpy(ram, &access.value, access.bytes);
  if (ram || !word.bits) return SIM_OK;
  if (word.address >= f->leader->chip->arch->l1_bytes && !sim_is_register(f->leader, word.address))
    return is_awaited ? refuse_address(f, access.address) : SIM_BLOCKED;
  if (rv32_add_store(f->journal, f->kernel.thread, word)) return SIM_OK;
  return sim_fail(&f->kernel, TANTO_OUT_OF_MEMORY, "no host memory for the thread's stores");
}

/* Each byte takes two accesses: a load from the second operand, and then one of the first. */
static sim_step run_over_bytes(rv32_follower *f, sim_role role, uint32_t *words, bool is_awaited) {
  int32_t order = 0;
  for (; order == 0 && f->accesses / 2 < words[2]; f->accesses++, f->kernel.steps++) {
    uint32_t n = (uint32_t)(f->accesses / 2), i = role == SIM_COPIES ? rv32_nth_moved(words, n) : n;
    bool is_second = f->accesses % 2 == 0;
    rv32_access byte = {words[is_second] + i, 1, is_second ? words[1] : f->byte};
    if (is_second ? role != SIM_FILLS : role == SIM_COMPARES) SIM_TRY(load(f, &byte, is_awaited));
    else if (!is_second) SIM_TRY(store(f, byte, is_awaited));
    if (is_second) f->byte = byte.value & UINT8_MAX;
    else order = (byte.value > f->byte) - (byte.value < f->byte);
  }
  f->accesses = 0;
  if (role == SIM_COMPARES) words[0] = (uint32_t)order;
  return SIM_OK;
}

static sim_step make_call(rv32_follower *f, bool is_awaited) {
  const sim_primitive *primitive = sim_primitive_at(rv32_hart_of(&f->kernel)->x[RV32_T0]);
  uint32_t *words = rv32_words_of(&f->kernel);
  if (!primitive) return sim_fail(&f->kernel, TANTO_ILLEGAL_INSTRUCTION, "there is no such call");
  if (!(sim_threads_in(f->leader, primitive, words) >> f->kernel.thread & 1)) {
    words[0] = 0;
    return SIM_OK;
  }
  sim_role role = sim_share_of(primitive)->role;
  if (role >= SIM_COPIES) return run_over_bytes(f, role, words, is_awaited);
  if (role == SIM_FAILS && is_awaited) SIM_TRY(rv32_follower_vouch(f));
  if (role == SIM_ANSWERS || (role == SIM_FAILS && is_awaited))
    return sim_call(&f->kernel, primitive, words);
  f->call = primitive;
  return SIM_BLOCKED;
}

static sim_step take_step(rv32_follower *f, bool is_awaited) {
  const rv32_instruction *at = rv32_image_of(&f->kernel)->instructions + f->kernel.site;
  if (at->op == RV32_ECALL) return make_call(f, is_awaited);
  rv32_access access = rv32_access_of(&f->kernel, at);
  if (rv32_is_store(at->op)) return store(f, access, is_awaited);
  SIM_TRY(load(f, &access, is_awaited));
  rv32_hart_of(&f->kernel)->x[at->rd] = rv32_extend_load(at->op, access.value);
  return SIM_OK;
}

static void move_on(rv32_follower *f) {
  f->stands = false;
  f->call = NULL;
  f->kernel.site++;
  f->kernel.steps++;
}

sim_step rv32_follow(rv32_follower *f, bool is_awaited) {
  sim_kernel *kernel = &f->kernel;
  if (kernel->state == SIM_DONE) return SIM_RETURNED;
  if (f->call && sim_share_of(f->call)->role != SIM_FAILS) return SIM_BLOCKED;
  kernel->polled = false;
  for (uint64_t end = kernel->steps + RV32_FOLLOWER_FUEL; kernel->steps < end; move_on(f)) {
    sim_step step = f->stands ? SIM_BLOCKED : rv32_hart_resume(kernel, end - kernel->steps);
    if (step == SIM_RETURNED) kernel->state = SIM_DONE;
    if (step != SIM_BLOCKED) return step;
    f->stands = true;
    SIM_TRY(take_step(f, is_awaited));
  }
  return SIM_PREEMPTED;
}

void rv32_follower_pass(rv32_follower *f, const uint32_t *result) {
  memcpy(rv32_words_of(&f->kernel), result, 2 * sizeof *result);
  f->journal->since[f->kernel.thread] = f->journal->time;
  move_on(f);
}
