// The slow-dispatch calls, which bypass the command queues.
#pragma once

#include <tt-metalium/host_api.hpp>

namespace tt::tt_metal::detail {

std::map<ChipId, IDevice *> CreateDevices(const std::vector<ChipId> &ids, uint8_t num_hw_cqs = 1,
                                          size_t l1_small_size = DEFAULT_L1_SMALL_SIZE,
                                          size_t trace_region_size = DEFAULT_TRACE_REGION_SIZE,
                                          const DispatchCoreConfig &dispatch = {});
void CloseDevices(const std::map<ChipId, IDevice *> &devices);
std::string get_platform_architecture_name();

// Buffers. A write may be shorter than the buffer.

inline void WriteToBuffer(Buffer &buffer, ttsl::Span<const uint8_t> bytes) {
  buffer.write(bytes.data(), {0, bytes.size()});
}
template <typename T> void WriteToBuffer(Buffer &buffer, const std::vector<T> &values) {
  buffer.write(values.data(), {0, values.size() * sizeof(T)});
}
template <typename T>
void WriteToBuffer(const std::shared_ptr<Buffer> &buffer, const std::vector<T> &values) {
  WriteToBuffer(*buffer, values);
}

inline void ReadFromBuffer(Buffer &buffer, uint8_t *bytes) {
  buffer.read(bytes, {0, buffer.size()});
}
template <typename T> void ReadFromBuffer(Buffer &buffer, std::vector<T> &values) {
  buffer.read(tanto::metalium::resized(values, buffer.size()), {0, buffer.size()});
}
template <typename T>
void ReadFromBuffer(const std::shared_ptr<Buffer> &buffer, std::vector<T> &values) {
  ReadFromBuffer(*buffer, values);
}

inline void ReadShard(Buffer &buffer, uint8_t *bytes, const uint32_t &core_index) {
  buffer.read_shard(bytes, core_index);
}
// As in Metalium, the vector gets as many elements as the shard has bytes.
template <typename T>
void ReadShard(Buffer &buffer, std::vector<T> &values, const uint32_t &core_index) {
  values.resize(buffer.page_size() * buffer.shard_spec().num_pages());
  buffer.read_shard(values.data(), core_index);
}

// Memory by address. Sizes are in bytes.

bool WriteToDeviceDRAMChannel(IDevice *device, int channel, uint32_t address,
                              std::span<const uint8_t> bytes);
bool WriteToDeviceDRAMChannel(IDevice *device, int channel, uint32_t address,
                              const std::vector<uint32_t> &words);
bool ReadFromDeviceDRAMChannel(IDevice *device, int channel, uint32_t address,
                               std::span<uint8_t> bytes);
bool ReadFromDeviceDRAMChannel(IDevice *device, int channel, uint32_t address, uint32_t size,
                               std::vector<uint32_t> &words);
bool WriteToDeviceL1(IDevice *device, const CoreCoord &core, uint32_t address,
                     std::span<const uint8_t> bytes, CoreType type = CoreType::WORKER);
bool WriteToDeviceL1(IDevice *device, const CoreCoord &core, uint32_t address,
                     const std::vector<uint32_t> &words, CoreType type = CoreType::WORKER);
bool ReadFromDeviceL1(IDevice *device, const CoreCoord &core, uint32_t address,
                      std::span<uint8_t> bytes, CoreType type = CoreType::WORKER);
bool ReadFromDeviceL1(IDevice *device, const CoreCoord &core, uint32_t address, uint32_t size,
                      std::vector<uint32_t> &words, CoreType type = CoreType::WORKER);

// Programs. A launch has always ended when its call returns.

void CompileProgram(IDevice *device, Program &program, bool force_slow_dispatch = false);
bool ConfigureDeviceWithProgram(IDevice *device, Program &program,
                                bool force_slow_dispatch = false);
void WriteRuntimeArgsToDevice(IDevice *device, Program &program, bool force_slow_dispatch = false);
void LaunchProgram(IDevice *device, Program &program, bool wait = true,
                   bool force_slow_dispatch = false);
void LaunchProgram(IDevice *device, const std::shared_ptr<Program> &program, bool wait = true,
                   bool force_slow_dispatch = false);
void WaitProgramDone(IDevice *device, Program &program, bool read_profiler = true);

} // namespace tt::tt_metal::detail
