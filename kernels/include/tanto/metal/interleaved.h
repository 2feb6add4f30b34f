// The generators that find an interleaved buffer's pages.
#pragma once

namespace _sim {
ALWI constexpr uint32_t stride_of(bool in_dram, uint32_t page_size) {
  return align_power_of_2(page_size, in_dram ? DRAM_ALIGNMENT : L1_ALIGNMENT);
}

// Pages go round the banks, and a generator says where each round starts.
template <typename Generator>
ALWI uint64_t page_address(const Generator &pages, uint32_t page, uint32_t offset) {
  constexpr uint32_t banks = Generator::is_dram ? NUM_DRAM_BANKS : NUM_L1_BANKS;
  return get_noc_addr_from_bank_id<Generator::is_dram>(
      page % banks, pages.get_addr(page, page / banks, page % banks, offset));
}
} // namespace _sim

// The generators must stay aggregates, so they cannot share these through a base class.
#define TANTO_GENERATOR(start_of_round)                                                       \
  static constexpr bool is_dram = DRAM;                                                       \
  ALWI uint32_t get_addr(uint32_t, uint32_t round, uint32_t, uint32_t offset = 0) const {     \
    return bank_base_address + (start_of_round) + offset;                                     \
  }                                                                                           \
  ALWI uint64_t get_noc_addr(uint32_t page, uint32_t offset = 0, uint8_t = noc_index) const { \
    return _sim::page_address(*this, page, offset);                                           \
  }

#define TANTO_POWER_OF_2_GENERATOR(name)                                      \
  template <bool DRAM> struct name {                                          \
    static constexpr uint32_t log_base_2_of_allocator_alignment =             \
        interleaved_addr_gen::get_log_base2_of_allocator_alignment<DRAM>();   \
    uint32_t bank_base_address;                                               \
    const uint32_t log_base_2_of_page_size;                                   \
    const uint32_t aligned_log_base_2_of_page_size =                          \
        std::max(log_base_2_of_page_size, log_base_2_of_allocator_alignment); \
    TANTO_GENERATOR(round << aligned_log_base_2_of_page_size)                 \
  }

// The address generators' own idea of a tile's size. They take any format that they do not know,
// Int8 and Tf32 among them, for a block format of 8 bits.
template <uint32_t tile_hw = 1024>
ALWI constexpr uint32_t MUL_WITH_TILE_SIZE(uint32_t format, uint32_t tiles) {
  constexpr uint32_t elements =
      is_power_of_2(tile_hw) && tile_hw >= 16 && tile_hw < 1024 ? tile_hw : 1024;
  constexpr uint32_t exponents = align(elements / 16, 16);
  switch (DataFormat(format & 31)) {
  case DataFormat::UInt8: return tiles * elements;
  case DataFormat::UInt16:
  case DataFormat::Float16:
  case DataFormat::Float16_b: return tiles * 2 * elements;
  case DataFormat::Int32:
  case DataFormat::UInt32:
  case DataFormat::Float32: return tiles * 4 * elements;
  case DataFormat::Bfp2:
  case DataFormat::Bfp2_b: return tiles * (elements / 4 + exponents);
  case DataFormat::Bfp4:
  case DataFormat::Bfp4_b: return tiles * (elements / 2 + exponents);
  default: return tiles * (elements + exponents);
  }
}

template <bool DRAM> struct InterleavedAddrGen {
  uint32_t bank_base_address;
  const uint32_t page_size, aligned_page_size = _sim::stride_of(DRAM, page_size);
  TANTO_GENERATOR((aligned_page_size * round))
};

// Its stride comes from the format, and only the size of a transfer from `page_size`.
template <bool DRAM, uint32_t tile_hw = 1024> struct InterleavedAddrGenFast {
  uint32_t bank_base_address, page_size;
  DataFormat data_format;
  TANTO_GENERATOR(MUL_WITH_TILE_SIZE<tile_hw>(uint32_t(data_format), round))
};

TANTO_POWER_OF_2_GENERATOR(InterleavedPow2AddrGen);
TANTO_POWER_OF_2_GENERATOR(InterleavedPow2AddrGenFast);
#undef TANTO_POWER_OF_2_GENERATOR
#undef TANTO_GENERATOR

template <bool DRAM, uint32_t page_size> ALWI auto get_interleaved_addr_gen(uint32_t base) {
  if constexpr (!is_power_of_2(page_size)) return InterleavedAddrGen<DRAM>{base, page_size};
  else if constexpr (page_size > NOC_MAX_BURST_SIZE)
    return InterleavedPow2AddrGen<DRAM>{base, __builtin_ctz(page_size)};
  else return InterleavedPow2AddrGenFast<DRAM>{base, __builtin_ctz(page_size)};
}
template <bool DRAM, bool is_power>
ALWI auto get_interleaved_addr_gen(uint32_t base, uint32_t page_size, uint32_t log2_page_size) {
  if constexpr (is_power) return InterleavedPow2AddrGen<DRAM>{base, log2_page_size};
  else return InterleavedAddrGen<DRAM>{base, page_size};
}
template <bool DRAM, bool is_power>
ALWI auto get_interleaved_addr_gen(uint32_t base, uint32_t size_or_log2) {
  return get_interleaved_addr_gen<DRAM, is_power>(base, size_or_log2, size_or_log2);
}

template <typename, typename = void> constexpr bool has_get_noc_addr_v = false;
template <typename T>
constexpr bool has_get_noc_addr_v<
    T, std::void_t<decltype(std::declval<T>().get_noc_addr(uint32_t(), uint32_t(), uint8_t()))>> =
    true;
template <typename, typename = void> constexpr bool has_page_size_v = false;
template <typename T> constexpr bool has_page_size_v<T, std::void_t<decltype(T::page_size)>> = true;
template <typename, typename = void> constexpr bool has_log_base_2_of_page_size_v = false;
template <typename T>
constexpr bool has_log_base_2_of_page_size_v<T, std::void_t<decltype(T::log_base_2_of_page_size)>> =
    true;
template <typename T>
constexpr bool has_required_addrgen_traits_v = has_get_noc_addr_v<T> &&
                                               (has_page_size_v<T> ||
                                                has_log_base_2_of_page_size_v<T>);

namespace _sim {
template <bool DRAM> ALWI uint64_t interleaved(uint32_t base, uint32_t page_size, uint32_t page) {
  return InterleavedAddrGen<DRAM>{base, page_size}.get_noc_addr(page);
}

template <typename Generator> ALWI uint32_t page_size_of(const Generator &pages) {
  if constexpr (has_page_size_v<Generator>) return pages.page_size;
  else return 1 << pages.log_base_2_of_page_size;
}
} // namespace _sim

ALWI uint64_t get_dram_noc_addr(uint32_t page, uint32_t page_size, uint32_t base,
                                uint32_t offset = 0, uint8_t = noc_index) {
  return _sim::interleaved<true>(base + offset, page_size, page);
}
ALWI uint64_t get_l1_noc_addr(uint32_t page, uint32_t page_size, uint32_t base, uint32_t offset = 0,
                              uint8_t = noc_index) {
  return _sim::interleaved<false>(base + offset, page_size, page);
}

template <typename Generator>
ALWI auto get_noc_addr(uint32_t page, const Generator &pages, uint32_t offset = 0,
                       uint8_t noc = noc_index) -> decltype(pages.get_noc_addr(page, offset, noc)) {
  return pages.get_noc_addr(page, offset, noc);
}

template <typename Generator, bool traced = true>
ALWI void noc_async_read_page(uint32_t page, const Generator &pages, uint32_t to,
                              uint32_t offset = 0, uint8_t noc = noc_index) {
  noc_async_read(pages.get_noc_addr(page, offset, noc), to, _sim::page_size_of(pages), noc);
}

template <typename Generator, bool traced = true, bool posted = false>
ALWI void noc_async_write_page(uint32_t page, const Generator &pages, uint32_t from,
                               uint32_t size = 0, uint32_t offset = 0, uint8_t noc = noc_index) {
  noc_async_write<_sim::any_size, traced, posted>(from, pages.get_noc_addr(page, offset, noc),
                                                  size ? size : _sim::page_size_of(pages), noc);
}

template <typename Generator>
ALWI void noc_async_read_tile(uint32_t page, const Generator &pages, uint32_t to,
                              uint32_t offset = 0, uint8_t noc = noc_index) {
  noc_async_read_page(page, pages, to, offset, noc);
}

template <typename Generator>
ALWI void noc_async_write_tile(uint32_t page, const Generator &pages, uint32_t from,
                               uint8_t noc = noc_index) {
  noc_async_write_page(page, pages, from, 0, 0, noc);
}

// The older overloads, whose template arguments repeat the generator's.
#define TANTO_WITH_MEMORY(name)                                                         \
  template <bool DRAM, uint32_t tile_hw = 1024, typename Generator, typename... Rest>   \
  ALWI auto name(uint32_t page, const Generator &pages, Rest... rest) {                 \
    static_assert(Generator::is_dram == DRAM, "the generator is for the other memory"); \
    return name(page, pages, rest...);                                                  \
  }
TANTO_WITH_MEMORY(get_noc_addr)
TANTO_WITH_MEMORY(noc_async_read_page)
TANTO_WITH_MEMORY(noc_async_write_page)
TANTO_WITH_MEMORY(noc_async_read_tile)
TANTO_WITH_MEMORY(noc_async_write_tile)
#undef TANTO_WITH_MEMORY
