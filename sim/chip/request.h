/* How a NoC request travels, and which barriers wait for it. */
#pragma once

#include "sim/base/basics.h"

enum { SIM_NOCS = 2, SIM_CHANNELS = 4, SIM_USUAL_CHANNEL = 1, SIM_IDS = 16, SIM_ANY_ID = SIM_IDS };

/* The options of a request. They are all zero for an ordinary one. */
typedef union sim_manner {
  struct {
    uint8_t detour : 2; /* a unicast's virtual channel, exclusive-or the usual one */
    uint8_t posted : 1; /* nothing acknowledges it */
    uint8_t id : 4;     /* of its transaction */
  };
  uint8_t bits;
} sim_manner;

/* What a kernel can wait for, as bits of a set. */
typedef enum sim_stage {
  SIM_READS_LANDED = 1,
  SIM_WRITES_SENT = 2,
  SIM_WRITES_LANDED = 4,
  SIM_INCREMENTS_LANDED = 8,
  SIM_POSTED_SENT = 16,
} sim_stage;

enum {
  SIM_STAGES = 5,
  SIM_ALL_LANDED = SIM_READS_LANDED | SIM_WRITES_LANDED | SIM_INCREMENTS_LANDED,
  SIM_ALL_SENT = SIM_WRITES_SENT | SIM_POSTED_SENT,
};

typedef struct sim_barrier {
  uint32_t noc;
  unsigned stages; /* the set that the call's name mentions */
  uint32_t id;     /* of the only transaction that it waits for, or SIM_ANY_ID */
} sim_barrier;

/* A transaction has one counter for all that is unacknowledged, and one for all that is unsent. */
static inline unsigned sim_stages_of(sim_barrier barrier) {
  unsigned stages = barrier.stages;
  if (barrier.id != SIM_ANY_ID) stages = stages & SIM_ALL_LANDED ? SIM_ALL_LANDED : SIM_ALL_SENT;
  return stages & SIM_WRITES_LANDED ? stages | SIM_WRITES_SENT : stages;
}

/* The stage that a barrier must wait for to prove that this request has reached `stage`, or 0 if no
   barrier can. It differs from `stage` only for a posted request. */
static inline unsigned sim_stage_for(sim_manner manner, sim_stage stage) {
  if (!manner.posted) return stage;
  return stage == SIM_WRITES_SENT ? SIM_POSTED_SENT : 0;
}

/* Whether the barrier waits for a request on its NoC to reach `stage`. */
static inline bool sim_covers(sim_barrier barrier, sim_manner manner, sim_stage stage) {
  return sim_stages_of(barrier) & sim_stage_for(manner, stage) &&
         (barrier.id == SIM_ANY_ID || barrier.id == manner.id);
}
