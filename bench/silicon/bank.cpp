// Metal: repeats one transfer with the first DRAM bank, whose address it looks up each time.
#include "either_way.h"

void kernel_main() {
  const uint32_t near = get_arg_val<uint32_t>(0), count = get_arg_val<uint32_t>(1);
  const uint32_t bytes = get_arg_val<uint32_t>(2), far = get_arg_val<uint32_t>(3);
  for (uint32_t i = 0; i < count; i++)
    transfer(near, get_noc_addr_from_bank_id<true>(0, far), bytes);
  barrier();
}
