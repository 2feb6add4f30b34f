#pragma once

#include "sim/chip/chip.h"
#include "src/base/object.h"

struct tanto_platform {
  host_object object;
};

struct tanto_device {
  host_object object;
  uint32_t id;
  atomic_bool closed;
  sim_chip chip;
  tanto_chip facts;
};

/* The object exists, and its device is open. */
#define HOST_USE(object)               \
  do {                                 \
    HOST_NEED(object);                 \
    HOST_TRY(host_check_open(object)); \
  } while (0)

extern const char *const host_memory_names[];
extern const char *const host_unowned_names[];

tanto_chip host_facts_of(const sim_arch *arch);
/* Fails unless the caller may reach past its own buffers. */
tanto_status host_may_use_addresses(void);
/* Fails unless the core or the DRAM bank exists, and gives its index. */
tanto_status host_bank_at(const tanto_device *device, tanto_place place, uint32_t *bank);

tanto_status host_check_open(const void *object);
tanto_status host_check_same_device(const void *object, const void *other, const char *other_class);
static inline const sim_arch *host_arch(const void *object) {
  return ((const host_object *)object)->device->chip.arch;
}

static inline sim_memory *host_memory(const void *object) {
  return &((const host_object *)object)->device->chip.memory;
}
