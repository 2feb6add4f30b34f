#include "src/reports/taps.h"

#include <inttypes.h>
#include <stdlib.h>

#include "sim/chip/fault.h"

static host_tapped *find_or_add(host_taps *taps, uint32_t core, uint32_t index) {
  host_tapped **link = &taps->kept[core];
  while (*link && (*link)->index != index) link = &(*link)->next;
  if (!*link && (*link = malloc(sizeof **link))) **link = (host_tapped){NULL, core, index};
  return *link;
}

static bool make_room(host_tapped *tapped, size_t bytes) {
  if (tapped->bytes + bytes <= tapped->capacity) return true;
  size_t capacity = 2 * tapped->bytes + bytes;
  char *pages = realloc(tapped->pages, capacity);
  if (pages) tapped->pages = pages, tapped->capacity = capacity;
  return pages;
}

static sim_step keep(host_taps *taps, sim_kernel *kernel, uint32_t index, uint32_t pages) {
  const sim_cb *cb = &kernel->core->cbs[index];
  size_t bytes = (size_t)pages * cb->config->page_bytes;
  if (atomic_fetch_add(&taps->used, bytes) + bytes > taps->limit)
    return sim_fail(kernel, TANTO_OUT_OF_MEMORY,
                    "the taps would keep more than %" PRIu64 " bytes: tap fewer pipes, use a "
                    "smaller input, or raise tap_bytes",
                    taps->limit);
  host_tapped *tapped = find_or_add(taps, kernel->core->index, index);
  if (tapped && !host_try_charge(taps->payer, bytes, &tapped->charge))
    return sim_fail(kernel, TANTO_DENIED, "the taps would pass the host's memory limit");
  if (!tapped || !make_room(tapped, bytes))
    return sim_fail(kernel, TANTO_OUT_OF_MEMORY, "no host memory for the taps");
  /* A push that is allowed past its pipe's end may even pass L1's. */
  uint32_t l1_bytes = kernel->chip->arch->l1_bytes;
  size_t from = sim_min(sim_cb_pointer(cb, &kernel->ports.of[index].back), l1_bytes),
         present = sim_min(bytes, l1_bytes - from);
  memcpy(tapped->pages + tapped->bytes, kernel->core->l1 + from, present);
  memset(tapped->pages + tapped->bytes + present, 0, bytes - present);
  tapped->bytes += bytes;
  return SIM_OK;
}

static sim_step see(void *data, sim_kernel *kernel, const sim_event *event) {
  host_taps *taps = data;
  bool is_tapped = event->kind == SIM_EVENT_PUSH && event->cb.pages > 0 &&
                   taps->chosen[kernel->core->index] >> event->cb.index & 1;
  return is_tapped ? keep(taps, kernel, event->cb.index, event->cb.pages) : SIM_OK;
}

sim_observer host_taps_observer(host_taps *taps) {
  return (sim_observer){.see = see, .thread_safe = true, .data = taps};
}

host_tapped host_taps_take(host_taps *taps) {
  host_tapped taken = {0};
  for (host_tapped **list = taps->kept; !taken.pages && list < taps->kept + SIM_MAX_CORES;) {
    host_tapped *first = *list;
    if (!first) {
      list++;
      continue;
    }
    host_refund(&first->charge);
    taken = *first;
    *list = first->next;
    free(first);
  }
  return taken;
}

void host_taps_destroy(host_taps *taps) {
  for (char *pages; (pages = host_taps_take(taps).pages);) free(pages);
  host_caller_release(taps->payer);
}
