/* All the devices that exist. */
#pragma once

#include "src/launch/queue.h"

/* From any thread: cancels a caller's requests on every device, up to the number `last`. */
void host_devices_interrupt(const host_caller *caller, uint64_t last);
/* Closes them all, and waits for their threads. */
void host_devices_shut_down(void);
