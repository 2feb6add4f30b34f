// The formats that the unpacker and the packer expect.
#pragma once

namespace _sim {
ALWI constexpr bool unpack_alike(uint32_t a, uint32_t b) {
  return unpack_src_format[a] == unpack_src_format[b] &&
         unpack_dst_format[a] == unpack_dst_format[b];
}
} // namespace _sim

namespace ckernel {
// Each also has a form that takes the old buffer, and does nothing if its format is the same.
#define TANTO_RECONFIGURE(name)                                                 \
  template <bool bytes = false> ALWI void name(uint32_t cb) {                   \
    static_assert(!bytes || DST_ACCUM_MODE, "to_from_int8 needs a 32-bit DST"); \
    _sim::name(cb, bytes);                                                      \
  }                                                                             \
  template <bool bytes = false> ALWI void name(uint32_t old, uint32_t cb) {     \
    if (!_sim::unpack_alike(old, cb)) name<bytes>(cb);                          \
  }
TANTO_RECONFIGURE(reconfig_data_format_srca)
TANTO_RECONFIGURE(reconfig_data_format_srcb)
#undef TANTO_RECONFIGURE

template <bool bytes = false> ALWI void reconfig_data_format(uint32_t a, uint32_t b) {
  static_assert(!bytes || DST_ACCUM_MODE, "to_from_int8 needs a 32-bit DST");
  _sim::reconfig_data_format(a, b, bytes);
}
template <bool bytes = false>
ALWI void reconfig_data_format(uint32_t old_a, uint32_t a, uint32_t old_b, uint32_t b) {
  reconfig_data_format_srca<bytes>(old_a, a);
  reconfig_data_format_srcb<bytes>(old_b, b);
}

// Later releases have a flag for a tile's shape, which here always follows the buffer.
template <bool = false> ALWI void pack_reconfig_data_format(uint32_t cb) {
  _sim::pack_reconfig_data_format(cb);
}
template <bool = false> ALWI void pack_reconfig_data_format(uint32_t old, uint32_t cb) {
  if (get_dataformat(old) != get_dataformat(cb)) _sim::pack_reconfig_data_format(cb);
}

enum class Operand : uint8_t { SRCA = 1, SRCB = 2, PACK = 4 };
} // namespace ckernel

// Each init tells the sentinel its buffers and its caller's line. after_defines.h defines these.
#define TANTO_LINE uint32_t line = __builtin_LINE()
namespace _sim {
ALWI void start_watching(uint32_t a, uint32_t b, uint32_t out);
ALWI void watch_port(ckernel::Operand port, uint32_t cb, uint32_t line);
} // namespace _sim

namespace ckernel {
template <Operand port = Operand::SRCA> ALWI void state_configure(uint32_t cb, uint32_t line) {
  _sim::watch_port(port, cb, line);
}
template <Operand first = Operand::SRCA, Operand second = Operand::SRCB>
ALWI void state_configure(uint32_t a, uint32_t b, uint32_t line) {
  state_configure<first>(a, line), state_configure<second>(b, line);
}
ALWI void state_configure(uint32_t a, uint32_t b, uint32_t out, uint32_t line) {
  state_configure(a, b, line), state_configure<Operand::PACK>(out, line);
}
} // namespace ckernel

namespace _sim {
ALWI void watch_unary(uint32_t in, uint32_t out, uint32_t line) {
  ckernel::state_configure<ckernel::Operand::SRCA, ckernel::Operand::PACK>(in, out, line);
}
} // namespace _sim

namespace ckernel {
// Matmul takes its first operand through source B.
template <SrcOrder order = SrcOrder::Regular>
ALWI void compute_kernel_hw_startup(uint32_t a, uint32_t b, uint32_t out) {
  if (order == SrcOrder::Reverse) std::swap(a, b);
  _sim::compute_kernel_hw_startup(a, b, out);
  _sim::start_watching(a, b, out);
}
template <SrcOrder = SrcOrder::Regular>
ALWI void compute_kernel_hw_startup(uint32_t in, uint32_t out) {
  compute_kernel_hw_startup(in, in, out);
}

ALWI void binary_op_init_common(uint32_t a, uint32_t b, uint32_t out, TANTO_LINE) {
  state_configure(a, b, out, line), _sim::binary_op_init_common(a, b, out);
}
ALWI void unary_op_init_common(uint32_t in, uint32_t out, TANTO_LINE) {
  _sim::watch_unary(in, out, line), _sim::unary_op_init_common(in, out);
}
ALWI void init_sfpu(uint32_t in, uint32_t out, TANTO_LINE) {
  _sim::watch_unary(in, out, line), _sim::init_sfpu(in, out);
}
} // namespace ckernel
