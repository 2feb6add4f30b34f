// Opening and closing devices.
#include <tt-metalium/distributed.hpp>
#include <tt-metalium/tt_metal.hpp>

#include "bindings/metalium/host/chip.hpp"

using namespace tanto::metalium;

namespace tt::tt_metal {
namespace distributed {

MeshDevice::MeshDevice(ChipId id, size_t l1_small_size, size_t queue_count)
    : IDevice(id, l1_small_size, queue_count) {
  for (uint32_t i = 0; i < queue_count; i++)
    queues_.push_back(std::make_unique<MeshCommandQueue>(this, i));
}

MeshDevice::~MeshDevice() = default;

// Room for traces and for dispatch is never used here, so none is set aside.
std::shared_ptr<MeshDevice> MeshDevice::create_unit_mesh(int id, size_t l1_small_size, size_t,
                                                         size_t num_command_queues,
                                                         const DispatchCoreConfig &,
                                                         ttsl::Span<const uint32_t> l1_bank_remap,
                                                         size_t worker_l1_size) {
  if (!l1_bank_remap.empty()) throw Unsupported("remapped L1 banks");
  if (worker_l1_size != DEFAULT_WORKER_L1_SIZE)
    throw Unsupported("a worker_l1_size other than the default");
  return std::shared_ptr<MeshDevice>(new MeshDevice(id, l1_small_size, num_command_queues));
}

std::shared_ptr<MeshDevice> MeshDevice::create(const MeshDeviceConfig &config, size_t l1_small_size,
                                               size_t trace_region_size, size_t num_command_queues,
                                               const DispatchCoreConfig &dispatch,
                                               ttsl::Span<const uint32_t> l1_bank_remap,
                                               size_t worker_l1_size) {
  MeshShape shape = config.mesh_shape().value_or(MeshShape(1, 1));
  if (shape.mesh_size() != 1)
    throw Unsupported(fmt::format("meshes of {} chips", shape.mesh_size()));
  auto mesh = create_unit_mesh(0, l1_small_size, trace_region_size, num_command_queues, dispatch,
                               l1_bank_remap, worker_l1_size);
  mesh->shape_ = shape;
  return mesh;
}

std::map<int, std::shared_ptr<MeshDevice>>
MeshDevice::create_unit_meshes(const std::vector<int> &ids, size_t l1_small_size,
                               size_t trace_region_size, size_t num_command_queues,
                               const DispatchCoreConfig &dispatch,
                               ttsl::Span<const uint32_t> l1_bank_remap, size_t worker_l1_size) {
  std::map<int, std::shared_ptr<MeshDevice>> meshes;
  for (int id : ids)
    meshes[id] = create_unit_mesh(id, l1_small_size, trace_region_size, num_command_queues,
                                  dispatch, l1_bank_remap, worker_l1_size);
  return meshes;
}

IDevice *MeshDevice::get_device(ChipId chip) const {
  require(chip == id(), "the mesh has no device {}", chip);
  return const_cast<MeshDevice *>(this);
}

IDevice *MeshDevice::get_device(const MeshCoordinate &coord) const {
  require_only_chip(coord);
  return get_device(id());
}

MeshCommandQueue &MeshDevice::mesh_command_queue(std::optional<uint8_t> id) const {
  require(id.value_or(0) < queues_.size(), "the device was opened with no command queue {}",
          id.value_or(0));
  return *queues_[id.value_or(0)];
}

} // namespace distributed

IDevice *CreateDevice(ChipId id, uint8_t num_hw_cqs, size_t l1_small_size, size_t trace_region_size,
                      const DispatchCoreConfig &dispatch,
                      const std::vector<uint32_t> &l1_bank_remap, size_t worker_l1_size) {
  // As in Metalium, the pointer stays good after CloseDevice.
  static std::vector<std::shared_ptr<distributed::MeshDevice>> created;
  created.push_back(distributed::MeshDevice::create_unit_mesh(
      id, l1_small_size, trace_region_size, num_hw_cqs, dispatch, l1_bank_remap, worker_l1_size));
  return created.back().get();
}

bool CloseDevice(IDevice *device) { return device->close(); }

std::map<ChipId, IDevice *> detail::CreateDevices(const std::vector<ChipId> &ids,
                                                  uint8_t num_hw_cqs, size_t l1_small_size,
                                                  size_t trace_region_size,
                                                  const DispatchCoreConfig &dispatch) {
  if (ids.size() > 1) throw Unsupported("several devices for one Metalium host");
  std::map<ChipId, IDevice *> devices;
  for (ChipId id : ids)
    devices[id] = CreateDevice(id, num_hw_cqs, l1_small_size, trace_region_size, dispatch);
  return devices;
}

void detail::CloseDevices(const std::map<ChipId, IDevice *> &devices) {
  for (auto [id, device] : devices) CloseDevice(device);
}

} // namespace tt::tt_metal
