// The ends of a Noc's transfers, and what names a place in each.
#pragma once

namespace experimental {
struct UnicastEndpoint {
  ALWI uint64_t get_noc_unicast_addr(uint32_t x, uint32_t y, uint32_t address, uint8_t) const {
    return get_noc_addr(x, y, address);
  }
};

struct MulticastEndpoint {
  ALWI uint64_t get_noc_multicast_addr(uint32_t start_x, uint32_t start_y, uint32_t end_x,
                                       uint32_t end_y, uint32_t address, uint8_t) const {
    return ::get_noc_multicast_addr(start_x, start_y, end_x, end_y, address);
  }
};

enum AllocatorBankType { L1, DRAM };
template <AllocatorBankType type> struct AllocatorBank {
  ALWI uint64_t get_noc_addr_from_bank_id(uint32_t bank, uint32_t address, uint8_t) const {
    return ::get_noc_addr_from_bank_id<type == DRAM>(bank, address);
  }
};

template <CircularBuffer::AddrSelector> struct CircularBufferView {
  const CircularBuffer &cb;
  ALWI constexpr explicit CircularBufferView(const CircularBuffer &cb) : cb(cb) {}
};
template <CircularBuffer::AddrSelector end> ALWI constexpr auto use(const CircularBuffer &cb) {
  return CircularBufferView<end>(cb);
}
} // namespace experimental

namespace _sim {
using experimental::Noc, experimental::noc_traits_t;

struct ByOffset {
  uint32_t offset_bytes = 0;
};
struct ByPage {
  uint32_t page_id = 0, offset_bytes = 0;
};
struct ByShard {
  uint32_t shard_id = 0, offset_bytes = 0;
};
struct ByBank {
  uint32_t bank_id = 0, addr = 0;
};
struct ByCore {
  uint32_t noc_x = 0, noc_y = 0, addr = 0;
};

// Which ends of a transfer an endpoint can be. A tensor's page can be the near one if it is local.
enum class Ends { Near, Far, Either, FarOrLocal };

// Makes T's traits from their `find(endpoint, args, written)`.
template <typename T, typename Args, Ends ends> struct Endpoint {
  using src_args_type = Args;
  using dst_args_type = Args;

  template <Noc::AddressType type>
  static ALWI auto address(const T &end, const Args &args, bool written) {
    constexpr bool near = type == Noc::AddressType::LOCAL_L1;
    static_assert(near || ends != Ends::Near, "this endpoint can only be this core's end");
    static_assert(!near || ends != Ends::Far, "this endpoint cannot be this core's end");
    uint64_t found = noc_traits_t<T>::find(end, args, written);
    if (near && ends == Ends::FarOrLocal && !is_local(found))
      fail("this core's end of the transfer is a page that lies elsewhere");
    return std::conditional_t<near, uint32_t, uint64_t>(found);
  }
  template <Noc::AddressType type>
  static ALWI auto src_addr(const T &from, const Noc &, const Args &args) {
    return address<type>(from, args, false);
  }
  template <Noc::AddressType type>
  static ALWI auto dst_addr(const T &to, const Noc &, const Args &args) {
    return address<type>(to, args, true);
  }
};

template <typename T> struct BufferEndpoint : Endpoint<T, ByOffset, Ends::Near> {
  struct dst_args_mcast_type {
    uint32_t noc_x_start = 0, noc_y_start = 0, noc_x_end = 0, noc_y_end = 0, offset_bytes = 0;
  };
  template <Noc::AddressType>
  static ALWI uint64_t dst_addr_mcast(const T &to, const Noc &, const dst_args_mcast_type &r) {
    return get_noc_multicast_addr(r.noc_x_start, r.noc_y_start, r.noc_x_end, r.noc_y_end,
                                  noc_traits_t<T>::find(to, {r.offset_bytes}, true));
  }
};

template <typename T, typename Args> struct TensorEndpoint : Endpoint<T, Args, Ends::FarOrLocal> {
  static ALWI uint64_t find(const T &tensor, Args args, bool) {
    auto [index, offset] = args;
    return tensor.get_noc_addr(index, offset, noc_index);
  }
};
} // namespace _sim

namespace experimental {
template <> struct noc_traits_t<CircularBuffer> : _sim::BufferEndpoint<CircularBuffer> {
  static ALWI uint32_t find(const CircularBuffer &cb, _sim::ByOffset args, bool written) {
    return (written ? cb.get_write_ptr() : cb.get_read_ptr()) + args.offset_bytes;
  }
};

template <CircularBuffer::AddrSelector end>
struct noc_traits_t<CircularBufferView<end>> : _sim::BufferEndpoint<CircularBufferView<end>> {
  static ALWI uint32_t find(const CircularBufferView<end> &view, _sim::ByOffset args, bool) {
    return noc_traits_t<CircularBuffer>::find(view.cb, args,
                                              end == CircularBuffer::AddrSelector::WRITE_PTR);
  }
};

template <typename T, typename Address>
struct noc_traits_t<CoreLocalMem<T, Address>>
    : _sim::Endpoint<CoreLocalMem<T, Address>, _sim::ByOffset, _sim::Ends::Near> {
  static ALWI uint32_t find(const CoreLocalMem<T, Address> &memory, _sim::ByOffset args, bool) {
    return memory.get_address() + args.offset_bytes;
  }
};

template <>
struct noc_traits_t<UnicastEndpoint>
    : _sim::Endpoint<UnicastEndpoint, _sim::ByCore, _sim::Ends::Either> {
  static ALWI uint64_t find(UnicastEndpoint, _sim::ByCore args, bool) {
    return get_noc_addr(args.noc_x, args.noc_y, args.addr);
  }
};

template <> struct noc_traits_t<MulticastEndpoint> {
  struct dst_args_mcast_type {
    uint32_t noc_x_start = 0, noc_y_start = 0, noc_x_end = 0, noc_y_end = 0, addr = 0;
  };
  template <Noc::AddressType>
  static ALWI uint64_t dst_addr_mcast(MulticastEndpoint, const Noc &,
                                      const dst_args_mcast_type &r) {
    return get_noc_multicast_addr(r.noc_x_start, r.noc_y_start, r.noc_x_end, r.noc_y_end, r.addr);
  }
};

template <AllocatorBankType type>
struct noc_traits_t<AllocatorBank<type>>
    : _sim::Endpoint<AllocatorBank<type>, _sim::ByBank, _sim::Ends::Far> {
  static ALWI uint64_t find(AllocatorBank<type> banks, _sim::ByBank args, bool) {
    return banks.get_noc_addr_from_bank_id(args.bank_id, args.addr, noc_index);
  }
};

template <typename Spec>
struct noc_traits_t<TensorAccessor<Spec>>
    : _sim::TensorEndpoint<TensorAccessor<Spec>, _sim::ByPage> {};
template <typename Tensor>
struct noc_traits_t<PageView<Tensor>> : _sim::TensorEndpoint<PageView<Tensor>, _sim::ByPage> {};
template <typename Tensor>
struct noc_traits_t<ShardView<Tensor>> : _sim::TensorEndpoint<ShardView<Tensor>, _sim::ByShard> {};
// Later kernels also give a Noc the wrapper.
template <>
struct noc_traits_t<AbstractTensorAccessorWrapper>
    : _sim::TensorEndpoint<AbstractTensorAccessorWrapper, _sim::ByPage> {};

template <>
struct noc_traits_t<tensor_accessor::Page>
    : _sim::Endpoint<tensor_accessor::Page, _sim::ByOffset, _sim::Ends::FarOrLocal> {
  static ALWI uint64_t find(const tensor_accessor::Page &page, _sim::ByOffset args, bool) {
    return page.noc_addr() + args.offset_bytes;
  }
};
} // namespace experimental
