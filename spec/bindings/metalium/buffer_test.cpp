// Where a buffer's pages lie, as a read by address and a kernel's accessor find them.
#include <tt-metalium/host_buffer.hpp>

#include "spec/bindings/metalium/rig.hpp"

using enum TensorMemoryLayout;
using enum ShardOrientation;

// Each page of 32 bytes holds its own number, eight times.
static void number_pages(const std::shared_ptr<Buffer> &buffer) {
  Words words(buffer->size() / 4);
  for (size_t i = 0; i < words.size(); i++) words[i] = i / 8;
  detail::WriteToBuffer(buffer, words);
  CHECK(contents(buffer) == words);
}

static Words pages_on(const Rig &rig, const Buffer &buffer, CoreCoord core, uint32_t count) {
  Words pages;
  for (uint32_t address = buffer.address(); pages.size() < count; address += 32)
    pages.push_back(
        (buffer.is_l1() ? rig.l1(core, address, 1) : rig.dram(int(core.x), address, 1))[0]);
  return pages;
}

static void test_interleaved() {
  Rig rig;
  auto dram = CreateBuffer(BufferConfig{rig.device, 26UL * 20, 20, BufferType::DRAM});
  CHECK(dram->is_dram() && dram->bottom_up() && dram->device() == rig.device);
  CHECK(dram->memory_type() == HalMemType::DRAM && dram->core_type() == tt::CoreType::DRAM);
  CHECK(dram->num_pages() == 26 && dram->alignment() == 32 && dram->aligned_page_size() == 32);
  CHECK(dram->aligned_size() == 26UL * 32 && dram->aligned_size_per_bank() == 3UL * 32);
  CHECK(dram->page_address(1, 25) == dram->address() + 64 && !dram->num_cores());
  CHECK(dram->is_valid_partial_region({20, 500}) && !dram->is_valid_partial_region({0, 520}));
  detail::WriteToBuffer(dram, counting(130));
  CHECK(rig.dram(1, dram->address() + 64, 5) == counting(5, 125));

  auto l1 = rig.buffer(BufferType::L1, 70, 32);
  number_pages(l1);
  CHECK(pages_on(rig, *l1, l1->allocator()->get_logical_core_from_bank_id(5), 2) == Words{5, 69});

  CHECK_THROWS("whole pages", Buffer::create(rig.device, 100, 32, BufferType::DRAM));
  CHECK_THROWS("l1_overflow", rig.buffer(BufferType::L1, 1, 2 << 20));
  CHECK_THROWS("l1_small_size", rig.buffer(BufferType::L1_SMALL, 1, 32));
  CHECK_THROWS("unsupported", rig.buffer(BufferType::SYSTEM_MEMORY, 1, 32));
  CHECK_THROWS("4 GiB", rig.buffer(BufferType::DRAM, 1 << 20, 4096));
  CHECK_THROWS("do not fit", detail::WriteToBuffer(dram, counting(131)));
  CHECK_THROWS("no bank 12 among 12", dram->page_address(12, 0));
  CHECK_THROWS("no shard spec", dram->shard_spec());
  CHECK(contents(rig.buffer(BufferType::DRAM, 0, 32)).empty());

  uint32_t address = l1->address();
  DeallocateBuffer(*l1);
  CHECK_THROWS("deallocated", contents(l1));
  CHECK(rig.buffer(BufferType::L1, 70, 32)->address() == address);
}

// A tensor of 4x6 pages, numbered row by row, on 2x2 cores.
static void test_shard_specs() {
  Rig rig;
  auto make = [&](TensorMemoryLayout layout, std::array<uint32_t, 2> shape,
                  ShardOrientation order) {
    ShardSpecBuffer spec(CoreRange({1, 1}, {2, 2}), {shape[0] * 2, shape[1] * 4}, order, {2, 4},
                         {4, 6});
    auto buffer =
        CreateBuffer(ShardedBufferConfig{rig.device, 24UL * 32, 32, BufferType::L1, layout, spec});
    number_pages(buffer);
    return buffer;
  };
  CHECK(pages_on(rig, *make(HEIGHT_SHARDED, {1, 6}, ROW_MAJOR), {2, 1}, 6) == counting(6, 6));
  CHECK(pages_on(rig, *make(HEIGHT_SHARDED, {2, 3}, COL_MAJOR), {2, 1}, 6) == counting(6, 12));
  CHECK(pages_on(rig, *make(WIDTH_SHARDED, {4, 2}, ROW_MAJOR), {1, 2}, 4) == Words{4, 5, 10, 11});
  auto block = make(BLOCK_SHARDED, {2, 3}, COL_MAJOR);
  CHECK(pages_on(rig, *block, {1, 2}, 6) == Words{3, 4, 5, 9, 10, 11});
  CHECK(block->num_cores() == 4 && block->aligned_size_per_bank() == 6UL * 32);
  CHECK(block->buffer_layout() == BLOCK_SHARDED && block->shard_spec().num_pages() == 6);
  CHECK(TensorAccessorArgs(block).get_compile_time_args() == Words{0});

  Words shard;
  detail::ReadShard(*block, shard, 2);
  CHECK(shard[0] == 12 && shard[8] == 13 && shard[40] == 20);
  CHECK_THROWS("no shard 4", detail::ReadShard(*block, shard, 4));
  CHECK_THROWS("6 shards, but 4 cores", make(WIDTH_SHARDED, {4, 1}, ROW_MAJOR));
  CHECK_THROWS("needs a shard spec",
               rig.buffer(BufferType::L1, 1, 32, {std::nullopt, BLOCK_SHARDED}));
}

static void test_distributions() {
  BufferDistributionSpec merged(Shape{2, 3, 4, 6}, Shape{1, 1, 2, 6}, {{0, 0}, {1, 0}, {2, 0}});
  CHECK(merged.tensor_shape_in_pages() == Shape{144} && merged.shard_shape_in_pages() == Shape{12});
  auto grid = BufferDistributionSpec::from_shard_spec(Shape{96, 64}, Shape{32, 32}, {32, 32},
                                                      CoreRange({0, 0}, {3, 3}), ROW_MAJOR,
                                                      ShardDistributionStrategy::GRID_2D);
  CHECK(grid.num_cores() == 6 && grid.cores()[2] == CoreCoord(0, 1));
  BufferDistributionSpec uneven(Shape{5, 3}, Shape{2, 2}, CoreRange({0, 0}, {3, 0}), ROW_MAJOR);
  CHECK(uneven.num_shards() == 6 && uneven.max_num_shards_per_core() == 2);
  CHECK(uneven.num_dev_pages_per_core(2) == 4 && uneven.cores_with_data().size() == 4);
  CHECK_THROWS("need 2x3 cores",
               BufferDistributionSpec::from_shard_spec(Shape{96, 64}, Shape{32, 32}, {32, 32},
                                                       CoreRange({0, 0}, {2, 1}), ROW_MAJOR,
                                                       ShardDistributionStrategy::GRID_2D));
  CHECK_THROWS("cannot be divided", BufferDistributionSpec(Shape{4}, Shape{2, 2}, {{0, 0}}));

  Rig rig;
  for (BufferType type : {BufferType::L1, BufferType::DRAM}) {
    auto buffer = rig.buffer(type, 15, 32, uneven);
    number_pages(buffer);
    Words pages = pages_on(rig, *buffer, {0, 0}, 6);
    CHECK(pages == Words{0, 1, 3, 4, 12, 13});
  }
}

constexpr const char *gather = R"(
void kernel_main() {
  const auto from = TensorAccessor(TensorAccessorArgs<0, 0>(), get_arg_val<uint32_t>(0), 32);
  for (uint32_t page = 0; page < 60; page++)
    noc_async_read(from.get_noc_addr(page), get_arg_val<uint32_t>(1) + 32 * page, 32);
  noc_async_read_barrier();
})";

static void test_accessors() {
  using enum tensor_accessor::ArgConfig;
  Rig rig;
  BufferDistributionSpec shards(Shape{3, 4, 5}, Shape{2, 3, 2}, CoreRange({1, 0}, {5, 0}),
                                ROW_MAJOR);
  auto room = rig.buffer(BufferType::L1, 64, 60 * 32);
  for (auto [buffer, config] : {std::pair{rig.buffer(BufferType::L1, 60, 32), None},
                                {rig.buffer(BufferType::L1, 60, 32, shards), Runtime},
                                {rig.buffer(BufferType::DRAM, 60, 32, shards), None}}) {
    number_pages(buffer);
    Words compile, common;
    TensorAccessorArgs(buffer, config).append_to(compile, common);
    CHECK(common.empty() == (config == None));
    Program program;
    auto kernel =
        CreateKernelFromString(program, gather, CoreCoord(7, 7), ReaderDataMovementConfig(compile));
    SetRuntimeArgs(program, kernel, CoreCoord(7, 7), {buffer->address(), room->address()});
    SetCommonRuntimeArgs(program, kernel, common);
    detail::WriteToDeviceL1(rig.device, {7, 7}, room->address(), Words(60UL * 8));
    detail::LaunchProgram(rig.device, program);
    CHECK(pages_on(rig, *room, {7, 7}, 60) == counting(60));
  }
  auto sharded = rig.buffer(BufferType::L1, 60, 32, shards);
  Words args;
  CHECK_THROWS("common", TensorAccessorArgs(sharded, RuntimeBankCoords).append_to(args));
  CHECK_THROWS("needs", TensorAccessorArgs(sharded, RuntimeRank | RuntimeShardShape));
  CHECK_THROWS("61 pages, more than", rig.buffer(BufferType::L1, 61, 32, shards));
  BufferDistributionSpec deep(Shape(Words(9, 3)), Shape(Words(9, 2)), CoreRange({0, 0}, {7, 7}),
                              ROW_MAJOR);
  CHECK_THROWS("at most 8 dimensions, not 9",
               TensorAccessorArgs(rig.buffer(BufferType::L1, 1, 32, deep)));
  CHECK(TensorAccessorArgs::create_dram_interleaved().get_compile_time_args() == Words{2});
  CHECK(TensorAccessorArgs::create_l1_interleaved().get_compile_time_args() == Words{0});
}

static void test_addresses() {
  Rig rig;
  auto owner = rig.buffer(BufferType::DRAM, 24, 32);
  number_pages(owner);
  auto view =
      CreateBuffer(BufferConfig{rig.device, 64, 32, BufferType::DRAM}, owner->address() + 32);
  CHECK(contents(view)[0] == 12 && contents(view)[8] == 13);

  ShardSpecBuffer spec(CoreRange({3, 4}), {2, 1}, ROW_MAJOR, {1, 1}, {2, 1});
  auto loose = CreateBuffer(
      ShardedBufferConfig{rig.device, 64, 32, BufferType::L1, HEIGHT_SHARDED, spec}, 0x80000);
  number_pages(loose);
  CHECK(rig.l1({3, 4}, 0x80000 + 28, 2) == Words{0, 1});
  CHECK_THROWS("outside", CreateBuffer(BufferConfig{rig.device, 64, 64, BufferType::L1}, 2 << 20));

  std::array<uint8_t, 3> bytes{1, 2, 3}, back{};
  detail::WriteToDeviceDRAMChannel(rig.device, 11, 1 << 29, bytes);
  detail::WriteToDeviceDRAMChannel(rig.device, 10, 1 << 29, Words{9});
  CHECK(rig.dram(11, 1 << 29, 1) == Words{0x030201} && rig.dram(10, 1 << 29, 1) == Words{9});
  CHECK(detail::ReadFromDeviceDRAMChannel(rig.device, 11, 1 << 29, back) && back == bytes);
  detail::WriteToDeviceL1(rig.device, {0, 1}, 0x90001, bytes);
  CHECK(detail::ReadFromDeviceL1(rig.device, {0, 1}, 0x90000, back) && back[1] == 1);
  CHECK_THROWS("bad_argument", rig.dram(-1, 0, 1));
  CHECK_THROWS("unsupported",
               detail::WriteToDeviceL1(rig.device, {0, 0}, 0, bytes, tt::CoreType::ETH));

  auto semaphore = CreateGlobalSemaphore(rig.device, CoreRange({0, 0}, {1, 2}), 7);
  CHECK(semaphore.device() == rig.device && rig.l1({1, 2}, semaphore.address(), 1) == Words{7});
  semaphore.reset_semaphore_value(3);
  CHECK(rig.l1({0, 1}, semaphore.address(), 1) == Words{3});
}

static void test_mesh_buffers() {
  using namespace distributed;
  Rig rig;
  MeshCoordinate chip(0, 0);
  BufferDistributionSpec shards(Shape{6}, Shape{2}, {{0, 0}, {1, 0}});
  for (const BufferShardingArgs &sharding : {BufferShardingArgs(), BufferShardingArgs(shards)}) {
    auto buffer = MeshBuffer::create(ReplicatedBufferConfig{6UL * 16},
                                     {16, BufferType::L1, sharding}, rig.mesh.get());
    CHECK(buffer->num_pages() == 6 && buffer->page_size() == 16 &&
          buffer->device_local_size() == 96);
    CHECK(buffer->device() == rig.mesh.get() &&
          buffer->global_layout() == MeshBufferLayout::REPLICATED);
    CHECK(buffer->get_device_buffer(chip) == buffer->get_reference_buffer());
    Words expected = counting(24), part = counting(12, 100), got;
    EnqueueWriteMeshBuffer(rig.queue, buffer, counting(30));
    WriteShard(rig.queue, buffer, Words{50, 51}, chip);
    expected[0] = 50, expected[1] = 51;
    rig.queue.enqueue_write_shards(
        buffer, {ShardDataTransfer(chip).host_data(part.data()).region(BufferRegion(16, 48))},
        false);
    std::ranges::copy(part, expected.begin() + 4);
    EnqueueReadMeshBuffer(rig.queue, got, buffer);
    CHECK(got == expected);
    rig.queue.enqueue_read_shards(
        {ShardDataTransfer(chip).host_data(part.data()).region(BufferRegion(48, 48))}, buffer,
        true);
    CHECK(part == Words(expected.begin() + 12, expected.end()));
    CHECK_THROWS("not whole pages",
                 rig.queue.enqueue_write_shard_to_sub_grid(
                     *buffer, part.data(), MeshCoordinateRange(chip), true, BufferRegion(4, 16)));

    auto view = MeshBuffer::create(buffer->global_config(), buffer->device_local_config(),
                                   rig.mesh.get(), buffer->address());
    rig.queue.enqueue_write_mesh_buffer(view, counting(24, 7).data(), false);
    rig.queue.enqueue_read_mesh_buffer(got.data(), buffer, true);
    CHECK(got == counting(24, 7));
    CHECK_THROWS("no device at", ReadShard(rig.queue, got, buffer, MeshCoordinate(1, 0)));
    CHECK_THROWS("replicated", buffer->global_shard_spec());
    buffer->deallocate();
    CHECK(!buffer->is_allocated() && view->is_allocated());
  }
  auto across_chips = [&](Shape2D shard) {
    return MeshBuffer::create(distributed::ShardedBufferConfig{4096, {32, 32}, shard}, {1024},
                              rig.mesh.get());
  };
  CHECK(across_chips({0, 32})->global_shard_spec().global_size == 4096);
  CHECK_THROWS("one chip", across_chips({16, 32}));
}

static void test_strict_finds_unwritten_pages() {
  CHECK(!tanto_configure("check", "strict"));
  Rig rig;
  BufferDistributionSpec shards(Shape{5}, Shape{2}, {{0, 0}, {1, 0}});
  for (const BufferShardingArgs &sharding : {BufferShardingArgs(), BufferShardingArgs(shards)}) {
    auto buffer = rig.buffer(BufferType::L1, 5, 32, sharding);
    detail::WriteToBuffer(buffer, counting(32));
    CHECK_THROWS("uninitialized", contents(buffer));
    number_pages(buffer);
  }
}

static void test_host_buffers() {
  int references = 0;
  Words words = counting(3);
  {
    HostBuffer borrowed(ttsl::make_span(words),
                        MemoryPin([&] { references++; }, [&] { references--; }));
    HostBuffer copy = borrowed, moved = std::move(borrowed);
    CHECK(references == 2 && copy == HostBuffer(words) && HostBuffer().pin() == nullptr);
    moved.view_as<uint32_t>()[1] = 7;
    CHECK(words[1] == 7 && copy.view_bytes().size() == 12 && copy != HostBuffer(counting(3)));
    CHECK_THROWS("another type", copy.view_as<float>());
    copy = HostBuffer(words);
    CHECK(references == 1 && copy.pin() != nullptr);
  }
  CHECK(references == 0);
}

extern "C" int buffer_test() {
  test_interleaved();
  test_shard_specs();
  test_distributions();
  test_accessors();
  test_addresses();
  test_mesh_buffers();
  test_host_buffers();
  test_strict_finds_unwritten_pages();
  return 0;
}
