// What every Metal compute kernel starts with.
#pragma once

#include <tanto/metal/threads.h>

constexpr bool DST_ACCUM_MODE = TANTO_OPTION_fp32_dst;
#define DST_SYNC_MODE \
  (TANTO_OPTION_full_sync ? ckernel::DstSync::SyncFull : ckernel::DstSync::SyncHalf)
constexpr bool APPROX = TANTO_OPTION_approx, UnpackToDestEn = true;
constexpr int32_t MATH_FIDELITY = TANTO_OPTION_fidelity > 1 ? TANTO_OPTION_fidelity : 0;

namespace ckernel {
enum DstSync { SyncHalf, SyncFull };
enum EltwiseBinaryType { ELWMUL = 0, ELWADD = 2, ELWSUB = 3 };
enum BroadcastType { NONE, COL, ROW, SCALAR };
enum PoolType { SUM, AVG, MAX, MIN };
enum ReduceDim { REDUCE_ROW, REDUCE_COL, REDUCE_SCALAR };
enum VectorMode { None = 0, R = 1, C = 2, RC = 4, RC_custom = 6 };
enum ReluType { NO_RELU, ZERO_RELU, MIN_THRESHOLD_RELU, MAX_THRESHOLD_RELU };
enum class EltwiseBinaryReuseDestType { NONE, DEST_TO_SRCA, DEST_TO_SRCB };
enum class RoundingMode { None, Trunc, Floor };
enum class SrcOrder { Regular, Reverse };
enum class DataLayout { TILE, ROW_MAJOR };
enum SortDir : bool { ArgMax, ArgMin };
enum DataCopyType { A2D, B2D };

using ::cb_pop_front, ::cb_push_back, ::cb_reserve_back, ::cb_wait_front;
using _sim::acquire_dst, _sim::release_dst, _sim::tile_regs_acquire, _sim::tile_regs_commit,
    _sim::tile_regs_release, _sim::tile_regs_wait;

using _sim::get_tile_address, _sim::init_prng_seed, _sim::read_tile_value;
} // namespace ckernel

namespace _sim {
enum Work { Copy = 1, Transpose, Eltwise, Matmul, Reduce, Tilize, Untilize };

constexpr uint32_t dst_tiles = (TANTO_OPTION_full_sync ? 16 : 8) / (TANTO_OPTION_fp32_dst ? 2 : 1);

// While one lives, the chip makes whatever configure or init is missing.
class Stateful {
  uint32_t before;

public:
  ALWI Stateful() : before(set_stateful(true)) {}
  ALWI ~Stateful() { set_stateful(before); }
};
} // namespace _sim

#define TANTO_SAME_AS(name, other) \
  template <typename... Words> ALWI void name(Words... words) { other(words...); }

#include <tanto/metal/configure.h>
#include <tanto/metal/dst.h>
#include <tanto/metal/fpu.h>
#include <tanto/metal/llk.h>
#include <tanto/metal/matmul.h>
#include <tanto/metal/pack.h>
#include <tanto/metal/tilize.h>

// A checkout's SFPU calls come with the headers that the kernel includes: see aliases.txt.
#ifdef TANTO_CHECKOUT
#include <tanto/checkout/names.h>
#else
#include <tanto/metal/sfpu.h>
#include <tanto/metal/sfpu_across.h>
#include <tanto/metal/sfpu_integer.h>
#endif

#if defined(TANTO_SFPI) && defined(TRISC_MATH)
#include <tanto/sfpi/all.h>
#endif

using namespace ckernel;
// Metalium moves kernel_main() in there, where it finds what shared headers declare.
using namespace NAMESPACE;
