// How a kernel is built, and which processor runs it.
#pragma once

#include <tt-metalium/base_types.hpp>
#include <tt-metalium/data_types.hpp>

namespace tt::tt_metal {

using KernelHandle = std::uint32_t;
constexpr uint32_t max_runtime_args = 341;

enum class KernelBuildOptLevel : uint8_t { O1, O2, O3, O0, Os, Ofast, Oz };

// Hosts name these fields in designated initializers, so their order is part of the interface.
struct DataMovementConfig {
  DataMovementProcessor processor = DataMovementProcessor::RISCV_0;
  NOC noc = NOC::RISCV_0_default;
  NOC_MODE noc_mode = NOC_MODE::DM_DEDICATED_NOC;
  std::vector<uint32_t> compile_args{};
  std::map<std::string, std::string> defines{};
  std::unordered_map<std::string, uint32_t> named_compile_args{};
  KernelBuildOptLevel opt_level = KernelBuildOptLevel::O2;
};

struct ReaderDataMovementConfig : DataMovementConfig {
  ReaderDataMovementConfig(std::vector<uint32_t> args = {},
                           std::map<std::string, std::string> macros = {},
                           std::unordered_map<std::string, uint32_t> named_args = {},
                           KernelBuildOptLevel level = KernelBuildOptLevel::O2) {
    processor = DataMovementProcessor::RISCV_1;
    noc = NOC_0;
    compile_args = std::move(args);
    defines = std::move(macros);
    named_compile_args = std::move(named_args);
    opt_level = level;
  }
};

// The reader's, on the other processor and the other NoC.
struct WriterDataMovementConfig : DataMovementConfig {
  WriterDataMovementConfig(std::vector<uint32_t> args = {},
                           std::map<std::string, std::string> macros = {},
                           std::unordered_map<std::string, uint32_t> named_args = {},
                           KernelBuildOptLevel level = KernelBuildOptLevel::O2)
      : DataMovementConfig(ReaderDataMovementConfig(std::move(args), std::move(macros),
                                                    std::move(named_args), level)) {
    processor = DataMovementProcessor::RISCV_0;
    noc = NOC_1;
  }
};

struct ComputeConfig {
  MathFidelity math_fidelity = MathFidelity::HiFi4;
  bool fp32_dest_acc_en = false;
  bool dst_full_sync_en = false;
  std::vector<UnpackToDestMode> unpack_to_dest_mode{};
  bool bfp8_pack_precise = false;
  bool math_approx_mode = false;
  std::vector<uint32_t> compile_args{};
  std::map<std::string, std::string> defines{};
  std::unordered_map<std::string, uint32_t> named_compile_args{};
  KernelBuildOptLevel opt_level = KernelBuildOptLevel::O3;
};

// Programs that use Ethernet only where a device has it still compile. CreateKernel refuses it.
struct EthernetConfig {
  Eth eth_mode = Eth::SENDER;
  NOC noc = NOC::NOC_0;
  DataMovementProcessor processor = DataMovementProcessor::RISCV_0;
  std::vector<uint32_t> compile_args{};
  std::map<std::string, std::string> defines{};
  std::unordered_map<std::string, uint32_t> named_compile_args{};
  KernelBuildOptLevel opt_level = KernelBuildOptLevel::Os;
  NOC_MODE noc_mode = NOC_MODE::DM_DEDICATED_NOC;
};

} // namespace tt::tt_metal
