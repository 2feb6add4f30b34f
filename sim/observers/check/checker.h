/* The levels `strict` and `pedantic`: an observer that finds races and undefined data. */
#pragma once

#include "sim/chip/chip.h"

extern const sim_observer sim_checker;
