/* C's memory functions, on a kernel's L1 and private memory. */
#include <string.h>

#include "sim/chip/fault.h"

/* Charged as a loop over words would be, so that the step limit stops an endless one in time. */
static void charge(sim_kernel *kernel, uint32_t bytes) { kernel->steps += bytes / 4; }

/* Of the first undefined byte, or NULL. */
static const sim_cause *find_undefined(const sim_kernel *kernel, uint32_t address, uint32_t bytes) {
  const uint8_t *bits = sim_undefined_in_ram(kernel, address);
  for (uint32_t i = 0; bits && i < bytes; i++)
    if (bits[i]) return sim_cause_in_ram(kernel, address + i);
  return NULL;
}

/* For the processor's RAM. What comes from L1, or goes there, is the checker's to follow. */
static sim_step move_undefined(sim_kernel *kernel, uint32_t to, uint32_t from, uint32_t bytes) {
  uint8_t *target = sim_undefined_in_ram(kernel, to), *source = sim_undefined_in_ram(kernel, from);
  if (!target) {
    const sim_cause *cause = find_undefined(kernel, from, bytes);
    return cause ? sim_store_undefined(kernel, *cause) : SIM_OK;
  }
  for (uint32_t done = 0; done < bytes; done++) {
    uint32_t i = to < from ? done : bytes - 1 - done;
    target[i] = source ? source[i] : 0;
    if (target[i]) *sim_cause_in_ram(kernel, to + i) = *sim_cause_in_ram(kernel, from + i);
  }
  return SIM_OK;
}

static sim_step move(sim_kernel *kernel, uint32_t *words) {
  uint8_t *to, *from;
  SIM_TRY(sim_bytes_at(kernel, words[0], words[2], &to));
  SIM_TRY(sim_bytes_at(kernel, words[1], words[2], &from));
  if (words[2] > 0) SIM_TRY(move_undefined(kernel, words[0], words[1], words[2]));
  SIM_OBSERVE(kernel, SIM_EVENT_COPY, .access = {words[0], words[2], .from = words[1]});
  memmove(to, from, words[2]);
  kernel->polled |= words[1] < SIM_RAM_BASE && words[0] >= SIM_RAM_BASE; /* from L1 to RAM */
  charge(kernel, words[2]);
  return SIM_OK;
}

static sim_step fill(sim_kernel *kernel, uint32_t *words) {
  uint8_t *to;
  SIM_TRY(sim_bytes_at(kernel, words[0], words[2], &to));
  if (words[2] > 0) SIM_TRY(move_undefined(kernel, words[0], 0, words[2]));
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
  for (uint32_t i = 0; i < 2; i++) {
    const sim_cause *cause = find_undefined(kernel, words[i], words[2]);
    if (cause) SIM_TRY(sim_store_undefined(kernel, *cause));
    if (cause) kernel->undefined.carried = UINT32_MAX;
  }
  kernel->polled |= sim_min(words[0], words[1]) < SIM_RAM_BASE;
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
