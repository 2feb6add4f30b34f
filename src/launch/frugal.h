/* Keeps a script's use of a device within its memory limit. A sandbox's private device is frugal:
   it holds little host memory that the limit does not count. */
#pragma once

#include "src/launch/snapshot.h"

/* On the thread that enqueues. */
void host_be_frugal(tanto_device *device, uint64_t memory_limit);
/* Before a launch is enqueued: charges its pipes and locals, beyond what an ordinary op needs. */
tanto_status host_charge_l1(host_snapshot *snapshot);
/* After a launch, with the queues' lock: returns L1 to the host once programs have touched more
   than that allowance. */
void host_shed_l1(const host_snapshot *snapshot);

/* On any device, unowned memory counts against the caller that first uses it, until the device
   closes. */
sim_payer host_payer_of(struct tanto_request *request);
void host_refund_unowned(tanto_device *device);

/* Memory that a launch takes only while it runs. Refund the charge when the launch has ended. */
typedef struct host_loan {
  host_caller *caller;
  host_charge charge;
} host_loan;
void host_lend_to(sim_launch *launch, host_loan *loan);
