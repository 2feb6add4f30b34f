// A device's banks, and the buffers in them.
#pragma once

#include <tt-metalium/buffer_types.hpp>
#include <tt-metalium/core_coord.hpp>
#include <tt-metalium/hal_types.hpp>

namespace tanto::metalium {
class Chip;
}

namespace tt::tt_metal {

class Buffer;

class Allocator {
public:
  explicit Allocator(tanto::metalium::Chip &chip) : chip_(chip) {}

  uint32_t get_num_banks(const BufferType &type) const;
  DeviceAddr get_bank_size(const BufferType &type) const;
  uint32_t get_alignment(BufferType type) const;
  // A buffer has the same address in every bank.
  int32_t get_bank_offset(BufferType, uint32_t) const { return 0; }
  size_t get_worker_l1_size() const;
  CoreCoord get_logical_core_from_bank_id(uint32_t bank_id) const;
  std::vector<uint32_t> get_bank_ids_from_logical_core(BufferType type,
                                                       const CoreCoord &core) const;
  // A host that calls this assigns addresses itself, so its kernels may then use unowned memory.
  DeviceAddr get_base_allocator_addr(const HalMemType &type) const;

  std::unordered_set<Buffer *> get_allocated_buffers() const;
  void deallocate_buffers();

private:
  tanto::metalium::Chip &chip_;
};

} // namespace tt::tt_metal
