// The formats that the unpacker and the packer expect.
#pragma once

namespace ckernel {
using _sim::binary_op_init_common, _sim::init_sfpu, _sim::unary_op_init_common;

// Matmul takes its first operand through source B.
template <SrcOrder order = SrcOrder::Regular>
ALWI void compute_kernel_hw_startup(uint32_t a, uint32_t b, uint32_t out) {
  if (order == SrcOrder::Reverse) std::swap(a, b);
  _sim::compute_kernel_hw_startup(a, b, out);
}
template <SrcOrder = SrcOrder::Regular>
ALWI void compute_kernel_hw_startup(uint32_t in, uint32_t out) {
  compute_kernel_hw_startup(in, in, out);
}

// Each also has a form that takes the old buffer, and does nothing if its format is the same.
#define TANTO_RECONFIGURE(name)                                      \
  template <bool...> ALWI void name(uint32_t cb) { _sim::name(cb); } \
  template <bool...> ALWI void name(uint32_t old, uint32_t cb) {     \
    if (get_dataformat(old) != get_dataformat(cb)) _sim::name(cb);   \
  }
TANTO_RECONFIGURE(reconfig_data_format_srca)
TANTO_RECONFIGURE(reconfig_data_format_srcb)
TANTO_RECONFIGURE(pack_reconfig_data_format)
#undef TANTO_RECONFIGURE

template <bool...> ALWI void reconfig_data_format(uint32_t a, uint32_t b) {
  _sim::reconfig_data_format(a, b);
}
template <bool...>
ALWI void reconfig_data_format(uint32_t old_a, uint32_t a, uint32_t old_b, uint32_t b) {
  reconfig_data_format_srca(old_a, a);
  reconfig_data_format_srcb(old_b, b);
}
} // namespace ckernel
