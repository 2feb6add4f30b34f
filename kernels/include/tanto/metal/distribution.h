// How a tensor is cut into shards, in pages, and which banks hold them. Each list is either a part
// of the type, or a value that the kernel learns when it runs.
#pragma once

namespace tensor_accessor {
template <typename T, T... items> struct ArrayStaticWrapper {
  static constexpr bool is_static = true;
  static constexpr uint32_t size = sizeof...(items);
  static constexpr std::array<T, size> elements = {items...};
};
template <uint32_t... items> using ArrayStaticWrapperU32 = ArrayStaticWrapper<uint32_t, items...>;
template <uint16_t... items> using ArrayStaticWrapperU16 = ArrayStaticWrapper<uint16_t, items...>;
struct ArrayDynamicWrapper {
  static constexpr bool is_static = false;
};

namespace detail {
template <typename T> struct Span {
  T *items = nullptr;
  size_t count = 0;

  constexpr Span() = default;
  constexpr Span(T *items, size_t count) : items(items), count(count) {}
  ALWI constexpr T &operator[](size_t index) const { return items[index]; }
  ALWI constexpr T *begin() const { return items; }
  ALWI constexpr T *end() const { return items + count; }
  ALWI constexpr size_t size() const { return count; }
};

// A shape whose rank is not a constant.
struct Sizes : std::array<uint32_t, MAX_RANK> {
  size_t rank = 0;

  constexpr Sizes() : array() {}
  template <typename List> ALWI constexpr Sizes(const List &list) : array(), rank(list.size()) {
    if (rank > MAX_RANK) _sim::fail("the tensor's rank is above tensor_accessor::MAX_RANK");
    for (size_t axis = 0; axis < rank; axis++) (*this)[axis] = list[axis];
  }
  ALWI constexpr size_t size() const { return rank; }
  ALWI constexpr const uint32_t *end() const { return data() + rank; }
};

template <typename Wrapper, typename List, bool = Wrapper::is_static> struct Held {
  template <typename... Any> constexpr Held(const Any &...) {}
  static constexpr const auto &get() { return Wrapper::elements; }
};
template <typename Wrapper, typename List> struct Held<Wrapper, List, false> {
  List list = {};

  constexpr Held(const List &list) : list(list) {}
  template <typename T> ALWI constexpr Held(T *items, size_t count) {
    if constexpr (std::is_constructible_v<List, Span<T>>) list = Span<T>(items, count);
    else
      for (size_t i = 0; i < list.size(); i++) list[i] = items[i];
  }
  constexpr const List &get() const { return list; }
};

template <typename Shape> ALWI constexpr uint32_t volume_of(const Shape &shape) {
  uint32_t pages = 1;
  for (uint32_t size : shape) pages *= size;
  return pages;
}

template <typename Shape> ALWI constexpr Shape strides_of(Shape shape) {
  uint32_t stride = 1;
  for (size_t axis = shape.size(); axis-- > 0;) {
    uint32_t size = shape[axis];
    shape[axis] = stride, stride *= size;
  }
  return shape;
}

// So many items among the common runtime arguments, all of which the host must have given.
template <typename T, bool is_common> ALWI T *common_args(uint32_t first, uint32_t count) {
  if (!is_common || count == 0) return nullptr;
  _sim::get_common_arg_val(first + (count * sizeof(T) - 1) / 4);
  return reinterpret_cast<T *>(get_common_arg_addr(first));
}
} // namespace detail

template <uint32_t Rank = 0, uint32_t Banks = 0, typename TensorShape = ArrayDynamicWrapper,
          typename ShardShape = ArrayDynamicWrapper, typename Places = ArrayDynamicWrapper,
          bool Interleaved = false, bool InDram = false>
struct DistributionSpec {
  static constexpr uint32_t rank_ct = Rank, num_banks_ct = Banks;
  static constexpr bool has_static_rank = Rank != 0, has_static_num_banks = Banks != 0,
                        tensor_shape_static = has_static_rank && TensorShape::is_static,
                        shard_shape_static = has_static_rank && ShardShape::is_static,
                        bank_coords_static = has_static_num_banks && Places::is_static,
                        shapes_static = tensor_shape_static && shard_shape_static,
                        is_static = shapes_static && bank_coords_static,
                        is_interleaved = Interleaved, is_dram = InDram;

  using ShapeStatic = std::array<uint32_t, Rank>;
  using ShapeDynamic = detail::Span<uint32_t>;
  using BankCoordsStatic = std::array<uint16_t, Banks>;
  using BankCoordsDynamic = detail::Span<uint16_t>;
  using Shape = std::conditional_t<has_static_rank, ShapeStatic, detail::Sizes>;
  using BankCoords = std::conditional_t<has_static_num_banks, BankCoordsStatic, BankCoordsDynamic>;

  ALWI constexpr DistributionSpec(const Shape &tensor, const Shape &shard = {},
                                  const BankCoords &places = {})
      : tensor(tensor), shard(shard), places(places) {}
  ALWI constexpr DistributionSpec(uint32_t rank = 0, uint32_t banks = 0, uint32_t *tensor = nullptr,
                                  uint32_t *shard = nullptr, uint16_t *places = nullptr)
      : tensor(tensor, rank), shard(shard, rank), places(places, banks) {}
  template <size_t... offsets, typename Args = TensorAccessorArgs<offsets...>>
  ALWI DistributionSpec(const TensorAccessorArgs<offsets...> &args)
      : DistributionSpec(args.get_rank(), args.get_num_banks(),
                         detail::common_args<uint32_t, Args::tensor_shape_is_crta>(
                             args.tensor_shape_crta_offset(), args.get_rank()),
                         detail::common_args<uint32_t, Args::shard_shape_is_crta>(
                             args.shard_shape_crta_offset(), args.get_rank()),
                         detail::common_args<uint16_t, Args::bank_coords_is_crta>(
                             args.bank_coords_crta_offset(), args.get_num_banks())) {}

  ALWI constexpr const auto &tensor_shape() const { return tensor.get(); }
  ALWI constexpr const auto &shard_shape() const { return shard.get(); }
  // A worker is x << 8 | y, and a DRAM bank has its number for x.
  ALWI constexpr const auto &packed_xy_coords() const { return places.get(); }

  ALWI constexpr uint32_t rank() const { return tensor_shape().size(); }
  ALWI constexpr uint32_t num_banks() const { return packed_xy_coords().size(); }
  ALWI constexpr size_t tensor_volume() const { return detail::volume_of(tensor_shape()); }
  ALWI constexpr size_t shard_volume() const { return detail::volume_of(shard_shape()); }
  ALWI constexpr Shape shard_grid() const {
    Shape grid = tensor_shape();
    for (uint32_t axis = 0; axis < rank(); axis++)
      grid[axis] = (grid[axis] - 1) / shard_shape()[axis] + 1;
    return grid;
  }
  ALWI constexpr Shape tensor_strides() const { return detail::strides_of<Shape>(tensor_shape()); }
  ALWI constexpr Shape shard_strides() const { return detail::strides_of<Shape>(shard_shape()); }
  ALWI constexpr Shape shard_grid_strides() const { return detail::strides_of(shard_grid()); }

private:
  detail::Held<TensorShape, Shape> tensor;
  detail::Held<ShardShape, Shape> shard;
  detail::Held<Places, BankCoords> places;
};

namespace detail {
// All interleaved tensors of one memory have one type, wherever their arguments lie.
template <bool DRAM>
using InterleavedSpec = DistributionSpec<0, 0, ArrayStaticWrapperU32<>, ArrayStaticWrapperU32<>,
                                         ArrayStaticWrapperU16<>, true, DRAM>;

template <typename T, size_t first, size_t... i>
auto compile_args(std::index_sequence<i...>)
    -> ArrayStaticWrapper<T, T(get_compile_time_arg_val(first + i * sizeof(T) / 4) >>
                               i * sizeof(T) % 4 * 8)...>;

template <typename T, bool is_common, size_t first, size_t count>
using ListIn = std::conditional_t<is_common, ArrayDynamicWrapper,
                                  decltype(compile_args<T, first>(
                                      std::make_index_sequence < is_common ? 0 : count > ()))>;

template <typename Args>
using SpecOf = std::conditional_t<
    Args::is_sharded,
    DistributionSpec<
        Args::RankCT, Args::NumBanksCT,
        ListIn<uint32_t, Args::tensor_shape_is_crta, Args::TensorShapeCTAOffset, Args::RankCT>,
        ListIn<uint32_t, Args::shard_shape_is_crta, Args::ShardShapeCTAOffset, Args::RankCT>,
        ListIn<uint16_t, Args::bank_coords_is_crta, Args::BankCoordsCTAOffset, Args::NumBanksCT>,
        false, Args::is_dram>,
    InterleavedSpec<Args::is_dram>>;
} // namespace detail

template <bool DRAM> constexpr auto make_interleaved_dspec() {
  return detail::InterleavedSpec<DRAM>();
}
} // namespace tensor_accessor
