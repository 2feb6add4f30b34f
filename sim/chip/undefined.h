/* Undefined bits in a kernel. They come from a runtime argument that the host did not give, or from
   memory that the checker says nothing wrote. Machine code tracks them until they decide
   something. */
#pragma once

#include "sim/chip/code.h"
#include "sim/tables/arch.h"

/* The address of every missing argument. A load from it gives undefined bits. */
#define SIM_NO_ARGUMENT 0xFFCFFFFCU

typedef struct sim_cause {
  enum { SIM_FROM_MEMORY, SIM_FROM_ARGUMENT, SIM_FROM_COMMON_ARGUMENT } kind;
  int32_t index;
  sim_site site;
} sim_cause;

/* The undefined bits of the processor's own RAM, and the cause for each word. */
typedef struct sim_undefined_ram {
  uint8_t bits[SIM_RAM_BYTES];
  sim_cause causes[SIM_RAM_BYTES / sizeof(uint32_t)];
} sim_undefined_ram;

typedef struct sim_undefined {
  uint32_t carried;       /* the undefined bits of the value in a load or store event */
  sim_cause asked;        /* the last missing argument */
  sim_undefined_ram *ram; /* NULL until the RAM has undefined bits */
} sim_undefined;

/* The kernel asks for an argument past those that it was given. */
void sim_note_missing_argument(sim_kernel *kernel, int32_t index, bool is_common);

/* Reports that undefined bits decide `what`, such as a branch. */
sim_step sim_use_undefined(sim_kernel *kernel, sim_cause cause, const char *what);
/* For a store of undefined bits to L1. The checker tracks only those that came from memory, so a
   missing argument is reported here. */
sim_step sim_store_undefined(sim_kernel *kernel, sim_cause cause);

/* The undefined bits at an address in RAM. NULL if RAM has never had any, or for an address in
   L1. */
uint8_t *sim_undefined_in_ram(const sim_kernel *kernel, uint32_t address);
/* The cause for the word that holds such a byte. */
sim_cause *sim_cause_in_ram(const sim_kernel *kernel, uint32_t address);
/* Allocates `undefined.ram` if the kernel has none yet. */
sim_step sim_follow_ram(sim_kernel *kernel);
