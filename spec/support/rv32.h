/* Raw RV32IM code for tests: its encodings, and a kernel that runs it without a device. */
#pragma once

#include "sim/rv32/native.h"
#include "spec/support/check.h"

enum { LOAD = 0x03, OP_IMM = 0x13, AUIPC = 0x17, STORE = 0x23, OP = 0x33, LUI = 0x37 };
enum { BRANCH = 0x63, JALR = 0x67, JAL = 0x6F, ECALL = 0x73, RETURN = 0x8067 };

/* `top12` is an immediate, or has rs2 in its low five bits. */
static inline uint32_t encode(uint32_t top12, uint32_t rs1, uint32_t funct3, uint32_t rd,
                              uint32_t opcode) {
  return top12 << 20 | rs1 << 15 | funct3 << 12 | rd << 7 | opcode;
}

/* These two instructions, in this order, put a value in a register. */
static inline uint32_t set_upper(uint32_t rd, uint32_t value) {
  return ((value + 0x800) & ~0xFFFU) | rd << 7 | LUI;
}
static inline uint32_t add_lower(uint32_t rd, uint32_t value) {
  return encode(value, rd, 0, rd, OP_IMM);
}

/* Only one such kernel may exist at a time. */
static inline sim_kernel lone_kernel(const uint32_t *code, uint32_t length, bool native) {
  static uint8_t l1[SIM_ZEROS_BASE];
  static sim_core core = {.l1 = l1};
  static sim_launch launch;
  static sim_chip chip = {.arch = sim_archs, .launch = &launch};
  static sim_kernel_config config;
  const char *file = "test";
  launch.settings.native = native;
  CHECK_OK(rv32_image_create(&(rv32_source){code, length, .files = &file, .file_count = 1},
                             &config.code, &(sim_error){0}));
  return (sim_kernel){.chip = &chip, .core = &core, .config = &config};
}

static inline void drop_lone_kernel(sim_kernel *kernel) {
  kernel->drop_kept(kernel->kept);
  sim_code_release(kernel->config->code);
}
