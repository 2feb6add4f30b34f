// What a host can ask about a device: through IDevice, its allocator, or the HAL.
#include <tt-metalium/hal.hpp>
#include <tt-metalium/tt_metal.hpp>

#include "bindings/metalium/host/chip.hpp"

using namespace tanto::metalium;

namespace tt::tt_metal {

IDevice::IDevice(ChipId id, size_t l1_small_size, size_t queue_count) : queue_count_(queue_count) {
  if (id != 0) throw Unsupported(fmt::format("a device {}: Metalium hosts see one chip", id));
  require(queue_count == 1 || queue_count == 2, "a device has 1 or 2 command queues, not {}",
          queue_count);
  chip_ = Chip::open(l1_small_size);
  allocator_ = std::make_unique<Allocator>(*chip_);
}

IDevice::~IDevice() { chip_->close(); }

tt::ARCH IDevice::arch() const { return chip_->arch(); }
bool IDevice::is_initialized() const { return chip_->is_open(); }
bool IDevice::close() { return chip_->close(), true; }
tanto_device *IDevice::c_handle() const { return chip_->device(); }

CoreCoord IDevice::grid_size() const {
  return {chip_->facts().noc_width, chip_->facts().noc_height};
}

CoreCoord IDevice::compute_with_storage_grid_size() const {
  uint32_t x = 0, y = 0;
  tanto_device_worker_grid_size(c_handle(), &x, &y);
  return {x, y};
}

CoreCoord IDevice::worker_core_from_logical_core(const CoreCoord &core) const {
  uint32_t x = 0, y = 0;
  check(tanto_device_worker_core_from_logical_core(c_handle(), narrow(core.x), narrow(core.y), &x,
                                                   &y));
  return {x, y};
}

std::vector<CoreCoord>
IDevice::worker_cores_from_logical_cores(const std::vector<CoreCoord> &cores) const {
  std::vector<CoreCoord> workers = cores;
  for (CoreCoord &core : workers) core = worker_core_from_logical_core(core);
  return workers;
}

CoreCoord IDevice::virtual_core_from_logical_core(const CoreCoord &core,
                                                  const CoreType &type) const {
  if (type == CoreType::DRAM)
    return chip_->bank_core(TANTO_DRAM, dram_channel_from_logical_core(core));
  require_worker(type);
  return worker_core_from_logical_core(core);
}

int IDevice::num_dram_channels() const { return int(chip_->facts().dram.bank_count); }
uint32_t IDevice::dram_size_per_channel() const { return chip_->facts().dram.bank_bytes; }

CoreCoord IDevice::logical_core_from_dram_channel(uint32_t channel) const {
  return {dram_channel_from_logical_core({channel, 0}), 0};
}

uint32_t IDevice::dram_channel_from_logical_core(const CoreCoord &core) const {
  require(core.x < dram_grid_size().x && core.y == 0, "{} is not one of the {} DRAM channels",
          core.str(), num_dram_channels());
  return core.x;
}

uint32_t IDevice::l1_size_per_core() const { return chip_->facts().l1.bank_bytes; }

std::optional<DeviceAddr> IDevice::lowest_occupied_compute_l1_address() const {
  uint32_t floor = tanto_device_l1_floor(c_handle());
  return floor < l1_size_per_core() ? std::optional<DeviceAddr>(floor) : std::nullopt;
}

uint64_t IDevice::get_dev_addr(CoreCoord, HalL1MemAddrType region) const {
  return region == HalL1MemAddrType::BASE ? 0 : allocator_->get_base_allocator_addr(HalMemType::L1);
}

uint64_t IDevice::get_dev_size(CoreCoord, HalL1MemAddrType region) const {
  return region == HalL1MemAddrType::BASE ? l1_size_per_core()
                                          : allocator_->get_bank_size(BufferType::L1);
}

uint32_t Allocator::get_num_banks(const BufferType &type) const {
  return chip_.map(memory_of(type)).bank_count;
}

DeviceAddr Allocator::get_bank_size(const BufferType &type) const {
  const tanto_memory_map &map = chip_.map(memory_of(type));
  return map.bank_bytes - map.base;
}

uint32_t Allocator::get_alignment(BufferType type) const {
  return chip_.map(memory_of(type)).alignment;
}

size_t Allocator::get_worker_l1_size() const { return chip_.facts().l1.bank_bytes; }

CoreCoord Allocator::get_logical_core_from_bank_id(uint32_t bank_id) const {
  return chip_.bank_core(TANTO_L1, bank_id);
}

std::vector<uint32_t> Allocator::get_bank_ids_from_logical_core(BufferType type,
                                                                const CoreCoord &core) const {
  for (uint32_t bank = 0; bank < get_num_banks(type); bank++)
    if (chip_.logical_core(memory_of(type), bank) == core) return {bank};
  refuse("core {} has no bank of that memory", core.str());
}

DeviceAddr Allocator::get_base_allocator_addr(const HalMemType &type) const {
  tanto_memory memory = type == HalMemType::DRAM ? TANTO_DRAM : TANTO_L1;
  chip_.lend_unowned(memory);
  return chip_.map(memory).base;
}

std::unordered_set<Buffer *> Allocator::get_allocated_buffers() const { return chip_.buffers(); }

void Allocator::deallocate_buffers() {
  for (Buffer *buffer : chip_.buffers()) DeallocateBuffer(*buffer);
}

namespace hal {

tt::ARCH get_arch() { return Chip::any()->arch(); }
std::string get_arch_name() { return arch_to_str(get_arch()); }
uint32_t get_l1_size() { return Chip::any()->facts().l1.bank_bytes; }
uint32_t get_max_worker_l1_unreserved_size() {
  return Allocator(*Chip::any()).get_bank_size(BufferType::L1);
}
uint32_t get_l1_alignment() { return Chip::any()->facts().l1.alignment; }
uint32_t get_dram_alignment() { return Chip::any()->facts().dram.alignment; }
uint32_t get_arch_num_circular_buffers() { return Chip::any()->facts().pipe_count; }

} // namespace hal

std::string detail::get_platform_architecture_name() { return hal::get_arch_name(); }

} // namespace tt::tt_metal
