// Recording circular buffers.
#include "bindings/metalium/host/plan.hpp"

using namespace tanto::metalium;

namespace tt::tt_metal {
namespace {

CircularBuffer &find(Program &program, CBHandle handle) {
  for (const auto &buffer : program.plan().circular_buffers)
    if (buffer->id() == handle) return *buffer;
  refuse("the program has no such circular buffer");
}

CircularBufferConfig &config_to_resize(Program &program, CBHandle handle) {
  program.plan().build.reset();
  return find(program, handle).config();
}

void check_pages(uint32_t index, uint32_t total_size, uint32_t page_size) {
  require(page_size > 0 && total_size % page_size == 0,
          "circular buffer {} has {} bytes, which are not whole pages of {}", index, total_size,
          page_size);
}

} // namespace

CircularBufferConfig::CircularBufferConfig(uint32_t total_size,
                                           const std::map<uint8_t, DataFormat> &formats)
    : total_size_(total_size) {
  for (auto [number, format] : formats) index(number).set_data_format(format);
}

CircularBufferConfig::CircularBufferConfig(uint32_t total_size,
                                           const std::map<uint8_t, DataFormat> &formats,
                                           const Buffer &buffer)
    : CircularBufferConfig(total_size, formats) {
  set_globally_allocated_address(buffer);
}

CircularBufferConfig::Builder CircularBufferConfig::index(uint8_t index) {
  uint32_t count = Chip::any()->facts().pipe_count;
  require(index < count, "there is no buffer index {}: a core has 0 to {}", index, count - 1);
  indices_.insert(index);
  return {*this, index};
}

CircularBufferConfig &CircularBufferConfig::set_total_size(uint32_t size) {
  require(!dynamic_cb() || size <= max_size_,
          "a circular buffer of {} bytes cannot lie over a buffer that has {} on each core", size,
          max_size_);
  total_size_ = size;
  return *this;
}

CircularBufferConfig &CircularBufferConfig::set_page_size(uint8_t index, uint32_t size) {
  require(indices_.contains(index), "buffer index {} is not one of this config's", index);
  check_pages(index, total_size_, size);
  page_sizes_[index] = size;
  return *this;
}

CircularBufferConfig &CircularBufferConfig::set_tile_dims(uint8_t index, const Tile &tile) {
  tiles_.at(index) = tile;
  return *this;
}

CircularBufferConfig &CircularBufferConfig::set_globally_allocated_address(const Buffer &buffer) {
  return set_globally_allocated_address_and_total_size(buffer, total_size_);
}

CircularBufferConfig &
CircularBufferConfig::set_globally_allocated_address_and_total_size(const Buffer &buffer,
                                                                    uint32_t size) {
  require(buffer.is_l1(), "a circular buffer can lie only over a buffer in L1");
  address_ = buffer.address();
  max_size_ = buffer.aligned_size_per_bank();
  return set_total_size(size);
}

using Builder = CircularBufferConfig::Builder;

const Builder &Builder::set_data_format(DataFormat format) const {
  return config_.formats_[index_] = format, *this;
}
const Builder &Builder::set_total_size(uint32_t size) const {
  return config_.set_total_size(size), *this;
}
const Builder &Builder::set_page_size(uint32_t size) const {
  return config_.set_page_size(index_, size), *this;
}
const Builder &Builder::set_tile_dims(const Tile &tile) const {
  return config_.set_tile_dims(index_, tile), *this;
}

CircularBuffer::CircularBuffer(CoreRangeSet cores, CircularBufferConfig config)
    : cores_(std::move(cores)), config_(std::move(config)) {
  for (uint8_t index : buffer_indices()) {
    data_format(index);
    num_pages(index);
  }
}

DataFormat CircularBuffer::data_format(uint32_t index) const {
  if (auto format = config_.data_formats().at(index)) return *format;
  refuse("circular buffer {} has no data format", index);
}

uint32_t CircularBuffer::page_size(uint32_t index) const {
  if (auto size = config_.page_sizes().at(index)) return *size;
  refuse("circular buffer {} has no page size", index);
}

uint32_t CircularBuffer::num_pages(uint32_t index) const {
  check_pages(index, size(), page_size(index));
  return size() / page_size(index);
}

std::vector<std::shared_ptr<CircularBuffer>> Program::circular_buffers() const {
  return plan().circular_buffers;
}

CBHandle CreateCircularBuffer(Program &program, const Cores &cores,
                              const CircularBufferConfig &config) {
  Plan &plan = program.plan();
  auto buffer = std::make_shared<CircularBuffer>(set_of(cores), config);
  for (const auto &other : plan.circular_buffers)
    for (uint8_t index : config.buffer_indices())
      require(!other->buffer_indices().contains(index) ||
                  !other->core_ranges().intersects(buffer->core_ranges()),
              "another circular buffer on these cores has the index {}", index);
  plan.build.reset();
  return plan.circular_buffers.emplace_back(buffer)->id();
}

const CircularBufferConfig &GetCircularBufferConfig(Program &program, CBHandle handle) {
  return find(program, handle).config();
}

void UpdateCircularBufferTotalSize(Program &program, CBHandle handle, uint32_t size) {
  config_to_resize(program, handle).set_total_size(size);
}

void UpdateCircularBufferPageSize(Program &program, CBHandle handle, uint8_t index, uint32_t size) {
  config_to_resize(program, handle).set_page_size(index, size);
}

void UpdateDynamicCircularBufferAddress(Program &program, CBHandle handle, const Buffer &buffer) {
  UpdateDynamicCircularBufferAddressAndTotalSize(program, handle, buffer,
                                                 find(program, handle).size());
}

void UpdateDynamicCircularBufferAddressAndTotalSize(Program &program, CBHandle handle,
                                                    const Buffer &buffer, uint32_t size) {
  CircularBufferConfig &config = find(program, handle).config();
  if (!config.dynamic_cb() || size != config.total_size()) program.plan().build.reset();
  config.set_globally_allocated_address_and_total_size(buffer, size);
}

} // namespace tt::tt_metal
