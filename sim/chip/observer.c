#include "sim/chip/observer.h"

#include "sim/chip/chip.h"

__attribute__((noinline)) static sim_step tell_all(const sim_observers *observers,
                                                   sim_kernel *kernel, const sim_event *event) {
  for (uint32_t i = 0; i < observers->count; i++)
    SIM_TRY(observers->items[i].see(observers->items[i].data, kernel, event));
  return SIM_OK;
}

sim_step sim_emit(sim_kernel *kernel, const sim_event *event) {
  const sim_observers *observers = &kernel->chip->observers;
  /* The usual case is a tail call, which spares each event the loop's saved registers. */
  if (observers->count == 1)
    return observers->items[0].see(observers->items[0].data, kernel, event);
  return tell_all(observers, kernel, event);
}
