#pragma once

#include <tt-metalium/circular_buffer_config.hpp>

namespace tt::tt_metal {

class CircularBuffer {
public:
  CircularBuffer(CoreRangeSet cores, CircularBufferConfig config);

  CBHandle id() const { return reinterpret_cast<CBHandle>(this); }
  const CoreRangeSet &core_ranges() const { return cores_; }
  size_t size() const { return config_.total_size(); }
  bool globally_allocated() const { return config_.dynamic_cb(); }
  const std::unordered_set<uint8_t> &buffer_indices() const { return config_.buffer_indices(); }
  DataFormat data_format(uint32_t index) const;
  uint32_t page_size(uint32_t index) const;
  uint32_t num_pages(uint32_t index) const;

  // Not in Metalium.
  CircularBufferConfig &config() { return config_; }

private:
  CoreRangeSet cores_;
  CircularBufferConfig config_;
};

} // namespace tt::tt_metal
