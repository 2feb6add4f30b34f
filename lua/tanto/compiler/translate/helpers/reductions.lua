-- Helpers for reductions, and for reading their scalers.
return [==[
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
