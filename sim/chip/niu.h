/* The NIU, a core's interface to one NoC, as Metal's calls see it: command buffers, counters, and
   the path that a linked multicast keeps. Tanto's calls have no way to misuse these. */
#pragma once

#include "sim/chip/code.h"
#include "sim/chip/request.h"

enum { SIM_COMMAND_BUFFERS = 4 };

/* The parts of a command, and how its call counts it. A kernel's headers see each as
   _sim::COMMAND_name. KIND includes POSTED, and the virtual channel times CHANNEL. */
/* clang-format off */
#define SIM_COMMAND_PARTS(X)                                                             \
  X(KIND, 1) X(CORE, 2) X(OFFSET, 4) X(LENGTH, 8) X(VALUE, 16) X(SEND, 32) X(POSTED, 64) \
  X(UNCOUNTED, 128) X(KEEPS_CHANNEL, 256) X(CHANNEL, 512)
/* clang-format on */
#define SIM_COMMAND_PART(name, bit) SIM_COMMAND_##name = (bit),
enum { SIM_COMMAND_PARTS(SIM_COMMAND_PART) };

typedef enum sim_request {
  SIM_READ_REQUEST,
  SIM_WRITE_REQUEST,
  SIM_INLINE_REQUEST,
  SIM_ATOMIC_REQUEST,
} sim_request;

/* The registers of a command buffer. They keep what the last call wrote, whichever call it was. */
typedef struct sim_command {
  uint32_t written; /* the set of parts that this kernel has written */
  sim_request kind;
  sim_manner manner;
  uint32_t far[2];
  uint32_t length; /* of an inline write: a mask of bytes */
  uint32_t value;
  bool is_split; /* `length` is that of a transfer that went in packets */
} sim_command;

typedef enum sim_counter {
  SIM_READS,
  SIM_WRITES,
  SIM_INCREMENTS,
  SIM_POSTED_WRITES,
  SIM_NO_COUNTER,
} sim_counter;

/* One kernel's view of an NIU. On the chip, a barrier waits until one of the core's counters equals
   the kernel's own count of its requests. */
typedef struct sim_niu {
  sim_command commands[SIM_COMMAND_BUFFERS];
  struct sim_tally {
    int32_t uncounted; /* requests, less the kernel's count of them */
    sim_site uncounted_at;
    bool moved; /* by this kernel, since the core's other kernel last read the counter */
    sim_site moved_at;
    uint16_t open_ids; /* the set of transactions with a request since their last barrier */
  } tallies[SIM_NO_COUNTER + 1];
  uint16_t overrun_ids; /* the set whose counters a multicast has taken below zero */
  bool has_counts;      /* the kernel has called noc_local_state_init */
  struct sim_link {
    bool is_open;
    uint32_t rectangle;
    sim_site site;
  } link;
} sim_niu;

static inline sim_counter sim_counter_of(sim_request kind, bool posted) {
  if (kind == SIM_READ_REQUEST) return SIM_READS;
  if (kind == SIM_ATOMIC_REQUEST) return posted ? SIM_NO_COUNTER : SIM_INCREMENTS;
  return posted ? SIM_POSTED_WRITES : SIM_WRITES;
}

/* Sends the command, and advances its counter. `receivers` is 0 except for a multicast. */
sim_step sim_niu_send(sim_kernel *kernel, uint32_t noc, const sim_command *command,
                      uint32_t receivers, bool linked);
/* Records requests that a call left out of the kernel's count. A negative number means that it
   counted too many. */
void sim_niu_miscount(sim_kernel *kernel, uint32_t noc, sim_counter counter, uint32_t requests);

/* Fails for a barrier that would return too early or never. */
sim_step sim_niu_barrier(sim_kernel *kernel, sim_barrier barrier);
/* Resets the kernel's counts to the core's counters, as noc_local_state_init does. */
sim_step sim_niu_recount(sim_kernel *kernel, uint32_t noc);
/* Zeroes the counters of a set of transactions. */
sim_step sim_niu_clear_ids(sim_kernel *kernel, uint32_t noc, uint32_t ids);

/* Whether the firmware initialises the kernel's counts for this NoC, and Watcher checks them. */
bool sim_niu_is_own(const sim_kernel *kernel, uint32_t noc);

/* Checks the state that a kernel leaves when it returns. */
sim_step sim_niu_finish(sim_kernel *kernel);
