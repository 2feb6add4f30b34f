#include "sim/chip/observer.h"

#include "sim/chip/chip.h"

void sim_listen(sim_listeners *listeners, sim_see *see, void *state) {
  listeners->items[listeners->count] = (struct sim_listener){see, state};
  __atomic_store_n(&listeners->count, listeners->count + 1, __ATOMIC_RELEASE);
}

static uint32_t count_of(const sim_listeners *listeners) {
  return __atomic_load_n(&listeners->count, __ATOMIC_ACQUIRE);
}

__attribute__((noinline)) static sim_step tell_all(const sim_listeners *listeners,
                                                   sim_kernel *kernel, const sim_event *event) {
  for (uint32_t i = 0; i < count_of(listeners); i++)
    SIM_TRY(listeners->items[i].see(listeners->items[i].state, kernel, event));
  return SIM_OK;
}

sim_step sim_emit(sim_kernel *kernel, const sim_event *event) {
  const sim_listeners *listeners = &kernel->chip->listeners;
  /* The usual case is a tail call, which spares each event the loop's saved registers. */
  if (count_of(listeners) == 1)
    return listeners->items[0].see(listeners->items[0].state, kernel, event);
  return tell_all(listeners, kernel, event);
}
