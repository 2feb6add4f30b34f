// The arguments by which a host describes a tensor's placement.
#pragma once

template <typename Enum> class Flags {
  std::underlying_type_t<Enum> bits;

public:
  using Underlying = decltype(bits);

  constexpr explicit Flags(Underlying bits = 0) : bits(bits) {}
  constexpr Flags(Enum a, Enum b = Enum()) : bits(Underlying(a) | Underlying(b)) {}

  constexpr Underlying raw() const { return bits; }
  constexpr Flags operator|(Flags other) const { return Flags(bits | other.bits); }
  constexpr Flags operator&(Flags other) const { return Flags(bits & other.bits); }
  constexpr bool test(Enum flag) const { return (*this & flag).bits == Underlying(flag); }
  constexpr void set(Enum flag, bool on = true) {
    bits = on ? bits | Underlying(flag) : bits & ~Underlying(flag);
  }
};

namespace tensor_accessor {
constexpr size_t MAX_RANK = 8, UNKNOWN = SIZE_MAX;

enum class ArgConfig : uint8_t {
  None = 0,
  Sharded = 1,
  IsDram = 2,
  RuntimeRank = 4,
  RuntimeNumBanks = 8,
  RuntimeTensorShape = 16,
  RuntimeShardShape = 32,
  RuntimeBankCoords = 64,
  Runtime = 124,
};
using ArgsConfig = Flags<ArgConfig>;
constexpr ArgsConfig operator|(ArgConfig a, ArgConfig b) { return {a, b}; }
constexpr ArgsConfig operator|(ArgConfig a, ArgsConfig b) { return b | a; }
} // namespace tensor_accessor

// The first compile argument is flags. For a sharded tensor five fields follow, each among the
// compile arguments or, if its flag says so, among the common runtime arguments.
template <size_t first, size_t first_common = tensor_accessor::UNKNOWN> class TensorAccessorArgs {
  using Flag = tensor_accessor::ArgConfig;
  uint32_t given_offset = 0;

  template <bool given, uint32_t index> static constexpr uint32_t compile_arg() {
    if constexpr (given) return get_compile_time_arg_val(index);
    else return 0;
  }

public:
  static constexpr tensor_accessor::ArgsConfig args_config{
      uint8_t(get_compile_time_arg_val(first))};
  static constexpr bool is_sharded = args_config.test(Flag::Sharded),
                        is_dram = args_config.test(Flag::IsDram),
                        rank_is_crta = args_config.test(Flag::RuntimeRank),
                        num_banks_is_crta = args_config.test(Flag::RuntimeNumBanks),
                        tensor_shape_is_crta = args_config.test(Flag::RuntimeTensorShape),
                        shard_shape_is_crta = args_config.test(Flag::RuntimeShardShape),
                        bank_coords_is_crta = args_config.test(Flag::RuntimeBankCoords);
  static_assert(!is_sharded || !rank_is_crta || (tensor_shape_is_crta && shard_shape_is_crta),
                "a rank among the runtime arguments needs both shapes there too");
  static_assert(!is_sharded || !num_banks_is_crta || bank_coords_is_crta,
                "a number of banks among the runtime arguments needs their coordinates there too");

  static constexpr uint32_t RankCTAOffset = first + 1;
  static constexpr uint32_t NumBanksCTAOffset = RankCTAOffset + !rank_is_crta;
  static constexpr uint32_t RankCT = compile_arg<(is_sharded && !rank_is_crta), RankCTAOffset>();
  static constexpr uint32_t NumBanksCT =
      compile_arg<(is_sharded && !num_banks_is_crta), NumBanksCTAOffset>();
  static constexpr uint32_t PhysicalNumBanksCT = (NumBanksCT + 1) / 2;
  static constexpr uint32_t TensorShapeCTAOffset = NumBanksCTAOffset + !num_banks_is_crta;
  static constexpr uint32_t ShardShapeCTAOffset =
      TensorShapeCTAOffset + !tensor_shape_is_crta * RankCT;
  static constexpr uint32_t BankCoordsCTAOffset =
      ShardShapeCTAOffset + !shard_shape_is_crta * RankCT;
  static constexpr uint32_t NumArgsCT =
      is_sharded ? BankCoordsCTAOffset + !bank_coords_is_crta * PhysicalNumBanksCT - first : 1;
  static_assert(!is_sharded || ((rank_is_crta || RankCT) && (num_banks_is_crta || NumBanksCT)),
                "a sharded tensor needs a rank and a number of banks above 0");

  constexpr TensorAccessorArgs() = default;
  constexpr explicit TensorAccessorArgs(uint32_t common_offset) : given_offset(common_offset) {
    static_assert(first_common == tensor_accessor::UNKNOWN, "the offset is given twice");
  }

  ALWI constexpr uint32_t get_rank() const {
    return rank_is_crta ? get_common_arg_val<uint32_t>(rank_crta_offset()) : RankCT;
  }
  ALWI constexpr uint32_t get_num_banks() const {
    return num_banks_is_crta ? get_common_arg_val<uint32_t>(num_banks_crta_offset()) : NumBanksCT;
  }
  ALWI constexpr uint32_t get_physical_num_banks() const { return (get_num_banks() + 1) / 2; }

  ALWI constexpr uint32_t crta_offset() const {
    return first_common == tensor_accessor::UNKNOWN ? given_offset : first_common;
  }
  ALWI constexpr uint32_t rank_crta_offset() const { return crta_offset(); }
  ALWI constexpr uint32_t num_banks_crta_offset() const { return crta_offset() + rank_is_crta; }
  ALWI constexpr uint32_t tensor_shape_crta_offset() const {
    return num_banks_crta_offset() + num_banks_is_crta;
  }
  ALWI constexpr uint32_t shard_shape_crta_offset() const {
    return tensor_shape_crta_offset() + (tensor_shape_is_crta ? get_rank() : 0);
  }
  ALWI constexpr uint32_t bank_coords_crta_offset() const {
    return shard_shape_crta_offset() + (shard_shape_is_crta ? get_rank() : 0);
  }

  static constexpr uint32_t num_compile_time_args() { return NumArgsCT; }
  static constexpr uint32_t next_compile_time_args_offset() { return first + NumArgsCT; }
  ALWI constexpr uint32_t num_common_runtime_args() const {
    return next_common_runtime_args_offset() - crta_offset();
  }
  ALWI constexpr uint32_t next_common_runtime_args_offset() const {
    if (!is_sharded) return crta_offset();
    return bank_coords_crta_offset() + (bank_coords_is_crta ? get_physical_num_banks() : 0);
  }
};

namespace tensor_accessor::detail {
template <uint32_t tensor, uint32_t first>
constexpr uint32_t get_tensor_accessor_args_cta_offset() {
  if constexpr (tensor == 0) return first;
  else
    return get_tensor_accessor_args_cta_offset<tensor - 1,
                                               first + TensorAccessorArgs<first>::NumArgsCT>();
}

template <uint32_t first, size_t... tensors>
constexpr auto args_in_a_row(std::index_sequence<tensors...>) {
  return std::tuple<TensorAccessorArgs<get_tensor_accessor_args_cta_offset<tensors, first>()>...>();
}
} // namespace tensor_accessor::detail

template <uint32_t count, uint32_t first> constexpr auto make_tensor_accessor_args_tuple() {
  return tensor_accessor::detail::args_in_a_row<first>(std::make_index_sequence<count>());
}
