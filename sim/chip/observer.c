#include "sim/chip/observer.h"

#include "sim/chip/chip.h"

__attribute__((noinline)) static sim_step tell_all(const sim_listeners *listeners,
                                                   sim_kernel *kernel, const sim_event *event) {
  for (uint32_t i = 0; i < listeners->count; i++)
    SIM_TRY(listeners->items[i].see(listeners->items[i].state, kernel, event));
  return SIM_OK;
}

sim_step sim_emit(sim_kernel *kernel, const sim_event *event) {
  const sim_listeners *listeners = &kernel->chip->listeners;
  /* The usual case is a tail call, which spares each event the loop's saved registers. */
  if (listeners->count == 1)
    return listeners->items[0].see(listeners->items[0].state, kernel, event);
  return tell_all(listeners, kernel, event);
}
