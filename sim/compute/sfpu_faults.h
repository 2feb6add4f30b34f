/* Reports the SFPU machine's faults as findings. */
#pragma once

#include "sim/chip/chip.h"
#include "sim/engine/machine/machine.h"

sim_step sim_report_fault(sim_kernel *kernel, sim_fault fault, uint32_t number);
