#include "sim/rv32/follower.h"

#include <string.h>

#include "sim/api/catalogue.h"
#include "sim/api/threads.h"
#include "sim/chip/registers.h"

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
static bool has_byte(const rv32_follower *f, uint32_t address) {
  return !sim_is_register(f->leader, address) ||
         sim_register_threads(address) >> f->kernel.thread & 1;
}

static sim_step refuse_address(rv32_follower *f, uint32_t address) {
  return sim_fail(&f->kernel, TANTO_OUT_OF_BOUNDS,
                  "address 0x%x is neither in a kernel's part of L1 nor in the thread's own memory",
                  address);
}

static sim_step load(rv32_follower *f, rv32_access *access, bool is_awaited) {
  const uint8_t *memory = rv32_memory_at(&f->kernel, access->address, access->bytes);
  uint32_t own_bits = 0;
  for (uint32_t i = 0; i < access->bytes; i++)
    own_bits |= has_byte(f, access->address + i) ? 0xFFU << 8 * i : 0;
  access->value = 0;
  if (memory && rv32_is_ram(access->address)) {
    memcpy(&access->value, memory, access->bytes);
    return SIM_OK;
  }
  if (!own_bits || access->address == SIM_NO_ARGUMENT) return SIM_OK;
  uint32_t offset = access->address % sizeof(uint32_t), word = 0;
  if (memory) word = sim_word_load(memory - offset);
  bool exists = memory || sim_register_peek(f->leader, access->address, &word);
  access->value = word >> 8 * offset;
  if (!rv32_take_load(f->journal, f->kernel.thread, access)) {
    if (!is_awaited) return SIM_BLOCKED;
    if (!exists) return refuse_address(f, access->address);
    f->kernel.polled = true;
  }
  access->value &= own_bits;
  return SIM_OK;
}

static sim_step store(rv32_follower *f, rv32_access access, bool is_awaited) {
  uint8_t *memory = rv32_memory_at(&f->kernel, access.address, access.bytes);
  if (memory && rv32_is_ram(access.address)) {
    memcpy(memory, &access.value, access.bytes);
    return SIM_OK;
  }
  f->store = access;
  for (; f->stored < access.bytes; f->stored++) {
    uint32_t address = access.address + f->stored;
    if (!has_byte(f, address) || rv32_take_store(f->journal, f->kernel.thread, address,
                                                 (uint8_t)(access.value >> 8 * f->stored)))
      continue;
    bool exists = memory || sim_is_register(f->leader, address);
    return exists || !is_awaited ? SIM_BLOCKED : refuse_address(f, access.address);
  }
  f->store.bytes = f->stored = 0;
  return SIM_OK;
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
  const sim_primitive *primitive = rv32_follower_call(f);
  uint32_t *words = rv32_words_of(&f->kernel);
  if (!primitive) return sim_fail(&f->kernel, TANTO_ILLEGAL_INSTRUCTION, "there is no such call");
  if (!(sim_threads_in(f->leader, primitive, words) >> f->kernel.thread & 1)) {
    words[0] = 0;
    return SIM_OK;
  }
  sim_role role = sim_share_of(primitive)->role;
  if (role >= SIM_COPIES) return run_over_bytes(f, role, words, is_awaited);
  if (role == SIM_ANSWERS || (role == SIM_FAILS && is_awaited))
    return sim_call(&f->kernel, primitive, words);
  if (role != SIM_POINTS) return SIM_BLOCKED;
  SIM_TRY(sim_cb_check(&f->kernel, words[0]));
  const sim_cb_port *port = &f->leader->ports.of[words[0]];
  words[0] = sim_cb_pointer(&f->leader->core->cbs[words[0]],
                            f->kernel.thread == SIM_UNPACK ? &port->front : &port->back);
  return SIM_OK;
}

static const rv32_instruction *instruction_of(const rv32_follower *f) {
  return rv32_image_of(&f->kernel)->instructions + f->kernel.site;
}

static sim_step take_step(rv32_follower *f, bool is_awaited) {
  const rv32_instruction *at = instruction_of(f);
  if (at->op == RV32_ECALL) return make_call(f, is_awaited);
  rv32_access access = rv32_access_of(&f->kernel, at);
  if (at->op >= RV32_SB) return store(f, access, is_awaited);
  SIM_TRY(load(f, &access, is_awaited));
  rv32_hart_of(&f->kernel)->x[at->rd] = rv32_extend_load(at->op, access.value);
  return SIM_OK;
}

static void move_on(rv32_follower *f) {
  f->stands = false;
  f->kernel.site++;
  f->kernel.steps++;
}

sim_step rv32_follow(rv32_follower *f, bool is_awaited) {
  sim_kernel *kernel = &f->kernel;
  if (kernel->state == SIM_DONE) return SIM_RETURNED;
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

const sim_primitive *rv32_follower_call(const rv32_follower *f) {
  if (!f->stands || instruction_of(f)->op != RV32_ECALL) return NULL;
  return sim_primitive_at(rv32_hart_of(&f->kernel)->x[RV32_T0]);
}

void rv32_follower_pass(rv32_follower *f, const uint32_t *result) {
  memcpy(rv32_words_of(&f->kernel), result, 2 * sizeof *result);
  f->journal->since[f->kernel.thread] = f->journal->time;
  move_on(f);
}
