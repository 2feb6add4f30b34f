// What precedes a checkout's SFPU calls. The other threads get it only by including ckernel_sfpu.h.
#pragma once

#ifdef TRISC_MATH
#include <tanto/checkout/llk.h>
#endif
