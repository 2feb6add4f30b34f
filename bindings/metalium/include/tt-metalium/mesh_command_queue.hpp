#pragma once

#include <tt-metalium/mesh_buffer.hpp>
#include <tt-metalium/mesh_event.hpp>
#include <tt-metalium/mesh_workload.hpp>

namespace tt::tt_metal::distributed {

// One chip's part of a transfer.
class ShardDataTransfer {
public:
  explicit ShardDataTransfer(MeshCoordinate coord) : coord_(std::move(coord)) {}

  MeshCoordinate shard_coord() const { return coord_; }
  void *host_data() const { return data_; }
  std::optional<BufferRegion> region() const { return region_; }

  ShardDataTransfer &shard_coord(const MeshCoordinate &coord) { return coord_ = coord, *this; }
  ShardDataTransfer &host_data(void *data) { return data_ = data, *this; }
  ShardDataTransfer &region(std::optional<BufferRegion> part) { return region_ = part, *this; }

private:
  MeshCoordinate coord_;
  void *data_ = nullptr;
  std::optional<BufferRegion> region_;
};

// Each command has ended when its call returns, blocking or not. So the host's order is one that a
// card could take, and a finding is thrown by the call that caused it.
class MeshCommandQueue {
public:
  MeshCommandQueue(MeshDevice *device, uint32_t id) : device_(device), id_(id) {}
  MeshCommandQueue(const MeshCommandQueue &) = delete;
  MeshCommandQueue &operator=(const MeshCommandQueue &) = delete;

  MeshDevice *device() const { return device_; }
  uint32_t id() const { return id_; }

  void enqueue_mesh_workload(MeshWorkload &workload, bool blocking);

  void enqueue_write_mesh_buffer(const std::shared_ptr<MeshBuffer> &buffer, const void *from,
                                 bool blocking);
  void enqueue_write_shard_to_sub_grid(const MeshBuffer &buffer, const void *from,
                                       const MeshCoordinateRange &range, bool blocking,
                                       std::optional<BufferRegion> region = std::nullopt);
  void enqueue_write_shards(const std::shared_ptr<MeshBuffer> &buffer,
                            const std::vector<ShardDataTransfer> &transfers, bool blocking);
  void enqueue_read_mesh_buffer(void *to, const std::shared_ptr<MeshBuffer> &buffer, bool blocking);
  void enqueue_read_shards(const std::vector<ShardDataTransfer> &transfers,
                           const std::shared_ptr<MeshBuffer> &buffer, bool blocking);

  MeshEvent enqueue_record_event();
  MeshEvent enqueue_record_event_to_host() { return enqueue_record_event(); }
  void enqueue_wait_for_event(const MeshEvent &event);
  void finish();

private:
  MeshDevice *device_;
  uint32_t id_, events_ = 0;
};

} // namespace tt::tt_metal::distributed
