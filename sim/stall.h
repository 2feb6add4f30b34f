/* The report of a launch that ended with kernels unfinished: a deadlock, or a cancellation. */
#ifndef SIM_STALL_H
#define SIM_STALL_H

#include "chip.h"

tanto_status sim_report_stall(const sim_chip *chip, tanto_status code);

#endif
