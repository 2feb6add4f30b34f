#include "src/launch/kept_postmortems.h"

static bool is_on_chip(const host_postmortem *postmortem) {
  return !postmortem->memory && !postmortem->is_lost;
}

static void remove_at(host_postmortem **link) {
  host_postmortem *postmortem = *link;
  *link = postmortem->next;
  host_release(postmortem);
}

void host_postmortems_make_way(tanto_device *device, const host_caller *caller) {
  for (host_postmortem **link = &host_opened(device)->postmortems, *kept; (kept = *link);) {
    if (kept->owner == caller || atomic_load(&kept->owner->is_gone)) {
      remove_at(link);
      continue;
    }
    if (is_on_chip(kept))
      kept->is_lost = host_postmortem_copy_memory(kept, &device->chip) != TANTO_OK;
    link = &kept->next;
  }
}

void host_postmortems_add(tanto_device *device, host_caller *caller, host_postmortem *postmortem) {
  if (!caller || !postmortem) return;
  postmortem->owner = host_caller_retain(caller);
  postmortem->next = host_opened(device)->postmortems;
  host_opened(device)->postmortems = host_retain(postmortem);
}

void host_postmortems_clear(tanto_device *device) {
  while (host_opened(device)->postmortems) remove_at(&host_opened(device)->postmortems);
}

static const char no_failure[] = "there is nothing to inspect: the last launch did not fail";

static const char *why_absent(tanto_device *device, const host_postmortem *own) {
  if (own && own->is_lost)
    return "the chip's L1 was needed for other work, and there was no memory to keep a copy";
  if (host_opened(device)->chip_busy && (!own || is_on_chip(own)))
    return "the chip is still running: wait for its queues, or cancel them";
  return own ? NULL : no_failure;
}

tanto_status host_inspect(tanto_device *device, host_postmortem **out, const char **absent) {
  *absent = no_failure;
  if (!device || atomic_load(&device->closed)) return TANTO_OK;
  tanto_status status = TANTO_OK;
  pthread_mutex_lock(&host_opened(device)->queue_lock);
  host_postmortem *own = host_opened(device)->postmortems;
  while (own && own->owner != host_current_caller) own = own->next;
  *absent = why_absent(device, own);
  if (own && !*absent && is_on_chip(own)) status = host_postmortem_copy_memory(own, &device->chip);
  if (!*absent && status == TANTO_OK) *out = host_retain(own);
  pthread_mutex_unlock(&host_opened(device)->queue_lock);
  return status;
}
