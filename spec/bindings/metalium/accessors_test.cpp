// What the descriptions of buffers, tiles and meshes say of themselves.
#include "spec/bindings/metalium/rig.hpp"

using Pair = std::array<uint32_t, 2>;

static void test_circular_buffer_configs() {
  Rig rig;
  auto buffer = rig.buffer(BufferType::L1, 1, 8192);
  CircularBufferConfig config(2048, {{3, tt::DataFormat::Float16_b}});
  CHECK(config.total_size() == 2048 && !config.dynamic_cb());
  CHECK(config.buffer_indices() == std::unordered_set<uint8_t>{3});
  CHECK(config.local_buffer_indices() == std::unordered_set<uint8_t>{3});
  CHECK(config.data_formats()[3] == tt::DataFormat::Float16_b && !config.data_formats()[2]);
  config.index(3).set_total_size(6144);
  CHECK(config.total_size() == 6144 && !config.globally_allocated_address());
  config.set_globally_allocated_address_and_total_size(*buffer, 4096);
  CHECK(config.dynamic_cb() && config.globally_allocated_address() == buffer->address());
  CHECK(config.total_size() == 4096 && config.max_size() == 8192);
}

static void test_shards() {
  CoreRangeSet cores(CoreRange({0, 0}, {1, 0}));
  ShardSpecBuffer shards(ShardSpec(cores, {32, 32}), {32, 16}, {4, 2});
  shards.set_shard_spec(ShardSpec(cores, {64, 32}));
  CHECK(shards.shape_in_pages() == Pair{2, 2} && shards.tensor_shard_spec.numel() == 2048);

  // Five shards of two pages go round two cores.
  BufferDistributionSpec spec(Shape({10}), Shape({2}), cores, ShardOrientation::ROW_MAJOR);
  CHECK(spec.num_cores_with_data() == 2 && spec.num_shards_per_core(1) == 2);
  CHECK(spec.max_num_dev_pages_per_core() == 6);
  Rig rig;
  auto buffer = rig.buffer(BufferType::L1, 10, 32, spec);
  CHECK(!buffer->has_shard_spec() && buffer->buffer_type() == BufferType::L1);
  CHECK(buffer->buffer_distribution_spec().has_value());
  CHECK(buffer->is_valid_region({32, 288}) && !buffer->is_valid_region({32, 320}));
  CHECK(buffer->allocator()->get_bank_offset(BufferType::L1, 1) == 0);
  CHECK(TensorAccessorArgs(*buffer).get_common_runtime_args().empty());
}

static void test_meshes() {
  using namespace distributed;
  Rig rig;
  auto buffer = MeshBuffer::create(ReplicatedBufferConfig{64}, {32}, rig.mesh.get());
  CHECK(buffer->get_backing_buffer()->num_dev_pages() == 2);
  CHECK(distributed::ShardedBufferConfig{64, {8, 2}, {0, 1}}.physical_shard_shape() ==
        Shape2D(8, 1));
  CHECK(MeshDeviceConfig(MeshShape(2, 3)).mesh_shape() == MeshShape(2, 3));
  CHECK(MeshShape(2, 3).mesh_size() == 6);
  MeshCoordinate place = ShardDataTransfer(MeshCoordinate(0, 0)).shard_coord({1, 2}).shard_coord();
  CHECK(Words(place.coords().begin(), place.coords().end()) == Words{1, 2});

  DispatchCoreConfig dispatch;
  dispatch.set_dispatch_core_type(DispatchCoreType::ETH);
  dispatch.set_dispatch_core_axis(DispatchCoreAxis::COL);
  CHECK(dispatch.get_dispatch_core_type() == DispatchCoreType::ETH);
  CHECK(dispatch.get_dispatch_core_axis() == DispatchCoreAxis::COL);
}

static void test_small_facts() {
  Tile tile({16, 32});
  CHECK(tile.get_height() == 16 && tile.get_width() == 32 && tile.get_tile_shape() == Pair{16, 32});
  CHECK(tile.get_face_hw() == 256 && !tile.get_transpose_within_face());
  CHECK(pack_two_bfloat16_into_uint32({bfloat16(1.0F), bfloat16(-2.0F)}) == 0xC0003F80);
  CHECK(tt::arch_to_str(tt::ARCH::WORMHOLE_B0) == "wormhole_b0");
  CHECK(detail::preferred_noc_for_dram_read(tt::ARCH::WORMHOLE_B0) == NOC_0);
  CHECK(detail::preferred_noc_for_dram_write(tt::ARCH::WORMHOLE_B0) == NOC_1);
}

extern "C" int accessors_test() {
  test_circular_buffer_configs();
  test_shards();
  test_meshes();
  test_small_facts();
  return 0;
}
