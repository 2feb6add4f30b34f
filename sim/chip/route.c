#include "sim/chip/route.h"

#include "sim/chip/fault.h"

sim_step sim_route_to_core(sim_kernel *kernel, sim_xy at, uint32_t *core) {
  int found = sim_core_at(kernel->chip->arch, at);
  *core = (uint32_t)found;
  if (found >= 0) return SIM_OK;
  sim_xy first = sim_noc_xy(kernel->chip, 0);
  return sim_fail(kernel, TANTO_OUT_OF_BOUNDS,
                  "there is no worker core at (%u,%u): kernels use %s coordinates, in which "
                  "core (0,0) is (%u,%u)",
                  at.x, at.y, kernel->chip->launch->settings.translated ? "translated" : "physical",
                  first.x, first.y);
}

void sim_order_corners(sim_multicast *multicast, uint32_t noc) {
  sim_xy a = multicast->start, b = multicast->end;
  sim_xy low = {(uint32_t)sim_min(a.x, b.x), (uint32_t)sim_min(a.y, b.y)};
  sim_xy high = {(uint32_t)sim_max(a.x, b.x), (uint32_t)sim_max(a.y, b.y)};
  multicast->start = noc == 0 ? low : high;
  multicast->end = noc == 0 ? high : low;
}

static uint32_t collect(const sim_kernel *kernel, sim_xy low, sim_xy high, bool with_self,
                        sim_cores *targets) {
  const sim_arch *arch = kernel->chip->arch;
  uint32_t count = 0;
  *targets = (sim_cores){0};
  for (uint32_t y = 0; y < arch->grid_height; y++) {
    if (arch->worker_y[y] < low.y || arch->worker_y[y] > high.y) continue;
    for (uint32_t x = 0; x < arch->grid_width; x++) {
      uint32_t core = y * arch->grid_width + x;
      if (arch->worker_x[x] < low.x || arch->worker_x[x] > high.x) continue;
      if (core == kernel->core->index && !with_self) continue;
      sim_cores_add(targets, core);
      count++;
    }
  }
  return count;
}

sim_step sim_route_multicast(sim_kernel *kernel, uint32_t noc, sim_multicast multicast,
                             sim_cores *targets) {
  const sim_arch *arch = kernel->chip->arch;
  sim_xy start = multicast.start, end = multicast.end;
  sim_xy low = sim_untranslate(arch, noc == 0 ? start : end);
  sim_xy high = sim_untranslate(arch, noc == 0 ? end : start);
  if (sim_max(low.x, high.x) >= arch->noc_size.x || sim_max(low.y, high.y) >= arch->noc_size.y)
    return sim_fail(kernel, TANTO_OUT_OF_BOUNDS,
                    "the multicast's rectangle (%u,%u)-(%u,%u) has a corner off the chip", start.x,
                    start.y, end.x, end.y);
  if (low.x > high.x || low.y > high.y)
    return sim_fail(kernel, TANTO_MULTICAST,
                    "a multicast on NoC %u starts at the %s corner, so (%u,%u)-(%u,%u) would wrap "
                    "round the chip: swap the corners",
                    noc, noc == 0 ? "low" : "high", start.x, start.y, end.x, end.y);
  uint32_t count = collect(kernel, low, high, multicast.with_self, targets);
  bool has_self = sim_cores_has(targets, kernel->core->index);
  if (count == has_self)
    return sim_find(kernel, TANTO_MULTICAST,
                    "the multicast to (%u,%u)-(%u,%u) reaches no other core, which can hang the "
                    "chip: skip it, or use a plain write",
                    start.x, start.y, end.x, end.y);
  if (count == multicast.num_dests) return SIM_OK;
  return sim_find(kernel, TANTO_MULTICAST,
                  "num_dests is %u, but (%u,%u)-(%u,%u) has %u destination%s, the sender %s: the "
                  "write barrier would %s",
                  multicast.num_dests, start.x, start.y, end.x, end.y, count, sim_plural(count),
                  has_self ? "among them" : "not counted",
                  multicast.num_dests > count ? "never return" : "miscount its acknowledgements");
}
