// What a kernel knows of its own place in each circular buffer.
#pragma once

// As on the chip, a compute kernel's sizes and addresses count 16-byte words.
#ifdef COMPILE_FOR_TRISC
constexpr uint32_t cb_addr_shift = 4;
#else
constexpr uint32_t cb_addr_shift = 0;
#endif

namespace _sim {
void assigning_to_a_copy_of_a_buffers_pointer_is_not_simulated();

// Assigning to get_local_cb_interface(cb)'s own member moves the pointer.
struct BufferPointer {
  uint32_t cb;
  bool back;
  uint32_t address;

  ALWI operator uint32_t() const { return address; }
  ALWI void operator=(uint32_t to) const && { move_cb_pointer(cb, back, to << cb_addr_shift); }
  ALWI void operator=(const BufferPointer &to) const && { std::move(*this) = to.address; }
  ALWI void operator+=(uint32_t step) const && { std::move(*this) = address + step; }
  ALWI void operator-=(uint32_t step) const && { std::move(*this) = address - step; }

  // Shared headers do this in functions that few kernels call. The linker refuses those few.
  ALWI void operator=(uint32_t) const & {
    assigning_to_a_copy_of_a_buffers_pointer_is_not_simulated();
  }
  ALWI void operator=(const BufferPointer &) const & { *this = 0; }
  ALWI void operator+=(uint32_t) const & { *this = 0; }
  ALWI void operator-=(uint32_t) const & { *this = 0; }
};
} // namespace _sim

struct LocalCBInterface {
  uint32_t fifo_size, fifo_limit, fifo_page_size, fifo_num_pages;
  _sim::BufferPointer fifo_rd_ptr, fifo_wr_ptr;
};

ALWI const LocalCBInterface get_local_cb_interface(uint32_t cb) {
  uint64_t pages = _sim::get_cb_pages(cb);
  uint32_t count = pages >> 32, page_size = uint32_t(pages) >> cb_addr_shift;
  return {count * page_size,
          _sim::get_cb_end(cb) >> cb_addr_shift,
          page_size,
          count,
          {cb, false, get_read_ptr(cb) >> cb_addr_shift},
          {cb, true, get_write_ptr(cb) >> cb_addr_shift}};
}

#define CB_RD_PTR(cb) get_read_ptr(cb)
#define CB_WR_PTR(cb) get_write_ptr(cb)
