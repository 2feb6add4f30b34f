#include "bindings/metalium/host/chip.hpp"

using namespace tanto::metalium;

namespace tt::tt_metal {
namespace {

Shape in_pages(Shape shape, const Shape2D &page) {
  require(page.height() > 0 && page.width() > 0, "a page's shape cannot be empty");
  if (shape.rank() >= 1) shape[-1] = div_up(shape[-1], page.width());
  if (shape.rank() >= 2) shape[-2] = div_up(shape[-2], page.height());
  return shape;
}

void check_shapes(const Shape &tensor, const Shape &shard) {
  require(shard.rank() >= 1 && shard.rank() <= tensor.rank() && shard.volume() > 0,
          "a tensor of {} cannot be divided into shards of {}", shard, tensor);
}

// Shards keep their rows and columns, so they take a corner of the rectangle.
CoreRange corner_for(const Shape &tensor, const Shape &shard, const CoreRangeSet &cores,
                     bool row_major) {
  check_shapes(tensor, shard);
  require(shard.rank() <= 2 && cores.size() == 1,
          "GRID_2D needs shards of two dimensions and one rectangle of cores");
  uint32_t rows = tensor.volume() / std::max(tensor[-1], 1U);
  size_t across = std::max(div_up(tensor[-1], shard[-1]), 1U);
  size_t down = std::max(div_up(rows, shard[-2]), 1U);
  if (!row_major) std::swap(across, down);
  CoreCoord start = cores.ranges()[0].start_coord;
  CoreRange corner(start, {start.x + across - 1, start.y + down - 1});
  require(cores.contains(corner), "the shards need {}x{} cores, but the grid is {}", across, down,
          cores);
  return corner;
}

std::vector<CoreCoord> list_cores(const Shape &tensor, const Shape &shard,
                                  const CoreRangeSet &cores, ShardOrientation orientation,
                                  ShardDistributionStrategy strategy) {
  bool row_major = orientation == ShardOrientation::ROW_MAJOR;
  bool as_grid = strategy == ShardDistributionStrategy::GRID_2D;
  return corerange_to_cores(as_grid ? corner_for(tensor, shard, cores, row_major) : cores,
                            std::nullopt, row_major);
}

} // namespace

BufferDistributionSpec BufferDistributionSpec::from_shard_spec(Shape tensor, Shape shard,
                                                               Shape2D page,
                                                               const CoreRangeSet &cores,
                                                               ShardOrientation orientation,
                                                               ShardDistributionStrategy strategy) {
  return {in_pages(std::move(tensor), page), in_pages(std::move(shard), page), cores, orientation,
          strategy};
}

BufferDistributionSpec::BufferDistributionSpec(const Shape &tensor, const Shape &shard,
                                               const CoreRangeSet &cores,
                                               ShardOrientation orientation,
                                               ShardDistributionStrategy strategy)
    : BufferDistributionSpec(tensor, shard,
                             list_cores(tensor, shard, cores, orientation, strategy)) {}

BufferDistributionSpec::BufferDistributionSpec(const Shape &tensor, const Shape &shard,
                                               std::vector<CoreCoord> cores)
    : cores_(std::move(cores)) {
  check_shapes(tensor, shard);
  require(!cores_.empty() || tensor.volume() == 0, "shards need at least one core");
  // From the last dimension to the first. A dimension merges with the inner one if a shard spans
  // the inner one, or if shards have the extent 1 in it and divide the inner one evenly.
  std::vector<uint32_t> whole{tensor[-1]}, part{shard[-1]};
  bool spans = tensor[-1] == shard[-1];
  for (int dim = -2; dim >= -int(tensor.rank()); dim--) {
    bool is_cut = dim >= -int(shard.rank());
    uint32_t extent = is_cut ? shard[dim] : 1;
    if (!is_cut || spans || (extent == 1 && (tensor[dim] == 1 || whole[0] % part[0] == 0))) {
      whole[0] *= tensor[dim];
      part[0] *= extent;
    } else {
      whole.insert(whole.begin(), tensor[dim]);
      part.insert(part.begin(), extent);
    }
    spans = whole[0] == part[0];
  }
  tensor_ = Shape(whole);
  shard_ = Shape(part);
}

std::vector<CoreCoord> BufferDistributionSpec::cores_with_data() const {
  return {cores_.begin(), cores_.begin() + ptrdiff_t(num_cores_with_data())};
}

size_t BufferDistributionSpec::num_shards() const {
  size_t count = 1;
  for (int dim = 0; dim < int(tensor_.rank()); dim++) count *= div_up(tensor_[dim], shard_[dim]);
  return count;
}

size_t BufferDistributionSpec::num_shards_per_core(size_t core) const {
  return cores_.empty() ? 0 : num_shards() / num_cores() + (core < num_shards() % num_cores());
}

size_t BufferDistributionSpec::num_dev_pages_per_core(size_t core) const {
  return num_shards_per_core(core) * shard_.volume();
}

std::pair<size_t, uint64_t> BufferDistributionSpec::locate(uint64_t page) const {
  uint64_t shard = 0, shard_stride = 1, slot = 0, slot_stride = 1;
  for (int dim = int(tensor_.rank()) - 1; dim >= 0; dim--) {
    uint64_t index = page % tensor_[dim];
    page /= tensor_[dim];
    shard += index / shard_[dim] * shard_stride;
    slot += index % shard_[dim] * slot_stride;
    shard_stride *= div_up(tensor_[dim], shard_[dim]);
    slot_stride *= shard_[dim];
  }
  return {shard % num_cores(), shard / num_cores() * slot_stride + slot};
}

} // namespace tt::tt_metal
