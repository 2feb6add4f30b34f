// A mesh's buffers, workloads and queues, which all forward to the mesh's one chip.
#include <tt-metalium/distributed.hpp>
#include <tt-metalium/tt_metal.hpp>

#include "bindings/metalium/host/chip.hpp"

using namespace tanto::metalium;

namespace tt::tt_metal::distributed {
namespace {

DeviceAddr size_of(const ReplicatedBufferConfig &config) { return config.size; }

DeviceAddr size_of(const ShardedBufferConfig &config) {
  require(config.physical_shard_shape() == config.global_buffer_shape,
          "on a mesh of one chip, a buffer's shard must have the shape of the whole");
  return config.global_size;
}

BufferRegion part_of(const MeshBuffer &buffer, const std::optional<BufferRegion> &region = {}) {
  if (!region) return {0, buffer.size()};
  uint32_t page = std::max(buffer.page_size(), 1U);
  require(region->offset % page == 0 && region->size % page == 0,
          "a region of {} bytes from offset {} is not whole pages of {}", region->size,
          region->offset, page);
  return *region;
}

} // namespace

Shape2D ShardedBufferConfig::physical_shard_shape() const {
  return {shard_shape.height() ? shard_shape.height() : global_buffer_shape.height(),
          shard_shape.width() ? shard_shape.width() : global_buffer_shape.width()};
}

std::shared_ptr<MeshBuffer> MeshBuffer::create(const MeshBufferConfig &config,
                                               const DeviceLocalBufferConfig &local,
                                               MeshDevice *device,
                                               std::optional<DeviceAddr> address) {
  DeviceAddr size = std::visit([](const auto &kind) { return size_of(kind); }, config);
  auto buffer = address ? Buffer::create(device, *address, size, local.page_size, local.buffer_type,
                                         local.sharding_args, local.bottom_up)
                        : Buffer::create(device, size, local.page_size, local.buffer_type,
                                         local.sharding_args, local.bottom_up);
  return std::shared_ptr<MeshBuffer>(new MeshBuffer(config, local, std::move(buffer)));
}

const ShardedBufferConfig &MeshBuffer::global_shard_spec() const {
  require(global_layout() == MeshBufferLayout::SHARDED, "the buffer is replicated, not sharded");
  return std::get<ShardedBufferConfig>(config_);
}

Buffer *MeshBuffer::get_device_buffer(const MeshCoordinate &coord) const {
  require_only_chip(coord);
  return buffer_.get();
}

void MeshWorkload::add_program(const MeshCoordinateRange &range, Program &&program) {
  require_only_chip(range.end_coord());
  require(programs_.empty(), "the workload has a program for that chip already");
  programs_.emplace(range, std::move(program));
}

void MeshCommandQueue::enqueue_mesh_workload(MeshWorkload &workload, bool) {
  for (auto &[range, program] : workload.get_programs()) detail::LaunchProgram(device_, program);
}

void MeshCommandQueue::enqueue_write_mesh_buffer(const std::shared_ptr<MeshBuffer> &buffer,
                                                 const void *from, bool) {
  buffer->get_backing_buffer()->write(from, part_of(*buffer));
}

void MeshCommandQueue::enqueue_write_shard_to_sub_grid(const MeshBuffer &buffer, const void *from,
                                                       const MeshCoordinateRange &range, bool,
                                                       std::optional<BufferRegion> region) {
  buffer.get_device_buffer(range.end_coord())->write(from, part_of(buffer, region));
}

void MeshCommandQueue::enqueue_write_shards(const std::shared_ptr<MeshBuffer> &buffer,
                                            const std::vector<ShardDataTransfer> &transfers, bool) {
  for (const ShardDataTransfer &transfer : transfers)
    buffer->get_device_buffer(transfer.shard_coord())
        ->write(transfer.host_data(), part_of(*buffer, transfer.region()));
}

void MeshCommandQueue::enqueue_read_mesh_buffer(void *to, const std::shared_ptr<MeshBuffer> &buffer,
                                                bool) {
  buffer->get_backing_buffer()->read(to, part_of(*buffer));
}

void MeshCommandQueue::enqueue_read_shards(const std::vector<ShardDataTransfer> &transfers,
                                           const std::shared_ptr<MeshBuffer> &buffer, bool) {
  for (const ShardDataTransfer &transfer : transfers)
    buffer->get_device_buffer(transfer.shard_coord())
        ->read(transfer.host_data(), part_of(*buffer, transfer.region()));
}

MeshEvent MeshCommandQueue::enqueue_record_event() {
  return {++events_, device_, id_, MeshCoordinateRange(device_->shape())};
}

void MeshCommandQueue::enqueue_wait_for_event(const MeshEvent &event) { EventSynchronize(event); }
void MeshCommandQueue::finish() { check(tanto_queue_finish(device_->chip()->queue())); }

} // namespace tt::tt_metal::distributed
