// A buffer's memory. Its global is untyped, and holds the pages in the order of the banks.
#include <tt-metalium/host_api.hpp>

#include "bindings/metalium/host/chip.hpp"

using namespace tanto::metalium;

namespace tt::tt_metal {
namespace {

// A height shard is a run of pages, whatever its shape.
BufferDistributionSpec distribute(const ShardSpecBuffer &spec, TensorMemoryLayout layout,
                                  uint32_t pages) {
  auto [height, width] = spec.shape_in_pages();
  uint32_t columns = spec.tensor2d_shape_in_pages[1];
  bool is_run = layout == TensorMemoryLayout::HEIGHT_SHARDED;
  require(is_run || columns > 0, "a sharded tensor's shape cannot be empty");
  BufferDistributionSpec shards(is_run ? Shape{pages} : Shape{div_up(pages, columns), columns},
                                is_run ? Shape{height * width} : Shape{height, width}, spec.grid(),
                                spec.orientation());
  require(shards.num_shards() <= shards.num_cores(), "there are {} shards, but {} cores",
          shards.num_shards(), shards.num_cores());
  return shards;
}

} // namespace

std::array<uint32_t, 2> ShardSpecBuffer::shape_in_pages() const {
  return {page_shape[0] ? shape()[0] / page_shape[0] : 0,
          page_shape[1] ? shape()[1] / page_shape[1] : 0};
}

Buffer::Buffer(IDevice *device, DeviceAddr size, DeviceAddr page_size, BufferType type,
               BufferShardingArgs sharding, std::optional<bool> bottom_up)
    : device_(device), size_(size), page_size_(page_size), type_(type),
      sharding_(std::move(sharding)), shards_(sharding_.buffer_distribution_spec()),
      bottom_up_(bottom_up.value_or(memory_of(type) == TANTO_DRAM)) {
  require(device, "a buffer needs a device");
  chip_ = device->chip();
  require(size == 0 || (page_size > 0 && size % page_size == 0),
          "a buffer of {} bytes does not hold whole pages of {}", size, page_size);
  if (size > UINT32_MAX) throw Unsupported("buffers of 4 GiB or more");
  require(is_sharded(buffer_layout()) == (shards_ || has_shard_spec()),
          "a sharded layout needs a shard spec, and an interleaved one takes none");
  if (shards_)
    require(num_pages() <= shards_->tensor_shape_in_pages().volume(),
            "the buffer has {} pages, more than its tensor's shape", num_pages());
  else if (has_shard_spec() && size > 0)
    shards_ = distribute(shard_spec(), buffer_layout(), num_pages());
}

Buffer::~Buffer() { DeallocateBuffer(*this); }

void Buffer::allocate() {
  require(type_ != BufferType::L1_SMALL || chip_->has_l1_small(),
          "an L1_SMALL buffer needs a device that was opened with an l1_small_size");
  tanto_global_options options{};
  options.page_bytes = page_size_;
  options.memory = memory_of(type_);
  options.uninitialized = true;
  std::vector<tanto_range> cores;
  tanto_shard shard{};
  if (shards_) {
    for (uint32_t i = 0; i < num_cores(); i++) cores.push_back(range_of(shards_->cores().at(i)));
    shard.strategy = TANTO_HEIGHT_SHARDED;
    shard.ranges = cores.data();
    shard.range_count = cores.size();
    shard.height = pages_per_bank();
    shard.width = 1;
    options.shard = &shard;
  }
  uint64_t bytes = shards_ ? cores.size() * pages_per_bank() * page_size_ : size_;
  if (bytes > UINT32_MAX) throw Unsupported("buffers of 4 GiB or more");
  check(tanto_global_create_with(chip_->device(), TANTO_UINT8, bytes, &options, &global_));
  address_ = tanto_global_address(global_);
  chip_->add(this);
}

std::shared_ptr<Buffer> Buffer::create(IDevice *device, DeviceAddr size, DeviceAddr page_size,
                                       BufferType type, const BufferShardingArgs &sharding,
                                       std::optional<bool> bottom_up) {
  std::shared_ptr<Buffer> buffer(new Buffer(device, size, page_size, type, sharding, bottom_up));
  if (size > 0) buffer->allocate();
  return buffer;
}

std::shared_ptr<Buffer> Buffer::create(IDevice *device, DeviceAddr address, DeviceAddr size,
                                       DeviceAddr page_size, BufferType type,
                                       const BufferShardingArgs &sharding,
                                       std::optional<bool> bottom_up) {
  std::shared_ptr<Buffer> view(new Buffer(device, size, page_size, type, sharding, bottom_up));
  Chip &chip = *view->chip_;
  tanto_memory memory = memory_of(type);
  uint32_t end = chip.map(memory).bank_bytes;
  require(address <= end && view->aligned_size_per_bank() <= end - address,
          "a buffer at {:#x} would end outside its banks", address);
  view->address_ = address;
  if (!chip.owner_of(memory, address)) chip.lend_unowned(memory);
  return view;
}

void DeallocateBuffer(Buffer &buffer) {
  buffer.chip_->remove(&buffer);
  tanto_global_release(std::exchange(buffer.global_, nullptr));
  buffer.is_allocated_ = false;
}

// A device closes when it is destroyed, so the pointer is good for as long as the chip is open.
IDevice *Buffer::device() const { return chip_->require_open(), device_; }
bool Buffer::is_allocated() const { return is_allocated_ && chip_->is_open(); }

std::optional<uint32_t> Buffer::num_cores() const {
  if (const auto &spec = buffer_distribution_spec()) return spec->num_cores_with_data();
  if (has_shard_spec()) return shard_spec().grid().num_cores();
  return std::nullopt;
}

uint64_t Buffer::pages_per_bank() const {
  if (shards_) return shards_->max_num_dev_pages_per_core();
  return div_up(num_pages(), chip_->map(memory_of(type_)).bank_count);
}

uint32_t Buffer::num_dev_pages() const {
  return shards_ ? num_cores().value_or(0) * pages_per_bank() : num_pages();
}

uint32_t Buffer::alignment() const { return chip_->map(memory_of(type_)).alignment; }
DeviceAddr Buffer::aligned_page_size() const { return align(page_size_, alignment()); }

DeviceAddr Buffer::page_address(DeviceAddr bank_id, DeviceAddr page) const {
  uint32_t banks = chip_->map(memory_of(type_)).bank_count;
  require(bank_id < banks, "there is no bank {} among {}", bank_id, banks);
  return address_ + page / banks * aligned_page_size();
}

bool Buffer::is_valid_region(const BufferRegion &region) const {
  return region.offset <= size_ && region.size <= size_ - region.offset;
}

ShardSpecBuffer Buffer::shard_spec() const {
  if (const auto &spec = sharding_.shard_spec()) return *spec;
  refuse("the buffer has no shard spec");
}

std::shared_ptr<Buffer> CreateBuffer(const InterleavedBufferConfig &config) {
  return Buffer::create(config.device, config.size, config.page_size, config.buffer_type);
}

std::shared_ptr<Buffer> CreateBuffer(const InterleavedBufferConfig &config, DeviceAddr address) {
  return Buffer::create(config.device, address, config.size, config.page_size, config.buffer_type);
}

std::shared_ptr<Buffer> CreateBuffer(const ShardedBufferConfig &config) {
  return Buffer::create(config.device, config.size, config.page_size, config.buffer_type,
                        {config.shard_parameters, config.buffer_layout});
}

std::shared_ptr<Buffer> CreateBuffer(const ShardedBufferConfig &config, DeviceAddr address) {
  return Buffer::create(config.device, address, config.size, config.page_size, config.buffer_type,
                        {config.shard_parameters, config.buffer_layout});
}

GlobalSemaphore::GlobalSemaphore(IDevice *device, const CoreRangeSet &cores, uint32_t value,
                                 BufferType type) {
  require(memory_of(type) == TANTO_L1, "a global semaphore lives in L1");
  uint32_t count = cores.num_cores();
  words_ = Buffer::create(
      device, count * sizeof value, sizeof value, type,
      BufferDistributionSpec(Shape{count}, Shape{1U}, cores, ShardOrientation::ROW_MAJOR));
  reset_semaphore_value(value);
}

void GlobalSemaphore::reset_semaphore_value(uint32_t value) const {
  std::vector<uint32_t> values(words_->num_pages(), value);
  words_->write(values.data(), {0, words_->size()});
}

} // namespace tt::tt_metal
