// The few LLK calls that kernels make where the API has no way to drive one engine alone.
#pragma once

namespace _sim {
// The rows and columns that untilizing keeps of a tile. A packer takes 8 rows, unless its rows are
// whole and its face is low. One packer serves low faces, and else there is one for each face.
constexpr uint32_t untilized_rows(bool narrow, uint32_t face_rows, uint32_t faces) {
  return face_rows >= 16 ? 8 * faces : narrow ? 8 : face_rows;
}
ALWI uint32_t untilized_columns(uint32_t width, bool narrow, uint32_t columns, uint32_t faces) {
  if (narrow && (width > 1 || columns > 16))
    fail("the packer takes narrow rows from the left faces of one tile: at most 16 elements each");
  if (!narrow && columns != 32) fail("without narrow_row, row_num_datums must be 32");
  return narrow ? columns : faces == 1 ? 16 : 32;
}
} // namespace _sim

namespace ckernel {
using _sim::llk_pack_relu_config, _sim::llk_unpack_AB_matmul;
TANTO_SAME_AS(llk_pack_reconfig_l1_acc, _sim::pack_reconfig_l1_acc)

// The two halves of copy_tile_to_dst_init_short.
template <BroadcastType dim = NONE, bool onto_dst = false,
          EltwiseBinaryReuseDestType reuse = EltwiseBinaryReuseDestType::NONE, bool = false>
ALWI void llk_unpack_A_init(uint32_t transpose_faces = 0, uint32_t transpose_within_faces = 0,
                            uint32_t in = 0) {
  static_assert(dim == NONE && !onto_dst && reuse == EltwiseBinaryReuseDestType::NONE,
                "use unary_bcast_init() or binary_dest_reuse_tiles_init()");
  _sim::llk_unpack_A_init(in, transpose_faces, transpose_within_faces);
}
template <DataCopyType type, bool, BroadcastType dim = NONE, bool = false, bool = false>
ALWI void llk_math_eltwise_unary_datacopy_init(uint32_t = 0) {
  static_assert(type == A2D && dim == NONE, "use unary_bcast_init()");
  _sim::tanto_math_init(_sim::Copy, 0, 0, false);
}

template <BroadcastType dim = NONE> ALWI void llk_unpack_AB_init(uint32_t a, uint32_t) {
  _sim::llk_unpack_AB_init(dim, a);
}
template <BroadcastType dim = NONE>
ALWI void llk_unpack_AB(uint32_t a, uint32_t b, uint32_t tile_a, uint32_t tile_b,
                        uint32_t row = 0) {
  _sim::llk_unpack_AB(dim, a, b, tile_a, tile_b, row);
}

template <bool neginf = false, uint32_t reload = false, bool zero = false, bool = false>
ALWI void llk_unpack_tilizeA_B_init(uint32_t a, uint32_t, uint32_t width, uint32_t faces = 4,
                                    uint32_t rows_of_a = 16, uint32_t rows_of_b = 16) {
  static_assert(!zero, "unpacking for a dot product is not simulated");
  _sim::llk_unpack_tilizeA_B_init(neginf, reload, a, width, faces, rows_of_a, rows_of_b);
}

#define TANTO_OWN_FIDELITY "a fidelity other than the kernel's own is not simulated"
template <EltwiseBinaryType op, BroadcastType dim, int fidelity = 0>
ALWI void llk_math_eltwise_binary_init(uint32_t onto_dst = 0) {
  static_assert(op != ELWMUL || fidelity == MATH_FIDELITY, TANTO_OWN_FIDELITY);
  _sim::llk_math_eltwise_binary_init(op, dim, onto_dst);
}
template <EltwiseBinaryType op, BroadcastType dim, int fidelity = 0>
ALWI void llk_math_eltwise_binary_init_with_operands(uint32_t, uint32_t, uint32_t onto_dst = 0) {
  llk_math_eltwise_binary_init<op, dim, fidelity>(onto_dst);
}
template <EltwiseBinaryType op, BroadcastType dim, bool, int = 0,
          EltwiseBinaryReuseDestType reuse = EltwiseBinaryReuseDestType::NONE>
ALWI void llk_math_eltwise_binary(uint32_t, uint32_t, uint32_t dst, bool = true) {
  static_assert(reuse == EltwiseBinaryReuseDestType::NONE, "use binary_dest_reuse_tiles()");
  _sim::llk_math_eltwise_binary(op, dim, dst);
}

template <PoolType pool, ReduceDim dim, bool, int fidelity = 0, bool = false>
ALWI void llk_math_reduce_init() {
  static_assert(pool == MAX || fidelity == MATH_FIDELITY, TANTO_OWN_FIDELITY);
  _sim::tanto_math_init(_sim::Reduce, pool, dim, false);
}
#undef TANTO_OWN_FIDELITY

template <bool untilize = false, ReduceDim dim> ALWI void llk_pack_reduce_mask_config() {
  static_assert(!untilize, "the mask for an untilizing pack is not simulated");
  _sim::llk_pack_reduce_mask_config(dim);
}
ALWI void llk_pack_reduce_mask_clear() { _sim::reduce_uninit(); }

template <uint32_t block = 8, uint32_t width = block, bool diagonal = false, bool narrow = false,
          uint32_t columns = TILE_C_DIM>
ALWI void llk_pack_untilize_init(uint32_t, uint32_t face_rows = 16, uint32_t faces = 4) {
  static_assert(!diagonal, "packing a diagonal is not simulated");
  _sim::llk_pack_untilize_init(block, width, _sim::untilized_rows(narrow, face_rows, faces),
                               _sim::untilized_columns(width, narrow, columns, faces));
}
} // namespace ckernel
