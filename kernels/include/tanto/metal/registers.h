// What a kernel reaches by plain loads and stores: the wall clock, and each circular buffer's
// counters and interface. The simulator answers them, in sim/chip/registers.c.
#pragma once

// As on the chip, a compute kernel's sizes and addresses count 16-byte words.
#ifdef COMPILE_FOR_TRISC
constexpr uint32_t cb_addr_shift = 4;
#else
constexpr uint32_t cb_addr_shift = 0;
#endif

struct LocalCBInterface {
  uint32_t fifo_size, fifo_limit, fifo_page_size, fifo_num_pages, fifo_rd_ptr, fifo_wr_ptr;
  union {
    uint32_t tiles_acked_received_init;
    struct {
      uint16_t tiles_acked, tiles_received;
    };
  };
  uint32_t fifo_wr_tile_ptr;
};

#define RISCV_DEBUG_REG_WALL_CLOCK_L _sim::CLOCK
#define RISCV_DEBUG_REG_WALL_CLOCK_H (_sim::CLOCK + 4)

namespace _sim {
struct BufferRegisters {
  LocalCBInterface interface;
  uint32_t acked, received;
};

ALWI BufferRegisters &registers_of(uint32_t cb) {
  if (cb >= NUM_CIRCULAR_BUFFERS) fail("there is no circular buffer with this index");
  return reinterpret_cast<BufferRegisters *>(REGISTERS_BASE)[cb];
}
} // namespace _sim

ALWI LocalCBInterface &get_local_cb_interface(uint32_t cb) {
#ifdef COMPILE_FOR_TRISC
  _sim::get_local_cb_interface(cb);
#endif
  return _sim::registers_of(cb).interface;
}
ALWI volatile uint32_t *get_cb_tiles_acked_ptr(int cb) { return &_sim::registers_of(cb).acked; }
ALWI volatile uint32_t *get_cb_tiles_received_ptr(int cb) {
  return &_sim::registers_of(cb).received;
}

#define CB_RD_PTR(cb) get_read_ptr(cb)
#define CB_WR_PTR(cb) get_write_ptr(cb)
#define CB_RD_SZ(cb) (get_local_cb_interface(cb).fifo_size << cb_addr_shift)
#define CB_PAGE_SIZE(cb) (get_local_cb_interface(cb).fifo_page_size << cb_addr_shift)
#define CB_PAGE_COUNT(cb) (get_local_cb_interface(cb).fifo_num_pages)

ALWI uint32_t reg_read(uint32_t address) { return *reinterpret_cast<volatile uint32_t *>(address); }

ALWI uint32_t get_timestamp_32b() { return reg_read(RISCV_DEBUG_REG_WALL_CLOCK_L); }
ALWI uint64_t get_timestamp() {
  uint32_t low = get_timestamp_32b();
  return uint64_t(reg_read(RISCV_DEBUG_REG_WALL_CLOCK_H)) << 32 | low;
}
ALWI void riscv_wait(uint32_t cycles) {
  for (uint64_t end = get_timestamp() + cycles; get_timestamp() < end;) {}
}

struct c_tensix_core {
  static ALWI uint64_t read_wall_clock() { return get_timestamp(); }
  static ALWI uint32_t read_wall_clock_l() { return get_timestamp_32b(); }
};

namespace ckernel {
using ::reg_read;
ALWI uint64_t read_wall_clock() { return get_timestamp(); }
ALWI void wait(uint32_t cycles) { riscv_wait(cycles); }
} // namespace ckernel
