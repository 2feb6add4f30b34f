/* The program's standard streams: kernels' prints, warnings, and a launch's progress. */
#pragma once

#include "tanto.h"

extern const tanto_callbacks program_callbacks;

/* Whether the descriptor is a terminal that may be given colours. */
bool program_has_colour(int descriptor);
