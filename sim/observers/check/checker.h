/* The levels `strict` and `pedantic`: an observer that finds races and undefined data. */
#ifndef CHECK_CHECKER_H
#define CHECK_CHECKER_H

#include "sim/chip/chip.h"

/* sim_schedule, watched by the checker if the launch's settings ask for it. */
tanto_status sim_schedule_checked(sim_chip *chip);

#endif
