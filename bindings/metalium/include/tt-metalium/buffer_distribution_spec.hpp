// A tensor of any rank, cut into shards that go round a list of cores. Shapes are in pages.
#pragma once

#include <tt-metalium/buffer_types.hpp>
#include <tt-metalium/core_coord.hpp>
#include <tt-metalium/shape.hpp>
#include <tt-metalium/shape2d.hpp>

namespace tt::tt_metal {

class BufferDistributionSpec {
public:
  // These two shapes are in elements.
  static BufferDistributionSpec
  from_shard_spec(Shape tensor, Shape shard, Shape2D page, const CoreRangeSet &cores,
                  ShardOrientation orientation,
                  ShardDistributionStrategy strategy = ShardDistributionStrategy::ROUND_ROBIN_1D);
  BufferDistributionSpec(
      const Shape &tensor, const Shape &shard, const CoreRangeSet &cores,
      ShardOrientation orientation,
      ShardDistributionStrategy strategy = ShardDistributionStrategy::ROUND_ROBIN_1D);
  BufferDistributionSpec(const Shape &tensor, const Shape &shard, std::vector<CoreCoord> cores);

  // Neighbouring dimensions are merged wherever that moves no page.
  const Shape &tensor_shape_in_pages() const { return tensor_; }
  const Shape &shard_shape_in_pages() const { return shard_; }

  const std::vector<CoreCoord> &cores() const { return cores_; }
  std::vector<CoreCoord> cores_with_data() const;
  size_t num_cores() const { return cores_.size(); }
  size_t num_cores_with_data() const { return std::min(num_cores(), num_shards()); }
  size_t num_shards() const;
  size_t num_shards_per_core(size_t core) const;
  size_t max_num_shards_per_core() const { return num_shards_per_core(0); }
  size_t num_dev_pages_per_core(size_t core) const;
  size_t max_num_dev_pages_per_core() const { return num_dev_pages_per_core(0); }

  // Not in Metalium: which of `cores` has a page, and as which of its pages.
  std::pair<size_t, uint64_t> locate(uint64_t page) const;

private:
  Shape tensor_, shard_;
  std::vector<CoreCoord> cores_;
};

} // namespace tt::tt_metal
