// An open device for one test.
#pragma once

#include <tt-metalium/distributed.hpp>
#include <tt-metalium/tensor_accessor_args.hpp>
#include <tt-metalium/tt_metal.hpp>

#include "spec/support/check.hpp"

using namespace tt::tt_metal;
using Words = std::vector<uint32_t>;

inline Words counting(size_t count, uint32_t first = 0) {
  Words words(count);
  std::iota(words.begin(), words.end(), first);
  return words;
}

inline Words contents(const std::shared_ptr<Buffer> &buffer) {
  Words words;
  detail::ReadFromBuffer(buffer, words);
  return words;
}

struct Rig {
  std::shared_ptr<distributed::MeshDevice> mesh = distributed::MeshDevice::create_unit_mesh(0);
  IDevice *device = mesh.get();
  distributed::MeshCommandQueue &queue = mesh->mesh_command_queue();

  std::shared_ptr<Buffer> buffer(BufferType type, uint32_t pages, uint32_t page_bytes,
                                 const BufferShardingArgs &sharding = {}) const {
    return Buffer::create(device, DeviceAddr{pages} * page_bytes, page_bytes, type, sharding);
  }

  Words l1(CoreCoord core, uint32_t address, uint32_t count) const {
    Words words;
    detail::ReadFromDeviceL1(device, core, address, 4 * count, words);
    return words;
  }

  Words dram(int channel, uint32_t address, uint32_t count) const {
    Words words;
    detail::ReadFromDeviceDRAMChannel(device, channel, address, 4 * count, words);
    return words;
  }
};
