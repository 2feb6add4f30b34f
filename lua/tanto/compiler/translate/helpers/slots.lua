-- Helpers for the math methods that are more than one Metal call, apart from reductions.
return [==[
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
]==]
