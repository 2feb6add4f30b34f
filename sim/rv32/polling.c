/* Recognises a loop that only waits for memory to change. */
#include "sim/rv32/image.h"

enum { SHORT_LOOP = 20, UNOPTIMISED_LOOP = 40 };

static uint64_t bit(uint32_t reg) { return UINT64_C(1) << reg; }

static bool is_unoptimised(const rv32_image *image) {
  return image->stack_bytes > RV32_STACK_BYTES;
}

/* Unoptimised code keeps its variables in its frame. They count as registers, of which some share a
   bit. */
static uint64_t variable_of(const rv32_image *image, const rv32_instruction *at) {
  enum { FIRST = RV32_SINK + 1 };
  if (!is_unoptimised(image) || !RV32_IS_ACCESS(at->op) || at->rs1 != RV32_S0) return 0;
  return bit(FIRST + (uint32_t)at->imm / 4 % (64 - FIRST));
}

static uint64_t inputs_of(const rv32_image *image, const rv32_instruction *at) {
  if (variable_of(image, at)) return rv32_is_store(at->op) ? bit(at->rs2) : variable_of(image, at);
  if (at->op == RV32_FENCE || at->op == RV32_JAL || at->op == RV32_LI) return 0;
  if (at->op == RV32_ECALL) return bit(RV32_A0) | bit(RV32_A0 + 1);
  return bit(at->rs1) | (RV32_IS_BRANCH(at->op) || at->op >= RV32_ADD ? bit(at->rs2) : 0);
}

static uint64_t output_of(const rv32_image *image, const rv32_instruction *at) {
  if (rv32_is_store(at->op)) return variable_of(image, at);
  if (at->op == RV32_FENCE || at->op == RV32_JAL || RV32_IS_BRANCH(at->op)) return 0;
  return bit(at->op == RV32_ECALL ? RV32_A0 : at->rd);
}

/* The instructions that may run after a load, which is the first. */
typedef struct path {
  const rv32_image *image;
  const rv32_instruction *steps[UNOPTIMISED_LOOP];
  uint32_t count;
} path;

static bool is_like(const rv32_instruction *at, const rv32_instruction *load) {
  return at->op == load->op && at->rs1 == load->rs1 && at->imm == load->imm;
}

/* Whether the loop that the path's steps form from `start` on only polls. The loop has the load, or
   a copy of it if the compiler has peeled the first round. If it carries nothing from one round to
   the next, it can end only when another processor changes memory. */
static bool only_polls(const path *p, uint32_t start) {
  uint64_t inputs = 0, written = 0;
  uint32_t top = start, length = p->count - start;
  bool loads = start == 0;
  for (uint32_t i = 1; i < p->count; i++) {
    if (i >= start && p->steps[i] < p->steps[top]) top = i;
    loads |= i >= start && is_like(p->steps[i], p->steps[0]) && p->steps[0]->op != RV32_ECALL &&
             !(written & inputs_of(p->image, p->steps[0]));
    written |= output_of(p->image, p->steps[i]);
  }
  written = 0;
  for (uint32_t i = 0; i < length; i++) {
    const rv32_instruction *at = p->steps[start + (top - start + i) % length];
    inputs |= inputs_of(p->image, at) & ~written;
    written |= output_of(p->image, at);
  }
  return loads && !(inputs & written);
}

static bool has_effect(const path *p, const rv32_instruction *at) {
  if (at->op == RV32_ECALL) return !is_like(at, p->steps[0]);
  if (rv32_is_store(at->op)) return !variable_of(p->image, at);
  return at->op == RV32_JALR || (at->op == RV32_JAL && at->rd != RV32_SINK);
}

// NOLINTNEXTLINE(misc-no-recursion): at most UNOPTIMISED_LOOP deep
static bool leads_to_polling(path *p, const rv32_instruction *at) {
  const rv32_image *image = p->image;
  uint32_t longest = is_unoptimised(image) ? UNOPTIMISED_LOOP : SHORT_LOOP;
  if (at >= image->instructions + image->instruction_count) return false;
  for (uint32_t i = 0; i < p->count; i++)
    if (p->steps[i] == at) return only_polls(p, i);
  if (p->count == longest || (p->count > 0 && has_effect(p, at))) return false;
  p->steps[p->count++] = at;
  bool jumps = at->op == RV32_JAL;
  bool polls = ((jumps || RV32_IS_BRANCH(at->op)) && leads_to_polling(p, at + at->imm)) ||
               (!jumps && leads_to_polling(p, at + 1));
  p->count--;
  return polls;
}

bool rv32_is_in_polling_loop(const sim_kernel *kernel) {
  const rv32_image *image = rv32_image_of(kernel);
  return leads_to_polling(&(path){image}, image->instructions + kernel->site);
}
