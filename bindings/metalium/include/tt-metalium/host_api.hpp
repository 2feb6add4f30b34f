// The calls that make devices, buffers and programs.
#pragma once

#include <tt-metalium/global_semaphore.hpp>
#include <tt-metalium/mesh_device.hpp>
#include <tt-metalium/program.hpp>
#include <tt-metalium/runtime_args_data.hpp>

namespace tanto::metalium {

using Cores = std::variant<CoreCoord, CoreRange, CoreRangeSet>;
using KernelConfig = std::variant<tt::tt_metal::DataMovementConfig, tt::tt_metal::ComputeConfig,
                                  tt::tt_metal::EthernetConfig>;

} // namespace tanto::metalium

namespace tt::tt_metal {

// Devices

inline size_t GetNumAvailableDevices() { return 1; }
inline size_t GetNumPCIeDevices() { return 1; }
inline bool IsGalaxyCluster() { return false; }
IDevice *CreateDevice(ChipId id, uint8_t num_hw_cqs = 1,
                      size_t l1_small_size = DEFAULT_L1_SMALL_SIZE,
                      size_t trace_region_size = DEFAULT_TRACE_REGION_SIZE,
                      const DispatchCoreConfig &dispatch = {},
                      const std::vector<uint32_t> &l1_bank_remap = {},
                      size_t worker_l1_size = DEFAULT_WORKER_L1_SIZE);
bool CloseDevice(IDevice *device);

// Buffers

std::shared_ptr<Buffer> CreateBuffer(const InterleavedBufferConfig &config);
std::shared_ptr<Buffer> CreateBuffer(const InterleavedBufferConfig &config, DeviceAddr address);
std::shared_ptr<Buffer> CreateBuffer(const ShardedBufferConfig &config);
std::shared_ptr<Buffer> CreateBuffer(const ShardedBufferConfig &config, DeviceAddr address);
// The program keeps the buffer until it has been launched.
void AssignGlobalBufferToProgram(const std::shared_ptr<Buffer> &buffer, Program &program);

inline GlobalSemaphore CreateGlobalSemaphore(IDevice *device, const CoreRangeSet &cores,
                                             uint32_t value, BufferType type = BufferType::L1) {
  return {device, cores, value, type};
}

// Programs

inline Program CreateProgram() { return {}; }
// Where relative kernel paths and includes are looked for, in place of TT_METAL_RUNTIME_ROOT.
void SetRootDir(const std::string &folder);
KernelHandle CreateKernel(Program &program, const std::string &path,
                          const tanto::metalium::Cores &cores,
                          const tanto::metalium::KernelConfig &config);
KernelHandle CreateKernelFromString(Program &program, const std::string &source,
                                    const tanto::metalium::Cores &cores,
                                    const tanto::metalium::KernelConfig &config);
uint32_t CreateSemaphore(Program &program, const std::variant<CoreRange, CoreRangeSet> &cores,
                         uint32_t value, CoreType type = CoreType::WORKER);

// Circular buffers

CBHandle CreateCircularBuffer(Program &program, const tanto::metalium::Cores &cores,
                              const CircularBufferConfig &config);
const CircularBufferConfig &GetCircularBufferConfig(Program &program, CBHandle handle);
void UpdateCircularBufferTotalSize(Program &program, CBHandle handle, uint32_t size);
void UpdateCircularBufferPageSize(Program &program, CBHandle handle, uint8_t index, uint32_t size);
void UpdateDynamicCircularBufferAddress(Program &program, CBHandle handle, const Buffer &buffer);
void UpdateDynamicCircularBufferAddressAndTotalSize(Program &program, CBHandle handle,
                                                    const Buffer &buffer, uint32_t size);

// Runtime arguments. Once a core has some, their number is fixed.

void SetRuntimeArgs(const Program &program, KernelHandle handle,
                    const tanto::metalium::Cores &cores, ttsl::Span<const uint32_t> args);
void SetRuntimeArgs(const Program &program, KernelHandle handle,
                    const tanto::metalium::Cores &cores, std::initializer_list<uint32_t> args);
void SetRuntimeArgs(const Program &program, KernelHandle handle,
                    const std::vector<CoreCoord> &cores,
                    const std::vector<std::vector<uint32_t>> &args);
void SetCommonRuntimeArgs(const Program &program, KernelHandle handle,
                          ttsl::Span<const uint32_t> args);
void SetCommonRuntimeArgs(const Program &program, KernelHandle handle,
                          std::initializer_list<uint32_t> args);
RuntimeArgsData &GetRuntimeArgs(const Program &program, KernelHandle handle, const CoreCoord &core);
// By x, and then by y.
std::vector<std::vector<RuntimeArgsData>> &GetRuntimeArgs(const Program &program,
                                                          KernelHandle handle);
RuntimeArgsData &GetCommonRuntimeArgs(const Program &program, KernelHandle handle);

} // namespace tt::tt_metal
