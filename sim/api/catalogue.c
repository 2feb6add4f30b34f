#include "sim/api/catalogue.h"

#include <string.h>

#include "sim/chip/fault.h"

#define GROUP(group) extern const sim_group sim_##group##_group;
#include "groups.def"
#undef GROUP

const sim_group *const sim_groups[] = {
#define GROUP(group) &sim_##group##_group,
#include "groups.def"
#undef GROUP
};
const size_t sim_group_count = SIM_COUNT(sim_groups);

const char *sim_primitive_short_name(const sim_primitive *primitive) {
  const char *dot = strchr(primitive->name, '.');
  return dot ? dot + 1 : primitive->name;
}

static bool lists_state(const char *list, const char *state, size_t length) {
  for (const char *at = list; at && *at; at += strspn(at, ", ")) {
    size_t span = strcspn(at, ",");
    if (span == length && memcmp(at, state, length) == 0) return true;
    at += span;
  }
  return false;
}

static const sim_primitive *producer_of(const char *state, size_t length) {
  for (size_t group = 0; group < sim_group_count; group++)
    for (size_t row = 0; row < sim_groups[group]->count; row++)
      if (lists_state(sim_groups[group]->rows[row].produces, state, length))
        return &sim_groups[group]->rows[row];
  return NULL;
}

const sim_primitive *sim_init_for(const sim_primitive *primitive) {
  for (const char *at = primitive->needs; at && *at; at += strspn(at, ", ")) {
    size_t length = strcspn(at, ",");
    if (!memchr(at, '[', length)) return producer_of(at, length);
    at += length;
  }
  return NULL;
}

sim_step sim_refuse_call(sim_kernel *kernel) {
  return sim_fail(kernel, TANTO_ILLEGAL_INSTRUCTION, "a %s kernel cannot call %s",
                  sim_kind_names[kernel->kind], sim_primitive_short_name(kernel->primitive));
}
