// One stretch of L1, and the buffer indices through which kernels see it.
#pragma once

#include <tt-metalium/buffer.hpp>
#include <tt-metalium/circular_buffer_constants.h>
#include <tt-metalium/tile.hpp>

namespace tt::tt_metal {

using CBHandle = uintptr_t;

class CircularBufferConfig {
  template <typename T> using ByIndex = std::array<std::optional<T>, NUM_CIRCULAR_BUFFERS>;

public:
  // Sets the fields of one index.
  class Builder {
  public:
    Builder(CircularBufferConfig &config, uint8_t index) : config_(config), index_(index) {}

    const Builder &set_data_format(DataFormat format) const;
    const Builder &set_total_size(uint32_t size) const;
    const Builder &set_page_size(uint32_t size) const;
    const Builder &set_tile_dims(const Tile &tile) const;

  private:
    CircularBufferConfig &config_;
    uint8_t index_;
  };

  CircularBufferConfig(uint32_t total_size, const std::map<uint8_t, DataFormat> &formats = {});
  CircularBufferConfig(uint32_t total_size, const std::map<uint8_t, DataFormat> &formats,
                       const Buffer &buffer);

  Builder index(uint8_t index);
  CircularBufferConfig &set_total_size(uint32_t size);
  CircularBufferConfig &set_page_size(uint8_t index, uint32_t size);
  CircularBufferConfig &set_tile_dims(uint8_t index, const Tile &tile);
  CircularBufferConfig &set_globally_allocated_address(const Buffer &buffer);
  CircularBufferConfig &set_globally_allocated_address_and_total_size(const Buffer &buffer,
                                                                      uint32_t size);

  uint32_t total_size() const { return total_size_; }
  const std::unordered_set<uint8_t> &buffer_indices() const { return indices_; }
  const std::unordered_set<uint8_t> &local_buffer_indices() const { return indices_; }
  const ByIndex<DataFormat> &data_formats() const { return formats_; }
  const ByIndex<uint32_t> &page_sizes() const { return page_sizes_; }
  const ByIndex<Tile> &tiles() const { return tiles_; }
  std::optional<uint32_t> globally_allocated_address() const { return address_; }
  bool dynamic_cb() const { return address_.has_value(); }
  uint32_t max_size() const { return max_size_; }

  bool operator==(const CircularBufferConfig &) const = default;

private:
  uint32_t total_size_, max_size_ = 0;
  std::optional<uint32_t> address_;
  std::unordered_set<uint8_t> indices_;
  ByIndex<DataFormat> formats_;
  ByIndex<uint32_t> page_sizes_;
  ByIndex<Tile> tiles_;
};

} // namespace tt::tt_metal
