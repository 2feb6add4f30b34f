// Reports name a kernel by its processor, since a host may well read on the writer's.
#include "spec/bindings/metalium/rig.hpp"

extern "C" int reports_test() {
  Rig rig;
  Program program;
  const CoreCoord core(0, 0);
  CreateCircularBuffer(
      program, core,
      CircularBufferConfig(2048, {{0, tt::DataFormat::Float16_b}}).set_page_size(0, 2048));
  KernelHandle reads = CreateKernelFromString(
      program, "void kernel_main() { cb_reserve_back(0, get_arg_val<uint32_t>(0)); }", core,
      DataMovementConfig{.processor = DataMovementProcessor::RISCV_0});
  CreateKernelFromString(program, "void kernel_main() { cb_wait_front(0, 1); }", core,
                         ComputeConfig{});

  SetRuntimeArgs(program, reads, core, {2});
  CHECK_THROWS("\n  RISCV_0 on core (0,0), at ", detail::LaunchProgram(rig.device, program));

  SetRuntimeArgs(program, reads, core, {1});
  std::string deadlock = CHECK_THROWS("\n  the RISCV_0 kernel, which fills buffer 0, returned",
                                      detail::LaunchProgram(rig.device, program));
  CHECK(deadlock.find("\n  compute  ") != std::string::npos);
  return 0;
}
