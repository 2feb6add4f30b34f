#include "observe.h"

#include "chip.h"

sim_step sim_emit(sim_kernel *kernel, const sim_event *event) {
  const sim_observers *observers = &kernel->chip->observers;
  for (uint32_t i = 0; i < observers->count; i++)
    SIM_TRY(observers->items[i].see(observers->items[i].data, kernel, event));
  return SIM_OK;
}
