#include "sim/rv32/hart.h"

#include <stdlib.h>
#include <string.h>

#include "sim/chip/fault.h"
#include "sim/chip/inquiry.h"
#include "sim/chip/l1.h"
#include "sim/chip/registers.h"
#include "sim/rv32/image.h"
#include "sim/rv32/inputs.h"
#include "sim/rv32/leader.h"
#include "sim/rv32/native.h"
#include "sim/rv32/pipeline.h"
#include "sim/rv32/taint.h"

static void drop_hart(void *kept) {
  rv32_hart *hart = kept;
  rv32_team_drop(hart->team);
  rv32_translation_release(hart->native.translation);
  sim_unmap(hart->ram, SIM_RAM_BYTES);
  free(hart);
}

sim_step rv32_hart_start(sim_kernel *kernel) {
  const rv32_image *image = rv32_image_of(kernel);
  kernel->site = kernel->deepest = image->entry;
  if (!kernel->kept) kernel->kept = calloc(1, sizeof(rv32_hart));
  kernel->drop_kept = drop_hart;
  rv32_hart *hart = rv32_hart_of(kernel);
  if (hart && !hart->ram) hart->ram = sim_map(SIM_RAM_BYTES);
  if (!hart || !hart->ram)
    return sim_fail(kernel, TANTO_OUT_OF_MEMORY, "no host memory for the stack");
  hart->stack_bytes = image->stack_bytes;
  hart->ram_bytes = image->stack_bytes + image->data_bytes;
  memcpy(hart->ram + image->stack_bytes, image->data, image->data_bytes);
  memset(hart->x, 0, sizeof hart->x);
  if (hart->taint.registers) hart->taint = (rv32_taint){0};
  hart->depth = 0;
  hart->has_led = hart->has_begun = false;
  hart->inputs = NULL;
  kernel->sizes = image->sizes;
  hart->x[RV32_RA] = RV32_EXIT_ADDRESS;
  hart->x[RV32_SP] = SIM_RAM_BASE + image->stack_bytes;
  hart->x[RV32_A0] = sim_args_address(kernel->kind);
  return SIM_OK;
}

size_t rv32_hart_callers(const sim_kernel *kernel, sim_place *places, size_t most) {
  const rv32_hart *hart = rv32_hart_of(kernel);
  size_t count = sim_min(hart->depth, sim_min(RV32_CALLS_KEPT, most));
  for (size_t i = 0; i < count; i++)
    places[i] = sim_locate(kernel, hart->calls[(hart->depth - 1 - i) % RV32_CALLS_KEPT]);
  return count;
}

uint8_t *rv32_memory_at(const sim_kernel *kernel, uint32_t address, uint32_t bytes) {
  const rv32_hart *hart = rv32_hart_of(kernel);
  uint32_t in_ram = address - SIM_RAM_BASE;
  if ((uint64_t)in_ram + bytes <= hart->ram_bytes) return hart->ram + in_ram;
  if (address < SIM_ZEROS_BASE && bytes > 0) return NULL;
  if ((uint64_t)address + bytes <= kernel->chip->arch->l1_bytes) return kernel->core->l1 + address;
  return NULL;
}

static sim_step check_stack(sim_kernel *kernel) {
  if (rv32_hart_of(kernel)->x[RV32_SP] >= SIM_RAM_BASE) return SIM_OK;
  return sim_fail(kernel, TANTO_OUT_OF_BOUNDS,
                  "the stack overflowed its %u bytes: look for deep recursion or a large array",
                  rv32_hart_of(kernel)->stack_bytes);
}

sim_step rv32_hart_reach(sim_kernel *kernel, uint32_t address, uint32_t bytes, uint8_t **out) {
  *out = rv32_memory_at(kernel, bytes > 0 ? address : 0, bytes);
  if (*out) return SIM_OK;
  SIM_TRY(check_stack(kernel));
  return sim_fail(kernel, TANTO_OUT_OF_BOUNDS,
                  "%u byte%s at 0x%x would be neither in L1 nor in the kernel's own memory", bytes,
                  sim_plural(bytes), address);
}

/* The chip has memory below the zeroes too, and ignores the low bits of an address. */
static sim_step check_odd_address(sim_kernel *kernel, uint32_t *address, uint32_t bytes) {
  if (*address % bytes != 0)
    SIM_TRY(sim_find(kernel, TANTO_MISALIGNED,
                     "a %u-byte access at 0x%x is not aligned to its size", bytes, *address));
  *address -= *address % bytes;
  if (sim_is_register(kernel, *address) || rv32_memory_at(kernel, *address, bytes)) return SIM_OK;
  SIM_TRY(check_stack(kernel));
  if (*address < SIM_ZEROS_BASE)
    return sim_find(kernel, TANTO_OUT_OF_BOUNDS,
                    "address 0x%x is in the firmware's part of L1: is the pointer null?", *address);
  return sim_fail(kernel, TANTO_OUT_OF_BOUNDS,
                  "address 0x%x is neither in L1 nor in the kernel's own memory", *address);
}

static sim_step store_oddly(sim_kernel *kernel, uint32_t address, uint32_t bytes, uint32_t value) {
  if (sim_is_register(kernel, address)) return sim_register_store(kernel, address, bytes, value);
  if (address < SIM_RAM_BASE) return sim_l1_store(kernel, address, bytes, value);
  memcpy(rv32_memory_at(kernel, address, bytes), &value, bytes);
  return SIM_OK;
}

static sim_step load_oddly(sim_kernel *kernel, uint32_t address, uint32_t bytes, uint32_t *value) {
  if (sim_is_register(kernel, address)) return sim_register_load(kernel, address, bytes, value);
  if (address < SIM_RAM_BASE) return sim_l1_load(kernel, address, bytes, value);
  memcpy(value, rv32_memory_at(kernel, address, bytes), bytes);
  return SIM_OK;
}

/* The slow path of a load or a store: misaligned, out of bounds, or to a register. */
__attribute__((cold, noinline)) static sim_step
access_oddly(sim_kernel *kernel, const rv32_instruction *at, uint32_t bytes) {
  rv32_hart *hart = rv32_hart_of(kernel);
  uint32_t address = hart->x[at->rs1] + (uint32_t)at->imm, value = 0;
  bool stores = rv32_is_store(at->op);
  if (!stores && address / 4 == SIM_NO_ARGUMENT / 4 &&
      kernel->undefined.asked.kind != SIM_FROM_MEMORY) {
    rv32_set_taint(&hart->taint, at->rd, UINT32_MAX, kernel->undefined.asked);
  } else {
    SIM_TRY(check_odd_address(kernel, &address, bytes));
    if (stores) return store_oddly(kernel, address, bytes, hart->x[at->rs2]);
    SIM_TRY(load_oddly(kernel, address, bytes, &value));
  }
  hart->x[at->rd] = rv32_extend_load(at->op, value);
  return SIM_OK;
}

static inline uint32_t move_stack(sim_kernel *kernel, uint32_t to, sim_site site) {
  uint32_t top = SIM_RAM_BASE + rv32_hart_of(kernel)->stack_bytes;
  if (to < top - kernel->sizes.stack_bytes && to >= SIM_RAM_BASE) {
    kernel->sizes.stack_bytes = top - to;
    kernel->deepest = site;
  }
  return to;
}

static inline uint8_t *checked_pointer(sim_kernel *kernel, uint32_t address, uint32_t bytes) {
  if (address % bytes != 0) return NULL;
  if (address < SIM_RAM_BASE) kernel->polled = true;
  return rv32_memory_at(kernel, address, bytes);
}

/* Division never traps: by zero it gives all ones, and its one overflow gives the dividend. */
static inline uint32_t divide(uint32_t a, uint32_t b) {
  return b == 0 ? UINT32_MAX : b == UINT32_MAX ? 0 - a : (uint32_t)((int32_t)a / (int32_t)b);
}

static inline uint32_t remainder_of(uint32_t a, uint32_t b) {
  return b == 0 ? a : b == UINT32_MAX ? 0 : (uint32_t)((int32_t)a % (int32_t)b);
}

static inline uint32_t high_word(int64_t product) { return (uint32_t)((uint64_t)product >> 32); }

static inline void note_jump(rv32_hart *hart, const rv32_instruction *jump, sim_site site) {
  if (jump->rd == RV32_RA) hart->calls[hart->depth++ % RV32_CALLS_KEPT] = site;
  else if (rv32_is_return(jump) && hart->depth > 0) hart->depth--;
}

static inline sim_site caller_of(const rv32_hart *hart) {
  return hart->depth > 0 ? hart->calls[(hart->depth - 1) % RV32_CALLS_KEPT] : 0;
}

#define A x[at->rs1]
#define B x[at->rs2]
#define IMM ((uint32_t)at->imm)
#define SIGNED(value) ((int32_t)(value))
#define DISPATCH() goto *handlers[at->op]
#define NEXT() goto *handlers[(++at)->op]
#define SET(value)               \
  x[at->rd] = (uint32_t)(value); \
  NEXT()

#define MOVE() (x[at->rd] = A + IMM, at++)

/* Instructions are counted, and fuel is checked, only where a straight run of them ends. Translated
   code checks its fuel only at backward jumps, so an unobserved interpreter does the same. */
#define JUMP(target)                                                                \
  do {                                                                              \
    const rv32_instruction *to = (target);                                          \
    spent += (uint64_t)(at - run) + 1;                                              \
    jumped_from = at;                                                               \
    at = run = to;                                                                  \
    if (spent >= fuel && at->op != RV32_BAD_JUMP && (watched || at <= jumped_from)) \
      goto preempted;                                                               \
    DISPATCH();                                                                     \
  } while (0)
#define BRANCH(condition)            \
  if (condition) JUMP(at + at->imm); \
  NEXT()
#define ACCESS(type)                                       \
  width = sizeof(type);                                    \
  memory = checked_pointer(kernel, A + IMM, sizeof(type)); \
  if (!memory) goto not_memory
#define LOAD(type) \
  ACCESS(type);    \
  SET(__atomic_load_n((type *)memory, __ATOMIC_ACQUIRE))
#define STORE(type)                                            \
  ACCESS(type);                                                \
  __atomic_store_n((type *)memory, (type)B, __ATOMIC_RELEASE); \
  NEXT()
#define HERE() ((sim_site)(at - code))
#define LINK() (RV32_CODE_BASE + 4 * (HERE() + 1))
/* Makes the kernel's place and its count of steps current. */
#define CATCH_UP()                    \
  do {                                \
    kernel->site = HERE();            \
    kernel->caller = caller_of(hart); \
    spent += (uint64_t)(at - run);    \
    kernel->steps += spent;           \
    fuel -= sim_min(fuel, spent);     \
    spent = 0;                        \
    run = at;                         \
  } while (0)
#define HANDLER(name, form) &&name,
#define WATCH_ALL(name, form) RV32_##name == RV32_BAD_JUMP ? &&name : &&watch,
#define WATCH_MEMORY(name, form) \
  RV32_IS_ACCESS(RV32_##name) ? &&watch_access : RV32_##name == RV32_ECALL ? &&watch : &&name,
#define WATCH_STALLS(name, form) RV32_MAY_STALL(RV32_##name) ? &&price : WATCH_MEMORY(name, form)
/* An observer sees every access to L1. Only while a register is undefined must it see the rest. */
#define WATCHED_OPS()                                    \
  (hart->taint.registers || hart->has_led ? watch_all    \
   : kernel->pace.is_kept                 ? watch_stalls \
                                          : watch_memory)
#define WATCH_LINE(name, form) &&watch_line,
#define TAKE_NOTES(name, form) &&take_notes,
#define WATCHING() (sim_asked_lines(kernel) ? watch_lines : WATCHED_OPS())

// clang-format off
sim_step rv32_hart_resume(sim_kernel *kernel, uint64_t fuel) {
  static const void *const plain[] = {RV32_OPS(HANDLER)};
  static const void *const watch_memory[] = {RV32_OPS(WATCH_MEMORY)};
  static const void *const watch_stalls[] = {RV32_OPS(WATCH_STALLS)};
  static const void *const watch_all[] = {RV32_OPS(WATCH_ALL)};
  static const void *const watch_lines[] = {RV32_OPS(WATCH_LINE)};
  static const void *const noting[] = {RV32_OPS(TAKE_NOTES)};
  rv32_hart *const hart = rv32_hart_of(kernel);
  const rv32_image *image = rv32_image_of(kernel);
  const bool in_team = kernel->thread || image->threads[SIM_UNPACK];
  const bool watched = in_team || SIM_OBSERVED(kernel) || kernel->noc.late || hart->taint.registers || kernel->undefined.ram || hart->inputs;
  const void *const *handlers = watched ? WATCHING() : rv32_may_go_native(kernel) ? noting : plain;
  const rv32_instruction *const code = handlers == plain ? image->fused : image->instructions;
  const rv32_instruction *at = code + kernel->site, *run = at, *jumped_from = at;
  uint32_t *const x = hart->x;
  uint64_t spent = 0;
  uint8_t *memory;
  uint32_t width;
  sim_step step;
  if (handlers == noting) rv32_take_translation(kernel);
  if (handlers == watch_lines && hart->has_begun) goto *WATCHED_OPS()[at->op];
  DISPATCH();

LI:     SET(IMM);
ADDI:   SET(A + IMM);
SLTI:   SET(SIGNED(A) < at->imm);
SLTIU:  SET(A < IMM);
XORI:   SET(A ^ IMM);
ORI:    SET(A | IMM);
ANDI:   SET(A & IMM);
SLLI:   SET(A << (IMM & 31));
SRLI:   SET(A >> (IMM & 31));
SRAI:   SET(SIGNED(A) >> (IMM & 31));
ADD:    SET(A + B);
SUB:    SET(A - B);
SLT:    SET(SIGNED(A) < SIGNED(B));
SLTU:   SET(A < B);
XOR:    SET(A ^ B);
OR:     SET(A | B);
AND:    SET(A & B);
SLL:    SET(A << (B & 31));
SRL:    SET(A >> (B & 31));
SRA:    SET(SIGNED(A) >> (B & 31));
MUL:    SET(A * B);
MULH:   SET(high_word((int64_t)SIGNED(A) * SIGNED(B)));
MULHSU: SET(high_word((int64_t)SIGNED(A) * (int64_t)B));
MULHU:  SET((uint64_t)A * B >> 32);
DIV:    SET(divide(A, B));
DIVU:   SET(B == 0 ? UINT32_MAX : A / B);
REM:    SET(remainder_of(A, B));
REMU:   SET(B == 0 ? A : A % B);
LB:     LOAD(int8_t);
LH:     LOAD(int16_t);
LW:     LOAD(uint32_t);
LBU:    LOAD(uint8_t);
LHU:    LOAD(uint16_t);
SB:     STORE(uint8_t);
SH:     STORE(uint16_t);
SW:     STORE(uint32_t);
BEQ:    BRANCH(A == B);
BNE:    BRANCH(A != B);
BLT:    BRANCH(SIGNED(A) < SIGNED(B));
BGE:    BRANCH(SIGNED(A) >= SIGNED(B));
BLTU:   BRANCH(A < B);
BGEU:   BRANCH(A >= B);
FENCE:  NEXT();
ADDI_SP: SET(move_stack(kernel, A + IMM, HERE()));
ADD_SP: SET(move_stack(kernel, A + B, HERE()));
SUB_SP: SET(move_stack(kernel, A - B, HERE()));
  // clang-format on

JAL:
  note_jump(hart, at, HERE());
  x[at->rd] = LINK();
  JUMP(at + at->imm);

JALR : {
  uint32_t address = (A + IMM) & ~1U;
  uint32_t index = (address - RV32_CODE_BASE) / 4;
  if (address == RV32_EXIT_ADDRESS) {
    spent++;
    step = SIM_RETURNED;
    goto paused;
  }
  note_jump(hart, at, HERE());
  x[at->rd] = LINK();
  JUMP(code +
       (address % 4 == 0 ? sim_min(index, image->instruction_count) : image->instruction_count));
}

  // clang-format off
CALL8:  MOVE();
CALL7:  MOVE();
CALL6:  MOVE();
CALL5:  MOVE();
CALL4:  MOVE();
CALL3:  MOVE();
CALL2:  MOVE();
CALL1:  MOVE();
  // clang-format on
ECALL:
  step = rv32_call(kernel, HERE());
called:
  if (step != SIM_OK) goto paused;
  if (!rv32_needs_watch(kernel)) NEXT();
  at++; /* to go on under watch */
  goto preempted;

take_notes : {
  bool is_entry = at == run && (jumped_from == at || jumped_from->op == RV32_JALR);
  if (rv32_can_enter(hart, HERE())) {
    uint64_t with_native = spent + (uint64_t)(at - run);
    at = run = code + rv32_run_native(kernel, HERE(), &with_native, fuel);
    spent = with_native;
    if (at->op == RV32_BAD_JUMP) jumped_from = at - 1;
    step = hart->native.step;
    if (hart->native.has_called) goto called;
    is_entry = false;
  }
  rv32_take_notes(kernel, HERE(), is_entry);
  goto *plain[at->op];
}

watch_line:
  if (image->marks[HERE()].line_bit & sim_asked_lines(kernel)) {
    CATCH_UP();
    step = sim_tell_line(kernel, image->marks[HERE()].is_first);
    if (step != SIM_OK) goto paused;
  }
  if (rv32_is_return(at) && sim_asked_all_lines(kernel) && rv32_place_of(image, HERE()).line > 0) {
    CATCH_UP();
    sim_tell_leave(kernel);
  }
  goto *WATCHED_OPS()[at->op];

watch_access: /* the kernel's own memory seldom matters */
  if (rv32_is_ram(A + IMM) && !kernel->undefined.ram && !hart->inputs) goto price;
watch:
  CATCH_UP();
  if (kernel->pace.idles) rv32_go_on_idly(kernel, at, kernel->steps);
  if (hart->inputs) rv32_note(kernel, at);
  if (in_team) { /* follower.c makes a follower's calls and accesses */
    step = kernel->thread ? SIM_BLOCKED : rv32_lead(kernel, at);
    if (step != SIM_OK) goto paused;
  }
  if (at->op == RV32_ECALL && sim_primitive_at(x[RV32_T0])) {
    const sim_primitive *primitive = sim_primitive_at(x[RV32_T0]);
    step = rv32_watch_call(kernel, primitive);
    if (step != SIM_OK) goto paused;
    if (primitive->cycles) rv32_price_routine(kernel, primitive);
    handlers = WATCHING();
    JUMP(at + 1); /* so that a schedule can switch kernels after any primitive */
  }
  step = rv32_watch(kernel, at);
  if (step != SIM_OK) goto paused;
  handlers = WATCHING();
price:
  if (kernel->pace.is_kept) rv32_price(kernel, at, kernel->steps + spent + (uint64_t)(at - run));
  goto *plain[at->op];

ILLEGAL:
  kernel->site = HERE();
  return sim_fail(kernel, TANTO_ILLEGAL_INSTRUCTION, "0x%08x is not an RV32IM instruction", IMM);

BAD_JUMP:
  kernel->site = (sim_site)((at == run ? jumped_from : at - 1) - code);
  return sim_fail(kernel, TANTO_ILLEGAL_INSTRUCTION, "execution left the kernel's code");

not_memory:
  CATCH_UP();
  SIM_TRY(access_oddly(kernel, at, width));
  if (!hart->taint.registers) NEXT();
  at++; /* to go on under watch */

preempted:
  step = SIM_PREEMPTED;
  hart->has_begun = false;
  goto left;
paused:
  hart->has_begun = true;
left:
  kernel->site = HERE();
  kernel->caller = caller_of(hart);
  kernel->steps += spent + (uint64_t)(at - run);
  return step;
}
