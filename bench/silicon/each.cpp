// Metal: repeats one transfer with each of the listed cores in turn.
#include "either_way.h"

void kernel_main() {
  const uint32_t near = get_arg_val<uint32_t>(0), far = get_arg_val<uint32_t>(1);
  const uint32_t count = get_arg_val<uint32_t>(2), bytes = get_arg_val<uint32_t>(3);
  const uint32_t cores = get_arg_val<uint32_t>(4);
  for (uint32_t core = 0; core < cores; core++) {
    const uint64_t there =
        get_noc_addr(get_arg_val<uint32_t>(5 + 2 * core), get_arg_val<uint32_t>(6 + 2 * core), far);
    for (uint32_t i = 0; i < count; i++) transfer(near, there, bytes);
  }
  barrier();
}
