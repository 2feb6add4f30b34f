-- Helpers for Tanto's objects: their types, their arguments, transfers and elements.
return [==[
@Pipe
using Pipe = uint32_t;  // a circular buffer's index

@Local
using Local = uint32_t;  // an L1 address

@Semaphore
using Semaphore = uint32_t;  // an L1 address

@frame_tiles
uint32_t frame_tiles[64];  // what one push or pop of each pipe moves

@move_count
uint32_t move_count;

@pipe_argument
Pipe pipe_argument(uint32_t index) {
  Pipe pipe = get_arg_val<uint32_t>(index);
  frame_tiles[pipe] = get_arg_val<uint32_t>(index + 1);
  return pipe;
}

@wide_argument
uint64_t wide_argument(uint32_t index) {
  return get_arg_val<uint32_t>(index) | uint64_t(get_arg_val<uint32_t>(index + 1)) << 32;
}

@Global
struct Global {
  uint32_t address, page_bytes;
  uint64_t (*page_addr)(uint32_t address, uint32_t page_bytes, uint32_t page);
  uint32_t row_size = 0;  // if not 0, each run of so many elements starts a page
  uint32_t size = 0;      // an argument only of kernels that ask for it
};

@in_dram
uint64_t in_dram(uint32_t address, uint32_t page_bytes, uint32_t page) {
  return InterleavedAddrGen<true>{address, page_bytes}.get_noc_addr(page);
}

@in_l1
uint64_t in_l1(uint32_t address, uint32_t page_bytes, uint32_t page) {
  return InterleavedAddrGen<false>{address, page_bytes}.get_noc_addr(page);
}

@page_start
uint64_t page_start(Global global, uint32_t page) {
  return global.page_addr(global.address, global.page_bytes, page);
}

@by_accessor
template <uint32_t first>
uint64_t by_accessor(uint32_t address, uint32_t page_bytes, uint32_t page) {
  using Args = TensorAccessorArgs<first>;
  uint32_t unit = Args::is_dram ? DRAM_ALIGNMENT : L1_ALIGNMENT;  // a shard's pages are aligned
  return TensorAccessor(Args(), address, (page_bytes + unit - 1) / unit * unit).get_noc_addr(page);
}

@each_page
// Splits `count` elements of `size` bytes at the global's pages.
template <uint32_t size, typename Move>
void each_page(uint32_t l1, Global global, uint32_t offset, uint32_t count, Move move) {
  uint32_t page_size = global.page_bytes / size;
  uint32_t row_size = global.row_size ? global.row_size : page_size;
  uint32_t row_pages = (row_size + page_size - 1) / page_size;
  while (count > 0) {
    uint32_t in_row = offset % row_size, skipped = in_row % page_size;
    uint32_t page = offset / row_size * row_pages + in_row / page_size;
    uint32_t piece = count < page_size - skipped ? count : page_size - skipped;
    if (piece > row_size - in_row) piece = row_size - in_row;
    move(l1, page_start(global, page) + skipped * size, piece * size);
    l1 += piece * size;
    offset += piece;
    count -= piece;
  }
}

@read_global
template <uint32_t size>
void read_global(uint32_t to, Global from, uint32_t offset, uint32_t count) {
  each_page<size>(to, from, offset, count, [](uint32_t l1, uint64_t far, uint32_t bytes) {
    noc_async_read(far, l1, bytes);
  });
}

@write_global
template <uint32_t size>
void write_global(uint32_t from, Global to, uint32_t offset, uint32_t count) {
  each_page<size>(from, to, offset, count, [](uint32_t l1, uint64_t far, uint32_t bytes) {
    noc_async_write(l1, far, bytes);
  });
}

@on_this_chip
// A host may list pairs of a coordinate that the kernel uses, and the one that its chip has there.
#ifndef NOC_X_PAIRS
#define NOC_X_PAIRS
#define NOC_Y_PAIRS
#endif
template <uint32_t... pairs> uint32_t on_this_chip(uint32_t coordinate) {
  static constexpr uint8_t list[] = {pairs..., 0};
  for (uint32_t i = 0; i + 1 < sizeof list; i += 2) {
    if (list[i] == coordinate) return list[i + 1];
  }
  return coordinate;
}

@core_addr
uint64_t core_addr(uint32_t x, uint32_t y, uint32_t address) {
  return get_noc_addr(on_this_chip<NOC_X_PAIRS>(x), on_this_chip<NOC_Y_PAIRS>(y), address);
}

@rectangle_addr
// NoC 0 starts at the lowest corner, and NoC 1 at the highest.
uint64_t rectangle_addr(uint32_t x0, uint32_t y0, uint32_t x1, uint32_t y1, uint32_t address) {
  x0 = on_this_chip<NOC_X_PAIRS>(x0), y0 = on_this_chip<NOC_Y_PAIRS>(y0);
  x1 = on_this_chip<NOC_X_PAIRS>(x1), y1 = on_this_chip<NOC_Y_PAIRS>(y1);
  if ((x0 > x1) == (noc_index == 0)) std::swap(x0, x1);
  if ((y0 > y1) == (noc_index == 0)) std::swap(y0, y1);
  return get_noc_multicast_addr(x0, y0, x1, y1, address);
}

@read_bytes
// The NoC takes no transfer that is empty.
void read_bytes(uint64_t from, uint32_t to, uint32_t bytes) {
  if (bytes > 0) noc_async_read(from, to, bytes);
}

@write_bytes
void write_bytes(uint32_t from, uint64_t to, uint32_t bytes) {
  if (bytes > 0) noc_async_write(from, to, bytes);
}

@word_at
volatile tt_l1_ptr uint32_t *word_at(uint32_t address) {
  return reinterpret_cast<volatile tt_l1_ptr uint32_t *>(address);
}

@ElementBits
template <typename T>
using ElementBits = std::conditional_t<sizeof(T) == 4, uint32_t,
                                       std::conditional_t<sizeof(T) == 2, uint16_t, uint8_t>>;

@load_element
template <typename T> T load_element(uint32_t address, uint32_t index) {
  ElementBits<T> bits = reinterpret_cast<volatile ElementBits<T> *>(address)[index];
  return __builtin_bit_cast(T, bits);
}

@store_element
template <typename T> void store_element(uint32_t address, uint32_t index, T value) {
  reinterpret_cast<volatile ElementBits<T> *>(address)[index] =
      __builtin_bit_cast(ElementBits<T>, value);
}

@tile_element
// Only the unpack thread knows that a tile is still there, so it reads for all three.
template <typename T> T tile_element(Pipe pipe, uint32_t tile, uint32_t index) {
  uint32_t word = read_tile_value(pipe, tile, index * sizeof(T) / 4);
  return __builtin_bit_cast(T, ElementBits<T>(word >> index * sizeof(T) % 4 * 8));
}

@copy_bytes
// The fences keep the compiler from moving the copy past a barrier or a push.
void copy_bytes(uint32_t to, uint32_t from, uint32_t bytes) {
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  std::memmove(reinterpret_cast<void *>(to), reinterpret_cast<const void *>(from), bytes);
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

@print_tile
template <bool back> void print_tile(Pipe pipe, uint32_t tile) {
  for (uint8_t row = 0; row < 32; row++) {
    SliceRange range = {row, uint8_t(row + 1), 1, 0, 32, 1};
#ifndef COMPILE_FOR_TRISC
    DPRINT << TSLICE(pipe, tile, range, back ? TSLICE_OUTPUT_CB : TSLICE_INPUT_CB,
                     back ? TSLICE_WR_PTR : TSLICE_RD_PTR);
#else
    if constexpr (back) {
      DPRINT_PACK(DPRINT << TSLICE(pipe, tile, range));
    } else {
      DPRINT_UNPACK(DPRINT << TSLICE(pipe, tile, range));
    }
#endif
  }
}
]==]
