// The usual calls on a mesh's command queue.
#pragma once

#include <tt-metalium/mesh_command_queue.hpp>

namespace tt::tt_metal::distributed {

inline void EnqueueMeshWorkload(MeshCommandQueue &queue, MeshWorkload &workload, bool blocking) {
  queue.enqueue_mesh_workload(workload, blocking);
}

// Metalium fills the buffer even from a short vector. This writes only what the vector holds.
template <typename T>
void WriteShard(MeshCommandQueue &, const std::shared_ptr<MeshBuffer> &buffer,
                const std::vector<T> &values, const MeshCoordinate &coord,
                bool /*blocking*/ = false) {
  DeviceAddr bytes = std::min<DeviceAddr>(values.size() * sizeof(T), buffer->size());
  buffer->get_device_buffer(coord)->write(values.data(), {0, bytes});
}

template <typename T>
void ReadShard(MeshCommandQueue &queue, std::vector<T> &values,
               const std::shared_ptr<MeshBuffer> &buffer, const MeshCoordinate &coord,
               bool blocking = true) {
  void *data = tanto::metalium::resized(values, buffer->size());
  queue.enqueue_read_shards({ShardDataTransfer(coord).host_data(data)}, buffer, blocking);
}

template <typename T>
void EnqueueWriteMeshBuffer(MeshCommandQueue &queue, const std::shared_ptr<MeshBuffer> &buffer,
                            const std::vector<T> &values, bool blocking = false) {
  WriteShard(queue, buffer, values, MeshCoordinate(0, 0), blocking);
}

template <typename T>
void EnqueueReadMeshBuffer(MeshCommandQueue &queue, std::vector<T> &values,
                           const std::shared_ptr<MeshBuffer> &buffer, bool blocking = true) {
  ReadShard(queue, values, buffer, MeshCoordinate(0, 0), blocking);
}

inline void Finish(MeshCommandQueue &queue) { queue.finish(); }

inline void Synchronize(MeshDevice *device, std::optional<uint8_t> queue_id) {
  device->mesh_command_queue(queue_id).finish();
}

inline void EventSynchronize(const MeshEvent &event) {
  Synchronize(event.device(), event.mesh_cq_id());
}

inline bool EventQuery(const MeshEvent &event) { return EventSynchronize(event), true; }

} // namespace tt::tt_metal::distributed
