// Metal: repeats one transfer with the first DRAM bank, whose address it looks up each time.
#include "dataflow_api.h"

void kernel_main() {
  constexpr bool reads = get_compile_time_arg_val(0);
  const uint32_t near = get_arg_val<uint32_t>(0), count = get_arg_val<uint32_t>(1);
  const uint32_t bytes = get_arg_val<uint32_t>(2), far = get_arg_val<uint32_t>(3);
  for (uint32_t i = 0; i < count; i++) {
    const uint64_t there = get_noc_addr_from_bank_id<true>(0, far);
    if (reads) {
      noc_async_read(there, near, bytes);
    } else {
      noc_async_write(near, there, bytes);
    }
  }
  if (reads) {
    noc_async_read_barrier();
  } else {
    noc_async_write_barrier();
  }
}
