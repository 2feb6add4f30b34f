#include "sim/observers/check/exit.h"

#include "sim/chip/fault.h"
#include "sim/observers/check/happens_before.h"

/* A request that is sure to land, or that its receiver waits for, is only a warning. */
static sim_step report(sim_kernel *kernel, const check_access *open, sim_severity severity,
                       const char *what, const char *remark) {
  check_key key = open->key;
  return sim_report(
      kernel, severity, TANTO_MISSING_BARRIER,
      "the kernel returns with its %s from line %u in flight%s: put %s before the end", what,
      sim_locate(kernel, open->site).line,
      severity == SIM_WARNING && sim_niu_is_own(kernel, key.noc) ? ", which stops it under Watcher"
                                                                 : remark,
      sim_barrier_for(kernel, key.noc, key.manner, check_stage_of(key)).text);
}

static sim_step check_write(const checker *c, const check_actor *actor, const check_access *write) {
  sim_kernel *kernel = actor->kernel;
  check_key key = write->key;
  bool was_mistaken = actor->nocs[key.noc].atomic_barrier_at >= write->time;
  if (!key.manner.posted && (was_mistaken || !check_was_witnessed(c, key, write->time, NULL)))
    return report(kernel, write, SIM_FINDING, "write",
                  was_mistaken ? ", since the atomic barrier waits only for increments" : "");
  check_access source = *write;
  source.key.way = CHECK_WRITE_SOURCE;
  if (!check_is_over(c, source.key, source.time, &actor->clock))
    return report(kernel, &source, SIM_WARNING, key.manner.posted ? "posted write" : "write", "");
  if (!key.manner.posted && sim_checks(kernel, SIM_PEDANTIC))
    sim_warn(kernel, TANTO_MISSING_BARRIER,
             "only its receiver knows that the write from line %u has landed: put %s before the "
             "kernel's end",
             sim_locate(kernel, write->site).line,
             sim_barrier_for(kernel, key.noc, key.manner, SIM_WRITES_LANDED).text);
  return SIM_OK;
}

sim_step check_exit(const checker *c, const check_actor *actor) {
  for (uint32_t i = 0; i < actor->latest.count; i++) {
    const check_access *last = &actor->latest.items[i];
    if (check_is_over(c, last->key, last->time, &actor->clock)) continue;
    if (last->key.way == CHECK_READ_SOURCE)
      SIM_TRY(report(actor->kernel, last, SIM_FINDING, "read", ""));
    else if (last->key.way == CHECK_WRITE_TARGET) SIM_TRY(check_write(c, actor, last));
    else if (!last->key.manner.posted) report(actor->kernel, last, SIM_WARNING, "increment", "");
  }
  return SIM_OK;
}
