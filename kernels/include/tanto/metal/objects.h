// The API as objects: in `experimental` at the baseline, and global later.
#pragma once

namespace experimental {

class CircularBuffer {
  uint32_t id;

public:
  enum class AddrSelector { WRITE_PTR, READ_PTR };

  ALWI constexpr explicit CircularBuffer(uint32_t id) : id(id) {}

  ALWI constexpr uint32_t get_cb_id() const { return id; }
  ALWI constexpr uint32_t get_tile_size() const { return ::get_tile_size(id); }
  ALWI constexpr uint32_t get_tile_hw() const { return ::get_tile_hw(id); }
  ALWI constexpr DataFormat get_dataformat() const { return ::get_dataformat(id); }
  ALWI uint32_t get_write_ptr() const { return ::get_write_ptr(id); }
  ALWI uint32_t get_read_ptr() const { return ::get_read_ptr(id); }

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

#ifdef COMPILE_FOR_TRISC
  ALWI uint32_t get_tile_address(uint32_t tile) const {
    return ckernel::get_tile_address(id, tile);
  }
  ALWI uint32_t read_tile_value(uint32_t tile, uint32_t word) const {
    return ckernel::read_tile_value(id, tile, word);
  }
#endif
};

template <typename T> class CoreLocalMem {
  uintptr_t address;

public:
  ALWI CoreLocalMem(uintptr_t address) : address(address) {}
  ALWI uintptr_t get_address() const { return address; }
  ALWI T *get_unsafe_ptr() const { return reinterpret_cast<T *>(address); }
  ALWI T &operator[](uint32_t index) const { return get_unsafe_ptr()[index]; }
  ALWI T &operator*() const { return *get_unsafe_ptr(); }
  ALWI T *operator->() const { return get_unsafe_ptr(); }
  ALWI CoreLocalMem &operator+=(ptrdiff_t count) { return address += count * sizeof(T), *this; }
  ALWI CoreLocalMem operator+(ptrdiff_t count) const { return CoreLocalMem(*this) += count; }
};

#ifndef COMPILE_FOR_TRISC

template <CircularBuffer::AddrSelector> struct CircularBufferView { CircularBuffer buffer; };
template <CircularBuffer::AddrSelector end> ALWI auto use(const CircularBuffer &buffer) {
  return CircularBufferView<end>{buffer};
}

struct UnicastEndpoint {};
struct MulticastEndpoint {};
enum class AllocatorBankType { L1, DRAM };
template <AllocatorBankType> struct AllocatorBank {};

// What names a place in each kind of endpoint, and the address of that place. An address that has
// only 32 bits is in this core's L1.
template <typename Pages> struct Endpoint {
  struct Args {
    uint32_t page_id, offset_bytes;
  };
  static ALWI uint64_t address(const Pages &pages, Args args, bool) {
    return pages.get_noc_addr(args.page_id, args.offset_bytes);
  }
};

struct LocalEndpoint {
  struct Args {
    uint32_t offset_bytes;
  };
};

template <> struct Endpoint<CircularBuffer> : LocalEndpoint {
  static ALWI uint32_t address(const CircularBuffer &buffer, Args args, bool written) {
    return (written ? buffer.get_write_ptr() : buffer.get_read_ptr()) + args.offset_bytes;
  }
};

template <CircularBuffer::AddrSelector end>
struct Endpoint<CircularBufferView<end>> : LocalEndpoint {
  static ALWI uint32_t address(const CircularBufferView<end> &view, Args args, bool) {
    return Endpoint<CircularBuffer>::address(view.buffer, args,
                                             end == CircularBuffer::AddrSelector::WRITE_PTR);
  }
};

template <typename T> struct Endpoint<CoreLocalMem<T>> : LocalEndpoint {
  static ALWI uint32_t address(const CoreLocalMem<T> &memory, Args args, bool) {
    return memory.get_address() + args.offset_bytes;
  }
};

template <> struct Endpoint<UnicastEndpoint> {
  struct Args {
    uint32_t noc_x, noc_y, addr;
  };
  static ALWI uint64_t address(UnicastEndpoint, Args args, bool) {
    return get_noc_addr(args.noc_x, args.noc_y, args.addr);
  }
};

template <AllocatorBankType type> struct Endpoint<AllocatorBank<type>> {
  struct Args {
    uint32_t bank_id, addr;
  };
  static ALWI uint64_t address(AllocatorBank<type>, Args args, bool) {
    return get_noc_addr_from_bank_id<type == AllocatorBankType::DRAM>(args.bank_id, args.addr);
  }
};

class Noc {
  uint8_t id;

  template <typename T> using Args = typename Endpoint<T>::Args;
  template <typename T> static ALWI auto source(const T &from, Args<T> args) {
    return Endpoint<T>::address(from, args, false);
  }
  template <typename T> static ALWI auto target(const T &to, Args<T> args) {
    return Endpoint<T>::address(to, args, true);
  }
  static ALWI uint64_t far(uint64_t address) { return address; }
  static ALWI uint64_t far(uint32_t address) { return get_noc_addr(address); }

public:
  enum class TxnIdMode { ENABLED, DISABLED };
  enum class ResponseMode { NON_POSTED, POSTED };
  enum class BarrierMode { TXN_ID, FULL };
  enum class McastMode { INCLUDE_SRC, EXCLUDE_SRC };

  struct Rectangle {
    uint32_t noc_x_start, noc_y_start, noc_x_end, noc_y_end, addr, offset_bytes;
  };

  ALWI constexpr explicit Noc(uint8_t id = noc_index) : id(id) {}
  ALWI constexpr uint8_t get_noc_id() const { return id; }

  template <auto..., typename From, typename To>
  ALWI void async_read(const From &from, const To &to, uint32_t size, Args<From> from_args,
                       Args<To> to_args, uint32_t = 0, uint32_t = 0) const {
    noc_async_read(far(source(from, from_args)), target(to, to_args), size, id);
  }

  template <auto..., typename From, typename To>
  ALWI void async_write(const From &from, const To &to, uint32_t size, Args<From> from_args,
                        Args<To> to_args, uint32_t = 0, uint32_t = 0) const {
    noc_async_write(source(from, from_args), far(target(to, to_args)), size, id);
  }

  template <McastMode mode = McastMode::EXCLUDE_SRC, auto..., typename From, typename To>
  ALWI void async_write_multicast(const From &from, const To &to, uint32_t size, uint32_t targets,
                                  Args<From> from_args, Rectangle r, bool linked = false) const {
    if constexpr (!std::is_same_v<To, MulticastEndpoint>) r.addr = target(to, {r.offset_bytes});
    uint64_t address =
        get_noc_multicast_addr(r.noc_x_start, r.noc_y_start, r.noc_x_end, r.noc_y_end, r.addr);
    if (mode == McastMode::EXCLUDE_SRC)
      noc_async_write_multicast(source(from, from_args), address, size, targets, linked, id);
    else
      noc_async_write_multicast_loopback_src(source(from, from_args), address, size, targets,
                                             linked, id);
  }

  template <auto...> ALWI void async_read_barrier(uint32_t = 0) const {
    noc_async_read_barrier(id);
  }
  template <auto...> ALWI void async_write_barrier(uint32_t = 0) const {
    noc_async_write_barrier(id);
  }
  template <auto...> ALWI void async_writes_flushed(uint32_t = 0) const {
    noc_async_writes_flushed(id);
  }
  ALWI void async_atomic_barrier() const { noc_async_atomic_barrier(id); }
  ALWI void async_full_barrier() const { noc_async_full_barrier(id); }
};

template <ProgrammableCoreType = ProgrammableCoreType::TENSIX> class Semaphore {
  uint32_t address;

  ALWI volatile uint32_t *word() const { return reinterpret_cast<volatile uint32_t *>(address); }

public:
  ALWI explicit Semaphore(uint32_t id) : address(get_semaphore(id)) {}

  ALWI void set(uint32_t value) const { noc_semaphore_set(word(), value); }
  ALWI void wait(uint32_t value) const { noc_semaphore_wait(word(), value); }
  ALWI void wait_min(uint32_t value) const { noc_semaphore_wait_min(word(), value); }
  ALWI void up(uint32_t amount) const { set(*word() + amount); }
  ALWI void down(uint32_t amount) const { wait_min(amount), set(*word() - amount); }
  ALWI void up(const Noc &noc, uint32_t x, uint32_t y, uint32_t amount, uint8_t = 0) const {
    noc_semaphore_inc(get_noc_addr(x, y, address), amount, noc.get_noc_id());
  }

  template <Noc::McastMode mode = Noc::McastMode::EXCLUDE_SRC>
  ALWI void set_multicast(const Noc &noc, uint32_t start_x, uint32_t start_y, uint32_t end_x,
                          uint32_t end_y, uint32_t targets, bool linked = false) const {
    uint64_t to = get_noc_multicast_addr(start_x, start_y, end_x, end_y, address);
    if (mode == Noc::McastMode::EXCLUDE_SRC)
      noc_semaphore_set_multicast(address, to, targets, linked, noc.get_noc_id());
    else noc_semaphore_set_multicast_loopback_src(address, to, targets, linked, noc.get_noc_id());
  }
};

#endif

} // namespace experimental
