// Untyped pages in DRAM or L1.
#pragma once

#include <tt-metalium/bfloat16.hpp>
#include <tt-metalium/buffer_distribution_spec.hpp>
#include <tt-metalium/device.hpp>
#include <tt-metalium/math.hpp>
#include <tt-metalium/tt_align.hpp>

namespace tt::tt_metal {

// The shape is in elements, height first.
struct ShardSpec {
  CoreRangeSet grid;
  std::array<uint32_t, 2> shape;
  ShardOrientation orientation;

  ShardSpec(CoreRangeSet cores, const std::array<uint32_t, 2> &shard_shape,
            ShardOrientation order = ShardOrientation::ROW_MAJOR)
      : grid(std::move(cores)), shape(shard_shape), orientation(order) {}

  uint32_t num_cores() const { return grid.num_cores(); }
  uint32_t numel() const { return shape[0] * shape[1]; }
  bool operator==(const ShardSpec &) const = default;
};

struct ShardSpecBuffer {
  ShardSpec tensor_shard_spec;
  std::array<uint32_t, 2> page_shape, tensor2d_shape_in_pages;

  ShardSpecBuffer(ShardSpec spec, const std::array<uint32_t, 2> &page,
                  const std::array<uint32_t, 2> &tensor_in_pages)
      : tensor_shard_spec(std::move(spec)), page_shape(page),
        tensor2d_shape_in_pages(tensor_in_pages) {}
  ShardSpecBuffer(const CoreRangeSet &cores, const std::array<uint32_t, 2> &shard_shape,
                  ShardOrientation order, const std::array<uint32_t, 2> &page,
                  const std::array<uint32_t, 2> &tensor_in_pages)
      : ShardSpecBuffer(ShardSpec(cores, shard_shape, order), page, tensor_in_pages) {}

  CoreRangeSet grid() const { return tensor_shard_spec.grid; }
  std::array<uint32_t, 2> shape() const { return tensor_shard_spec.shape; }
  ShardOrientation orientation() const { return tensor_shard_spec.orientation; }
  void set_shard_spec(const ShardSpec &spec) { tensor_shard_spec = spec; }
  std::array<uint32_t, 2> shape_in_pages() const;
  DeviceAddr num_pages() const { return DeviceAddr(shape_in_pages()[0]) * shape_in_pages()[1]; }
};

struct BufferConfig {
  IDevice *device;
  DeviceAddr size, page_size;
  BufferType buffer_type;
};
using InterleavedBufferConfig = BufferConfig;

struct ShardedBufferConfig {
  IDevice *device{};
  DeviceAddr size{}, page_size{};
  BufferType buffer_type = BufferType::L1;
  TensorMemoryLayout buffer_layout = TensorMemoryLayout::HEIGHT_SHARDED;
  ShardSpecBuffer shard_parameters;
};

class BufferShardingArgs {
public:
  BufferShardingArgs(std::nullopt_t = std::nullopt) {}
  BufferShardingArgs(const std::optional<BufferDistributionSpec> &distribution,
                     const std::optional<ShardSpecBuffer> &shards, TensorMemoryLayout layout)
      : distribution_(distribution), shards_(shards), layout_(layout) {}
  BufferShardingArgs(const std::optional<ShardSpecBuffer> &shards, TensorMemoryLayout layout)
      : shards_(shards), layout_(layout) {}
  BufferShardingArgs(const std::optional<BufferDistributionSpec> &distribution)
      : BufferShardingArgs(distribution, std::nullopt,
                           distribution ? TensorMemoryLayout::BLOCK_SHARDED
                                        : TensorMemoryLayout::INTERLEAVED) {}
  BufferShardingArgs(const BufferDistributionSpec &distribution)
      : BufferShardingArgs(std::optional(distribution)) {}

  const std::optional<BufferDistributionSpec> &buffer_distribution_spec() const {
    return distribution_;
  }
  const std::optional<ShardSpecBuffer> &shard_spec() const { return shards_; }
  TensorMemoryLayout buffer_layout() const { return layout_; }

private:
  std::optional<BufferDistributionSpec> distribution_;
  std::optional<ShardSpecBuffer> shards_;
  TensorMemoryLayout layout_ = TensorMemoryLayout::INTERLEAVED;
};

inline bool is_sharded(const TensorMemoryLayout &layout) {
  return layout != TensorMemoryLayout::INTERLEAVED;
}

// In bytes.
struct BufferRegion {
  DeviceAddr offset, size;

  BufferRegion(DeviceAddr start, DeviceAddr bytes) : offset(start), size(bytes) {}
};

class Buffer final : public std::enable_shared_from_this<Buffer> {
public:
  static std::shared_ptr<Buffer> create(IDevice *device, DeviceAddr size, DeviceAddr page_size,
                                        BufferType type, const BufferShardingArgs &sharding = {},
                                        std::optional<bool> bottom_up = std::nullopt);
  // This one owns no memory: it gives a shape to whatever lies at the address.
  static std::shared_ptr<Buffer> create(IDevice *device, DeviceAddr address, DeviceAddr size,
                                        DeviceAddr page_size, BufferType type,
                                        const BufferShardingArgs &sharding = {},
                                        std::optional<bool> bottom_up = std::nullopt);
  Buffer(const Buffer &) = delete;
  Buffer &operator=(const Buffer &) = delete;
  ~Buffer();

  IDevice *device() const;
  Allocator *allocator() const { return device()->allocator().get(); }
  bool is_allocated() const;
  uint32_t address() const { return address_; }
  bool bottom_up() const { return bottom_up_; }

  BufferType buffer_type() const { return type_; }
  bool is_dram() const { return type_ == BufferType::DRAM; }
  bool is_l1() const { return !is_dram(); }
  HalMemType memory_type() const { return is_dram() ? HalMemType::DRAM : HalMemType::L1; }
  CoreType core_type() const { return is_dram() ? CoreType::DRAM : CoreType::WORKER; }

  DeviceAddr size() const { return size_; }
  DeviceAddr page_size() const { return page_size_; }
  uint32_t num_pages() const { return size_ ? size_ / page_size_ : 0; }
  uint32_t num_dev_pages() const;
  uint32_t alignment() const;
  DeviceAddr aligned_page_size() const;
  DeviceAddr aligned_size() const { return num_dev_pages() * aligned_page_size(); }
  DeviceAddr aligned_size_per_bank() const { return pages_per_bank() * aligned_page_size(); }
  DeviceAddr page_address(DeviceAddr bank_id, DeviceAddr page) const;
  bool is_valid_region(const BufferRegion &region) const;
  bool is_valid_partial_region(const BufferRegion &region) const {
    return is_valid_region(region) && region.size < size_;
  }

  TensorMemoryLayout buffer_layout() const { return sharding_.buffer_layout(); }
  bool has_shard_spec() const { return sharding_.shard_spec().has_value(); }
  ShardSpecBuffer shard_spec() const;
  const std::optional<BufferDistributionSpec> &buffer_distribution_spec() const {
    return sharding_.buffer_distribution_spec();
  }
  std::optional<uint32_t> num_cores() const;

  // Not in Metalium. The global is NULL for a buffer that owns no memory.
  tanto_global *c_handle() const { return global_; }
  void write(const void *from, const BufferRegion &region);
  void read(void *to, const BufferRegion &region);
  void read_shard(void *to, uint32_t core_index);

private:
  friend void DeallocateBuffer(Buffer &buffer);

  Buffer(IDevice *device, DeviceAddr size, DeviceAddr page_size, BufferType type,
         BufferShardingArgs sharding, std::optional<bool> bottom_up);
  void allocate();
  uint64_t pages_per_bank() const;
  tanto_place place_of(uint64_t page) const;
  void check_transfer(const BufferRegion &region) const;
  template <typename Byte, typename Part, typename At>
  void transfer(Byte *host, const BufferRegion &region, Part enqueue_part, At enqueue_at);

  IDevice *device_;
  std::shared_ptr<tanto::metalium::Chip> chip_; // which outlives the device
  DeviceAddr size_, page_size_;
  BufferType type_;
  BufferShardingArgs sharding_;
  std::optional<BufferDistributionSpec> shards_; // either kind of sharding, in one form
  bool bottom_up_, is_allocated_ = true;
  uint32_t address_ = 0;
  tanto_global *global_ = nullptr;
};

void DeallocateBuffer(Buffer &buffer);

} // namespace tt::tt_metal

namespace tanto::metalium {

// Makes room in a vector for so many bytes, which need not fill its last element.
template <typename T> void *resized(std::vector<T> &values, size_t bytes) {
  values.resize((bytes + sizeof(T) - 1) / sizeof(T));
  return values.data();
}

} // namespace tanto::metalium
