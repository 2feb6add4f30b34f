// The wrapper that a checkout's Welford calls go through. It calls its function once for the tile.
#pragma once

#include <tanto/checkout/llk.h>

ALWI void _llk_math_welfords_sfpu_init_() {
  _sim::init_wrapper(0);
  _program_welfords_replay_buffer_();
}

template <typename Function, typename... Args>
ALWI void _llk_math_welfords_sfpu_params_(Function &&function, uint32_t slot, Args &&...args) {
  _llk_math_eltwise_unary_sfpu_params_<false>(function, slot, ckernel::None, args...);
}
