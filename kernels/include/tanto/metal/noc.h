// Transfers, barriers and semaphores. Virtual channels and command buffers are accepted and have no
// effect on data. A posted write counts as an ordinary one.
#pragma once

#ifdef ARCH_BLACKHOLE
#define NOC_MAX_BURST_SIZE 16384
#else
#define NOC_MAX_BURST_SIZE 8192
#endif
#define NOC_UNICAST_WRITE_VC 1
#define NOC_MULTICAST_WRITE_VC 4
#define NOC_MAX_TRANSACTION_ID 15

enum { DM_DEDICATED_NOC, DM_DYNAMIC_NOC };
#ifndef NOC_MODE
#define NOC_MODE DM_DEDICATED_NOC
#endif
constexpr uint8_t noc_mode = NOC_MODE;

enum class InlineWriteDst { DEFAULT, L1, REG };
constexpr uint8_t write_cmd_buf = 0, read_cmd_buf = 1, write_reg_cmd_buf = 2, write_at_cmd_buf = 3;

namespace _sim {
constexpr uint32_t any_size = NOC_MAX_BURST_SIZE + 1;

// A bound of one packet or less selects the call that does not split.
template <uint32_t bound = NOC_MAX_BURST_SIZE> ALWI uint32_t packet(uint32_t size) {
  if (bound < any_size && size > NOC_MAX_BURST_SIZE)
    fail("this call sends one packet, which cannot be longer than NOC_MAX_BURST_SIZE");
  return size;
}

// What the *_set_state calls latch.
struct Latch {
  uint64_t core;
  uint32_t size;

  ALWI void set(uint64_t address, uint32_t bytes) { core = address >> 32 << 32, size = bytes; }
};
inline Latch read_latches[NUM_NOCS], write_latches[NUM_NOCS];
} // namespace _sim

template <uint32_t max_page_size = _sim::any_size, bool traced = true>
ALWI void noc_async_read(uint64_t from, uint32_t to, uint32_t size, uint8_t noc = noc_index,
                         uint32_t = 0) {
  _sim::noc_async_read(from, to, _sim::packet<max_page_size>(size), noc);
}

template <uint32_t max_page_size = _sim::any_size, bool traced = true, bool posted = false>
ALWI void noc_async_write(uint32_t from, uint64_t to, uint32_t size, uint8_t noc = noc_index,
                          uint32_t = 0) {
  _sim::noc_async_write(from, to, _sim::packet<max_page_size>(size), noc);
}

template <uint32_t max_page_size = _sim::any_size>
ALWI void noc_async_write_multicast(uint32_t from, uint64_t to, uint32_t size, uint32_t targets,
                                    bool linked = false, uint8_t noc = noc_index) {
  _sim::noc_async_write_multicast(from, to, _sim::packet<max_page_size>(size), targets, linked,
                                  noc);
}

ALWI void noc_async_write_multicast_loopback_src(uint32_t from, uint64_t to, uint32_t size,
                                                 uint32_t targets, bool linked = false,
                                                 uint8_t noc = noc_index) {
  _sim::noc_async_write_multicast_loopback_src(from, to, size, targets, linked, noc);
}

template <InlineWriteDst = InlineWriteDst::DEFAULT, bool posted = false, bool flush = true>
ALWI void noc_inline_dw_write(uint64_t to, uint32_t value, uint8_t byte_enable = 0xF,
                              uint8_t noc = noc_index, uint8_t = 0) {
  if (byte_enable != 0xF) _sim::fail("an inline write of part of a word is not simulated");
  _sim::noc_inline_dw_write(to, value, noc);
}

template <bool traced = true>
ALWI void noc_async_read_one_packet(uint64_t from, uint32_t to, uint32_t size,
                                    uint8_t noc = noc_index, uint32_t = 0) {
  noc_async_read<NOC_MAX_BURST_SIZE>(from, to, size, noc);
}

template <bool traced = true, bool posted = false>
ALWI void noc_async_write_one_packet(uint32_t from, uint64_t to, uint32_t size,
                                     uint8_t noc = noc_index, uint32_t = 0) {
  noc_async_write<NOC_MAX_BURST_SIZE>(from, to, size, noc);
}

template <bool traced = true>
ALWI void noc_async_write_multicast_one_packet(uint32_t from, uint64_t to, uint32_t size,
                                               uint32_t targets, bool linked = false,
                                               uint8_t noc = noc_index) {
  noc_async_write_multicast<NOC_MAX_BURST_SIZE>(from, to, size, targets, linked, noc);
}

ALWI void noc_async_read_set_state(uint64_t from, uint8_t noc = noc_index) {
  _sim::read_latches[noc].set(from, 0);
}

template <bool counted = true>
ALWI void noc_async_read_with_state(uint32_t from, uint32_t to, uint32_t size,
                                    uint8_t noc = noc_index) {
  noc_async_read(_sim::read_latches[noc].core | from, to, size, noc);
}

template <bool use_vc = false>
ALWI void noc_async_read_one_packet_set_state(uint64_t from, uint32_t size, uint32_t = 0,
                                              uint8_t noc = noc_index) {
  _sim::read_latches[noc].set(from, _sim::packet(size));
}

template <bool counted = true, bool use_vc = false>
ALWI void noc_async_read_one_packet_with_state(uint32_t from, uint32_t to, uint32_t = 0,
                                               uint8_t noc = noc_index) {
  noc_async_read_with_state(from, to, _sim::read_latches[noc].size, noc);
}

// Every read is counted when it is issued.
ALWI void noc_async_read_inc_num_issued(uint32_t, uint8_t = noc_index) {}

template <bool posted = false>
ALWI void noc_async_write_one_packet_set_state(uint64_t to, uint32_t size, uint8_t noc = noc_index,
                                               uint8_t = 0) {
  _sim::write_latches[noc].set(to, _sim::packet(size));
}

template <bool posted = false>
ALWI void noc_async_write_one_packet_with_state(uint32_t from, uint32_t to,
                                                uint8_t noc = noc_index) {
  noc_async_write(from, _sim::write_latches[noc].core | to, _sim::write_latches[noc].size, noc);
}

template <typename Generator, bool traced = true>
ALWI void noc_async_read_page(uint32_t page, const Generator &pages, uint32_t to,
                              uint32_t offset = 0, uint8_t noc = noc_index) {
  noc_async_read(pages.get_noc_addr(page, offset, noc), to, _sim::page_size_of(pages), noc);
}

template <typename Generator, bool traced = true, bool posted = false>
ALWI void noc_async_write_page(uint32_t page, const Generator &pages, uint32_t from,
                               uint32_t size = 0, uint32_t offset = 0, uint8_t noc = noc_index) {
  noc_async_write(from, pages.get_noc_addr(page, offset, noc),
                  size ? size : _sim::page_size_of(pages), noc);
}

template <typename Generator>
ALWI void noc_async_read_tile(uint32_t page, const Generator &pages, uint32_t to,
                              uint32_t offset = 0, uint8_t noc = noc_index) {
  noc_async_read_page(page, pages, to, offset, noc);
}

template <typename Generator>
ALWI void noc_async_write_tile(uint32_t page, const Generator &pages, uint32_t from,
                               uint8_t noc = noc_index) {
  noc_async_write_page(page, pages, from, 0, 0, noc);
}

ALWI void noc_async_read_barrier(uint8_t noc = noc_index) { _sim::noc_async_read_barrier(noc); }
ALWI void noc_async_write_barrier(uint8_t noc = noc_index) { _sim::noc_async_write_barrier(noc); }
ALWI void noc_async_atomic_barrier(uint8_t noc = noc_index) { _sim::noc_async_atomic_barrier(noc); }
ALWI void noc_async_full_barrier(uint8_t noc = noc_index) { _sim::noc_async_full_barrier(noc); }
ALWI void noc_async_writes_flushed(uint8_t noc = noc_index) { _sim::noc_async_writes_flushed(noc); }
ALWI void noc_async_posted_writes_flushed(uint8_t noc = noc_index) {
  noc_async_writes_flushed(noc);
}

// Transaction ids are not told apart: a barrier for one covers them all.
ALWI void noc_async_read_set_trid(uint32_t = 0, uint8_t = noc_index) {}
ALWI void noc_async_write_set_trid(uint32_t = 0, uint8_t = noc_index) {}
ALWI void reset_noc_trid_barrier_counter(uint32_t = 0, uint32_t = noc_index) {}
ALWI void noc_async_read_barrier_with_trid(uint32_t, uint8_t noc = noc_index) {
  noc_async_read_barrier(noc);
}
ALWI void noc_async_write_barrier_with_trid(uint32_t, uint8_t noc = noc_index) {
  noc_async_write_barrier(noc);
}
ALWI void noc_async_write_flushed_with_trid(uint32_t, uint8_t noc = noc_index) {
  noc_async_writes_flushed(noc);
}

template <bool...>
ALWI void noc_async_read_one_packet_with_state_with_trid(uint32_t base, uint32_t offset,
                                                         uint32_t to, uint32_t = 0,
                                                         uint8_t noc = noc_index) {
  noc_async_read_one_packet_with_state(base + offset, to, 0, noc);
}

template <bool...>
ALWI void noc_async_write_one_packet_with_trid(uint32_t from, uint64_t to, uint32_t size, uint32_t,
                                               uint8_t = write_cmd_buf, uint8_t noc = noc_index,
                                               uint8_t = 0) {
  noc_async_write_one_packet(from, to, size, noc);
}

ALWI void noc_semaphore_wait(volatile uint32_t *semaphore, uint32_t value) {
  _sim::noc_semaphore_wait(uintptr_t(semaphore), value);
}
ALWI void noc_semaphore_wait_min(volatile uint32_t *semaphore, uint32_t value) {
  _sim::noc_semaphore_wait_min(uintptr_t(semaphore), value);
}
ALWI void noc_semaphore_set(volatile uint32_t *semaphore, uint32_t value) {
  _sim::noc_semaphore_set(uintptr_t(semaphore), value);
}

template <bool posted = false>
ALWI void noc_semaphore_inc(uint64_t semaphore, uint32_t amount, uint8_t noc = noc_index,
                            uint8_t = 0) {
  _sim::noc_semaphore_inc(semaphore, amount, noc);
}

ALWI void noc_semaphore_set_remote(uint32_t from, uint64_t to, uint8_t noc = noc_index) {
  _sim::noc_semaphore_set_remote(from, to, noc);
}

ALWI void noc_semaphore_set_multicast(uint32_t from, uint64_t to, uint32_t targets,
                                      bool linked = false, uint8_t noc = noc_index) {
  _sim::noc_semaphore_set_multicast(from, to, targets, linked, noc);
}

ALWI void noc_semaphore_set_multicast_loopback_src(uint32_t from, uint64_t to, uint32_t targets,
                                                   bool linked = false, uint8_t noc = noc_index) {
  _sim::noc_semaphore_set_multicast_loopback_src(from, to, targets, linked, noc);
}
