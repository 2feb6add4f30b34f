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

inline void print_cb_details(uint32_t cb) {
  const LocalCBInterface &has = get_local_cb_interface(cb);
  DPRINT << "cb_id " << cb << ": { size: " << has.fifo_size << ", limit: " << has.fifo_limit
         << ", page_size: " << has.fifo_page_size << ", num_pages: " << has.fifo_num_pages
         << ", rd_ptr: " << has.fifo_rd_ptr << ", wr_ptr: " << has.fifo_wr_ptr
         << ", wr_tile_ptr: " << has.fifo_wr_tile_ptr << " }" << ENDL();
}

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
ALWI void print_tile_rows(uint32_t cb, uint32_t tile, bool untilized = false, uint8_t first_row = 0,
                          uint8_t end_row = 32, uint8_t first_column = 0, uint8_t end_column = 32) {
  DPRINT << TSLICE(cb, tile, {first_row, end_row, 1, first_column, end_column, 1}, true, untilized);
}
ALWI void print_full_tile(uint32_t cb, uint32_t tile = 0, bool untilized = false) {
  print_tile_rows(cb, tile, untilized, 0, unpack_tile_r_dim[cb], 0, unpack_tile_c_dim[cb]);
}

// These shift the three threads against each other, and so change nothing where they are one.
template <int count, int is_riscv, int loops = 0> ALWI void add_nops() {}
template <int unpack, int math, int pack, int is_riscv, int loops = 0>
ALWI void add_compute_nops() {}
} // namespace tt::compute::common
