// The API as objects: in `experimental` at the baseline, and global later.
#pragma once

namespace experimental {

template <typename Release> class Lock {
  Release release;

public:
  ALWI Lock(Release release) : release(release) {}
  Lock(const Lock &) = delete;
  Lock &operator=(const Lock &) = delete;
  ALWI ~Lock() { release(); }
};

class CircularBuffer {
  uint32_t id;

public:
  enum class AddrSelector { WRITE_PTR, READ_PTR };

  ALWI constexpr explicit CircularBuffer(uint32_t id) : id(id) {}

  ALWI constexpr uint32_t get_cb_id() const { return id; }
  ALWI constexpr uint32_t get_tile_size() const { return ::get_tile_size(id); }
  ALWI constexpr uint32_t get_tile_hw() const { return ::get_tile_hw(id); }
  ALWI constexpr DataFormat get_dataformat() const { return ::get_dataformat(id); }
  // In a compute kernel these count 16-byte words.
  ALWI uint32_t get_write_ptr() const { return ::get_write_ptr(id) >> cb_addr_shift; }
  ALWI uint32_t get_read_ptr() const { return ::get_read_ptr(id) >> cb_addr_shift; }

  ALWI void reserve_back(uint32_t pages) const { cb_reserve_back(id, pages); }
  ALWI void push_back(uint32_t pages) const { cb_push_back(id, pages); }
  ALWI void wait_front(uint32_t pages) const { cb_wait_front(id, pages); }
  ALWI void pop_front(uint32_t pages) const { cb_pop_front(id, pages); }
  ALWI bool pages_reservable_at_back(uint32_t n) const {
    return cb_pages_reservable_at_back(id, n);
  }
  ALWI bool pages_available_at_front(uint32_t n) const {
    return cb_pages_available_at_front(id, n);
  }

  // Upstream's locks do nothing either.
  [[nodiscard]] ALWI auto scoped_lock() const {
    return Lock([] {});
  }

#ifdef COMPILE_FOR_TRISC
  ALWI uint32_t get_tile_address(uint32_t tile) const {
    return ckernel::get_tile_address(id, tile);
  }
  ALWI uint32_t read_tile_value(uint32_t tile, uint32_t word) const {
    return ckernel::read_tile_value(id, tile, word);
  }
#endif
};

template <typename T, typename Address = uintptr_t> class CoreLocalMem {
  static_assert(std::is_unsigned_v<Address> && sizeof(Address) >= sizeof(ptrdiff_t),
                "an address needs an unsigned type of at least 32 bits");
  using Self = CoreLocalMem;
  Address address;

public:
  ALWI CoreLocalMem(Address address) : address(address) {}
  ALWI CoreLocalMem(T *pointer) : address(uintptr_t(pointer)) {}

  ALWI Address get_address() const { return address; }
  ALWI T *get_unsafe_ptr() const { return reinterpret_cast<T *>(address); }
  ALWI T &operator[](uint32_t index) const { return get_unsafe_ptr()[index]; }
  ALWI T &operator*() const { return *get_unsafe_ptr(); }
  ALWI T *operator->() const { return get_unsafe_ptr(); }
  ALWI explicit operator bool() const { return address != 0; }
  [[nodiscard]] ALWI auto scoped_lock() const {
    return Lock([] {});
  }

  ALWI Self &operator+=(ptrdiff_t count) { return address += count * sizeof(T), *this; }
  ALWI Self &operator-=(ptrdiff_t count) { return address -= count * sizeof(T), *this; }
  ALWI Self &operator++() { return *this += 1; }
  ALWI Self &operator--() { return *this -= 1; }
  ALWI Self operator++(int) { return std::exchange(*this, *this + 1); }
  ALWI Self operator--(int) { return std::exchange(*this, *this - 1); }
  ALWI Self operator+(ptrdiff_t count) const { return Self(*this) += count; }
  ALWI Self operator-(ptrdiff_t count) const { return Self(*this) -= count; }
  // As upstream's, this division is unsigned: a distance backwards is not negative.
  ALWI ptrdiff_t operator-(const Self &b) const { return size_t(address - b.address) / sizeof(T); }

  ALWI bool operator==(const Self &b) const { return address == b.address; }
  ALWI bool operator!=(const Self &b) const { return address != b.address; }
  ALWI bool operator<(const Self &b) const { return address < b.address; }
  ALWI bool operator<=(const Self &b) const { return address <= b.address; }
  ALWI bool operator>(const Self &b) const { return address > b.address; }
  ALWI bool operator>=(const Self &b) const { return address >= b.address; }
};

} // namespace experimental

#ifndef COMPILE_FOR_TRISC
#include <tanto/metal/noc_object.h>

#include <tanto/metal/endpoints.h>
#endif
