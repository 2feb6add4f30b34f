#pragma once

#include <tt-metalium/mesh_device.hpp>

namespace tt::tt_metal::distributed {

// A point in a command queue.
class MeshEvent {
public:
  MeshEvent(uint32_t id, MeshDevice *device, uint32_t queue_id, MeshCoordinateRange range)
      : id_(id), queue_id_(queue_id), device_(device), range_(std::move(range)) {}

  uint32_t id() const { return id_; }
  MeshDevice *device() const { return device_; }
  uint32_t mesh_cq_id() const { return queue_id_; }
  const MeshCoordinateRange &device_range() const { return range_; }

private:
  uint32_t id_, queue_id_;
  MeshDevice *device_;
  MeshCoordinateRange range_;
};

} // namespace tt::tt_metal::distributed
