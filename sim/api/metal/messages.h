/* What a Metal kernel says: DPRINT's lines, failed assertions, and mail to the core's other
   processors. */
#pragma once

#include "sim/chip/code.h"

/* Prints a line that the kernel left unfinished, and frees its messages. */
void sim_messages_end(sim_kernel *kernel);
