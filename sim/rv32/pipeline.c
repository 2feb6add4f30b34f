#include "sim/rv32/pipeline.h"

#include "sim/tables/pipeline.h"

static bool uses(const rv32_instruction *at, uint32_t reg) {
  if (at->op == RV32_ECALL) return reg >= RV32_A0;
  if (at->op == RV32_LI || at->op == RV32_JAL || at->op == RV32_FENCE) return false;
  return at->rs1 == reg || (at->rs2 == reg && rv32_has_two_sources(at->op));
}

/* The wait is counted now, though it comes at the first use. Loads before that share it. */
static uint32_t load_stall(sim_pace *pace, const rv32_instruction *load, uint64_t steps,
                           uint32_t latency) {
  uint32_t use = 1;
  while (use < latency && load[use].op != RV32_BAD_JUMP && !uses(load + use, load->rd)) use++;
  uint32_t stall = latency - use, shared = steps < pace->load_used_at ? pace->load_stall : 0;
  if (stall <= shared) return 0;
  if (shared == 0) pace->load_used_at = steps + use;
  pace->load_stall = stall;
  return stall - shared;
}

static uint32_t store_stall(sim_pace *pace, uint64_t steps) {
  uint64_t now = steps + pace->stalls, start = sim_max(now, pace->next_store);
  pace->next_store = start + SIM_L1_STORE_CYCLES;
  return (uint32_t)(start - now);
}

static uint32_t divide_cycles(rv32_op op, uint32_t a, uint32_t b) {
  bool is_signed = op == RV32_DIV || op == RV32_REM;
  if (b <= 1 || (is_signed && a == 1U << 31 && b == UINT32_MAX)) return SIM_TRIVIAL_DIVIDE_CYCLES;
  uint32_t size = is_signed && (int32_t)a < 0 ? 0 - a : a;
  return (uint32_t)sim_max(SIM_LEAST_DIVIDE_CYCLES, 33 - (uint32_t)__builtin_clz(size | 1));
}

static void end_idling(sim_pace *pace, uint64_t steps) {
  pace->idles = false;
  pace->idled_until = steps + pace->stalls;
}

static bool is_in_poll(const sim_pace *pace, sim_site site) {
  return site >= pace->loop_start && site < pace->loop_end;
}

/* Ends idling after JOINED straight instructions, by when a polling loop's exits have merged. */
void rv32_go_on_idly(sim_kernel *kernel, const rv32_instruction *at, uint64_t steps) {
  enum { JOINED = 12 };
  const rv32_instruction *code = rv32_image_of(kernel)->instructions, *start = at;
  if (is_in_poll(&kernel->pace, (sim_site)(at - code))) return;
  kernel->pace.has_left = true;
  while (start > code && !RV32_IS_BRANCH(start[-1].op) &&
         (start[-1].op < RV32_JAL || start[-1].op > RV32_ECALL))
    start--;
  uint64_t straight = (uint64_t)(at - start);
  if (straight > JOINED)
    end_idling(&kernel->pace,
               sim_max(steps - sim_min(steps, straight - JOINED), kernel->pace.looked_at));
}

/* Ends idling once another loop goes round twice, by when a polling loop's exits have merged. */
static void jump_back_idly(sim_pace *pace, sim_site site, uint64_t steps) {
  if (is_in_poll(pace, site)) return;
  bool repeats = pace->jump_count == SIM_COUNT(pace->jumps);
  for (uint32_t i = 0; i < pace->jump_count; i++) repeats |= pace->jumps[i] == site;
  if (repeats) end_idling(pace, steps);
  else pace->jumps[pace->jump_count++] = site;
}

void rv32_price(sim_kernel *kernel, const rv32_instruction *at, uint64_t steps) {
  sim_pace *pace = &kernel->pace;
  const uint32_t *x = rv32_hart_of(kernel)->x;
  rv32_op op = at->op;
  if (pace->idles) rv32_go_on_idly(kernel, at, steps);
  if (op == RV32_JAL || op == RV32_JALR || RV32_IS_BRANCH(op)) {
    if (op == RV32_BGEU && at->rd == RV32_ONLY_HERE) pace->stalls--;
    if (RV32_IS_BRANCH(op) && !rv32_is_taken(op, x[at->rs1], x[at->rs2])) return;
    pace->stalls += SIM_JUMP_CYCLES - 1;
    if (pace->idles && op != RV32_JALR && at->imm <= 0)
      jump_back_idly(pace, (sim_site)(at - rv32_image_of(kernel)->instructions), steps);
  } else if (RV32_IS_ACCESS(op)) {
    bool in_ram = rv32_is_ram(x[at->rs1] + (uint32_t)at->imm);
    if (op < RV32_SB)
      pace->stalls +=
          load_stall(pace, at, steps, in_ram ? SIM_RAM_LOAD_CYCLES : SIM_L1_LOAD_CYCLES);
    else if (!in_ram) pace->stalls += store_stall(pace, steps);
  } else if (op >= RV32_DIV && op <= RV32_REMU) {
    pace->stalls += divide_cycles(op, x[at->rs1], x[at->rs2]) - 1;
  } else if (op >= RV32_MUL && op < RV32_DIV) {
    pace->stalls += SIM_MULTIPLY_CYCLES - 1;
  }
}

void rv32_price_routine(sim_kernel *kernel, const sim_primitive *routine) {
  if (kernel->pace.idles) end_idling(&kernel->pace, kernel->steps);
  kernel->pace.stalls += routine->cycles;
}
