/* A hart is one RV32IM processor, and this is its interpreter. A hart sees its core's L1 at the
   chip's addresses, and a private RAM. The stack is the lower part of that RAM, so an overflow
   falls off its start. Code cannot be read or written. */
#pragma once

#include "sim/api/catalogue.h"
#include "sim/rv32/decode.h"

#define RV32_CODE_BASE 0x40000000U
#define RV32_STACK_BYTES 0x10000U
#define RV32_DATA_BASE (SIM_RAM_BASE + RV32_STACK_BYTES)
/* Unoptimised code gives each temporary a place of its own. Its data lies that much higher. */
#define RV32_LARGE_STACK_BYTES 0x80000U
#define RV32_MAX_DATA_BYTES (SIM_RAM_BYTES - RV32_LARGE_STACK_BYTES)
#define RV32_MAX_INSTRUCTIONS 0x100000U

/* At entry `ra` holds this, and a0 the L1 address of the arguments. */
#define RV32_EXIT_ADDRESS (RV32_CODE_BASE - 4)

/* An ecall has its call number in t0, and its words from a0 on. Only a0 and a1 change.
   Writes to x0 go to a 33rd register, which nothing reads. */
enum { RV32_RA = 1, RV32_SP = 2, RV32_T0 = 5, RV32_S0 = 8, RV32_A0 = 10, RV32_SINK = 32 };

enum { RV32_CALLS_KEPT = 64 };

/* Which bits of each register are undefined, and why. */
typedef struct rv32_taint {
  uint32_t registers; /* the set of those that have any */
  uint32_t bits[RV32_SINK + 1];
  sim_cause causes[RV32_SINK + 1];
} rv32_taint;

typedef struct rv32_hart {
  uint32_t x[RV32_SINK + 1];
  /* What translated code needs of the kernel, and gives back: see native.h. */
  struct rv32_native_run {
    struct rv32_translation *translation; /* a reference, or NULL; it may be an earlier image's */
    uint32_t heat;
    sim_kernel *kernel;
    uint8_t *l1; /* these two leave out the firmware's part */
    uint64_t l1_bytes;
    uint32_t lowest_stack;
    int64_t overrun;
    bool has_called;
    sim_step step; /* of that call */
  } native;
  uint32_t depth;
  uint8_t *ram;
  uint32_t ram_bytes, stack_bytes;
  struct rv32_team *team; /* see leader.h; NULL until a kernel has needed it */
  bool has_led;           /* its followers have not yet been told of its last instruction */
  bool has_begun;         /* the instruction at its site has begun, and will be retried */
  sim_inputs *inputs;     /* see inputs.h; mostly NULL */
  uint32_t own_stack_end; /* of the call whose inputs those are */
  /* A short kernel touches little of these, so they come last. */
  rv32_taint taint;
  sim_site calls[RV32_CALLS_KEPT]; /* a ring of the innermost call sites */
} rv32_hart;

/* For the image's sim_code_class. A site is an instruction's index, and serves as the pc. */
sim_step rv32_hart_start(sim_kernel *kernel);
sim_step rv32_hart_resume(sim_kernel *kernel, uint64_t fuel);
sim_step rv32_hart_reach(sim_kernel *kernel, uint32_t address, uint32_t bytes, uint8_t **out);
size_t rv32_hart_callers(const sim_kernel *kernel, sim_place *places, size_t most);

/* A kernel keeps its hart from launch to launch, since mapping its RAM takes long. */
static inline rv32_hart *rv32_hart_of(const sim_kernel *kernel) { return kernel->kept; }

static inline bool rv32_is_ram(uint32_t address) { return address - SIM_RAM_BASE < SIM_RAM_BYTES; }

/* The host's pointer to `bytes` of the kernel's L1 or RAM, or NULL. */
uint8_t *rv32_memory_at(const sim_kernel *kernel, uint32_t address, uint32_t bytes);

static inline bool rv32_is_return(const rv32_instruction *at) {
  return at->op == RV32_JALR && at->rs1 == RV32_RA && at->rd != RV32_RA;
}

/* Makes an ecall while no observer is attached. */
static inline sim_step rv32_call(sim_kernel *kernel, sim_site site) {
  uint32_t *x = rv32_hart_of(kernel)->x;
  const sim_primitive *primitive = sim_primitive_at(x[RV32_T0]);
  kernel->site = site;
  return primitive
             ? sim_call(kernel, primitive, &x[RV32_A0])
             : sim_fail(kernel, TANTO_ILLEGAL_INSTRUCTION, "there is no primitive %u", x[RV32_T0]);
}

/* Whether that call has attached an observer or begun to record inputs. */
static inline bool rv32_needs_watch(const sim_kernel *kernel) {
  return SIM_OBSERVED(kernel) || rv32_hart_of(kernel)->inputs;
}
