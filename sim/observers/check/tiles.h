/* The tile engines, as the checker sees them: which bytes each step reads and writes, and which
   elements of its result come from undefined ones. */
#pragma once

#include "sim/observers/check/state.h"

/* The packer has caught up with the unpacker, if the step packs. */
sim_step check_engine_step(checker *c, check_actor *unpacker, check_actor *packer,
                           const sim_engine_event *step);
