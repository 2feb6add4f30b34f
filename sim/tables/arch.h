/* The geometry of each chip, and sets of its cores. A core's index is y * grid_width + x. */
#pragma once

#include "sim/base/basics.h"

enum {
  SIM_MAX_CORES = 130,
  SIM_MAX_DRAM_BANKS = 12,
  SIM_MAX_CBS = 64,
  SIM_MAX_SEMAPHORES = 16,
  SIM_MAX_ARG_WORDS = 341,
  SIM_KERNEL_KINDS = 3,
  SIM_L1_ALIGN = 16, /* for all L1-to-L1 traffic, and for DRAM writes */
};

/* What the firmware keeps below `l1_base`. */
enum {
  SIM_ZEROS_BASE = 0x7E00, /* Metal kernels clear memory by reading from here */
  SIM_ZEROS_BYTES = 512,
  SIM_SEMAPHORE_BASE = 0x8000,
  SIM_SEMAPHORE_STRIDE = 16,
  SIM_ARGS_BASE = SIM_SEMAPHORE_BASE + SIM_MAX_SEMAPHORES * SIM_SEMAPHORE_STRIDE,
  SIM_ARGS_STRIDE = 1376,
};

/* Each processor also has RAM of its own, for its stack and its data. */
#define SIM_RAM_BASE 0xFFB00000U
#define SIM_RAM_BYTES 0xC0000U

typedef struct sim_xy {
  uint32_t x, y;
} sim_xy;

typedef struct sim_arch {
  const char *name;
  sim_xy noc_size;
  uint32_t grid_width, grid_height;
  uint8_t worker_x[13], worker_y[10]; /* physical, by logical coordinate */
  uint32_t translated_origin;         /* of logical (0,0), on both axes; 0 if it is physical */
  uint32_t dram_banks;
  uint32_t bank_bytes;
  sim_xy bank_xy[SIM_MAX_DRAM_BANKS];
  uint32_t dram_align; /* for reads, and so for pages and for what is read into */
  uint32_t l1_bytes;
  uint32_t l1_base; /* the first byte that programs may use */
  uint32_t cb_count;
  uint32_t code_bytes[SIM_KERNEL_KINDS]; /* that a card has room for, by kind of kernel */
  uint32_t ram_bytes[SIM_KERNEL_KINDS];  /* of each processor, for its stack and static data */
  bool has_timing_model, has_silicon_numerics;
  uint8_t l1_bank_core[SIM_MAX_CORES];
} sim_arch;

extern const char *const sim_arch_names[];
extern const sim_arch sim_archs[];

static inline uint32_t sim_core_count(const sim_arch *arch) {
  return arch->grid_width * arch->grid_height;
}

static inline sim_xy sim_logical_xy(const sim_arch *arch, uint32_t core) {
  return (sim_xy){core % arch->grid_width, core / arch->grid_width};
}

static inline sim_xy sim_physical_xy(const sim_arch *arch, uint32_t core) {
  sim_xy logical = sim_logical_xy(arch, core);
  return (sim_xy){arch->worker_x[logical.x], arch->worker_y[logical.y]};
}

/* Workers also answer to translated coordinates, which hide the rows that are fused off. */
sim_xy sim_translated_xy(const sim_arch *arch, uint32_t core);

static inline sim_xy sim_worker_xy(const sim_arch *arch, uint32_t core, bool translated) {
  return translated ? sim_translated_xy(arch, core) : sim_physical_xy(arch, core);
}

/* The physical place that either kind of coordinates names. */
sim_xy sim_untranslate(const sim_arch *arch, sim_xy place);

/* The core at a physical or translated place, or -1. */
int sim_core_at(const sim_arch *arch, sim_xy place);

typedef struct sim_cores {
  uint64_t words[(SIM_MAX_CORES + 63) / 64];
} sim_cores;

static inline bool sim_cores_has(const sim_cores *set, uint32_t core) {
  return (set->words[core / 64] >> core % 64) & 1;
}

static inline void sim_cores_add(sim_cores *set, uint32_t core) {
  set->words[core / 64] |= UINT64_C(1) << core % 64;
}

/* The first member that is `from` or above, or SIM_MAX_CORES. */
uint32_t sim_cores_next(const sim_cores *set, uint32_t from);
/* The first core that is in both, or that is in `set` alone; else SIM_MAX_CORES. */
uint32_t sim_cores_first_shared(const sim_cores *set, const sim_cores *other);
uint32_t sim_cores_first_outside(const sim_cores *set, const sim_cores *other);

#define SIM_EACH_CORE(core, set)                                       \
  for (uint32_t core = sim_cores_next(set, 0); (core) < SIM_MAX_CORES; \
       (core) = sim_cores_next(set, (core) + 1))
