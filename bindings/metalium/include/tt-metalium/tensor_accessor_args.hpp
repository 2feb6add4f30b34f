// The arguments from which a kernel's TensorAccessor learns a buffer's placement.
#pragma once

#include <tt-metalium/mesh_buffer.hpp>

namespace tensor_accessor {

// A "Runtime" flag moves that part from the compile arguments to the common runtime ones.
enum class ArgConfig : uint8_t {
  None = 0,
  Sharded = 1,
  IsDram = 2,
  RuntimeRank = 4,
  RuntimeNumBanks = 8,
  RuntimeTensorShape = 16,
  RuntimeShardShape = 32,
  RuntimeBankCoords = 64,
  Runtime = 124
};

class ArgsConfig {
public:
  constexpr ArgsConfig(ArgConfig flags = ArgConfig::None) : bits_(uint8_t(flags)) {}

  constexpr bool test(ArgConfig flags) const { return (bits_ & uint8_t(flags)) == uint8_t(flags); }
  constexpr void set(ArgConfig flags, bool on = true) {
    bits_ = on ? bits_ | uint8_t(flags) : bits_ & ~uint8_t(flags);
  }
  constexpr uint8_t raw() const { return bits_; }

private:
  uint8_t bits_;
};

constexpr ArgsConfig operator|(ArgsConfig a, ArgsConfig b) { return ArgConfig(a.raw() | b.raw()); }
constexpr ArgsConfig operator|(ArgConfig a, ArgConfig b) { return ArgsConfig(a) | ArgsConfig(b); }

} // namespace tensor_accessor

namespace tt::tt_metal {

class TensorAccessorArgs {
  using Config = tensor_accessor::ArgsConfig;

public:
  static constexpr size_t MAX_NUM_DIMENSIONS = 8;

  TensorAccessorArgs() = default;
  explicit TensorAccessorArgs(const Buffer *buffer, Config config = {});
  explicit TensorAccessorArgs(const Buffer &buffer, Config config = {})
      : TensorAccessorArgs(&buffer, config) {}
  explicit TensorAccessorArgs(const std::shared_ptr<Buffer> &buffer, Config config = {})
      : TensorAccessorArgs(buffer.get(), config) {}
  explicit TensorAccessorArgs(const distributed::MeshBuffer *buffer, Config config = {})
      : TensorAccessorArgs(buffer ? buffer->get_reference_buffer() : nullptr, config) {}
  explicit TensorAccessorArgs(const distributed::MeshBuffer &buffer, Config config = {})
      : TensorAccessorArgs(&buffer, config) {}
  explicit TensorAccessorArgs(const std::shared_ptr<distributed::MeshBuffer> &buffer,
                              Config config = {})
      : TensorAccessorArgs(buffer.get(), config) {}
  static TensorAccessorArgs create_dram_interleaved();
  static TensorAccessorArgs create_l1_interleaved() { return {}; }

  std::vector<uint32_t> get_compile_time_args() const { return compile_args_; }
  std::vector<uint32_t> get_common_runtime_args() const { return common_args_; }
  void append_to(std::vector<uint32_t> &compile_args) const;
  void append_to(std::vector<uint32_t> &compile_args, std::vector<uint32_t> &common_args) const;

private:
  std::vector<uint32_t> compile_args_{0}, common_args_;
};

} // namespace tt::tt_metal
