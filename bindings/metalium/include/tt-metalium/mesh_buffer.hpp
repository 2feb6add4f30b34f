#pragma once

#include <tt-metalium/buffer.hpp>
#include <tt-metalium/mesh_device.hpp>

namespace tt::tt_metal::distributed {

struct DeviceLocalBufferConfig {
  DeviceAddr page_size = 0;
  BufferType buffer_type = BufferType::DRAM;
  BufferShardingArgs sharding_args{};
  std::optional<bool> bottom_up{};
};

struct ReplicatedBufferConfig {
  DeviceAddr size = 0;
};

// A buffer that is cut across chips. On one chip, its only shard is the whole.
struct ShardedBufferConfig {
  DeviceAddr global_size = 0;
  Shape2D global_buffer_shape = {0, 0};
  Shape2D shard_shape = {0, 0}; // 0: the whole of that dimension
  ShardOrientation shard_orientation = ShardOrientation::ROW_MAJOR;

  Shape2D physical_shard_shape() const;
};

enum class MeshBufferLayout : uint8_t { REPLICATED, SHARDED };
using MeshBufferConfig = std::variant<ReplicatedBufferConfig, ShardedBufferConfig>;

class MeshBuffer {
public:
  // With an address, it owns no memory.
  static std::shared_ptr<MeshBuffer> create(const MeshBufferConfig &config,
                                            const DeviceLocalBufferConfig &local,
                                            MeshDevice *device,
                                            std::optional<DeviceAddr> address = std::nullopt);

  MeshDevice *device() const { return static_cast<MeshDevice *>(buffer_->device()); }
  bool is_allocated() const { return buffer_->is_allocated(); }
  void deallocate() { DeallocateBuffer(*buffer_); }

  DeviceAddr address() const { return buffer_->address(); }
  DeviceAddr size() const { return buffer_->size(); }
  DeviceAddr device_local_size() const { return size(); }
  uint32_t page_size() const { return buffer_->page_size(); }
  uint32_t num_pages() const { return buffer_->num_pages(); }

  MeshBufferLayout global_layout() const { return MeshBufferLayout(config_.index()); }
  const MeshBufferConfig &global_config() const { return config_; }
  const ShardedBufferConfig &global_shard_spec() const;
  const DeviceLocalBufferConfig &device_local_config() const { return local_; }

  Buffer *get_device_buffer(const MeshCoordinate &coord) const;
  Buffer *get_reference_buffer() const { return buffer_.get(); }
  Buffer *get_backing_buffer() const { return buffer_.get(); }

private:
  MeshBuffer(const MeshBufferConfig &config, DeviceLocalBufferConfig local,
             std::shared_ptr<Buffer> buffer)
      : config_(config), local_(std::move(local)), buffer_(std::move(buffer)) {}

  MeshBufferConfig config_;
  DeviceLocalBufferConfig local_;
  std::shared_ptr<Buffer> buffer_;
};

} // namespace tt::tt_metal::distributed
