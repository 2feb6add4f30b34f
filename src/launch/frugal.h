/* A sandbox's private device holds little memory that its limit does not count. */
#pragma once

#include "src/launch/snapshot.h"

/* On the thread that enqueues. */
void host_be_frugal(tanto_device *device, uint64_t memory_limit);
/* Before a launch is enqueued: its pipes and locals count, beyond what an ordinary op needs. */
tanto_status host_charge_l1(host_snapshot *snapshot);
/* After it, with the queues' lock: the host gets L1 back once programs have touched that much. */
void host_shed_l1(const host_snapshot *snapshot);

/* On any device, unowned memory counts against the caller that first uses it, until the device
   closes. */
sim_payer host_payer_of(struct tanto_request *request);
void host_refund_unowned(tanto_device *device);

/* What a launch takes only while it runs. Refund the charge after that. */
typedef struct host_loan {
  host_caller *caller;
  host_charge charge;
} host_loan;
void host_lend_to(sim_launch *launch, host_loan *loan);
