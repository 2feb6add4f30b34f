// Transfers, barriers and semaphores.
#pragma once

#ifdef ARCH_BLACKHOLE
#define NOC_WORD_BYTES 64
#else
#define NOC_WORD_BYTES 32
#endif
#define NOC_MAX_BURST_WORDS 256
#define NOC_MAX_BURST_SIZE (NOC_MAX_BURST_WORDS * NOC_WORD_BYTES)
#define NOC_UNICAST_WRITE_VC 1
#define NOC_MULTICAST_WRITE_VC 4
#define NOC_DISPATCH_MULTICAST_WRITE_VC 5
#define NOC_MAX_TRANSACTION_ID 15
#define NOC_MAX_TRANSACTION_ID_COUNT 255
#define NOC_CLEAR_OUTSTANDING_REQ_MASK 0xFFFF

enum { DM_DEDICATED_NOC, DM_DYNAMIC_NOC };
#define noc_mode NOC_MODE

enum class InlineWriteDst : uint8_t { DEFAULT, L1, REG };
// Kernels that share their NoCs have two command buffers each.
#ifdef COMPILE_FOR_NCRISC
constexpr uint8_t write_cmd_buf = NOC_MODE == DM_DYNAMIC_NOC ? 2 : 0;
#else
constexpr uint8_t write_cmd_buf = 0;
#endif
constexpr uint8_t read_cmd_buf = write_cmd_buf + 1,
                  write_reg_cmd_buf = NOC_MODE == DM_DYNAMIC_NOC ? write_cmd_buf : 2,
                  write_at_cmd_buf = write_reg_cmd_buf + 1;
constexpr uint32_t NCRISC_WR_CMD_BUF = 0, NCRISC_RD_CMD_BUF = 1, NCRISC_WR_REG_CMD_BUF = 2,
                   NCRISC_AT_CMD_BUF = 3;
constexpr uint32_t BRISC_WR_CMD_BUF = 0, BRISC_RD_CMD_BUF = 1, BRISC_WR_REG_CMD_BUF = 2,
                   BRISC_AT_CMD_BUF = 3;

namespace _sim {
constexpr uint32_t any_size = NOC_MAX_BURST_SIZE + 1;

// A bound of one packet or less selects the call that does not split.
template <uint32_t bound = NOC_MAX_BURST_SIZE> ALWI uint32_t packet(uint32_t size) {
  if (bound < any_size && size > NOC_MAX_BURST_SIZE)
    fail("this call sends one packet, which cannot be longer than NOC_MAX_BURST_SIZE");
  return size;
}

constexpr uint32_t SETS_CORE = COMMAND_KIND | COMMAND_CORE, SENDS = COMMAND_OFFSET | COMMAND_SEND,
                   WHOLE = SETS_CORE | SENDS | COMMAND_LENGTH;

ALWI constexpr uint32_t manner(uint32_t vc, bool posted = false) {
  return vc * COMMAND_CHANNEL | posted * COMMAND_POSTED;
}
// The requests that have calls of their own, which are faster.
ALWI constexpr bool is_usual(uint32_t vc, bool posted) {
  return vc == NOC_UNICAST_WRITE_VC && !posted;
}

ALWI void read_command(uint32_t parts, uint64_t from, uint32_t to, uint32_t size, uint8_t noc) {
  noc_read_with_state(parts, from, to, size, read_cmd_buf, noc, NOC_MAX_BURST_SIZE);
}
ALWI void write_command(uint32_t parts, uint32_t from, uint64_t to, uint32_t size, uint8_t noc,
                        uint8_t buffer = write_cmd_buf) {
  noc_write_with_state(parts, to, from, size, buffer, noc, NOC_MAX_BURST_SIZE);
}

// Blackhole's calls count every write, and post no increment.
#ifdef ARCH_BLACKHOLE
constexpr bool is_wormhole = false;
#else
constexpr bool is_wormhole = true;
#endif
} // namespace _sim

template <uint32_t max_page_size = _sim::any_size, bool traced = true>
ALWI void noc_async_read(uint64_t from, uint32_t to, uint32_t size, uint8_t noc = noc_index,
                         uint32_t vc = NOC_UNICAST_WRITE_VC) {
  using namespace _sim;
  // Only a kernel that shares its NoCs writes the channel with each read.
  if (NOC_MODE == DM_DEDICATED_NOC || is_usual(vc, false))
    _sim::noc_async_read(from, to, packet<max_page_size>(size), noc);
  else read_command(WHOLE | manner(vc), from, to, packet<max_page_size>(size), noc);
}

template <uint32_t max_page_size = _sim::any_size, bool traced = true, bool posted = false>
ALWI void noc_async_write(uint32_t from, uint64_t to, uint32_t size, uint8_t noc = noc_index,
                          uint32_t vc = NOC_UNICAST_WRITE_VC) {
  using namespace _sim;
  if (is_usual(vc, posted)) _sim::noc_async_write(from, to, packet<max_page_size>(size), noc);
  else write_command(WHOLE | manner(vc, posted), from, to, packet<max_page_size>(size), noc);
}

template <uint32_t max_page_size = _sim::any_size>
ALWI void noc_async_write_multicast(uint32_t from, uint64_t to, uint32_t size, uint32_t targets,
                                    bool linked = false, uint8_t noc = noc_index) {
  // Upstream does not pass `noc` on to the call that sends one packet.
  _sim::noc_async_write_multicast(from, to, _sim::packet<max_page_size>(size), targets, linked,
                                  max_page_size < _sim::any_size ? noc_index : noc);
}

ALWI void noc_async_write_multicast_loopback_src(uint32_t from, uint64_t to, uint32_t size,
                                                 uint32_t targets, bool linked = false,
                                                 uint8_t noc = noc_index) {
  _sim::noc_async_write_multicast_loopback_src(from, to, size, targets, linked, noc);
}

template <bool traced = true>
ALWI void noc_async_read_one_packet(uint64_t from, uint32_t to, uint32_t size,
                                    uint8_t noc = noc_index, uint32_t vc = NOC_UNICAST_WRITE_VC) {
  noc_async_read<NOC_MAX_BURST_SIZE>(from, to, size, noc, vc);
}

template <bool traced = true, bool posted = false>
ALWI void noc_async_write_one_packet(uint32_t from, uint64_t to, uint32_t size,
                                     uint8_t noc = noc_index, uint32_t vc = NOC_UNICAST_WRITE_VC) {
  noc_async_write<NOC_MAX_BURST_SIZE, traced, posted>(from, to, size, noc, vc);
}

template <bool traced = true>
ALWI void noc_async_write_multicast_one_packet(uint32_t from, uint64_t to, uint32_t size,
                                               uint32_t targets, bool linked = false,
                                               uint8_t noc = noc_index) {
  noc_async_write_multicast(from, to, _sim::packet(size), targets, linked, noc);
}

ALWI void noc_async_read_inc_num_issued(uint32_t reads, uint8_t noc = noc_index) {
  _sim::noc_async_read_inc_num_issued(reads, noc);
}
ALWI void noc_local_state_init(int noc) { _sim::noc_local_state_init(noc); }
ALWI void ncrisc_noc_counters_init() { noc_local_state_init(0), noc_local_state_init(1); }
ALWI void dynamic_noc_local_state_init() { ncrisc_noc_counters_init(); }

ALWI void noc_async_read_barrier(uint8_t noc = noc_index) { _sim::noc_async_read_barrier(noc); }
ALWI void noc_async_write_barrier(uint8_t noc = noc_index) { _sim::noc_async_write_barrier(noc); }
ALWI void noc_async_atomic_barrier(uint8_t noc = noc_index) { _sim::noc_async_atomic_barrier(noc); }
ALWI void noc_async_full_barrier(uint8_t noc = noc_index) { _sim::noc_async_full_barrier(noc); }
ALWI void noc_async_writes_flushed(uint8_t noc = noc_index) { _sim::noc_async_writes_flushed(noc); }
ALWI void noc_async_posted_writes_flushed(uint8_t noc = noc_index) {
  _sim::noc_async_posted_writes_flushed(noc);
}

ALWI void noc_async_read_set_trid(uint32_t id = 0, uint8_t noc = noc_index) {
  _sim::noc_async_read_set_trid(id, noc);
}
ALWI void noc_async_write_set_trid(uint32_t id = 0, uint8_t noc = noc_index) {
  _sim::noc_async_write_set_trid(id, noc);
}
ALWI void reset_noc_trid_barrier_counter(uint32_t ids = NOC_CLEAR_OUTSTANDING_REQ_MASK,
                                         uint32_t noc = noc_index) {
  _sim::reset_noc_trid_barrier_counter(ids, noc);
}
ALWI void noc_async_read_barrier_with_trid(uint32_t id, uint8_t noc = noc_index) {
  _sim::noc_async_read_barrier_with_trid(id, noc);
}
ALWI void noc_async_write_barrier_with_trid(uint32_t id, uint8_t noc = noc_index) {
  _sim::noc_async_write_barrier_with_trid(id, noc);
}
ALWI void noc_async_write_flushed_with_trid(uint32_t id, uint8_t noc = noc_index) {
  _sim::noc_async_write_flushed_with_trid(id, noc);
}

// A transfer lands when a kernel asks whether it has.
ALWI bool ncrisc_noc_reads_flushed(uint32_t noc) { return noc_async_read_barrier(noc), true; }
ALWI bool ncrisc_noc_nonposted_writes_sent(uint32_t noc) {
  return noc_async_writes_flushed(noc), true;
}
ALWI bool ncrisc_noc_posted_writes_sent(uint32_t noc) {
  return noc_async_posted_writes_flushed(noc), true;
}
ALWI bool ncrisc_noc_nonposted_writes_flushed(uint32_t noc) {
  return noc_async_write_barrier(noc), true;
}
ALWI bool ncrisc_noc_nonposted_atomics_flushed(uint32_t noc) {
  return noc_async_atomic_barrier(noc), true;
}
ALWI bool ncrisc_noc_read_with_transaction_id_flushed(uint32_t noc, uint32_t id) {
  return noc_async_read_barrier_with_trid(id, noc), true;
}
ALWI bool ncrisc_noc_nonposted_write_with_transaction_id_sent(uint32_t noc, uint32_t id) {
  return noc_async_write_flushed_with_trid(id, noc), true;
}
ALWI bool ncrisc_noc_nonposted_write_with_transaction_id_flushed(uint32_t noc, uint32_t id) {
  return noc_async_write_barrier_with_trid(id, noc), true;
}

ALWI void wait_for_sync_register_value(uintptr_t address, int32_t value) {
  while (int32_t(reg_read(address)) != value) {}
}

// Only the host reads the heartbeat, which lies in the firmware's part of L1.
ALWI void RISC_POST_HEARTBEAT([[maybe_unused]] uint32_t &heartbeat) {
#ifndef ARCH_BLACKHOLE
  heartbeat++;
#endif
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
                            uint8_t vc = NOC_UNICAST_WRITE_VC) {
  using namespace _sim;
  if (is_usual(vc, posted && is_wormhole)) return _sim::noc_semaphore_inc(semaphore, amount, noc);
  noc_increment_with_state(WHOLE | COMMAND_VALUE | manner(vc, posted && is_wormhole), semaphore,
                           amount, 0, write_at_cmd_buf, noc, 0);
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
