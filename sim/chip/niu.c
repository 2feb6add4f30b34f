#include "sim/chip/niu.h"

#include "sim/chip/fault.h"

static const struct counter {
  const char *request;
  unsigned awaited_by; /* a set of stages */
  sim_stage last;
} counters[] = {
    [SIM_READS] = {"read", SIM_READS_LANDED, SIM_READS_LANDED},
    [SIM_WRITES] = {"write", SIM_WRITES_SENT | SIM_WRITES_LANDED, SIM_WRITES_LANDED},
    [SIM_INCREMENTS] = {"increment", SIM_INCREMENTS_LANDED, SIM_INCREMENTS_LANDED},
    [SIM_POSTED_WRITES] = {"posted write", SIM_POSTED_SENT, SIM_POSTED_SENT},
};

/* The core's other data movement kernel, if it has made Metal's calls, else NULL. Lua kernels do
   not count, since they never run on a card. */
static sim_kernel *neighbour_of(const sim_kernel *kernel) {
  sim_kernel *other =
      &kernel->core->kernels[kernel->kind == TANTO_READER ? TANTO_WRITER : TANTO_READER];
  bool counts = other->state >= SIM_LIVE && other->noc.in_metal &&
                sim_class_of(other)->is_machine_code && sim_class_of(kernel)->is_machine_code;
  return counts ? other : NULL;
}

bool sim_niu_is_own(const sim_kernel *kernel, uint32_t noc) {
  return kernel->config->dynamic_noc || noc == kernel->config->noc;
}

static sim_step check_link(sim_kernel *kernel, sim_kernel *owner, uint32_t noc,
                           uint32_t rectangle) {
  struct sim_link *link = &owner->noc.nius[noc].link;
  if (!link->is_open || link->rectangle == rectangle) return SIM_OK;
  link->is_open = false;
  sim_place place = sim_locate(owner, link->site);
  return sim_find(
      kernel, TANTO_MULTICAST,
      "the multicast at %s:%u is linked, so NoC %u would hang at this request, which is "
      "not one to the same rectangle: end the chain with a multicast that is not linked",
      place.file, place.line, noc);
}

sim_step sim_niu_send(sim_kernel *kernel, uint32_t noc, const sim_command *command,
                      uint32_t receivers, bool linked) {
  sim_niu *niu = sim_niu_of(&kernel->noc, noc);
  uint32_t rectangle = receivers > 0 ? command->far[1] : UINT32_MAX;
  if (kernel->core->has_linked) {
    SIM_TRY(check_link(kernel, kernel, noc, rectangle));
    sim_kernel *other = neighbour_of(kernel);
    if (other) SIM_TRY(check_link(kernel, other, noc, rectangle));
  }
  struct sim_tally *tally = &niu->tallies[sim_counter_of(command->kind, command->manner.posted)];
  tally->moved = true;
  tally->moved_at = kernel->site;
  tally->open_ids |= 1U << command->manner.id;
  if (receivers == 0) return SIM_OK;
  if (receivers > 1) niu->overrun_ids |= 1U << command->manner.id;
  niu->link = (struct sim_link){linked, rectangle, kernel->site};
  kernel->core->has_linked |= linked;
  return SIM_OK;
}

void sim_niu_miscount(sim_kernel *kernel, uint32_t noc, sim_counter counter, uint32_t requests) {
  struct sim_tally *tally = &sim_niu_of(&kernel->noc, noc)->tallies[counter];
  if (tally->uncounted == 0) tally->uncounted_at = kernel->site;
  tally->uncounted = (int32_t)((uint32_t)tally->uncounted + requests);
}

static const char *advice_on_count(sim_counter counter, bool too_few) {
  if (counter == SIM_READS)
    return too_few ? "count each packet with noc_async_read_inc_num_issued()"
                   : "give noc_async_read_inc_num_issued() only the packets that were not counted";
  return "let the call count it, and give `posted` alike to set_state and with_state";
}

/* Reports each miscount once. At a kernel's end a miscount is a warning, as only Watcher minds
   it. */
static sim_step check_count(sim_kernel *kernel, uint32_t noc, sim_counter counter, bool at_end) {
  const char *request = counters[counter].request;
  const char *outcome = at_end ? "Watcher would stop the kernel as it returns"
                               : "this would return too early, or never";
  sim_severity severity = at_end ? SIM_WARNING : SIM_FINDING;
  struct sim_tally *tally = &kernel->noc.nius[noc].tallies[counter];
  int64_t off = tally->uncounted, size = off < 0 ? -off : off;
  tally->uncounted = 0;
  if (off != 0)
    SIM_TRY(sim_report(kernel, severity, TANTO_MISSING_BARRIER,
                       "since line %u the kernel has counted %u %s%s too %s, so %s: %s",
                       sim_locate(kernel, tally->uncounted_at).line, (uint32_t)size, request,
                       sim_plural((uint64_t)size), off > 0 ? "few" : "many", outcome,
                       advice_on_count(counter, off > 0)));
  sim_kernel *other = kernel->config->dynamic_noc ? NULL : neighbour_of(kernel);
  struct sim_tally *shared = other ? &other->noc.nius[noc].tallies[counter] : NULL;
  if (!shared || !shared->moved || (at_end && !tally->moved_at)) return SIM_OK;
  shared->moved = false;
  sim_place place = sim_locate(other, shared->moved_at);
  return sim_report(
      kernel, severity, TANTO_MISSING_BARRIER,
      "the %s's %s at %s:%u is on NoC %u too, and the two kernels share its counters, "
      "so %s: give each kernel a NoC, or set dynamic_noc (DM_DYNAMIC_NOC) for both",
      sim_kernel_noun(other), request, place.file, place.line, noc, outcome);
}

sim_step sim_niu_barrier(sim_kernel *kernel, sim_barrier barrier) {
  sim_niu *niu = &kernel->noc.nius[barrier.noc];
  bool is_for_all = barrier.id == SIM_ANY_ID;
  unsigned stages = sim_stages_of(barrier), ids = is_for_all ? UINT16_MAX : 1U << barrier.id;
  if (is_for_all && !niu->has_counts && !sim_niu_is_own(kernel, barrier.noc) &&
      sim_class_of(kernel)->is_machine_code && sim_checks(kernel, SIM_STRICT))
    sim_warn(
        kernel, TANTO_MISSING_BARRIER,
        "NoC %u is not this kernel's own, so its counts may be those of an earlier launch: call "
        "noc_local_state_init(%u) before its first request there",
        barrier.noc, barrier.noc);
  for (sim_counter counter = 0; counter < SIM_NO_COUNTER; counter++) {
    if (!(stages & counters[counter].awaited_by)) continue;
    if (is_for_all) SIM_TRY(check_count(kernel, barrier.noc, counter, false));
    if (stages & counters[counter].last) niu->tallies[counter].open_ids &= ~ids;
  }
  if (is_for_all || !(stages & SIM_ALL_LANDED) || !(niu->overrun_ids & ids)) return SIM_OK;
  return sim_find(kernel, TANTO_MULTICAST,
                  "this would never return: a multicast with transaction id %u raised its counter "
                  "once, and each receiver lowers it: give the multicast another id, or call "
                  "reset_noc_trid_barrier_counter() after a write barrier",
                  barrier.id);
}

static sim_step check_settled(sim_kernel *kernel, uint32_t noc, sim_counter end, uint32_t ids) {
  for (sim_counter counter = 0; counter < end && sim_checks(kernel, SIM_STRICT); counter++) {
    const struct sim_tally *tally = &kernel->noc.nius[noc].tallies[counter];
    if (!(tally->open_ids & ids)) continue;
    sim_manner manner = {.id = (uint8_t)__builtin_ctz(tally->open_ids & ids)};
    return sim_find(kernel, TANTO_MISSING_BARRIER,
                    "%ss may be in flight, and the count would miss them: put %s before this",
                    counters[counter].request,
                    sim_barrier_for(kernel, noc, manner, counters[counter].last).text);
  }
  return SIM_OK;
}

sim_step sim_niu_recount(sim_kernel *kernel, uint32_t noc) {
  SIM_TRY(check_settled(kernel, noc, SIM_NO_COUNTER, UINT16_MAX));
  sim_niu_of(&kernel->noc, noc)->has_counts = true;
  sim_kernel *other = neighbour_of(kernel);
  for (sim_counter counter = 0; counter < SIM_NO_COUNTER; counter++) {
    kernel->noc.nius[noc].tallies[counter].uncounted = 0;
    if (other) other->noc.nius[noc].tallies[counter].moved = false;
  }
  return SIM_OK;
}

sim_step sim_niu_clear_ids(sim_kernel *kernel, uint32_t noc, uint32_t ids) {
  kernel->noc.nius[noc].overrun_ids &= ~ids;
  return check_settled(kernel, noc, SIM_POSTED_WRITES, ids);
}

sim_step sim_niu_finish(sim_kernel *kernel) {
  for (uint32_t noc = 0; kernel->noc.in_metal && noc < SIM_NOCS; noc++) {
    const struct sim_link *link = &kernel->noc.nius[noc].link;
    if (link->is_open)
      SIM_TRY(sim_find(kernel, TANTO_MULTICAST,
                       "the kernel returns with its multicast from line %u still linked, so NoC %u "
                       "would hang at its next request: do not link the last multicast of a chain",
                       sim_locate(kernel, link->site).line, noc));
    if (!sim_checks(kernel, SIM_STRICT) || !sim_niu_is_own(kernel, noc)) continue;
    for (sim_counter counter = 0; counter < SIM_NO_COUNTER; counter++)
      SIM_TRY(check_count(kernel, noc, counter, true));
  }
  return SIM_OK;
}
