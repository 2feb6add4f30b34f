// What the math kernels that Ronin generates call: an init for each unit, apart from the others'.
#pragma once

#include <tanto/metal/reduce.h>
#include <tanto/objects.h>

using _sim::tanto_compute_init, _sim::tanto_pack_col_init, _sim::tanto_pack_init,
    _sim::tanto_pack_row_init, _sim::tanto_pack_scalar_init;

#define TANTO_UNPACK_ONE(name, work)                   \
  ALWI void tanto_unpack_##name##_init(uint32 in) {    \
    _sim::tanto_unpack_init(_sim::work, 0, in, in, 0); \
  }
#define TANTO_UNPACK_TWO(name, work, dim)                    \
  ALWI void tanto_unpack_##name##_init(uint32 a, uint32 b) { \
    _sim::tanto_unpack_init(_sim::work, dim, a, b, 0);       \
  }
#define TANTO_FPU(name, work, op, dim) \
  ALWI void tanto_##name##_init() { _sim::tanto_math_init(_sim::work, op, dim, false); }
#define TANTO_ELTWISE(unpack, suffix, dim)     \
  TANTO_UNPACK_TWO(unpack, Eltwise, dim)       \
  TANTO_FPU(add##suffix, Eltwise, ELWADD, dim) \
  TANTO_FPU(sub##suffix, Eltwise, ELWSUB, dim) \
  TANTO_FPU(mul##suffix, Eltwise, ELWMUL, dim)
#define TANTO_REDUCE(name, dim)                  \
  TANTO_UNPACK_TWO(reduce_##name, Reduce, dim)   \
  TANTO_FPU(reduce_sum_##name, Reduce, SUM, dim) \
  TANTO_FPU(reduce_max_##name, Reduce, MAX, dim)

TANTO_UNPACK_ONE(unary, Copy)
TANTO_UNPACK_ONE(transpose, Transpose)
TANTO_UNPACK_ONE(untilize_block, Untilize)
TANTO_FPU(copy, Copy, 0, 0)
TANTO_FPU(transpose, Transpose, 0, 0)
TANTO_FPU(tilize_block, Tilize, 0, 0)
TANTO_FPU(untilize_block, Untilize, 0, 0)
TANTO_ELTWISE(binary, , NONE)
TANTO_ELTWISE(bcast_rows, _bcast_rows, ROW)
TANTO_ELTWISE(bcast_cols, _bcast_cols, COL)
TANTO_ELTWISE(bcast_scalar, _bcast_scalar, SCALAR)
TANTO_REDUCE(rows, REDUCE_ROW)
TANTO_REDUCE(cols, REDUCE_COL)
TANTO_REDUCE(scalar, REDUCE_SCALAR)

ALWI void tanto_unpack_tilize_block_init(uint32 in, uint32 tiles) {
  _sim::tanto_unpack_init(_sim::Tilize, 0, in, in, tiles);
}
ALWI void tanto_unpack_matmul_init(uint32 a, uint32 b, bool transpose) {
  _sim::tanto_unpack_init(_sim::Matmul, 0, a, b, transpose);
}
ALWI void tanto_matmul_init(bool transpose) {
  _sim::tanto_math_init(_sim::Matmul, 0, 0, transpose);
}

#define TANTO_SFPU(name, init) \
  ALWI void tanto_##name##_init() { _sim::init(); }
#define TANTO_SFPU_SLOT(row, name, init) TANTO_SFPU(name, init)
#define TANTO_SFPU_SLOTS(row, name, init) TANTO_SFPU(name##_dst, init)
TANTO_SFPU_slot(TANTO_SFPU_SLOT)
TANTO_SFPU_scalar(TANTO_SFPU_SLOT)
TANTO_SFPU_exponent(TANTO_SFPU_SLOT)
TANTO_SFPU_pair(TANTO_SFPU_SLOTS)
TANTO_SFPU(binary_scalar, binop_with_scalar_tile_init)
TANTO_SFPU(cast, typecast_tile_init)
TANTO_SFPU(copy_dst, copy_dest_values_init)
TANTO_SFPU(logical_not, logical_not_unary_tile_init)
TANTO_SFPU(max, binary_max_tile_init)
TANTO_SFPU(power_dst, power_binary_tile_init)

ALWI void tanto_max_tile(uint32 dst) { binary_max_tile(dst, dst + 1, dst); }
ALWI void tanto_cast_bf16_u16(uint32 dst) {
  typecast_tile<uint32(DataFormat::Float16_b), uint32(DataFormat::UInt16)>(dst);
}
ALWI void tanto_cast_u16_bf16(uint32 dst) {
  typecast_tile<uint32(DataFormat::UInt16), uint32(DataFormat::Float16_b)>(dst);
}

// These mean what they do in Tanto, which is not what they have come to mean in Metalium.
#define copy_dest_values _sim::copy_dest_values
#define div_unary_tile _sim::tanto_div_unary_tile
#define relu_min_tile _sim::tanto_relu_min_tile
#define log_with_base_tile _sim::tanto_log_with_base_tile
