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
} // namespace _sim

constexpr auto &noc_async_read_global_dram = _sim::move_global<true, true>;
constexpr auto &noc_async_read_global_l1 = _sim::move_global<false, true>;
constexpr auto &noc_async_write_global_dram = _sim::move_global<true, false>;
constexpr auto &noc_async_write_global_l1 = _sim::move_global<false, false>;
