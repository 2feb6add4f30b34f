// Metal: a read or a write, by the first compile-time argument.
#pragma once

#include "dataflow_api.h"

constexpr bool READS = get_compile_time_arg_val(0);

FORCE_INLINE void transfer(uint32_t near, uint64_t far, uint32_t bytes) {
  READS ? noc_async_read(far, near, bytes) : noc_async_write(near, far, bytes);
}

FORCE_INLINE void barrier() { READS ? noc_async_read_barrier() : noc_async_write_barrier(); }
