-- The C++ that a translation may need beside the kernel's own. Each piece is printed only if its
-- name is used, and uses only those before it.

---@type { name: string, text: string }[]
local helpers = {}

local SOURCE = [==[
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

@bfloat16
struct bfloat16 {
  uint16_t bits = 0;
  constexpr bfloat16() = default;
  constexpr bfloat16(float x) {
    uint32_t wide = __builtin_bit_cast(uint32_t, x);
    bits = (wide & 0x7FFFFFFF) > 0x7F800000 ? 0x7FC0 : (wide + 0x7FFF + (wide >> 16 & 1)) >> 16;
  }
  constexpr operator float() const { return __builtin_bit_cast(float, uint32_t(bits) << 16); }
  template <typename X> constexpr bfloat16 operator+=(X x) { return *this = *this + x; }
  template <typename X> constexpr bfloat16 operator-=(X x) { return *this = *this - x; }
  template <typename X> constexpr bfloat16 operator*=(X x) { return *this = *this * x; }
  template <typename X> constexpr bfloat16 operator/=(X x) { return *this = *this / x; }
  constexpr bfloat16 operator++() { return *this += 1; }
  constexpr bfloat16 operator--() { return *this -= 1; }
  constexpr bfloat16 operator++(int) { bfloat16 old = *this; return ++*this, old; }
  constexpr bfloat16 operator--(int) { bfloat16 old = *this; return --*this, old; }
};

@float_bits
constexpr uint32_t float_bits(float x) { return __builtin_bit_cast(uint32_t, x); }

@float_below
constexpr uint32_t float_below(uint32_t bits) {
  return bits == 0 ? 0x80000001 : bits >> 31 ? bits + 1 : bits - 1;
}

@inverse
constexpr uint32_t inverse(uint32_t bits) { return float_bits(1 / __builtin_bit_cast(float, bits)); }

@inverse_log
// 1 / log(x) for a positive x, by the series of artanh, since the cores have no libm.
constexpr uint32_t inverse_log(uint32_t bits) {
  double x = __builtin_bit_cast(float, bits), sum = 0;
  for (int i = 0; i < 150 && (x > 1.5 || x < 0.75); i++) {
    sum += x > 1 ? 0.6931471805599453 : -0.6931471805599453;
    x *= x > 1 ? 0.5 : 2;
  }
  double z = (x - 1) / (x + 1), term = 2 * z;
  for (int k = 1; k < 20; k += 2, term *= z * z) sum += term / k;
  return float_bits(1 / sum);
}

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
    move(l1, global.page_addr(global.address, global.page_bytes, page) + skipped * size, piece * size);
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

@copy_bytes
void copy_bytes(uint32_t to, uint32_t from, uint32_t bytes) {
  std::memmove(reinterpret_cast<void *>(to), reinterpret_cast<const void *>(from), bytes);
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

@init_sub_rows
// Metalium has a short init for every broadcast but this one.
void init_sub_rows(Pipe a, Pipe b) {
  MATH((llk_math_eltwise_binary_init_with_operands<ELWSUB, BroadcastType::ROW, MATH_FIDELITY>(a, b)));
  UNPACK((llk_unpack_AB_init<BroadcastType::ROW>(a, b)));
}

@pack_as_rows
// The packer takes its width as a template argument, so each that fits DST is tried.
template <uint32_t width = (DST_ACCUM_MODE ? 4 : 8) << (DST_SYNC_MODE == DstSync::SyncFull)>
void pack_as_rows(uint32_t tiles, uint32_t rows, Pipe out) {
  if constexpr (width > 1) {
    if (tiles < width) return pack_as_rows<width - 1>(tiles, rows, out);
  }
  ASSERT(tiles == width);
  pack_untilize_dest_init<width>(out);
  pack_untilize_dest<width>(out, rows);
  pack_untilize_uninit(out);
}

@whole_power
void whole_power(uint32_t slot, int32_t exponent) {
  if (exponent >= 0) {
    power_iterative_tile_init();
    power_iterative_tile(slot, exponent);
  } else {
    power_tile_init();
    power_tile(slot, float_bits(exponent));
  }
}

@divide_by
void divide_by(uint32_t slot, uint32_t divisor, uint32_t spare_slot) {
  fill_tile_init();
  fill_tile_bitcast(spare_slot, divisor);
  div_binary_tile_init();
  div_binary_tile(slot, spare_slot, slot);
}
]==]

for name, text in SOURCE:gmatch "@([%w_]+)\n([^@]*[^@\n])" do
  helpers[#helpers + 1] = { name = name, text = text }
end

return helpers
