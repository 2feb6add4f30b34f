#pragma once

#include <hostdevcommon/common_values.hpp>
#include <hostdevcommon/kernel_structs.h>
#include <tanto_metalium/error.hpp>
#include <tt-metalium/allocator.hpp>
#include <tt-metalium/data_types.hpp>
#include <tt-metalium/dispatch_core_common.hpp>
#include <umd/device/types/cluster_descriptor_types.hpp>
#include <umd/device/types/core_coordinates.hpp>

namespace tt::tt_metal {

namespace distributed {
class MeshDevice;
}

// Every device is a mesh of one chip.
class IDevice {
public:
  IDevice(const IDevice &) = delete;
  IDevice &operator=(const IDevice &) = delete;
  virtual ~IDevice();

  tt::ARCH arch() const;
  ChipId id() const { return 0; }
  uint8_t num_hw_cqs() const { return queue_count_; }
  bool is_mmio_capable() const { return true; }
  bool is_initialized() const;
  bool close();

  CoreCoord grid_size() const;
  CoreCoord compute_with_storage_grid_size() const;
  CoreCoord logical_grid_size() const { return compute_with_storage_grid_size(); }
  CoreCoord worker_core_from_logical_core(const CoreCoord &core) const;
  std::vector<CoreCoord> worker_cores_from_logical_cores(const std::vector<CoreCoord> &cores) const;
  CoreCoord virtual_core_from_logical_core(const CoreCoord &core, const CoreType &type) const;

  // The simulated chip has no Ethernet cores.
  std::unordered_set<CoreCoord> get_active_ethernet_cores(bool = false) const { return {}; }
  std::unordered_set<CoreCoord> get_inactive_ethernet_cores() const { return {}; }

  int num_dram_channels() const;
  uint32_t dram_size_per_channel() const;
  CoreCoord dram_grid_size() const { return {size_t(num_dram_channels()), 1}; }
  CoreCoord logical_core_from_dram_channel(uint32_t channel) const;
  uint32_t dram_channel_from_logical_core(const CoreCoord &core) const;

  uint32_t l1_size_per_core() const;
  std::optional<DeviceAddr> lowest_occupied_compute_l1_address() const;
  uint64_t get_dev_addr(CoreCoord virtual_core, HalL1MemAddrType region) const;
  uint64_t get_dev_size(CoreCoord virtual_core, HalL1MemAddrType region) const;
  const std::unique_ptr<Allocator> &allocator() const { return allocator_; }

  virtual std::shared_ptr<distributed::MeshDevice> get_mesh_device() = 0;

  // Not in Metalium: the device for the C API, and the layer's own view of it.
  tanto_device *c_handle() const;
  const std::shared_ptr<tanto::metalium::Chip> &chip() const { return chip_; }

protected:
  IDevice(ChipId id, size_t l1_small_size, size_t queue_count);

private:
  uint8_t queue_count_;
  std::shared_ptr<tanto::metalium::Chip> chip_;
  std::unique_ptr<Allocator> allocator_;
};

} // namespace tt::tt_metal
