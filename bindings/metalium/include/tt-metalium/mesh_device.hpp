#pragma once

#include <tt-metalium/device.hpp>
#include <tt-metalium/mesh_config.hpp>

namespace tt::tt_metal::distributed {

class MeshCommandQueue;

// A mesh of one chip, which is also that chip's IDevice.
class MeshDevice final : public IDevice, public std::enable_shared_from_this<MeshDevice> {
public:
  static std::shared_ptr<MeshDevice>
  create(const MeshDeviceConfig &config, size_t l1_small_size = DEFAULT_L1_SMALL_SIZE,
         size_t trace_region_size = DEFAULT_TRACE_REGION_SIZE, size_t num_command_queues = 1,
         const DispatchCoreConfig &dispatch = {}, ttsl::Span<const uint32_t> l1_bank_remap = {},
         size_t worker_l1_size = DEFAULT_WORKER_L1_SIZE);
  static std::shared_ptr<MeshDevice>
  create_unit_mesh(int id, size_t l1_small_size = DEFAULT_L1_SMALL_SIZE,
                   size_t trace_region_size = DEFAULT_TRACE_REGION_SIZE,
                   size_t num_command_queues = 1, const DispatchCoreConfig &dispatch = {},
                   ttsl::Span<const uint32_t> l1_bank_remap = {},
                   size_t worker_l1_size = DEFAULT_WORKER_L1_SIZE);
  static std::map<int, std::shared_ptr<MeshDevice>>
  create_unit_meshes(const std::vector<int> &ids, size_t l1_small_size = DEFAULT_L1_SMALL_SIZE,
                     size_t trace_region_size = DEFAULT_TRACE_REGION_SIZE,
                     size_t num_command_queues = 1, const DispatchCoreConfig &dispatch = {},
                     ttsl::Span<const uint32_t> l1_bank_remap = {},
                     size_t worker_l1_size = DEFAULT_WORKER_L1_SIZE);
  ~MeshDevice() override;

  const MeshShape &shape() const { return shape_; }
  size_t num_devices() const { return 1; }
  size_t num_rows() const { return 1; }
  size_t num_cols() const { return 1; }
  bool is_local(const MeshCoordinate &coord) const { return get_device(coord); }

  std::vector<IDevice *> get_devices() const { return {get_device(id())}; }
  std::vector<int> get_device_ids() const { return {id()}; }
  IDevice *get_device(ChipId chip) const;
  IDevice *get_device(const MeshCoordinate &coord) const;
  IDevice *get_device(size_t row, size_t column) const {
    return get_device(MeshCoordinate(row, column));
  }
  std::shared_ptr<MeshDevice> get_mesh_device() override { return shared_from_this(); }
  // Some Metalium programs call get_device through impl().
  const MeshDevice &impl() const { return *this; }

  MeshCommandQueue &mesh_command_queue(std::optional<uint8_t> id = std::nullopt) const;

private:
  MeshDevice(ChipId id, size_t l1_small_size, size_t queue_count);

  MeshShape shape_{1, 1};
  std::vector<std::unique_ptr<MeshCommandQueue>> queues_;
};

} // namespace tt::tt_metal::distributed
