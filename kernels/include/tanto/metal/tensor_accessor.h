// Finds the pages of a tensor of any placement.
#pragma once

#include <tanto/metal/accessor_args.h>
#include <tanto/metal/distribution.h>
#include <tanto/metal/tensor_pages.h>

namespace _sim {
template <typename List> using IfList = decltype(void(std::declval<List>()[0]));

// The address's coordinates may be physical or translated, whichever kind my_x and my_y are.
ALWI bool is_local(uint64_t address) { return is_own_core(address >> NOC_ADDR_LOCAL_BITS); }
} // namespace _sim

namespace tensor_accessor {
ALWI uint64_t get_dram_bank_base_offset(uint32_t bank, uint8_t = noc_index) {
  return get_noc_addr_from_bank_id<true>(bank % NUM_DRAM_BANKS, 0);
}
} // namespace tensor_accessor

// This one is for a sharded tensor.
template <typename Spec> struct TensorAccessor {
  using DSpec = Spec;
  static constexpr bool is_dram = Spec::is_dram;
  struct PageMapping {
    size_t bank_id, bank_page_offset;
  };

  const size_t bank_base_address;
  const uint32_t page_size;
  // A page size that the kernel gives is not rounded up, as it is for an interleaved tensor.
  uint32_t page_stride = page_size;

  ALWI constexpr TensorAccessor(const std::decay_t<Spec> &spec, size_t base, uint32_t page_size)
      : bank_base_address(base), page_size(page_size), spec(spec) {}
  ALWI constexpr TensorAccessor(size_t base = 0, uint32_t page_size = 0)
      : bank_base_address(base), page_size(page_size) {
    static_assert(Spec::is_static, "this accessor needs its shapes and banks");
  }
  // Later hosts pass the page size among the arguments. Here the chip knows it.
  ALWI TensorAccessor(const std::decay_t<Spec> &spec, size_t base)
      : TensorAccessor(spec, base, _sim::get_page_size(base, is_dram)) {
    page_stride = _sim::stride_of(is_dram, page_size);
  }

  ALWI constexpr const Spec &dspec() const { return spec; }
  ALWI uint32_t get_aligned_page_size() const { return page_stride; }

  ALWI PageMapping get_bank_and_offset(uint32_t page) const {
    PageMapping found = locate(
        [&](uint32_t, uint32_t extent) { return std::exchange(page, page / extent) % extent; });
    if (page != 0) _sim::fail("the page is past the end of the sharded tensor");
    return found;
  }
  template <typename List, typename = _sim::IfList<List>>
  ALWI PageMapping get_bank_and_offset(const List &place) const {
    return locate([&](uint32_t axis, uint32_t extent) {
      if (uint32_t(place[axis]) >= extent) _sim::fail("the page is outside the sharded tensor");
      return uint32_t(place[axis]);
    });
  }

  ALWI uint64_t get_noc_addr(uint32_t page, uint32_t offset = 0, uint8_t = noc_index) const {
    return address_of(get_bank_and_offset(page), offset);
  }
  template <typename List, typename = _sim::IfList<List>>
  ALWI uint64_t get_noc_addr(const List &place, uint32_t offset = 0, uint8_t = noc_index) const {
    return address_of(get_bank_and_offset(place), offset);
  }

  ALWI uint64_t get_shard_noc_addr(uint32_t shard, uint32_t offset = 0, uint8_t = noc_index) const {
    return address_of(slot_of(shard, spec.shard_volume(), 0), offset);
  }
  // Upstream's never adds the coordinates in, and so finds the first shard.
  template <typename List, typename = _sim::IfList<List>>
  ALWI uint64_t get_shard_noc_addr(const List &, uint32_t offset = 0, uint8_t = noc_index) const {
    return get_shard_noc_addr(0, offset);
  }

  ALWI bool is_local_addr(uint64_t address, uint8_t = noc_index) const {
    return _sim::is_local(address);
  }
  ALWI bool is_local_bank(uint32_t x, uint32_t y, uint8_t = noc_index) const {
    return is_local_addr(::get_noc_addr(x, y, 0));
  }
  ALWI bool is_local_page(uint32_t page, uint8_t = noc_index) const {
    return is_local_addr(get_noc_addr(page));
  }
  ALWI bool is_local_shard(uint32_t shard, uint8_t = noc_index) const {
    return is_local_addr(get_shard_noc_addr(shard));
  }

  ALWI tensor_accessor::Pages<TensorAccessor> pages(uint32_t first = 0, uint32_t last = 0,
                                                    uint8_t = noc_index) const {
    return {*this, first, last ? last : uint32_t(spec.tensor_volume())};
  }
  ALWI tensor_accessor::ShardPages<TensorAccessor>
  shard_pages(uint32_t shard, uint32_t first = 0, uint32_t last = 0, uint8_t = noc_index) const {
    return {*this, first, last ? last : uint32_t(spec.shard_volume()), shard};
  }

private:
  Spec spec;

  ALWI PageMapping slot_of(uint32_t shard, uint32_t slots, uint32_t slot) const {
    return {shard % spec.num_banks(), shard / spec.num_banks() * slots + slot};
  }

  // `coordinate(axis, extent)` is asked for the axes from the last to the first.
  template <typename Coordinate> ALWI PageMapping locate(Coordinate coordinate) const {
    uint32_t shard = 0, slot = 0, shards = 1, slots = 1;
    for (uint32_t axis = spec.rank(); axis-- > 0;) {
      uint32_t extent = spec.tensor_shape()[axis], side = spec.shard_shape()[axis];
      uint32_t at = coordinate(axis, extent);
      shard += at / side * shards, shards *= (extent - 1) / side + 1;
      slot += at % side * slots, slots *= side;
    }
    return slot_of(shard, slots, slot);
  }

  ALWI uint64_t address_of(PageMapping page, uint32_t offset) const {
    uint32_t place = spec.packed_xy_coords()[page.bank_id];
    uint64_t bank = is_dram ? tensor_accessor::get_dram_bank_base_offset(place >> 8)
                            : ::get_noc_addr(place >> 8, place & 0xFF, 0);
    return (bank | (bank_base_address + page.bank_page_offset * page_stride)) + offset;
  }
};

template <uint32_t rank, uint32_t banks, typename Tensor, typename Shard, typename Places,
          bool DRAM>
struct TensorAccessor<
    tensor_accessor::DistributionSpec<rank, banks, Tensor, Shard, Places, true, DRAM>>
    : InterleavedAddrGen<DRAM> {
  using DSpec = tensor_accessor::DistributionSpec<rank, banks, Tensor, Shard, Places, true, DRAM>;

  template <typename Placement>
  ALWI constexpr TensorAccessor(const Placement &, size_t base, uint32_t page_size)
      : InterleavedAddrGen<DRAM>{base, page_size} {}
  template <typename Placement>
  ALWI TensorAccessor(const Placement &placement, size_t base)
      : TensorAccessor(placement, base, _sim::get_page_size(base, DRAM)) {}

  ALWI uint32_t get_aligned_page_size() const { return this->aligned_page_size; }
  ALWI tensor_accessor::Pages<TensorAccessor> pages(uint32_t first, uint32_t last,
                                                    uint8_t = noc_index) const {
    return {*this, first, last};
  }
};

template <size_t... offsets, typename... Words>
TensorAccessor(TensorAccessorArgs<offsets...>, Words...)
    -> TensorAccessor<tensor_accessor::detail::SpecOf<TensorAccessorArgs<offsets...>>>;
template <typename Spec, typename... Words, typename = typename Spec::Shape>
TensorAccessor(Spec, Words...) -> TensorAccessor<Spec>;

// Upstream passes `noc` to these two as the shard's offset, so on NoC 1 they are a byte off.
template <typename Spec>
ALWI void noc_async_read_shard(uint32_t shard, const TensorAccessor<Spec> &tensor, uint32_t to,
                               uint8_t noc = noc_index) {
  noc_async_read(tensor.get_shard_noc_addr(shard, noc), to,
                 tensor.page_stride * tensor.dspec().shard_volume(), noc);
}

template <typename Spec, bool posted = false>
ALWI void noc_async_write_shard(uint32_t shard, const TensorAccessor<Spec> &tensor, uint32_t from,
                                uint8_t noc = noc_index) {
  noc_async_write<_sim::any_size, false, posted>(from, tensor.get_shard_noc_addr(shard, noc),
                                                 tensor.page_stride * tensor.dspec().shard_volume(),
                                                 noc);
}

// The addresses are runtime arguments in a row, and the page sizes compile arguments in a row.
template <typename... Args>
ALWI auto make_tensor_accessor_tuple(const std::tuple<Args...> &list, uint32_t first_address,
                                     uint32_t first_page_size) {
  auto make = [&](const Args &...args) {
    return std::tuple<TensorAccessor<tensor_accessor::detail::SpecOf<Args>>...>{
        TensorAccessor(args, get_arg_val<uint32_t>(first_address++),
                       kernel_compile_time_args[first_page_size++])...};
  };
  return std::apply(make, list);
}

// Any accessor or generator behind one type, so that an array can hold several.
class AbstractTensorAccessorWrapper {
  const void *accessor = nullptr;
  uint64_t (*find)(const void *, uint32_t, uint32_t, uint8_t) = nullptr;

public:
  uint32_t page_size = 0;

  AbstractTensorAccessorWrapper() = default;
  template <typename Tensor>
  AbstractTensorAccessorWrapper(const Tensor &tensor)
      : accessor(&tensor),
        find([](const void *erased, uint32_t page, uint32_t offset, uint8_t noc) {
          return static_cast<const Tensor *>(erased)->get_noc_addr(page, offset, noc);
        }) {
    if constexpr (has_required_addrgen_traits_v<Tensor>) page_size = _sim::page_size_of(tensor);
  }

  ALWI uint64_t get_noc_addr(uint32_t page, uint32_t offset = 0, uint8_t noc = noc_index) const {
    return find(accessor, page, offset, noc);
  }
};

template <typename... Accessors>
ALWI auto make_abstract_tensor_accessor_wrappers(const std::tuple<Accessors...> &list) {
  auto wrap = [](const Accessors &...tensors) {
    return std::array<AbstractTensorAccessorWrapper, sizeof...(Accessors)>{tensors...};
  };
  return std::apply(wrap, list);
}

// A tensor as Noc's endpoint, by its pages or by its shards.
template <typename Tensor> struct PageView {
  const Tensor &accessor;

  ALWI explicit PageView(const Tensor &tensor) : accessor(tensor) {}
  ALWI uint64_t get_noc_addr(uint32_t page, uint32_t offset, uint8_t noc) const {
    return accessor.get_noc_addr(page, offset, noc);
  }
};

template <typename Tensor> struct ShardView {
  const Tensor &accessor;

  ALWI explicit ShardView(const Tensor &tensor) : accessor(tensor) {}
  ALWI bool is_local_shard(uint32_t shard, uint8_t noc) const {
    return accessor.is_local_shard(shard, noc);
  }
  ALWI uint64_t get_noc_addr(uint32_t shard, uint32_t offset, uint8_t noc) const {
    return accessor.get_shard_noc_addr(shard, offset, noc);
  }
};
