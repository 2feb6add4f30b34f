// Transfers and semaphores as objects.
#pragma once

namespace experimental {

// Says what names a place in an endpoint, and finds that place. A kernel may add its own.
template <typename T> struct noc_traits_t {
  static_assert(sizeof(T) == 0, "this type cannot be an end of a transfer");
};

class Noc {
public:
  enum class AddressType { NOC, LOCAL_L1 };
  enum class TxnIdMode { ENABLED, DISABLED };
  enum class ResponseMode { NON_POSTED, POSTED };
  enum class BarrierMode { TXN_ID, FULL };
  enum class McastMode { INCLUDE_SRC, EXCLUDE_SRC };
  enum class VcSelection { DEFAULT, CUSTOM };
  static constexpr uint32_t INVALID_TXN_ID = 0xFFFFFFFF;

private:
  uint8_t id;

  template <typename T> using Source = typename noc_traits_t<T>::src_args_type;
  template <typename T> using Target = typename noc_traits_t<T>::dst_args_type;
  template <typename T> using Targets = typename noc_traits_t<T>::dst_args_mcast_type;

  template <typename T> ALWI uint64_t far_source(const T &from, const Source<T> &args) const {
    return noc_traits_t<T>::template src_addr<AddressType::NOC>(from, *this, args);
  }
  template <typename T> ALWI uint32_t near_source(const T &from, const Source<T> &args) const {
    return noc_traits_t<T>::template src_addr<AddressType::LOCAL_L1>(from, *this, args);
  }
  template <typename T> ALWI uint64_t far_target(const T &to, const Target<T> &args) const {
    return noc_traits_t<T>::template dst_addr<AddressType::NOC>(to, *this, args);
  }
  template <typename T> ALWI uint32_t near_target(const T &to, const Target<T> &args) const {
    return noc_traits_t<T>::template dst_addr<AddressType::LOCAL_L1>(to, *this, args);
  }

public:
  ALWI constexpr Noc() : id(noc_index) {}
  ALWI constexpr explicit Noc(uint8_t id) : id(id) {}
  ALWI constexpr uint8_t get_noc_id() const { return id; }

  ALWI bool is_local_addr(uint64_t address) const { return _sim::is_local(address); }
  ALWI bool is_local_bank(uint32_t x, uint32_t y) const {
    return is_local_addr(get_noc_addr(x, y, 0));
  }

  template <TxnIdMode ids = TxnIdMode::DISABLED, uint32_t bound = _sim::any_size,
            bool traced = true, typename From, typename To>
  ALWI void async_read(const From &from, const To &to, uint32_t size, const Source<From> &from_args,
                       const Target<To> &to_args, uint32_t vc = NOC_UNICAST_WRITE_VC,
                       uint32_t transaction = INVALID_TXN_ID) const {
    if (ids == TxnIdMode::ENABLED) noc_async_read_set_trid(transaction, id);
    noc_async_read<bound>(far_source(from, from_args), near_target(to, to_args), size, id, vc);
  }

  template <TxnIdMode ids = TxnIdMode::DISABLED, ResponseMode response = ResponseMode::NON_POSTED,
            uint32_t bound = _sim::any_size, bool traced = true, typename From, typename To>
  ALWI void async_write(const From &from, const To &to, uint32_t size,
                        const Source<From> &from_args, const Target<To> &to_args,
                        uint32_t vc = NOC_UNICAST_WRITE_VC,
                        uint32_t transaction = INVALID_TXN_ID) const {
    if (ids == TxnIdMode::ENABLED) noc_async_write_set_trid(transaction, id);
    noc_async_write<bound, traced, response == ResponseMode::POSTED>(
        near_source(from, from_args), far_target(to, to_args), size, id, vc);
  }

  template <McastMode mode = McastMode::EXCLUDE_SRC, TxnIdMode ids = TxnIdMode::DISABLED,
            ResponseMode response = ResponseMode::NON_POSTED, uint32_t bound = _sim::any_size,
            bool traced = true, typename From, typename To>
  ALWI void async_write_multicast(const From &from, const To &to, uint32_t size, uint32_t targets,
                                  const Source<From> &from_args, const Targets<To> &to_args,
                                  bool linked = false, uint32_t = 0) const {
    static_assert(ids == TxnIdMode::DISABLED && response == ResponseMode::NON_POSTED,
                  "a multicast cannot have a transaction id, or be posted");
    uint32_t near = near_source(from, from_args);
    uint64_t far = noc_traits_t<To>::template dst_addr_mcast<AddressType::NOC>(to, *this, to_args);
    if (mode == McastMode::EXCLUDE_SRC)
      noc_async_write_multicast<bound>(near, far, size, targets, linked, id);
    else noc_async_write_multicast_loopback_src(near, far, size, targets, linked, id);
  }

  template <TxnIdMode ids = TxnIdMode::DISABLED, InlineWriteDst = InlineWriteDst::DEFAULT,
            ResponseMode response = ResponseMode::NON_POSTED, typename To>
  ALWI void inline_dw_write(const To &to, uint32_t value, const Target<To> &args,
                            uint8_t byte_enable = 0xF, uint32_t vc = NOC_UNICAST_WRITE_VC,
                            uint32_t = 0) const {
    static_assert(ids == TxnIdMode::DISABLED, "an inline write cannot have a transaction id");
    noc_inline_dw_write<InlineWriteDst::DEFAULT, response == ResponseMode::POSTED>(
        far_target(to, args), value, byte_enable, id, vc);
  }

  // With a bound of one packet the size is a part of the state. Otherwise each transfer gives it.
  template <VcSelection channel = VcSelection::DEFAULT, uint32_t bound = _sim::any_size,
            typename From>
  ALWI void set_async_read_state(const From &from, uint32_t size, const Source<From> &args,
                                 uint8_t vc = 0) const {
    using namespace _sim;
    read_command(read_state<channel == VcSelection::CUSTOM>(vc) |
                     (bound < any_size) * COMMAND_LENGTH,
                 far_source(from, args), 0, size, id);
  }

  template <VcSelection = VcSelection::DEFAULT, uint32_t bound = _sim::any_size, typename From,
            typename To>
  ALWI void async_read_with_state(const From &from, const To &to, uint32_t size,
                                  const Source<From> &from_args, const Target<To> &to_args,
                                  uint8_t = 0) const {
    uint32_t far = far_source(from, from_args), near = near_target(to, to_args);
    if (bound >= _sim::any_size) noc_async_read_with_state(far, near, size, id);
    else noc_async_read_one_packet_with_state(far, near, 0, id);
  }

  template <ResponseMode response = ResponseMode::NON_POSTED, uint32_t bound = _sim::any_size,
            typename To>
  ALWI void set_async_write_state(const To &to, uint32_t size, const Target<To> &args,
                                  uint8_t vc = NOC_UNICAST_WRITE_VC) const {
    using namespace _sim;
    write_command(SETS_CORE | (bound < any_size) * COMMAND_LENGTH |
                      manner(vc, response == ResponseMode::POSTED),
                  0, far_target(to, args), size, id);
  }

  template <ResponseMode response = ResponseMode::NON_POSTED, uint32_t bound = _sim::any_size,
            typename From, typename To>
  ALWI void async_write_with_state(const From &from, const To &to, uint32_t size,
                                   const Source<From> &from_args, const Target<To> &to_args,
                                   uint8_t = 0) const {
    using namespace _sim;
    write_command(SENDS | (bound >= any_size) * COMMAND_LENGTH |
                      counting(true, response == ResponseMode::POSTED),
                  near_source(from, from_args), far_target(to, to_args), size, id);
  }

  template <BarrierMode mode = BarrierMode::FULL>
  ALWI void async_read_barrier(uint32_t transaction = INVALID_TXN_ID) const {
    if (mode == BarrierMode::FULL) noc_async_read_barrier(id);
    else noc_async_read_barrier_with_trid(transaction, id);
  }
  template <BarrierMode mode = BarrierMode::FULL>
  ALWI void async_write_barrier(uint32_t transaction = INVALID_TXN_ID) const {
    if (mode == BarrierMode::FULL) noc_async_write_barrier(id);
    else noc_async_write_barrier_with_trid(transaction, id);
  }
  template <ResponseMode response = ResponseMode::NON_POSTED, BarrierMode mode = BarrierMode::FULL>
  ALWI void async_writes_flushed(uint32_t transaction = INVALID_TXN_ID) const {
    static_assert(response == ResponseMode::NON_POSTED || mode == BarrierMode::FULL,
                  "posted writes cannot be flushed by their transaction id");
    if (response == ResponseMode::POSTED) noc_async_posted_writes_flushed(id);
    else if (mode == BarrierMode::FULL) noc_async_writes_flushed(id);
    else noc_async_write_flushed_with_trid(transaction, id);
  }
  ALWI void async_atomic_barrier() const { noc_async_atomic_barrier(id); }
  ALWI void async_full_barrier() const { noc_async_full_barrier(id); }
};

template <ProgrammableCoreType type = ProgrammableCoreType::TENSIX> class Semaphore {
  uint32_t address;

  ALWI volatile uint32_t *word() const { return reinterpret_cast<volatile uint32_t *>(address); }

public:
  ALWI explicit Semaphore(uint32_t id) : address(get_semaphore<type>(id)) {}

  ALWI void set(uint32_t value) const { noc_semaphore_set(word(), value); }
  ALWI void wait(uint32_t value) const { noc_semaphore_wait(word(), value); }
  ALWI void wait_min(uint32_t value) const { noc_semaphore_wait_min(word(), value); }
  ALWI void up(uint32_t amount) const { set(*word() + amount); }
  ALWI void down(uint32_t amount) const { wait_min(amount), set(*word() - amount); }
  ALWI void up(const Noc &noc, uint32_t x, uint32_t y, uint32_t amount,
               uint8_t vc = NOC_UNICAST_WRITE_VC) const {
    noc_semaphore_inc(get_noc_addr(x, y, address), amount, noc.get_noc_id(), vc);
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

} // namespace experimental
