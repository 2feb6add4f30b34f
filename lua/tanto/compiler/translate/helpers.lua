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

@float_bits
constexpr uint32_t float_bits(float x) { return __builtin_bit_cast(uint32_t, x); }

@ShortFloat
// A float of 16 bits. Conversions to it round to nearest even.
template <uint32_t fraction> struct ShortFloat {
  static constexpr uint32_t cut = 23 - fraction, top = 0x7FFF >> fraction << fraction;
  static constexpr uint32_t rebias = 127 - (0x3FFF >> fraction);
  uint16_t bits = 0;
  constexpr ShortFloat() = default;
  constexpr ShortFloat(float x) {
    uint32_t wide = float_bits(x) & 0x7FFFFFFF, exponent = wide >> 23, shift = cut;
    uint32_t size = wide - (rebias << 23);
    if (rebias > 0 && exponent <= rebias) {  // a subnormal
      size = rebias - exponent > fraction ? 0 : (wide & 0x7FFFFF) | 0x800000;
      shift += size ? rebias - exponent + 1 : 0;
    }
    size = (size + (1u << (shift - 1)) - 1 + (size >> shift & 1)) >> shift;
    bits = wide > 0x7F800000 ? top | 1 << (fraction - 1)
                             : (float_bits(x) >> 16 & 0x8000) | (size < top ? size : top);
  }
  template <uint32_t other> constexpr ShortFloat(ShortFloat<other> x) : ShortFloat(float(x)) {}
  constexpr operator float() const {
    uint32_t size = bits & 0x7FFF, wide = (size << cut) + (rebias << 23);
    if (size >= top) wide |= 0x7F800000;
    if (rebias > 0 && size >> fraction == 0) wide = float_bits(size * 0x1p-24f);
    return __builtin_bit_cast(float, uint32_t(bits & 0x8000) << 16 | wide);
  }
  template <typename X> constexpr ShortFloat operator+=(X x) { return *this = *this + x; }
  template <typename X> constexpr ShortFloat operator-=(X x) { return *this = *this - x; }
  template <typename X> constexpr ShortFloat operator*=(X x) { return *this = *this * x; }
  template <typename X> constexpr ShortFloat operator/=(X x) { return *this = *this / x; }
  constexpr ShortFloat operator++() { return *this += 1; }
  constexpr ShortFloat operator--() { return *this -= 1; }
  constexpr ShortFloat operator++(int) { ShortFloat old = *this; return ++*this, old; }
  constexpr ShortFloat operator--(int) { ShortFloat old = *this; return --*this, old; }
};

@bfloat16
using bfloat16 = ShortFloat<7>;

@float16
using float16 = ShortFloat<10>;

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

@init_sub_rows
// Metalium has a short init for every broadcast but this one.
void init_sub_rows(Pipe a, Pipe b) {
  MATH((llk_math_eltwise_binary_init_with_operands<ELWSUB, BroadcastType::ROW, MATH_FIDELITY>(a, b)));
  UNPACK((llk_unpack_AB_init<BroadcastType::ROW>(a, b)));
}

@relu_word
uint32_t relu_word;  // as llk_pack_relu_config takes it

@set_pack_relu
void set_pack_relu(uint32_t mode, uint32_t threshold) {
  relu_word = mode | (mode > 1 ? threshold << 16 : 0);
  PACK((llk_pack_relu_config(relu_word)));
}

@pack_as_rows
// The packer takes its width as a template argument, so each that fits DST is tried.
template <uint32_t width = (DST_ACCUM_MODE ? 4 : 8) << (DST_SYNC_MODE == DstSync::SyncFull)>
void pack_as_rows(uint32_t tiles, uint32_t rows, Pipe out, uint32_t first_slot) {
  if constexpr (width > 1) {
    if (tiles < width) return pack_as_rows<width - 1>(tiles, rows, out, first_slot);
  }
  ASSERT(tiles == width);
  pack_untilize_dest_init<width>(out);
  if (relu_word) { PACK((llk_pack_relu_config(relu_word))); }
  pack_untilize_dest<width>(out, rows, 0, 16, 4, first_slot);
  pack_untilize_uninit(out);
}

@untilize_in_blocks
template <uint32_t block, uint32_t width> void untilize_in_blocks(Pipe in, Pipe out) {
  for (uint32_t i = 0; i < width / block; i++) {
    tile_regs_acquire();
    for (uint32_t slot = 0; slot < block; slot++) copy_tile(in, i * block + slot, slot);
    tile_regs_commit();
    tile_regs_wait();
    pack_untilize_dest<block, width>(out, 1, i);
    tile_regs_release();
  }
}

@float_format
constexpr DataFormat float_format = DST_ACCUM_MODE ? DataFormat::Float32 : DataFormat::Float16_b;

@whole_power
void whole_power(uint32_t slot, int32_t exponent) {
  power_iterative_tile_init();
  power_iterative_tile(slot, float_bits(exponent < 0 ? -float(exponent) : float(exponent)));
  if (exponent < 0) {
    recip_tile_init<false>();
    recip_tile<false>(slot);
  }
}

@relu_up_to
// relu_max_tile gives nothing below 0, where Tanto gives a negative limit for all that is above it.
void relu_up_to(uint32_t slot, uint32_t limit) {
  if (limit <= 0x80000000) {
    relu_max_tile_init();
    return relu_max_tile(slot, limit);
  }
  unary_gt_tile_init();
  unary_gt_tile(slot, limit);
  binop_with_scalar_tile_init();
  mul_unary_tile(slot, limit);
  add_unary_tile(slot, 0);  // for -0
}

@divide_by
void divide_by(uint32_t slot, uint32_t divisor, uint32_t spare_slot) {
  fill_tile_init();
  fill_tile_bitcast(spare_slot, divisor);
  div_binary_tile_init();
  div_binary_tile(slot, spare_slot, slot);
}

@one_each_way
// Leaves 1 - x in `slot`, and 1 + x in `spare_slot`.
void one_each_way(uint32_t slot, uint32_t spare_slot) {
  copy_dest_values_init();
  copy_dest_values<float_format>(slot, spare_slot);
  binop_with_scalar_tile_init();
  rsub_unary_tile(slot, float_bits(1));
  add_unary_tile(spare_slot, float_bits(1));
}

@asin_by_atan
void asin_by_atan(uint32_t slot, uint32_t spare_slot, uint32_t other_slot) {
  copy_dest_values_init();
  copy_dest_values<float_format>(slot, spare_slot);
  one_each_way(spare_slot, other_slot);
  mul_binary_tile_init();
  mul_binary_tile(spare_slot, other_slot, spare_slot);
  rsqrt_tile_init();
  rsqrt_tile(spare_slot);
  mul_binary_tile_init();
  mul_binary_tile(slot, spare_slot, slot);
  atan_tile_init();
  atan_tile(slot);
}

@acos_by_atan
void acos_by_atan(uint32_t slot, uint32_t spare_slot) {
  one_each_way(slot, spare_slot);
  div_binary_tile_init();
  div_binary_tile(slot, spare_slot, slot);
  sqrt_tile_init();
  sqrt_tile(slot);
  atan_tile_init();
  atan_tile(slot);
  binop_with_scalar_tile_init();
  mul_unary_tile(slot, float_bits(2));
}

@cast_slot
template <DataFormat from, DataFormat to> void cast_slot(uint32_t slot) {
  typecast_tile_init<uint32_t(from), uint32_t(to)>();
  typecast_tile<uint32_t(from), uint32_t(to)>(slot);
}

@saturate_to_int32
// The chip gives INT32_MIN for a float that is too large, and 1 less than that is INT32_MAX.
void saturate_to_int32(uint32_t slot, uint32_t spare_slot) {
  copy_dest_values_init();
  copy_dest_values<DataFormat::Float32>(slot, spare_slot);
  unary_ge_tile_init();
  unary_ge_tile(spare_slot, float_bits(0x1p31f));
  cast_slot<DataFormat::Float32, DataFormat::Int32>(spare_slot);
  cast_slot<DataFormat::Float32, DataFormat::Int32>(slot);
  sub_int_tile_init();
  sub_int_tile<DataFormat::Int32>(slot, spare_slot, slot);
}

@keep_low_bits
// bitwise_and_tile and right_shift_tile are wrong for a set top bit, so a float shifts them back.
void keep_low_bits(uint32_t slot, uint32_t bits) {
  left_shift_tile_init();
  left_shift_tile(slot, 32 - bits);
  cast_slot<DataFormat::UInt32, DataFormat::Float32>(slot);
  binop_with_scalar_tile_init();
  mul_unary_tile(slot, (95 + bits) << 23);  // by 2^(bits - 32)
  cast_slot<DataFormat::Float32, DataFormat::UInt32>(slot);
}

@Held
// What a DST slot holds. Reduced is floats that a reduction on the FPU can go on with.
enum class Held : uint8_t { Empty, Reduced, Floats, Unsigned, Signed };

@held
Held held[16];

@forget_slots
void forget_slots() {
  for (Held &kind : held) kind = Held::Empty;
}

@converted_slots
uint32_t converted_slots;  // a bit for each that this section has made ready for the packer

@is_first_pack
bool is_first_pack(uint32_t slot) {
  uint32_t before = converted_slots;
  converted_slots |= 1u << slot;
  return converted_slots != before;
}

@zero_floats
// The SFPU must not read a slot that nothing has written.
void zero_floats(uint32_t slot) {
  fill_tile_init();
  fill_tile_bitcast(slot, 0);
}

@fill_byte
// In a 16-bit DST. Any integer with 8 significant bits will do.
void fill_byte(uint32_t slot, uint32_t value) {
  fill_tile_init();
  fill_tile_bitcast(slot, float_bits(value));
  cast_slot<DataFormat::Float16_b, DataFormat::UInt16>(slot);
}

@fill_uint16
void fill_uint16(uint32_t slot, uint32_t value, uint32_t spare_slot) {
  fill_byte(slot, value & 0xFF00);
  fill_byte(spare_slot, value & 0xFF);
  add_int_tile_init();
  add_int_tile<DataFormat::UInt16>(slot, spare_slot, slot);
}

@zero_integers
void zero_integers(uint32_t slot) {
  if (!DST_ACCUM_MODE) return fill_byte(slot, 0);
  fill_tile_init();
  fill_tile_int(slot, 0);
}

@flip_sign_bit
// This takes the order of unsigned integers to that of signed ones, and back.
void flip_sign_bit(uint32_t slot) {
  binop_with_scalar_tile_init();
  add_unary_tile_int32(slot, 0x80000000);
}

@pick_unsigned
template <bool greater> void pick_unsigned(uint32_t slot, uint32_t other) {
  if (slot == other) return;
  flip_sign_bit(slot);
  flip_sign_bit(other);
  if (greater) {
    binary_max_tile_init();
    binary_max_int32_tile(slot, other, slot);
  } else {
    binary_min_tile_init();
    binary_min_int32_tile(slot, other, slot);
  }
  flip_sign_bit(slot);
  flip_sign_bit(other);
}

@fold_slot
// The SFPU reduces only columns, so the slot is transposed for the rest.
template <PoolType pool, ReduceDim dim, DataFormat format> void fold_slot(uint32_t slot) {
  auto transpose = [slot] {
    transpose_wh_dest_init_short<DST_ACCUM_MODE>();
    transpose_wh_dest<DST_ACCUM_MODE>(slot);
  };
  auto fold = [slot] {
    // Metalium's sfpu_reduce_init does not compile. It would make the plain init, and this one.
    abs_tile_init();
    MATH((ckernel::sfpu::_init_reduce_<pool, format>()));
    sfpu_reduce<pool, format>(slot);
  };
  if (dim == ReduceDim::REDUCE_ROW) transpose();
  fold();
  if (dim != ReduceDim::REDUCE_COL) transpose();
  if (dim == ReduceDim::REDUCE_SCALAR) fold();
}

@reduce_integers
// Reduces the slot `from`, scales it, and accumulates it in `to`.
template <PoolType pool, ReduceDim dim, bool is_signed>
void reduce_integers(uint32_t from, uint32_t scale, uint32_t to, uint32_t spare_slot) {
  constexpr DataFormat format = DataFormat::Int32;
  if (pool == PoolType::SUM) {
    fold_slot<pool, dim, format>(from);
  } else {
    // The SFPU's maximum loses INT32_MIN. So that is raised by 1, and lowered if it was alone.
    if (!is_signed) flip_sign_bit(from);
    copy_dest_values_init();
    copy_dest_values<format>(from, spare_slot);
    flip_sign_bit(spare_slot);
    nez_tile_init();
    nez_tile_uint32(spare_slot);
    fold_slot<pool, dim, format>(spare_slot);
    unary_max_tile_init();
    unary_max_int32_tile(from, 0x80000001);
    fold_slot<pool, dim, format>(from);
    add_int_tile_init();
    add_int_tile<format>(from, spare_slot, from);
    binop_with_scalar_tile_init();
    add_unary_tile_int32(from, is_signed ? 0xFFFFFFFF : 0x7FFFFFFF);
  }
  if (scale != 1) {
    fill_tile_init();
    fill_tile_int(spare_slot, scale);
    mul_int_tile_init<format>();
    mul_int_tile<format>(from, spare_slot, from);
  }
  if (held[to] == Held::Empty) {
    copy_dest_values_init();
    copy_dest_values<format>(from, to);
  } else if (pool == PoolType::SUM) {
    add_int_tile_init();
    add_int_tile<format>(to, from, to);
  } else if (is_signed) {
    binary_max_tile_init();
    binary_max_int32_tile(to, from, to);
  } else {
    pick_unsigned<true>(to, from);
  }
  held[to] = is_signed ? Held::Signed : Held::Unsigned;
}

@block_element
// Each 16 elements share an exponent, and those come first.
template <uint32_t bits> float block_element(uint32_t address, uint32_t index) {
  uint32_t exponent = load_element<uint8_t>(address, index / 16);
  uint32_t byte = load_element<uint8_t>(address + 64, index * bits / 8);
  if (bits == 4) byte = (byte >> index % 2 * 4 & 15) << 4;
  float size = (byte & 127) * 0x1p-6f * __builtin_bit_cast(float, exponent << 23);
  return byte & 128 ? -size : size;
}

@front_tile
#ifdef TRISC_UNPACK
uint32_t front_tile(Pipe pipe, uint32_t tile) {
  const auto &buffer = get_local_cb_interface(pipe);
  return (buffer.fifo_rd_ptr + tile * buffer.fifo_page_size) << 4;
}
#endif

@tell_math
// From the unpack thread. The pack thread is left out, since it may be waiting for this section.
uint32_t tell_math(uint32_t word) {
  UNPACK(mailbox_write(ThreadId::MathThreadId, word));
  MATH(word = mailbox_read(ThreadId::UnpackThreadId));
  return word;
}

@first_integer
template <typename T> uint32_t first_integer(Pipe pipe, uint32_t tile) {
  uint32_t word = 0;
  UNPACK(word = load_element<T>(front_tile(pipe, tile), 0));
  return tell_math(word);
}

@last_scale
// What the last reduction found in its scaler tile, until that pipe is popped.
struct Scale {
  Pipe pipe = ~0u;
  uint32_t tile = 0, bits = 0;
  bool is_even = false;  // the first row of each face has nothing else
} last_scale;

@pop_frame
void pop_frame(Pipe pipe) {
  if (pipe == last_scale.pipe) last_scale.pipe = ~0u;
  cb_pop_front(pipe, frame_tiles[pipe]);
}

@read_scale
template <auto element> void read_scale(Pipe pipe, uint32_t tile) {
  if (pipe == last_scale.pipe && tile == last_scale.tile) return;
  uint32_t bits = float_bits(1), same = 64;
#ifdef TRISC_UNPACK
  uint32_t address = front_tile(pipe, tile);
  bits = float_bits(element(address, 0)), same = 1;
  while (same < 64 && float_bits(element(address, same / 16 * 256 + same % 16)) == bits) same++;
#endif
  last_scale = {pipe, tile, tell_math(bits), tell_math(same) == 64};
}

@reduce_floats
// Tanto scales a reduction once, by the scaler's first element. The FPU weighs each element by the
// first row of a face, scales a whole tile's result twice, and scales a maximum only by a power of
// two. It also keeps running results outside the slot's first column. Where any of that would show,
// the SFPU does the work.
template <PoolType pool, ReduceDim dim, auto element>
void reduce_floats(Pipe in, Pipe scaler, uint32_t tile, uint32_t scaler_tile, uint32_t slot,
                   uint32_t spare_slot) {
  constexpr bool scales_once = pool == PoolType::SUM && dim != ReduceDim::REDUCE_SCALAR;
  read_scale<element>(scaler, scaler_tile);
  // The pack thread does not learn which way this goes, so it does its part of the last init now.
  PACK((llk_pack_reduce_mask_config<false, dim>()));
  if (last_scale.is_even && (scales_once || last_scale.bits == float_bits(1)) &&
      (dim == ReduceDim::REDUCE_COL || held[slot] <= Held::Reduced)) {
    reduce_tile<pool, dim>(in, scaler, tile, scaler_tile, slot);
    if (held[slot] == Held::Empty) held[slot] = Held::Reduced;
    return;
  }
  uint32_t work = held[slot] == Held::Empty ? slot : spare_slot;
  copy_tile_init(in);
  copy_tile(in, tile, work);
  fold_slot<pool, dim, float_format>(work);
  binop_with_scalar_tile_init();
  mul_unary_tile(work, last_scale.bits);
  if (work != slot && pool == PoolType::SUM) {
    add_binary_tile_init();
    add_binary_tile(slot, work, slot);
  } else if (work != slot) {
    binary_max_tile_init();
    binary_max_tile(slot, work, slot);
  }
  held[slot] = Held::Floats;
  reduce_init<pool, dim>(in, scaler, in);
}
]==]

for name, text in SOURCE:gmatch "@([%w_]+)\n([^@]*[^@\n])" do
  helpers[#helpers + 1] = { name = name, text = text }
end

return helpers
