#pragma once

#include <tt-metalium/buffer.hpp>

namespace tt::tt_metal {

// A word at one L1 address of several cores, which outlives programs. Copies share it.
class GlobalSemaphore {
public:
  GlobalSemaphore(IDevice *device, const CoreRangeSet &cores, uint32_t value,
                  BufferType type = BufferType::L1);

  IDevice *device() const { return words_->device(); }
  DeviceAddr address() const { return words_->address(); }
  void reset_semaphore_value(uint32_t value) const;

private:
  std::shared_ptr<Buffer> words_;
};

} // namespace tt::tt_metal
