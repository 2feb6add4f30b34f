/* C's memory functions, on a kernel's L1 and private memory. */
#include <string.h>

#include "sim/chip/fault.h"

/* Charged as a loop over words would be, so that the step limit stops an endless one in time. */
static void charge(sim_kernel *kernel, uint32_t bytes) { kernel->steps += bytes / 4; }

static sim_step move(sim_kernel *kernel, uint32_t *words) {
  uint8_t *to, *from;
  SIM_TRY(sim_bytes_at(kernel, words[0], words[2], &to));
  SIM_TRY(sim_bytes_at(kernel, words[1], words[2], &from));
  SIM_OBSERVE(kernel, SIM_EVENT_COPY, .access = {words[0], words[2], .from = words[1]});
  memmove(to, from, words[2]);
  charge(kernel, words[2]);
  return SIM_OK;
}

static sim_step fill(sim_kernel *kernel, uint32_t *words) {
  uint8_t *to;
  SIM_TRY(sim_bytes_at(kernel, words[0], words[2], &to));
  SIM_OBSERVE(kernel, SIM_EVENT_STORE, .access = {words[0], words[2], words[1]});
  memset(to, (uint8_t)words[1], words[2]);
  charge(kernel, words[2]);
  return SIM_OK;
}

static sim_step compare(sim_kernel *kernel, uint32_t *words) {
  uint8_t *a, *b;
  SIM_TRY(sim_bytes_at(kernel, words[0], words[2], &a));
  SIM_TRY(sim_bytes_at(kernel, words[1], words[2], &b));
  SIM_OBSERVE(kernel, SIM_EVENT_LOAD, .access = {words[0], words[2]});
  SIM_OBSERVE(kernel, SIM_EVENT_LOAD, .access = {words[1], words[2]});
  int order = memcmp(a, b, words[2]);
  words[0] = (uint32_t)((order > 0) - (order < 0));
  charge(kernel, words[2]);
  return SIM_OK;
}

static const sim_primitive rows[] = {
    {"memcpy", "uint32 to, uint32 from, uint32 bytes -> uint32", SIM_IN_ANY, move, "Copies bytes."},
    {"memmove", "uint32 to, uint32 from, uint32 bytes -> uint32", SIM_IN_ANY, move,
     "Copies bytes that may overlap."},
    {"memset", "uint32 to, uint32 byte, uint32 bytes -> uint32", SIM_IN_ANY, fill, "Fills bytes."},
    {"memcmp", "uint32 a, uint32 b, uint32 bytes -> int32", SIM_IN_ANY, compare, "Compares bytes."},
};
SIM_GROUP(runtime_bytes) { SIM_ADD_ROWS(SIM_FOR_COMPILERS, rows); }
