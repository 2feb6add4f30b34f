// Metalium's sentinel, which a define turns on. It prints each change of buffer that an init meets,
// and if it injects, makes the reconfigure too.
#pragma once

#define RECONFIG_NOTHING_CHANGED 0
#define RECONFIG_CHANGED_SRCA 1
#define RECONFIG_CHANGED_SRCB 2
#define RECONFIG_CHANGED_PACK 4
#define SET_CALLED_RECONFIG(ports) ComputeKernelSentinel::instance().record_reconfig_call(ports)
#define TEST_RECONFIG_CALLS(ports) ComputeKernelSentinel::instance().verify_calls(ports)

namespace ckernel {
class ComputeKernelSentinel {
#ifdef TT_METAL_COMPUTE_KERNEL_SENTINEL_ENABLED
  static constexpr bool is_on = true;
#else
  static constexpr bool is_on = false;
#endif
#ifdef TT_METAL_COMPUTE_KERNEL_SENTINEL_DEFAULT_INJECTION
  bool injects = is_on;
#else
  bool injects = false;
#endif
  uint8_t changed = 0;
  uint32_t buffers[3] = {~0UL, ~0UL, ~0UL};

  ALWI ComputeKernelSentinel &set(int port, uint32_t cb) {
    if (is_on) buffers[port] = cb;
    return *this;
  }

public:
  static ALWI ComputeKernelSentinel &instance() {
    static ComputeKernelSentinel only;
    return only;
  }
  ALWI uint32_t srca() const { return is_on ? buffers[0] : 0; }
  ALWI uint32_t srcb() const { return is_on ? buffers[1] : 0; }
  ALWI uint32_t pack() const { return is_on ? buffers[2] : 0; }
  ALWI ComputeKernelSentinel &set_srca(uint32_t cb) { return set(0, cb); }
  ALWI ComputeKernelSentinel &set_srcb(uint32_t cb) { return set(1, cb); }
  ALWI ComputeKernelSentinel &set_pack(uint32_t cb) { return set(2, cb); }
  ALWI void reset() { set_srca(~0UL).set_srcb(~0UL).set_pack(~0UL).changed = 0; }
  ALWI void enable_injection() { injects = is_on; }
  ALWI void disable_injection() { injects = false; }
  ALWI bool is_injection_enabled() const { return injects; }
  ALWI void record_reconfig_call(uint8_t ports) { changed |= ports; }
  ALWI bool verify_calls(uint8_t ports) { return std::exchange(changed, 0) == ports && is_on; }

  ALWI void watch(Operand operand, uint32_t cb, uint32_t line) {
    static constexpr const char *calls[] = {
        "reconfig_data_format_srca", "reconfig_data_format_srcb", "pack_reconfig_data_format"};
    int port = int(operand) / 2;
    if (std::exchange(buffers[port], cb) == cb) return;
    changed |= uint8_t(operand);
    if (injects && operand == Operand::SRCA) reconfig_data_format_srca(cb);
    if (injects && operand == Operand::SRCB) reconfig_data_format_srcb(cb);
    if (injects && operand == Operand::PACK) pack_reconfig_data_format(cb);
    DPRINT << calls[port] << (injects ? "() was made for line " : "() is needed before line ")
           << line << ENDL();
  }
};

} // namespace ckernel

#ifdef TT_METAL_COMPUTE_KERNEL_SENTINEL_ENABLED
ALWI void _sim::start_watching(uint32_t a, uint32_t b, uint32_t out) {
  ComputeKernelSentinel::instance().set_srca(a).set_srcb(b).set_pack(out);
}
ALWI void _sim::watch_port(Operand port, uint32_t cb, uint32_t line) {
  ComputeKernelSentinel::instance().watch(port, cb, line);
}
#endif
