// Finds the pages of a tensor of any placement, from the arguments that describe it.
#pragma once

namespace tensor_accessor {
constexpr uint32_t UNKNOWN = ~uint32_t(0);
}

// The first compile argument is flags. For a sharded tensor five fields follow, each among the
// compile arguments or, if its flag says so, among the common runtime arguments.
template <size_t first, size_t first_common = tensor_accessor::UNKNOWN> class TensorAccessorArgs {
  static constexpr uint32_t flags = get_compile_time_arg_val(first);
  uint32_t given_offset;

public:
  enum Field { Rank, Banks, TensorShape, ShardShape, Coordinates, Fields };
  static constexpr bool is_sharded = flags & 1, is_dram = flags & 2;

  constexpr TensorAccessorArgs(uint32_t common_offset = 0) : given_offset(common_offset) {}

  ALWI constexpr uint32_t crta_offset() const {
    return first_common == tensor_accessor::UNKNOWN ? given_offset : first_common;
  }

  template <int field> ALWI constexpr uint32_t get(uint32_t index = 0) const {
    if constexpr (is_common(field))
      return get_common_arg_val<uint32_t>(crta_offset() + words_before<field, true>() + index);
    else return kernel_compile_time_args[first + 1 + words_before<field, false>() + index];
  }
  ALWI constexpr uint32_t get_rank() const { return get<Rank>(); }
  ALWI constexpr uint32_t get_num_banks() const { return get<Banks>(); }

  static constexpr uint32_t num_compile_time_args() {
    return 1 + TensorAccessorArgs().words_before<Fields, false>();
  }
  static constexpr uint32_t next_compile_time_args_offset() {
    return first + num_compile_time_args();
  }
  ALWI constexpr uint32_t num_common_runtime_args() const { return words_before<Fields, true>(); }
  ALWI constexpr uint32_t next_common_runtime_args_offset() const {
    return crta_offset() + num_common_runtime_args();
  }

private:
  static constexpr bool is_common(int field) { return flags >> (2 + field) & 1; }

  template <int field, bool common> ALWI constexpr uint32_t words_before() const {
    if constexpr (field == Rank || !is_sharded) return 0;
    else if constexpr (is_common(field - 1) != common) return words_before<field - 1, common>();
    else if constexpr (field - 1 <= Banks) return words_before<field - 1, common>() + 1;
    else if constexpr (field - 1 < Coordinates)
      return words_before<field - 1, common>() + get_rank();
    else return words_before<field - 1, common>() + (get_num_banks() + 1) / 2;
  }
};

namespace _sim {
// All interleaved accessors of one memory have one type, wherever their arguments lie.
template <bool DRAM> struct Interleaved {
  static constexpr bool is_sharded = false, is_dram = DRAM;
  template <size_t... offsets> constexpr Interleaved(const TensorAccessorArgs<offsets...> &) {}
};
template <typename Args>
using Placement = std::conditional_t<Args::is_sharded, Args, Interleaved<Args::is_dram>>;

// How a sharded tensor is cut up, in pages.
template <typename Args> struct Distribution {
  Args args;

  template <typename Size> struct Shape {
    uint32_t rank;
    Size size_at;

    ALWI uint32_t size() const { return rank; }
    ALWI uint32_t operator[](uint32_t axis) const { return size_at(axis); }
    ALWI uint32_t volume(uint32_t first_axis = 0) const {
      uint32_t pages = 1;
      for (uint32_t axis = first_axis; axis < rank; axis++) pages *= size_at(axis);
      return pages;
    }
  };
  template <typename Size> ALWI Shape<Size> shape(Size size_at) const { return {rank(), size_at}; }
  template <typename Of> ALWI auto strides(Of of) const {
    return shape([of](uint32_t axis) { return of.volume(axis + 1); });
  }
  template <int field> ALWI auto given() const {
    return shape([args = args](uint32_t axis) { return args.template get<field>(axis); });
  }

  ALWI uint32_t rank() const { return args.get_rank(); }
  ALWI uint32_t num_banks() const { return args.get_num_banks(); }
  ALWI auto tensor_shape() const { return given<Args::TensorShape>(); }
  ALWI auto shard_shape() const { return given<Args::ShardShape>(); }
  ALWI auto shard_grid() const {
    return shape([whole = tensor_shape(), part = shard_shape()](uint32_t axis) {
      return (whole[axis] + part[axis] - 1) / part[axis];
    });
  }
  ALWI auto tensor_strides() const { return strides(tensor_shape()); }
  ALWI auto shard_strides() const { return strides(shard_shape()); }
  ALWI auto shard_grid_strides() const { return strides(shard_grid()); }
  ALWI uint32_t tensor_volume() const { return tensor_shape().volume(); }
  ALWI uint32_t shard_volume() const { return shard_shape().volume(); }
};

// A range of a tensor's pages, its own iterator, and the page that this points at. With a shard,
// it counts that shard's slots and skips the padding.
template <typename Tensor, bool in_shard> struct Pages {
  const Tensor &tensor;
  uint32_t at, last, shard;

  ALWI uint32_t page_id() const {
    if constexpr (in_shard) return tensor.page_in(shard, at);
    else return at;
  }
  ALWI uint64_t noc_addr() const { return tensor.get_noc_addr(page_id()); }

  ALWI Pages begin() const {
    Pages first = *this;
    while (first.at < last && first.page_id() == tensor_accessor::UNKNOWN) first.at++;
    return first;
  }
  ALWI Pages end() const { return {tensor, last, last, shard}; }
  ALWI Pages &operator++() { return at++, at = begin().at, *this; }
  ALWI bool operator!=(const Pages &other) const { return at != other.at; }
  ALWI const Pages &operator*() const { return *this; }
  ALWI const Pages *operator->() const { return this; }
};
} // namespace _sim

template <typename Args> class TensorAccessor {
  Args args;

public:
  static constexpr bool is_dram = Args::is_dram;
  uint32_t bank_base_address, page_size;

  ALWI constexpr TensorAccessor(std::decay_t<Args> args, uint32_t base, uint32_t page_size)
      : args(args), bank_base_address(base), page_size(page_size) {}
  // Later hosts pass the page size among the arguments. Here the chip knows it.
  ALWI TensorAccessor(std::decay_t<Args> args, uint32_t base)
      : TensorAccessor(args, base, _sim::get_page_size(base, is_dram)) {}

  ALWI uint32_t get_aligned_page_size() const { return _sim::stride_of(is_dram, page_size); }

  ALWI uint64_t get_noc_addr(uint32_t page, uint32_t offset = 0, uint8_t = noc_index) const {
    if constexpr (!Args::is_sharded) {
      return _sim::interleaved<is_dram>(bank_base_address + offset, page_size, page);
    } else {
      uint32_t shard = 0, slot = 0, shards = 1, slots = 1;
      for (uint32_t axis = args.get_rank(); axis-- > 0;) {
        uint32_t extent = args.template get<Args::TensorShape>(axis), at = page % extent;
        uint32_t side = args.template get<Args::ShardShape>(axis);
        page /= extent;
        shard += at / side * shards, shards *= (extent + side - 1) / side;
        slot += at % side * slots, slots *= side;
      }
      if (page != 0) _sim::fail("the page is past the end of the sharded tensor");
      return get_shard_noc_addr(shard, slot * get_aligned_page_size() + offset);
    }
  }

  ALWI _sim::Distribution<Args> dspec() const {
    static_assert(Args::is_sharded, "an interleaved tensor has no shards");
    return {args};
  }

  ALWI uint32_t shard_bytes() const { return dspec().shard_volume() * get_aligned_page_size(); }

  // UNKNOWN for a slot of padding.
  ALWI uint32_t page_in(uint32_t shard, uint32_t slot) const {
    uint32_t page = 0, pages = 1;
    for (uint32_t axis = args.get_rank(); axis-- > 0;) {
      uint32_t extent = args.template get<Args::TensorShape>(axis);
      uint32_t side = args.template get<Args::ShardShape>(axis),
               shards = (extent + side - 1) / side;
      uint32_t at = shard % shards * side + slot % side;
      if (at >= extent) return tensor_accessor::UNKNOWN;
      page += at * pages, pages *= extent, shard /= shards, slot /= side;
    }
    return page;
  }

  ALWI _sim::Pages<TensorAccessor, false> pages(uint32_t first = 0, uint32_t last = 0) const {
    if constexpr (Args::is_sharded) last = last ? last : dspec().tensor_volume();
    return {*this, std::min(first, last), last};
  }

  ALWI _sim::Pages<TensorAccessor, true> shard_pages(uint32_t shard, uint32_t first = 0,
                                                     uint32_t last = 0) const {
    last = last ? last : dspec().shard_volume();
    return {*this, std::min(first, last), last, shard};
  }

  ALWI uint64_t get_shard_noc_addr(uint32_t shard, uint32_t offset = 0, uint8_t = noc_index) const {
    uint32_t bank = shard % args.get_num_banks();
    uint32_t address = bank_base_address + shard / args.get_num_banks() * shard_bytes() + offset;
    uint16_t place = args.template get<Args::Coordinates>(bank / 2) >> bank % 2 * 16;
    return is_dram ? get_noc_addr_from_bank_id<true>(place >> 8, address)
                   : ::get_noc_addr(place >> 8, place & 0xFF, address);
  }

  ALWI bool is_local_addr(uint64_t address, uint8_t = noc_index) const {
    return _sim::is_own_core(address >> NOC_ADDR_LOCAL_BITS);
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
};

template <size_t... offsets, typename... Words>
TensorAccessor(TensorAccessorArgs<offsets...>, Words...)
    -> TensorAccessor<_sim::Placement<TensorAccessorArgs<offsets...>>>;

template <typename Args>
ALWI void noc_async_read_shard(uint32_t shard, const TensorAccessor<Args> &tensor, uint32_t to,
                               uint8_t noc = noc_index) {
  noc_async_read(tensor.get_shard_noc_addr(shard), to, tensor.shard_bytes(), noc);
}

template <typename Args>
ALWI void noc_async_write_shard(uint32_t shard, const TensorAccessor<Args> &tensor, uint32_t from,
                                uint8_t noc = noc_index) {
  noc_async_write(from, tensor.get_shard_noc_addr(shard), tensor.shard_bytes(), noc);
}

template <uint32_t count, uint32_t first> constexpr auto make_tensor_accessor_args_tuple() {
  if constexpr (count == 0) {
    return std::tuple<>();
  } else {
    constexpr TensorAccessorArgs<first> args;
    return std::tuple_cat(
        std::tuple(args),
        make_tensor_accessor_args_tuple<count - 1, args.next_compile_time_args_offset()>());
  }
}

// The addresses are runtime arguments in a row, and the page sizes compile arguments in a row.
template <typename... Args>
ALWI auto make_tensor_accessor_tuple(const std::tuple<Args...> &list, uint32_t first_address,
                                     uint32_t first_page_size) {
  auto make = [&](const Args &...args) {
    return std::tuple<TensorAccessor<_sim::Placement<Args>>...>{
        TensorAccessor(args, get_arg_val<uint32_t>(first_address++),
                       kernel_compile_time_args[first_page_size++])...};
  };
  return std::apply(make, list);
}

// Any accessor behind one type, so that an array can hold several.
class AbstractTensorAccessorWrapper {
  const void *accessor = nullptr;
  uint64_t (*find)(const void *, uint32_t, uint32_t) = nullptr;

public:
  uint32_t page_size = 0;

  AbstractTensorAccessorWrapper() = default;
  template <typename Args>
  AbstractTensorAccessorWrapper(const TensorAccessor<Args> &tensor)
      : accessor(&tensor), find([](const void *erased, uint32_t page, uint32_t offset) {
          return static_cast<const TensorAccessor<Args> *>(erased)->get_noc_addr(page, offset);
        }),
        page_size(tensor.page_size) {}

  ALWI uint64_t get_noc_addr(uint32_t page, uint32_t offset = 0, uint8_t = noc_index) const {
    return find(accessor, page, offset);
  }
};

template <typename... Accessors>
ALWI auto make_abstract_tensor_accessor_wrappers(const std::tuple<Accessors...> &list) {
  auto wrap = [](const Accessors &...tensors) {
    return std::array<AbstractTensorAccessorWrapper, sizeof...(Accessors)>{tensors...};
  };
  return std::apply(wrap, list);
}
