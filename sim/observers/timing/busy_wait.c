/* Finds kernels that wait by reading L1 in a loop. How often such a loop goes round depends on the
   host, and what ends it is unknown to the model. It may happen to end at its first look, so the
   code is read as well as watched. */
#include "sim/observers/timing/profile.h"
#include "sim/rv32/image.h"

enum { SHORT_LOOP = 16 };

static bool is_branch(uint8_t op) { return op >= RV32_BEQ && op <= RV32_BGEU; }
static bool is_load(uint8_t op) { return op >= RV32_LB && op <= RV32_LHU; }
static bool is_store(uint8_t op) { return op >= RV32_SB && op <= RV32_SW; }
static uint64_t bit(uint32_t reg) { return UINT64_C(1) << reg; }

/* A loop that loads, and carries nothing from one round to the next, can end only if another
   processor changes memory. */
static bool only_polls(const rv32_instruction *first, const rv32_instruction *last,
                       const rv32_instruction *load) {
  uint64_t inputs = 0, written = 0;
  bool loads = false;
  for (const rv32_instruction *at = first; at <= last; at++) {
    uint8_t op = at->op;
    if (is_store(op) || op == RV32_JALR || (op == RV32_ECALL && at != load) ||
        (op == RV32_JAL && at->rd != RV32_SINK))
      return false;
    loads |= is_load(op) || at == load;
    if (op == RV32_FENCE || op == RV32_JAL) continue;
    uint64_t reads = op == RV32_LI ? 0 : bit(at->rs1);
    if (is_branch(op) || op >= RV32_ADD) reads |= bit(at->rs2);
    if (op == RV32_ECALL) reads = bit(RV32_A0) | bit(RV32_A0 + 1);
    inputs |= reads & ~written;
    if (!is_branch(op)) written |= bit(op == RV32_ECALL ? RV32_A0 : at->rd);
  }
  return loads && !(inputs & written);
}

/* The loop may also follow the load, where a compiler has peeled its first round. */
static bool is_in_polling_loop(const sim_kernel *kernel) {
  if (!sim_is_compiled(kernel)) return false;
  const rv32_image *image = (const rv32_image *)kernel->config->code;
  const rv32_instruction *load = image->instructions + kernel->site;
  uint64_t reach = sim_min(SHORT_LOOP, image->instruction_count - kernel->site);
  for (const rv32_instruction *at = load + 1; at < load + reach && at->op != RV32_JALR; at++) {
    bool jumps_back = (is_branch(at->op) || at->op == RV32_JAL) && at->imm < 0;
    if (jumps_back) return at->imm >= -SHORT_LOOP && only_polls(at + at->imm, at, load);
  }
  return false;
}

bool sim_is_awaited(const sim_recorder *recorder, uint32_t address) {
  for (uint32_t i = 0; i < recorder->awaited_count; i++)
    if (recorder->awaited[i] == address) return true;
  return false;
}

static uint32_t word_around(const sim_kernel *kernel, uint32_t address) {
  return sim_word_load(kernel->core->l1 + (address & ~3U));
}

void sim_found_spin(sim_recorder *recorder, const sim_call_site *site) {
  if (!recorder->spins) recorder->spins_at = site->place;
  recorder->spins = true;
}

void sim_watch_load(sim_recorder *recorder, const sim_kernel *kernel, sim_call_site *site,
                    uint32_t address) {
  if (address >= kernel->chip->arch->l1_bytes) return;
  struct sim_last_load *last = &site->load;
  uint32_t value = word_around(kernel, address);
  bool repeated = last->stretch == recorder->stretch && last->address == address;
  bool is_semaphore = address >= SIM_SEMAPHORE_BASE && address < SIM_ARGS_BASE;
  if ((repeated && value != last->value) || (is_semaphore && !sim_is_awaited(recorder, address)) ||
      (last->stretch == 0 && address >= SIM_ARGS_BASE + SIM_KERNEL_KINDS * SIM_ARGS_STRIDE &&
       is_in_polling_loop(kernel)))
    sim_found_spin(recorder, site);
  *last = (struct sim_last_load){recorder->stretch, address, value, repeated};
  recorder->last_load = site;
}

/* The word may have changed between our last look at it and the kernel's. */
void sim_end_loads(sim_recorder *recorder, const sim_kernel *kernel) {
  const sim_call_site *site = recorder->last_load;
  if (site->load.repeated && word_around(kernel, site->load.address) != site->load.value)
    sim_found_spin(recorder, site);
  recorder->last_load = NULL;
  recorder->stretch++;
}
