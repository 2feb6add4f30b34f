/* The pedantic rules of circular buffers: reserve, write, push and wait, read, pop in that order,
   and each pipe used as its kind says. */
#ifndef CHECK_ETIQUETTE_H
#define CHECK_ETIQUETTE_H

#include "chip.h"

void check_etiquette(sim_kernel *kernel, const sim_event *event);

#endif
