// Metal: remote increments, each of which is waited for.
#include "dataflow_api.h"

void kernel_main() {
  const uint32_t count = get_arg_val<uint32_t>(1), amount = get_arg_val<uint32_t>(2);
  const uint64_t word =
      get_noc_addr(get_arg_val<uint32_t>(3), get_arg_val<uint32_t>(4), get_arg_val<uint32_t>(0));
  for (uint32_t i = 0; i < count; i++) {
    noc_semaphore_inc(word, amount);
    noc_async_atomic_barrier();
  }
}
