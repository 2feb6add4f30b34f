/* Metal's barriers, and the calls that mend the counts which they go by. */
#include "sim/api/metal/requests.h"

static sim_step wait_for(sim_kernel *kernel, uint32_t noc, uint32_t id) {
  sim_barrier barrier = {noc, kernel->primitive->variant, id};
  SIM_TRY(sim_check_noc(kernel, noc));
  SIM_TRY(sim_niu_barrier(kernel, barrier));
  return sim_noc_barrier(kernel, barrier);
}

static sim_step barrier(sim_kernel *kernel, uint32_t *words) {
  return wait_for(kernel, words[0], SIM_ANY_ID);
}

static sim_step barrier_with_id(sim_kernel *kernel, uint32_t *words) {
  SIM_TRY(sim_check_id(kernel, words[0]));
  return wait_for(kernel, words[1], words[0]);
}

static sim_step count_reads(sim_kernel *kernel, uint32_t *words) {
  SIM_TRY(sim_check_noc(kernel, words[1]));
  sim_niu_miscount(kernel, words[1], SIM_READS, 0 - words[0]);
  return SIM_OK;
}

static sim_step recount(sim_kernel *kernel, uint32_t *words) {
  SIM_TRY(sim_check_noc(kernel, words[0]));
  return sim_niu_recount(kernel, words[0]);
}

static sim_step clear_ids(sim_kernel *kernel, uint32_t *words) {
  SIM_TRY(sim_check_noc(kernel, words[1]));
  return sim_niu_clear_ids(kernel, words[1], words[0]);
}

#define NOC "uint32 noc = noc_index"
#define COMPLETES .produces = "NOC[transfer]: COMPLETE"

static const sim_primitive rows[] = {
    {"noc_async_read_barrier", NOC, SIM_IN_DATAFLOW, barrier,
     "Waits until all the reads that this kernel has started on `noc` are complete.",
     SIM_READS_LANDED, COMPLETES, .in_poll = SIM_AWAITS_TRANSFERS},
    {"noc_async_write_barrier", NOC, SIM_IN_DATAFLOW, barrier,
     "Waits until all the writes that this kernel has started on `noc` are complete, except posted "
     "writes.",
     SIM_WRITES_LANDED, COMPLETES, .in_poll = SIM_AWAITS_TRANSFERS},
    {"noc_async_writes_flushed", NOC, SIM_IN_DATAFLOW, barrier,
     "Waits until this kernel's writes on `noc`, except posted writes, have left their source, "
     "which "
     "can then be reused. They may not have arrived yet.",
     SIM_WRITES_SENT, .in_poll = SIM_AWAITS_TRANSFERS},
    {"noc_async_posted_writes_flushed", NOC, SIM_IN_DATAFLOW, barrier,
     "Waits until this kernel's posted writes on `noc` have left their source.", SIM_POSTED_SENT,
     .in_poll = SIM_AWAITS_TRANSFERS},
    {"noc_async_atomic_barrier", NOC, SIM_IN_DATAFLOW, barrier,
     "Waits until all the increments that this kernel has started on `noc` are complete, except "
     "posted "
     "increments.",
     SIM_INCREMENTS_LANDED, .in_poll = SIM_AWAITS_TRANSFERS},
    {"noc_async_full_barrier", NOC, SIM_IN_DATAFLOW, barrier,
     "Waits until this kernel's reads, writes and increments on `noc` are complete, and its posted "
     "writes have left their source.",
     SIM_ALL_LANDED | SIM_POSTED_SENT, .in_poll = SIM_AWAITS_TRANSFERS},
    {"noc_async_read_barrier_with_trid", "uint32 id, " NOC, SIM_IN_DATAFLOW, barrier_with_id,
     "Waits until the requests on `noc` with the transaction id `id` are complete.",
     SIM_READS_LANDED, .in_poll = SIM_AWAITS_TRANSFERS},
    {"noc_async_write_barrier_with_trid", "uint32 id, " NOC, SIM_IN_DATAFLOW, barrier_with_id,
     "Waits until the requests on `noc` with the transaction id `id` are complete.",
     SIM_WRITES_LANDED, .in_poll = SIM_AWAITS_TRANSFERS},
    {"noc_async_write_flushed_with_trid", "uint32 id, " NOC, SIM_IN_DATAFLOW, barrier_with_id,
     "Waits until the writes on `noc` with the transaction id `id` have left their source.",
     SIM_WRITES_SENT, .in_poll = SIM_AWAITS_TRANSFERS},
};

static const sim_primitive count_rows[] = {
    {"noc_async_read_inc_num_issued", "uint32 reads, " NOC, SIM_IN_DATAFLOW, count_reads,
     "Adds `reads` to the kernel's count of reads, for reads that were sent uncounted."},
    {"noc_local_state_init", NOC, SIM_IN_DATAFLOW, recount,
     "Takes the kernel's counts from the core's counters."},
    {"reset_noc_trid_barrier_counter", "uint32 ids, " NOC, SIM_IN_DATAFLOW, clear_ids,
     "Zeroes the counters of a set of transaction ids."},
};
SIM_GROUP(metal_noc_barriers) {
  SIM_ADD_ROWS(SIM_FOR_METAL, rows);
  SIM_ADD_ROWS(SIM_FOR_HEADERS, count_rows);
}
