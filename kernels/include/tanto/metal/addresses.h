// NoC addresses, and the generators that find an interleaved buffer's pages.
#pragma once

constexpr uint8_t noc_index = NOC_INDEX;
#define NUM_NOCS 2
#define NOC_ADDR_LOCAL_BITS 36
#define NOC_ADDR_NODE_ID_BITS 6
#define NOC_DRAM_READ_ALIGNMENT_BYTES DRAM_ALIGNMENT
#define NOC_DRAM_WRITE_ALIGNMENT_BYTES L1_ALIGNMENT
#define NOC_L1_READ_ALIGNMENT_BYTES L1_ALIGNMENT
#define NOC_L1_WRITE_ALIGNMENT_BYTES L1_ALIGNMENT
#define NOC_ADDR_COORD_SHIFT NOC_ADDR_LOCAL_BITS
#define DYNAMIC_NOC_X(noc, x) (x)
#define DYNAMIC_NOC_Y(noc, y) (y)
#define NOC_X(x) (x)
#define NOC_Y(y) (y)
#define NOC_XY_ADDR(x, y, address) (uint64_t(y) << 42 | uint64_t(x) << 36 | (address))

ALWI constexpr bool is_power_of_2(uint32_t n) { return n != 0 && (n & (n - 1)) == 0; }
ALWI constexpr uint32_t align(uint32_t value, uint32_t unit) {
  return (value + unit - 1) / unit * unit;
}
ALWI constexpr uint32_t align_power_of_2(uint32_t value, uint32_t unit) {
  return align(value, unit);
}

namespace _sim {
// A place is y << 6 | x, as in an address.
constexpr uint16_t dram_banks[] = {TANTO_DRAM_BANKS}, l1_banks[] = {TANTO_L1_BANKS};

ALWI constexpr uint64_t address_at(uint32_t place, uint32_t address) {
  return uint64_t(place) << NOC_ADDR_LOCAL_BITS | address;
}

template <int shift> struct OwnCoordinate {
  ALWI uint8_t operator[](uint32_t) const { return get_physical_xy() >> shift & 63; }
};
} // namespace _sim

constexpr const uint16_t *dram_bank_to_noc_xy[NUM_NOCS] = {_sim::dram_banks, _sim::dram_banks};
constexpr const uint16_t *l1_bank_to_noc_xy[NUM_NOCS] = {_sim::l1_banks, _sim::l1_banks};
constexpr int32_t bank_to_dram_offset[NUM_DRAM_BANKS] = {}, bank_to_l1_offset[NUM_L1_BANKS] = {};

constexpr _sim::OwnCoordinate<0> my_x;
constexpr _sim::OwnCoordinate<6> my_y;

ALWI uint64_t get_noc_addr(uint32_t x, uint32_t y, uint32_t address, uint8_t = noc_index) {
  return NOC_XY_ADDR(x, y, address);
}
ALWI uint64_t get_noc_addr(uint32_t address, uint8_t = noc_index) {
  return _sim::address_at(_sim::get_physical_xy(), address);
}

ALWI uint64_t get_noc_multicast_addr(uint32_t start_x, uint32_t start_y, uint32_t end_x,
                                     uint32_t end_y, uint32_t address, uint8_t = noc_index) {
  return uint64_t(start_y) << 54 | uint64_t(start_x) << 48 | NOC_XY_ADDR(end_x, end_y, address);
}

template <bool DRAM>
ALWI uint64_t get_noc_addr_from_bank_id(uint32_t bank, uint32_t address, uint8_t = noc_index) {
  ASSERT(bank < (DRAM ? NUM_DRAM_BANKS : NUM_L1_BANKS));
  return _sim::address_at(DRAM ? _sim::dram_banks[bank] : _sim::l1_banks[bank], address);
}

namespace _sim {
ALWI constexpr uint32_t stride_of(bool in_dram, uint32_t page_size) {
  return align(page_size, in_dram ? DRAM_ALIGNMENT : L1_ALIGNMENT);
}

template <bool DRAM> ALWI uint64_t interleaved(uint32_t base, uint32_t page_size, uint32_t page) {
  constexpr uint32_t banks = DRAM ? NUM_DRAM_BANKS : NUM_L1_BANKS;
  return get_noc_addr_from_bank_id<DRAM>(page % banks,
                                         base + page / banks * stride_of(DRAM, page_size));
}
} // namespace _sim

template <bool DRAM> struct InterleavedAddrGen {
  static constexpr bool is_dram = DRAM;
  uint32_t bank_base_address, page_size;
  uint32_t aligned_page_size = _sim::stride_of(DRAM, page_size);

  ALWI uint64_t get_noc_addr(uint32_t page, uint32_t offset = 0, uint8_t = noc_index) const {
    return _sim::interleaved<DRAM>(bank_base_address + offset, page_size, page);
  }
};

template <bool DRAM> struct InterleavedPow2AddrGen {
  static constexpr bool is_dram = DRAM;
  uint32_t bank_base_address, log_base_2_of_page_size;

  ALWI uint64_t get_noc_addr(uint32_t page, uint32_t offset = 0, uint8_t = noc_index) const {
    return _sim::interleaved<DRAM>(bank_base_address + offset, 1 << log_base_2_of_page_size, page);
  }
};

template <bool DRAM> struct InterleavedPow2AddrGenFast {
  static constexpr bool is_dram = DRAM;
  uint32_t bank_base_address, log_base_2_of_page_size;

  ALWI uint64_t get_noc_addr(uint32_t page, uint32_t offset = 0, uint8_t = noc_index) const {
    return _sim::interleaved<DRAM>(bank_base_address + offset, 1 << log_base_2_of_page_size, page);
  }
};

// Its stride comes from the format, and only the size of a transfer from `page_size`.
template <bool DRAM, uint32_t tile_hw = 1024> struct InterleavedAddrGenFast {
  static constexpr bool is_dram = DRAM;
  uint32_t bank_base_address, page_size;
  DataFormat data_format;

  ALWI uint64_t get_noc_addr(uint32_t page, uint32_t offset = 0, uint8_t = noc_index) const {
    return _sim::interleaved<DRAM>(bank_base_address + offset,
                                   _sim::tile_bytes(data_format, tile_hw), page);
  }
};

template <typename Generator>
ALWI auto get_noc_addr(uint32_t page, const Generator &pages, uint32_t offset = 0,
                       uint8_t noc = noc_index) -> decltype(pages.get_noc_addr(page, offset, noc)) {
  return pages.get_noc_addr(page, offset, noc);
}

template <typename, typename = void> constexpr bool has_page_size_v = false;
template <typename Generator>
constexpr bool has_page_size_v<Generator, std::void_t<decltype(Generator::page_size)>> = true;

namespace _sim {
template <typename Generator> ALWI uint32_t page_size_of(const Generator &pages) {
  if constexpr (has_page_size_v<Generator>) return pages.page_size;
  else return 1 << pages.log_base_2_of_page_size;
}
} // namespace _sim
