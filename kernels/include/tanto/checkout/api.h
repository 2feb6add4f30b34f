// A checkout's compute_kernel_api.h. Beside its SFPU calls it has macros and debugging calls, which
// stay ours: its own get other names, and what they call is only declared.
#pragma once

#ifdef TANTO_CHECKOUT
#include <tanto/checkout/math_thread.h>

namespace ckernel {
enum class dbg_array_id { DEST };
template <ThreadId> void dbg_thread_halt();
template <ThreadId> void dbg_thread_unhalt();
uint32_t dbg_get_array_row(...), llk_math_get_compute_special_value_flags(...),
    llk_math_get_compute_special_value_flags_fpu(...),
    llk_math_get_compute_special_value_flags_sfpu(...),
    llk_math_clear_compute_special_value_flags(...),
    llk_math_store_compute_special_value_flags_to_l1(...);
} // namespace ckernel

#pragma push_macro("MAIN")
#pragma push_macro("UNPACK")
#pragma push_macro("MATH")
#pragma push_macro("PACK")
#define sfpu_reduce_init unused_sfpu_reduce_init
#define dbg_halt unused_dbg_halt
#define dbg_unhalt unused_dbg_unhalt
#define dbg_read_dest_acc_row unused_dbg_read_dest_acc_row
#define get_compute_special_value_flags unused_get_compute_special_value_flags
#define get_compute_special_value_flags_fpu unused_get_compute_special_value_flags_fpu
#define get_compute_special_value_flags_sfpu unused_get_compute_special_value_flags_sfpu
#define clear_compute_special_value_flags unused_clear_compute_special_value_flags
#define store_compute_special_value_flags_to_l1 unused_store_compute_special_value_flags_to_l1

#include <include/compute_kernel_api.h>

#undef sfpu_reduce_init
#undef dbg_halt
#undef dbg_unhalt
#undef dbg_read_dest_acc_row
#undef get_compute_special_value_flags
#undef get_compute_special_value_flags_fpu
#undef get_compute_special_value_flags_sfpu
#undef clear_compute_special_value_flags
#undef store_compute_special_value_flags_to_l1
#pragma pop_macro("MAIN")
#pragma pop_macro("UNPACK")
#pragma pop_macro("MATH")
#pragma pop_macro("PACK")

// The baseline's own does not compile for Wormhole: it leaves out the LLK's first template
// argument.
namespace ckernel {
template <PoolType pool, DataFormat format> ALWI void sfpu_reduce_init() {
  MATH(_sim::init_wrapper(0), sfpu::_init_reduce_<pool, format>(1));
}
} // namespace ckernel
#endif
