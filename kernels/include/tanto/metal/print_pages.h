// Whole pages, tiles and DST slots, through DPRINT.
#pragma once

namespace _sim {
inline void print_pages(DataFormat format, uint32_t address, uint32_t elements, uint32_t pages,
                        uint32_t first) {
  for (uint32_t page = first; page < first + pages; page++) {
    DPRINT << page << ":";
    for (uint32_t i = 0; i < elements; i++)
      (DPRINT << " ").element(address, format, page * elements + i);
    DPRINT << ENDL();
  }
}

template <DataFormat format> struct PagePrinter {
  ALWI void operator()(uint32_t address, uint32_t elements, uint32_t pages,
                       uint32_t first = 0) const {
    print_pages(format, address, elements, pages, first);
  }
};
} // namespace _sim

#ifdef COMPILE_FOR_TRISC
template <bool...> ALWI void dprint_tensix_dest_reg(uint32_t dst = 0) { _sim::print_slot(dst); }
#endif

namespace tt::data_movement::common {
constexpr _sim::PagePrinter<DataFormat::Float16_b> print_bf16_pages;
constexpr _sim::PagePrinter<DataFormat::Float32> print_f32_pages;
constexpr _sim::PagePrinter<DataFormat::UInt8> print_u8_pages;
constexpr _sim::PagePrinter<DataFormat::UInt16> print_u16_pages;
constexpr _sim::PagePrinter<DataFormat::UInt32> print_u32_pages;
} // namespace tt::data_movement::common

namespace tt::compute::common {
ALWI void print_full_tile(uint32_t cb, uint32_t tile = 0, bool untilized = false) {
  DPRINT << TileSlice(cb, tile, {0, 32, 1, 0, 32, 1}, true, untilized);
}
} // namespace tt::compute::common
