/* The levels `strict` and `pedantic`: an observer that finds races and undefined data. */
#ifndef CHECK_CHECKER_H
#define CHECK_CHECKER_H

#include "sim/chip/chip.h"

extern const sim_observer sim_checker;

#endif
