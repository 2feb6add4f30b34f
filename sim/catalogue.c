#include "catalogue.h"

#include <string.h>

#include "fault.h"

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

sim_step sim_call(sim_kernel *kernel, const sim_primitive *primitive, uint32_t *words) {
  /* One primitive can move a megabyte, so fuel alone would be slow to notice. */
  if (sim_cancelled(kernel->chip)) return SIM_PREEMPTED;
  kernel->primitive = primitive;
  if (!(primitive->kinds & 1U << kernel->kind))
    return sim_fail(kernel, TANTO_ILLEGAL_INSTRUCTION, "a %s kernel cannot call %s",
                    sim_kind_names[kernel->kind], sim_primitive_short_name(primitive));
  sim_step step = primitive->run(kernel, words);
  if (step == SIM_OK) kernel->primitive = NULL;
  return step;
}
