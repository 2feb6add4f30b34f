/* All the devices that exist. */
#pragma once

#include "src/launch/queue.h"

/* From any thread: cancels a caller's requests on every device. */
void host_devices_interrupt(const host_caller *caller);
/* Closes them all, and waits for their threads. */
void host_devices_shut_down(void);
