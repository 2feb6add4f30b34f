// What the readers and writers that Ronin generates call.
#pragma once

#include <tanto/objects.h>

ALWI uint32 tanto_get_semaphore(uint32 id) { return get_semaphore(id); }

namespace _sim {
// Moves a stretch of an interleaved buffer, a page or less at a time.
template <bool DRAM, bool reads>
ALWI void move_global(uint32 local, uint32 base, uint32 log2_page_size, uint32 offset,
                      uint32 bytes) {
  const uint32 page_size = 1 << log2_page_size;
  while (bytes > 0) {
    uint32 within = offset & (page_size - 1), piece = std::min(bytes, page_size - within);
    uint64_t far = interleaved<DRAM>(base + within, page_size, offset >> log2_page_size);
    if (reads) ::noc_async_read(far, local, piece);
    else ::noc_async_write(local, far, piece);
    local += piece, offset += piece, bytes -= piece;
  }
}

// Moves part of one page of a DRAM buffer. A linear one gives its page size as a logarithm.
template <bool is_linear, bool reads>
ALWI void move_page(uint32 local, uint32 base, uint32 page_size, uint32 page, uint32 offset,
                    uint32 bytes) {
  uint64_t far = interleaved<true>(base + offset, is_linear ? 1 << page_size : page_size, page);
  if (reads) ::noc_async_read(far, local, bytes);
  else ::noc_async_write(local, far, bytes);
}
} // namespace _sim

// Functions of their own, so that a report names them.
#define TANTO_TRANSFER(name, ...) \
  template <typename... Words> ALWI void name(Words... words) { _sim::__VA_ARGS__(words...); }
TANTO_TRANSFER(noc_async_read_global_dram, move_global<true, true>)
TANTO_TRANSFER(noc_async_read_global_l1, move_global<false, true>)
TANTO_TRANSFER(noc_async_write_global_dram, move_global<true, false>)
TANTO_TRANSFER(noc_async_write_global_l1, move_global<false, false>)
TANTO_TRANSFER(noc_async_read_linear_dram, move_page<true, true>)
TANTO_TRANSFER(noc_async_read_block_dram, move_page<false, true>)
TANTO_TRANSFER(noc_async_read_cyclic_dram, move_page<false, true>)
TANTO_TRANSFER(noc_async_write_linear_dram, move_page<true, false>)
TANTO_TRANSFER(noc_async_write_block_dram, move_page<false, false>)
TANTO_TRANSFER(noc_async_write_cyclic_dram, move_page<false, false>)
