// SFPI and the SFPU's instructions. A compute kernel starts with this only if it names any of it.
#pragma once

#include <tanto/sfpi/control.h>
#include <tanto/sfpi/functions.h>
#include <tanto/sfpi/wrappers.h>

// Metalium's headers leak this, and kernels rely on it.
using namespace sfpi;
