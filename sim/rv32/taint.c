#include "sim/rv32/taint.h"

#include <string.h>

#include "sim/api/catalogue.h"
#include "sim/chip/fault.h"
#include "sim/chip/inquiry.h"

void rv32_set_taint(rv32_taint *taint, uint32_t reg, uint32_t bits, sim_cause cause) {
  if (reg == RV32_SINK) return;
  if (bits) taint->causes[reg] = cause;
  taint->bits[reg] = bits;
  taint->registers = (taint->registers & ~(1U << reg)) | (uint32_t)(bits != 0) << reg;
}

/* Reports once: if the code is allowed, the value counts as defined from here on. */
static sim_step decides(sim_kernel *kernel, uint32_t reg, const char *what) {
  rv32_taint *taint = &rv32_hart_of(kernel)->taint;
  if (!taint->bits[reg]) return SIM_OK;
  rv32_set_taint(taint, reg, 0, taint->causes[reg]);
  return sim_use_undefined(kernel, taint->causes[reg], what);
}

static sim_step access_ram(sim_kernel *kernel, uint32_t address, uint32_t bytes, bool stores,
                           sim_cause *cause) {
  uint32_t *carried = &kernel->undefined.carried;
  if (*carried) SIM_TRY(sim_follow_ram(kernel));
  uint8_t *bits = sim_undefined_in_ram(kernel, address);
  if (bits && stores) memcpy(bits, carried, bytes);
  else if (bits) memcpy(carried, bits, bytes);
  if (*carried && stores) *sim_cause_in_ram(kernel, address) = *cause;
  else if (*carried) *cause = *sim_cause_in_ram(kernel, address);
  return SIM_OK;
}

static sim_step watch_access(sim_kernel *kernel, const rv32_instruction *at) {
  rv32_hart *hart = rv32_hart_of(kernel);
  rv32_taint *taint = &hart->taint;
  SIM_TRY(decides(kernel, at->rs1, "an address"));
  uint32_t address = hart->x[at->rs1] + (uint32_t)at->imm, bytes = rv32_width_of(at->op);
  bool stores = rv32_is_store(at->op);
  kernel->undefined.carried = stores ? taint->bits[at->rs2] : 0;
  sim_cause cause = stores ? taint->causes[at->rs2] : (sim_cause){SIM_FROM_MEMORY};
  if (address % bytes != 0 || !rv32_memory_at(kernel, address, bytes)) {
    if (stores) SIM_TRY(decides(kernel, at->rs2, "what a register holds"));
    kernel->undefined.carried = 0;
  } else if (address >= SIM_RAM_BASE) {
    SIM_TRY(access_ram(kernel, address, bytes, stores, &cause));
  } else {
    if (kernel->undefined.carried << (32 - 8 * bytes)) SIM_TRY(sim_store_undefined(kernel, cause));
    SIM_OBSERVE(kernel, stores ? SIM_EVENT_STORE : SIM_EVENT_LOAD,
                .access = {address, bytes, stores ? hart->x[at->rs2] : 0});
    /* The hart will store the same again. */
    if (kernel->asked.effect && stores)
      memcpy(kernel->core->l1 + address, &hart->x[at->rs2], bytes);
    SIM_TRY(sim_tell_effect(kernel));
  }
  if (!stores)
    rv32_set_taint(taint, at->rd, rv32_extend_load(at->op, kernel->undefined.carried), cause);
  return SIM_OK;
}

typedef struct operand {
  uint32_t value, undefined;
} operand;

static uint32_t all_if(uint32_t bits) { return bits ? UINT32_MAX : 0; }

/* A carry moves only upwards. */
static uint32_t upwards(uint32_t bits) { return bits | (0 - bits); }

/* Defined bits alone can settle a comparison. */
static bool equality_is_open(operand a, operand b) {
  uint32_t undefined = a.undefined | b.undefined;
  return undefined && ((a.value ^ b.value) & ~undefined) == 0;
}

static bool order_is_open(operand a, operand b, bool is_signed) {
  uint32_t bias = is_signed ? 1U << 31 : 0, x = a.value ^ bias, y = b.value ^ bias;
  return ((x & ~a.undefined) < (y | b.undefined)) != ((x | a.undefined) < (y & ~b.undefined));
}

static uint32_t result_taint(rv32_op op, operand a, operand b) {
  uint32_t either = a.undefined | b.undefined, shift = b.value & 31;
  uint32_t by_shift = all_if(b.undefined & 31);
  // clang-format off
  switch (op) {
  case RV32_XOR: case RV32_XORI: return either;
  case RV32_AND: case RV32_ANDI: return either & (a.value | a.undefined) & (b.value | b.undefined);
  case RV32_OR: case RV32_ORI: return either & (~a.value | a.undefined) & (~b.value | b.undefined);
  case RV32_SLL: case RV32_SLLI: return by_shift | a.undefined << shift;
  case RV32_SRL: case RV32_SRLI: return by_shift | a.undefined >> shift;
  case RV32_SRA: case RV32_SRAI: return by_shift | (uint32_t)((int32_t)a.undefined >> shift);
  case RV32_SLT: case RV32_SLTI: return order_is_open(a, b, true);
  case RV32_SLTU: case RV32_SLTIU: return order_is_open(a, b, false);
  case RV32_ADD: case RV32_ADDI: case RV32_SUB: case RV32_MUL: return upwards(either);
  default: return all_if(either);
  }
  // clang-format on
}

sim_step rv32_watch(sim_kernel *kernel, const rv32_instruction *at) {
  rv32_op op = at->op;
  if (RV32_IS_ACCESS(op)) return watch_access(kernel, at);
  rv32_taint *taint = &rv32_hart_of(kernel)->taint;
  operand a = {rv32_hart_of(kernel)->x[at->rs1], taint->bits[at->rs1]};
  operand b = {rv32_hart_of(kernel)->x[at->rs2], taint->bits[at->rs2]};
  if (RV32_IS_BRANCH(op)) {
    bool open = op <= RV32_BNE ? equality_is_open(a, b) : order_is_open(a, b, op <= RV32_BGE);
    return open ? decides(kernel, a.undefined ? at->rs1 : at->rs2, "a branch") : SIM_OK;
  }
  if (op == RV32_JALR) SIM_TRY(decides(kernel, at->rs1, "a jump"));
  if (op >= RV32_ADDI && op <= RV32_SRAI) b = (operand){(uint32_t)at->imm, 0};
  sim_cause cause = taint->causes[a.undefined ? at->rs1 : at->rs2];
  if (op >= RV32_ADDI) rv32_set_taint(taint, at->rd, result_taint(op, a, b), cause);
  else if (op >= RV32_LI && op <= RV32_JALR) rv32_set_taint(taint, at->rd, 0, cause);
  return SIM_OK;
}

/* An element is only moved, and a pure call passes its operands' taint on to its result. Any other
   argument is an address, a count or the like. */
__attribute__((noinline)) static sim_step
check_arguments(sim_kernel *kernel, const sim_primitive *primitive, const sim_cause **passed_on) {
  rv32_taint *taint = &rv32_hart_of(kernel)->taint;
  uint32_t reg = RV32_A0 + ((primitive->receivers & ~(unsigned)SIM_ARG_MATH) != 0);
  for (uint32_t i = 0; i < primitive->parameter_count; i++) {
    const sim_parameter *parameter = &primitive->parameters[i];
    for (uint32_t end = reg + parameter->words; reg < end; reg++) {
      if (parameter->type == SIM_TYPE_ELEMENT) kernel->undefined.carried = taint->bits[reg];
      else if (!primitive->is_pure) SIM_TRY(decides(kernel, reg, "an argument of this call"));
      else if (taint->bits[reg]) *passed_on = &taint->causes[reg];
    }
  }
  return SIM_OK;
}

sim_step rv32_watch_call(sim_kernel *kernel, const sim_primitive *primitive) {
  rv32_taint *taint = &rv32_hart_of(kernel)->taint;
  const sim_cause *passed_on = NULL;
  kernel->undefined.carried = 0;
  if (taint->registers) {
    /* Only for a finding: a cancelled call must not look as if it had begun to wait. */
    const sim_primitive *waiting_in = kernel->primitive;
    kernel->primitive = primitive;
    SIM_TRY(check_arguments(kernel, primitive, &passed_on));
    kernel->primitive = waiting_in;
  }
  sim_cause cause = passed_on ? *passed_on : (sim_cause){SIM_FROM_MEMORY};
  /* A missing argument has no value to work on. */
  if (cause.kind == SIM_FROM_MEMORY)
    SIM_TRY(sim_call(kernel, primitive, &rv32_hart_of(kernel)->x[RV32_A0]));
  if (taint->registers | kernel->undefined.carried)
    for (uint32_t i = 0; i < primitive->result.words; i++)
      rv32_set_taint(taint, RV32_A0 + i, passed_on ? UINT32_MAX : kernel->undefined.carried, cause);
  return sim_tell_effect(kernel);
}
