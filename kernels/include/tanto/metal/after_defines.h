// What in a compute kernel's API depends on the host's defines. Those may be any plain name.
#pragma once

#ifdef TT_METAL_COMPUTE_KERNEL_SENTINEL_ENABLED
#include <tanto/metal/sentinel.h>
#else
ALWI void _sim::start_watching(uint32_t, uint32_t, uint32_t) {}
ALWI void _sim::watch_port(ckernel::Operand, uint32_t, uint32_t) {}
#endif

#ifdef TANTO_SFPI
#include <tanto/checkout/math_thread.h>
#endif
