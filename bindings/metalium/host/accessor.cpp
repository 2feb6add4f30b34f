#include <tt-metalium/tensor_accessor_args.hpp>

#include "bindings/metalium/host/chip.hpp"

using namespace tanto::metalium;

namespace tt::tt_metal {
namespace {

// Two to a word, the first in its low half.
std::vector<uint32_t> packed_banks(const Buffer &buffer, const std::vector<CoreCoord> &cores) {
  std::vector<uint32_t> words(div_up(cores.size(), 2));
  for (size_t i = 0; i < cores.size(); i++) {
    CoreCoord at =
        buffer.is_dram() ? cores[i] : buffer.device()->worker_core_from_logical_core(cores[i]);
    words[i / 2] |= (at.x << 8 | at.y) << (i % 2 * 16);
  }
  return words;
}

void append(std::vector<uint32_t> &list, ttsl::Span<const uint32_t> words) {
  list.insert(list.end(), words.begin(), words.end());
}

} // namespace

// As in Metalium, a buffer with only a ShardSpecBuffer is described as interleaved.
TensorAccessorArgs::TensorAccessorArgs(const Buffer *buffer, Config config) {
  using enum tensor_accessor::ArgConfig;
  if (!buffer) return;
  const auto &shards = buffer->buffer_distribution_spec();
  config = shards ? config | Sharded : None;
  config.set(IsDram, buffer->is_dram());
  compile_args_ = {config.raw()};
  if (!shards) return;

  require(!config.test(RuntimeRank) ||
              (config.test(RuntimeTensorShape) && config.test(RuntimeShardShape)),
          "RuntimeRank needs RuntimeTensorShape and RuntimeShardShape");
  require(!config.test(RuntimeNumBanks) || config.test(RuntimeBankCoords),
          "RuntimeNumBanks needs RuntimeBankCoords");
  size_t rank = shards->tensor_shape_in_pages().rank();
  require(rank <= MAX_NUM_DIMENSIONS, "an accessor has at most {} dimensions, not {}",
          MAX_NUM_DIMENSIONS, rank);
  auto list_for = [&](tensor_accessor::ArgConfig part) -> std::vector<uint32_t> & {
    return config.test(part) ? common_args_ : compile_args_;
  };
  list_for(RuntimeRank).push_back(rank);
  list_for(RuntimeNumBanks).push_back(shards->num_cores());
  append(list_for(RuntimeTensorShape), shards->tensor_shape_in_pages().view());
  append(list_for(RuntimeShardShape), shards->shard_shape_in_pages().view());
  append(list_for(RuntimeBankCoords), packed_banks(*buffer, shards->cores()));
}

TensorAccessorArgs TensorAccessorArgs::create_dram_interleaved() {
  TensorAccessorArgs args;
  args.compile_args_ = {Config(tensor_accessor::ArgConfig::IsDram).raw()};
  return args;
}

void TensorAccessorArgs::append_to(std::vector<uint32_t> &compile_args) const {
  require(common_args_.empty(), "this accessor needs a list of common runtime arguments too");
  append(compile_args, compile_args_);
}

void TensorAccessorArgs::append_to(std::vector<uint32_t> &compile_args,
                                   std::vector<uint32_t> &common_args) const {
  append(compile_args, compile_args_);
  append(common_args, common_args_);
}

} // namespace tt::tt_metal
