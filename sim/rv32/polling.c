/* Recognises a loop that only waits for memory to change. */
#include "sim/rv32/image.h"

enum { SHORT_LOOP = 16 };

static bool is_branch(uint8_t op) { return op >= RV32_BEQ && op <= RV32_BGEU; }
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
    loads |= at == load || (op == load->op && at->rs1 == load->rs1 && at->imm == load->imm);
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
bool rv32_is_in_polling_loop(const sim_kernel *kernel) {
  const rv32_image *image = (const rv32_image *)kernel->config->code;
  const rv32_instruction *load = image->instructions + kernel->site;
  uint64_t reach = sim_min(SHORT_LOOP, image->instruction_count - kernel->site);
  for (const rv32_instruction *at = load + 1; at < load + reach && at->op != RV32_JALR; at++) {
    bool jumps_back = (is_branch(at->op) || at->op == RV32_JAL) && at->imm < 0;
    if (jumps_back) return at->imm >= -SHORT_LOOP && only_polls(at + at->imm, at, load);
  }
  return false;
}
