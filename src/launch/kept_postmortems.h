/* A device keeps a post-mortem for each caller whose last launch failed, and shows it only to that
   caller. */
#pragma once

#include "src/launch/queue.h"
#include "src/reports/postmortem.h"

/* Before and after a caller's launch, with the lock held. Either argument may be NULL. */
void host_postmortems_make_way(tanto_device *device, const host_caller *caller);
void host_postmortems_add(tanto_device *device, host_caller *caller, host_postmortem *postmortem);
void host_postmortems_clear(tanto_device *device);
/* Gives a reference to the current caller's post-mortem, with its memory, or else the reason why
   there is none. The device may be NULL. */
tanto_status host_inspect(tanto_device *device, host_postmortem **out, const char **absent);
