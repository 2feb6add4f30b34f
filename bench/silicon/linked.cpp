// Metal: multicasts that keep their path, which the last one gives up.
#include "dataflow_api.h"

void kernel_main() {
  const uint32_t near = get_arg_val<uint32_t>(0), far = get_arg_val<uint32_t>(1);
  const uint32_t count = get_arg_val<uint32_t>(2), bytes = get_arg_val<uint32_t>(3);
  const uint64_t targets =
      get_noc_multicast_addr(get_compile_time_arg_val(0), get_compile_time_arg_val(1),
                             get_compile_time_arg_val(2), get_compile_time_arg_val(3), far);
  constexpr uint32_t receivers = get_compile_time_arg_val(4);
  for (uint32_t i = 1; i < count; i++)
    noc_async_write_multicast(near, targets, bytes, receivers, true);
  noc_async_write_multicast(near, targets, bytes, receivers, false);
  noc_async_write_barrier();
}
