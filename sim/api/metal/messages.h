/* A Metal kernel's output: DPRINT's lines, and the text of a failed assertion. */
#pragma once

#include "sim/chip/code.h"

/* Prints a line that the kernel left unfinished, and frees its messages. */
void sim_messages_end(sim_kernel *kernel);
