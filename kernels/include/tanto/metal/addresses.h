// NoC addresses, and the banks that they name.
#pragma once

constexpr uint8_t noc_index = NOC_INDEX;
#define NUM_NOCS 2
#define NOC_DRAM_READ_ALIGNMENT_BYTES DRAM_ALIGNMENT
#define NOC_DRAM_WRITE_ALIGNMENT_BYTES L1_ALIGNMENT
#define NOC_L1_READ_ALIGNMENT_BYTES L1_ALIGNMENT
#define NOC_L1_WRITE_ALIGNMENT_BYTES L1_ALIGNMENT
#define LOG_BASE_2_OF_DRAM_ALIGNMENT __builtin_ctz(DRAM_ALIGNMENT)
#define LOG_BASE_2_OF_L1_ALIGNMENT __builtin_ctz(L1_ALIGNMENT)
#define DYNAMIC_NOC_X(noc, x) (x)
#define DYNAMIC_NOC_Y(noc, y) (y)
#define NOC_X(x) (x)
#define NOC_Y(y) (y)

#define NOC_ADDR_LOCAL_BITS 36
#define NOC_ADDR_NODE_ID_BITS 6
#define NOC_NODE_ID_MASK uint64_t(63)
#define NOC_LOCAL_ADDR_MASK ((uint64_t(1) << NOC_ADDR_LOCAL_BITS) - 1)
#define NOC_REG_SPACE_START_ADDR 0xFF000000
#define NOC_XY_ADDR(x, y, address) (uint64_t(y) << 42 | uint64_t(x) << 36 | uint64_t(address))
#define NOC_XY_ADDR2(xy, address) (uint64_t(xy) << 36 | uint64_t(address))
#define NOC_MULTICAST_ADDR(start_x, start_y, end_x, end_y, address) \
  (uint64_t(start_y) << 54 | uint64_t(start_x) << 48 | NOC_XY_ADDR(end_x, end_y, address))
#define NOC_LOCAL_ADDR_OFFSET(address) ((address)&NOC_LOCAL_ADDR_MASK)
#define NOC_LOCAL_ADDR NOC_LOCAL_ADDR_OFFSET
#define NOC_UNICAST_ADDR_X(address) ((address) >> 36 & NOC_NODE_ID_MASK)
#define NOC_UNICAST_ADDR_Y(address) ((address) >> 42 & NOC_NODE_ID_MASK)
#define NOC_MCAST_ADDR_END_X NOC_UNICAST_ADDR_X
#define NOC_MCAST_ADDR_END_Y NOC_UNICAST_ADDR_Y
#define NOC_MCAST_ADDR_START_X(address) ((address) >> 48 & NOC_NODE_ID_MASK)
#define NOC_MCAST_ADDR_START_Y(address) ((address) >> 54 & NOC_NODE_ID_MASK)

#ifdef ARCH_BLACKHOLE
constexpr uint8_t noc_size_x = 17, noc_size_y = 12;
#else
constexpr uint8_t noc_size_x = 10, noc_size_y = 12;
#endif
#define NOC_0_X(noc, size, x) (x)
#define NOC_0_Y(noc, size, y) (y)
#define NOC_0_X_PHYS_COORD(noc, size, x) ((noc) == 0 ? (x) : (size)-1 - (x))
#define NOC_0_Y_PHYS_COORD NOC_0_X_PHYS_COORD
#define NOC_X_PHYS_COORD(x) NOC_0_X_PHYS_COORD(noc_index, noc_size_x, x)
#define NOC_Y_PHYS_COORD(y) NOC_0_Y_PHYS_COORD(noc_index, noc_size_y, y)

// An encoding is the part of an address from this bit on. On Wormhole its x starts at bit 4.
#ifdef ARCH_BLACKHOLE
constexpr uint32_t NOC_ADDR_COORD_SHIFT = 36;
#else
constexpr uint32_t NOC_ADDR_COORD_SHIFT = 32;
#endif
#define NOC_XY_ENCODING(x, y) uint32_t(NOC_XY_ADDR(x, y, 0) >> NOC_ADDR_COORD_SHIFT)
#define NOC_XY_PCIE_ENCODING(x, y) NOC_XY_ADDR(x, y, 0x800000000)
#define NOC_MULTICAST_ENCODING(start_x, start_y, end_x, end_y) \
  uint32_t(NOC_MULTICAST_ADDR(start_x, start_y, end_x, end_y, 0) >> NOC_ADDR_COORD_SHIFT)

ALWI constexpr bool is_power_of_2(uint32_t n) { return n != 0 && (n & (n - 1)) == 0; }
ALWI constexpr uint32_t align(uint32_t value, uint32_t unit) {
  return (value + unit - 1) / unit * unit;
}
ALWI constexpr uint32_t align_power_of_2(uint32_t value, uint32_t unit) {
  return ((value - 1) | (unit - 1)) + 1;
}
ALWI constexpr bool is_l1_address(uint64_t address) {
  return uint32_t(address) < NOC_REG_SPACE_START_ADDR;
}

namespace _sim {
// A place is y << 6 | x, as in an address.
template <uint16_t... places>
constexpr uint16_t encodings[] = {places << (NOC_ADDR_LOCAL_BITS - NOC_ADDR_COORD_SHIFT)...};
// The host's lists end with a comma.
constexpr auto &dram_banks = encodings<TANTO_DRAM_BANKS 0>;
constexpr auto &l1_banks = encodings<TANTO_L1_BANKS 0>;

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
  return NOC_XY_ADDR2(_sim::get_physical_xy(), address);
}
ALWI uint64_t get_noc_addr_helper(uint32_t encoding, uint32_t address) {
  return uint64_t(encoding) << NOC_ADDR_COORD_SHIFT | address;
}

ALWI uint64_t get_noc_multicast_addr(uint32_t start_x, uint32_t start_y, uint32_t end_x,
                                     uint32_t end_y, uint32_t address, uint8_t = noc_index) {
  return NOC_MULTICAST_ADDR(start_x, start_y, end_x, end_y, address);
}

namespace interleaved_addr_gen {
template <bool DRAM> ALWI constexpr uint32_t get_bank_offset_index(uint32_t page) {
  return page / (DRAM ? NUM_DRAM_BANKS : NUM_L1_BANKS);
}
template <bool DRAM> ALWI constexpr uint32_t get_bank_index(uint32_t page, uint32_t round) {
  return page - round * (DRAM ? NUM_DRAM_BANKS : NUM_L1_BANKS);
}
template <bool DRAM> ALWI uint32_t get_noc_xy(uint32_t bank, uint8_t = noc_index) {
  return DRAM ? _sim::dram_banks[bank] : _sim::l1_banks[bank];
}
// Each bank has coordinates of its own here, so none starts at an offset.
template <bool DRAM> ALWI constexpr uint32_t get_bank_offset(uint32_t) { return 0; }
template <bool DRAM> ALWI constexpr uint32_t get_allocator_alignment() {
  return DRAM ? DRAM_ALIGNMENT : L1_ALIGNMENT;
}
template <bool DRAM> ALWI constexpr uint32_t get_log_base2_of_allocator_alignment() {
  return __builtin_ctz(get_allocator_alignment<DRAM>());
}
} // namespace interleaved_addr_gen

template <bool DRAM>
ALWI uint64_t get_noc_addr_from_bank_id(uint32_t bank, uint32_t address, uint8_t = noc_index) {
  ASSERT(bank < (DRAM ? NUM_DRAM_BANKS : NUM_L1_BANKS));
  return get_noc_addr_helper(interleaved_addr_gen::get_noc_xy<DRAM>(bank), address);
}

// Wormhole's PCIe tile. The host's memory is not simulated, so a transfer with it is refused.
ALWI uint64_t get_system_memory_noc_addr(uint32_t page, uint32_t page_size, uint32_t base,
                                         uint32_t offset = 0, uint8_t = noc_index) {
  return NOC_XY_PCIE_ENCODING(0, 3) | (base + page_size * page + offset);
}
