// Kernels, their arguments, circular buffers and semaphores.
#include <unistd.h>

#include <fstream>

#include "spec/bindings/metalium/rig.hpp"

using tanto::metalium::Error;
using tt::DataFormat;

const CoreCoord origin(0, 0);
const CoreRange pair({0, 0}, {1, 0});

// Gives each core 16 words, which a kernel calls `out`.
struct Probe : Rig {
  std::shared_ptr<Buffer> words = buffer(BufferType::L1, 64, 64);
  Program program;

  KernelHandle kernel(const std::string &body, const tanto::metalium::Cores &cores = origin,
                      const tanto::metalium::KernelConfig &config = DataMovementConfig{}) {
    auto source = fmt::format("void kernel_main() {{ auto out = (volatile uint32_t *){};\n{} }}",
                              words->address(), body);
    return CreateKernelFromString(program, source, cores, config);
  }

  Words run(uint32_t count, CoreCoord core = origin) {
    detail::LaunchProgram(device, program);
    return l1(core, words->address(), count);
  }
};

static CircularBufferConfig pages_of(uint8_t index, uint32_t pages,
                                     DataFormat format = DataFormat::Float16_b) {
  return CircularBufferConfig(pages * 2048, {{index, format}}).set_page_size(index, 2048);
}

static void test_configs() {
  Probe probe;
  probe.kernel(
      "out[0] = noc_index; out[1] = noc_mode; out[2] = get_compile_time_arg_val(1);"
      "out[3] = get_named_compile_time_arg_val(\"n\"); out[4] = TWICE(4); out[5] = my_x[0];",
      origin,
      DataMovementConfig{.processor = DataMovementProcessor::RISCV_1,
                         .noc = NOC_1,
                         .noc_mode = DM_DYNAMIC_NOC,
                         .compile_args = {5, 6},
                         .defines = {{"TWICE(x)", "(2 * x)"}},
                         .named_compile_args = {{"n", 7}}});
  WriterDataMovementConfig writer;
  CHECK_THROWS("same noc_mode", probe.kernel("", origin, writer));
  probe.kernel("out[0] = noc_index; out[1] = noc_mode;", CoreCoord(1, 0), writer);
  CHECK(probe.run(2, {1, 0}) == Words{1, 0});
  probe.kernel("out[6] = DST_ACCUM_MODE; out[7] = DST_SYNC_MODE == DstSync::SyncFull;", origin,
               ComputeConfig{.fp32_dest_acc_en = true, .dst_full_sync_en = true});
  CHECK(probe.run(8) == Words{1, 1, 6, 7, 8, 18, 1, 1});

  CHECK_THROWS("same processor", probe.kernel("", pair, ReaderDataMovementConfig()));
  CHECK_THROWS("Ethernet", probe.kernel("", origin, EthernetConfig{}));
  CHECK_THROWS("RISCV_0",
               probe.kernel("", origin, DataMovementConfig{DataMovementProcessor::RISCV_2}));
  CHECK_THROWS("X contains a NUL", probe.kernel("", pair, ComputeConfig{.defines = {{"X", {0}}}}));
  CHECK_THROWS("no core", probe.kernel("", CoreCoord(-1, 0)));
}

static void test_runtime_args() {
  Probe probe;
  Program &program = probe.program;
  auto kernel = probe.kernel("out[0] = get_arg_val<uint32_t>(0); out[1] = get_arg_val<uint32_t>(1);"
                             "out[2] = get_common_arg_val<uint32_t>(0);",
                             pair);
  SetRuntimeArgs(program, kernel, pair, {1, 0xffffffff});
  SetCommonRuntimeArgs(program, kernel, {3});
  CHECK(probe.run(3, {1, 0}) == Words{1, 0xffffffff, 3});
  SetRuntimeArgs(program, kernel, {{0, 0}, {1, 0}}, {{4, 5}, {6, 7}});
  CHECK(probe.run(3, {1, 0}) == Words{6, 7, 3});
  GetRuntimeArgs(program, kernel, {1, 0})[1] = 8;
  CHECK(probe.run(3, {1, 0}) == Words{6, 8, 3});
  GetCommonRuntimeArgs(program, kernel).at(0) = 9;
  CHECK(probe.run(3) == Words{4, 5, 9});
  GetRuntimeArgs(program, kernel)[0][0].data()[0] = 10;
  detail::WriteRuntimeArgsToDevice(probe.device, program);
  probe.kernel("out[3] = 11;", origin, ReaderDataMovementConfig());
  CHECK(probe.run(4) == Words{10, 5, 9, 11});

  CHECK_THROWS("cannot change", SetRuntimeArgs(program, kernel, origin, {1}));
  CHECK_THROWS("already", SetCommonRuntimeArgs(program, kernel, {1}));
  CHECK_THROWS("no arguments for core", SetRuntimeArgs(program, kernel, CoreCoord(0, 1), {1}));
  CHECK_THROWS("room for 341", SetRuntimeArgs(program, kernel + 1, origin, counting(342)));
  CHECK_THROWS("2 cores, but 1 lists",
               SetRuntimeArgs(program, kernel, {{0, 0}, {1, 0}}, {Words{4, 5}}));
  CHECK_THROWS("no kernel 2", GetRuntimeArgs(program, 2));
  CHECK_THROWS("argument 2 among 2", GetRuntimeArgs(program, kernel, origin)[2]);
}

static void test_circular_buffers() {
  Probe probe;
  Program &program = probe.program;
  auto first = CreateCircularBuffer(program, origin, pages_of(3, 2));
  CircularBufferConfig shared(8192);
  shared.index(0).set_data_format(DataFormat::Float32).set_page_size(4096);
  shared.index(16).set_data_format(DataFormat::Float16_b).set_page_size(2048).set_tile_dims({});
  CreateCircularBuffer(program, origin, shared);
  CreateCircularBuffer(program, origin, pages_of(4, 0));
  probe.kernel("out[0] = get_write_ptr(3); out[1] = get_write_ptr(0); out[2] = get_write_ptr(16);"
               "out[3] = get_tile_size(0); out[4] = get_local_cb_interface(3).fifo_num_pages;");
  uint32_t base = probe.device->allocator()->get_base_allocator_addr(HalMemType::L1);
  CHECK(probe.run(5) == Words{base, base + 4096, base + 4096, 4096, 2});
  UpdateCircularBufferTotalSize(program, first, 6144);
  CHECK(probe.run(5) == Words{base, base + 6144, base + 6144, 4096, 3});
  UpdateCircularBufferPageSize(program, first, 3, 1024);
  CHECK(probe.run(5).back() == 6 &&
        GetCircularBufferConfig(program, first).page_sizes()[3] == 1024);

  auto listed = program.circular_buffers().at(1);
  CHECK(listed->size() == 8192 && listed->num_pages(16) == 4 && !listed->globally_allocated());
  CHECK(listed->data_format(0) == DataFormat::Float32 &&
        listed->core_ranges() == CoreRange(origin));
  CHECK_THROWS("has the index 3", CreateCircularBuffer(program, pair, pages_of(3, 1)));
  CHECK_THROWS("no buffer index 32", pages_of(32, 1));
  CHECK_THROWS("whole pages", pages_of(0, 1).set_page_size(0, 48));
  CHECK_THROWS("not one of", pages_of(0, 1).set_page_size(1, 16));
  CHECK_THROWS("no page size",
               CreateCircularBuffer(program, origin, {64, {{1, DataFormat::UInt8}}}));
  CHECK_THROWS("buffer 1 has no data format", listed->data_format(1));
  CHECK_THROWS("no such", GetCircularBufferConfig(program, 1));
  UpdateCircularBufferTotalSize(program, first, 1464 * 1024);
  CHECK_THROWS("l1_overflow", probe.run(1));

  Program other;
  CreateCircularBuffer(other, origin, pages_of(0, 1, DataFormat::Bfp2));
  CHECK_THROWS("unsupported", detail::LaunchProgram(probe.device, other));
}

static void test_tiles_and_compute_options() {
  Probe probe;
  CreateCircularBuffer(probe.program, origin,
                       CircularBufferConfig(288, {{0, DataFormat::Bfp4_b}})
                           .set_page_size(0, 288)
                           .set_tile_dims(0, Tile({16, 32})));
  ComputeConfig config{.math_fidelity = MathFidelity::LoFi,
                       .unpack_to_dest_mode =
                           std::vector(NUM_CIRCULAR_BUFFERS, UnpackToDestMode::Default),
                       .bfp8_pack_precise = true,
                       .math_approx_mode = true};
  config.unpack_to_dest_mode[3] = UnpackToDestMode::UnpackToDestFp32;
  probe.kernel("out[0] = get_tile_size(0); out[1] = get_tile_num_faces(0);"
               "out[2] = TANTO_OPTION_fidelity; out[3] = TANTO_OPTION_unpack_to_dest;"
               "out[4] = TANTO_OPTION_pack_precise; out[5] = TANTO_OPTION_approx;",
               origin, config);
  CHECK(probe.run(6) == Words{256 + 32, 2, 1, 1 << 3, 1, 1});

  config.unpack_to_dest_mode.resize(4);
  probe.kernel("", CoreCoord(1, 0), config);
  CHECK_THROWS("unpack_to_dest_mode has 4 items", probe.run(1));

  probe.program = CreateProgram();
  probe.kernel("", origin, ComputeConfig{.math_fidelity = MathFidelity::Invalid});
  CHECK_THROWS("255 is not a valid MathFidelity", probe.run(1));
}

static void test_a_circular_buffer_over_a_buffer() {
  Probe probe;
  Program &program = probe.program;
  BufferDistributionSpec shard(Shape{2}, Shape{2}, {origin});
  auto a = probe.buffer(BufferType::L1, 2, 2048, shard), b = probe.buffer(BufferType::L1, 64, 4096);
  detail::WriteToBuffer(a, counting(1024, 5));
  detail::WriteToDeviceL1(probe.device, origin, b->address(), counting(1024, 9));
  auto over =
      CreateCircularBuffer(program, origin, pages_of(0, 2).set_globally_allocated_address(*a));
  probe.kernel("out[0] = get_read_ptr(0); out[1] = *(uint32_t *)get_read_ptr(0);"
               "out[2] = get_local_cb_interface(0).fifo_num_pages;");
  CHECK(probe.run(3) == Words{a->address(), 5, 2});
  UpdateDynamicCircularBufferAddress(program, over, *b);
  CHECK(probe.run(3) == Words{b->address(), 9, 2});
  UpdateDynamicCircularBufferAddressAndTotalSize(program, over, *b, 2048);
  uint32_t address = b->address();
  AssignGlobalBufferToProgram(std::exchange(b, nullptr), program);
  CHECK(probe.run(3) == Words{address, 9, 1});
  CHECK(probe.device->lowest_occupied_compute_l1_address() == a->address());
  CHECK_THROWS("no allocated L1 buffer", probe.run(1));

  CHECK_THROWS("cannot lie over", CircularBufferConfig(8192, {}, *a));
  CHECK_THROWS("in L1", CircularBufferConfig(32, {}, *probe.buffer(BufferType::DRAM, 1, 32)));
}

static void test_semaphores() {
  Probe probe;
  Program &program = probe.program;
  CHECK(CreateSemaphore(program, CoreRange(origin), 5) == 0);
  CHECK(CreateSemaphore(program, CoreRange({1, 0}), 6) == 0);
  CHECK(CreateSemaphore(program, CoreRangeSet(pair), 7) == 1);
  probe.kernel("for (int id : {0, 1}) out[id] = *(uint32_t *)get_semaphore(id);", pair);
  CHECK(probe.run(2, {1, 0}) == Words{6, 7});
  for (uint32_t id = 2; id < 16; id++) CHECK(CreateSemaphore(program, pair, 0) == id);
  CHECK_THROWS("16 semaphores", CreateSemaphore(program, pair, 0));
  CHECK_THROWS("unsupported", CreateSemaphore(program, pair, 0, tt::CoreType::ETH));
}

static void test_files_and_findings() {
  namespace fs = std::filesystem;
  fs::path root = fs::temp_directory_path() / fmt::format("tanto metalium {}", getpid());
  fs::create_directories(root / "tt_metal");
  std::ofstream(root / "tt_metal/which.h") << "constexpr int which = 2;";
  std::ofstream(root / "waits.cpp")
      << "#include \"which.h\"\nvoid kernel_main() {\n  cb_wait_front(which, 1);\n}\n";
  Rig rig;
  Program program;
  CHECK_THROWS("no kernel 'waits.cpp'",
               CreateKernel(program, "waits.cpp", origin, ComputeConfig{}));
  CHECK_THROWS("or set TT_METAL_KERNEL_PATH",
               CreateKernel(program, "waits.cpp", origin, ComputeConfig{}));
  SetRootDir(root);
  CreateKernel(program, "waits.cpp", origin, ComputeConfig{});
  CreateCircularBuffer(program, origin, pages_of(2, 1));
  program.set_runtime_id(4);
  CHECK(detail::ConfigureDeviceWithProgram(rig.device, program));

  distributed::MeshWorkload workload;
  distributed::MeshCoordinateRange chip(rig.mesh->shape());
  workload.add_program(chip, std::move(program));
  CHECK(workload.get_programs().at(chip).get_runtime_id() == 4);
  CHECK_THROWS("moved", CreateSemaphore(program, pair, 0)); // NOLINT(*-use-after-move,*.Move)
  CHECK_THROWS("already", workload.add_program(chip, CreateProgram()));
  try {
    EnqueueMeshWorkload(rig.queue, workload, false);
    CHECK(false);
  } catch (const Error &error) {
    CHECK(error.code() == TANTO_DEADLOCK && error.file() == root / "waits.cpp" &&
          error.line() == 3);
  }
  fs::remove_all(root);
  SetRootDir("");

  auto broken = std::make_shared<Program>();
  CreateKernelFromString(*broken, "void kernel_main() {\nnonsense(); }", origin, ComputeConfig{});
  CHECK_THROWS("from_string.cpp:2", detail::CompileProgram(rig.device, *broken));
  CHECK_THROWS("compile", detail::LaunchProgram(rig.device, broken));
  detail::WaitProgramDone(rig.device, *broken);
}

static void test_a_kernel_may_use_dram_that_nothing_owns() {
  Probe probe;
  probe.kernel("uint64_t far = get_noc_addr_from_bank_id<true>(3, 0x100000); out[0] = 9;"
               "noc_async_write((uint32_t)out, far, 4); noc_async_write_barrier();"
               "noc_async_read(far, (uint32_t)(out + 8), 4); noc_async_read_barrier();");
  CHECK(probe.run(9)[8] == 9);
}

static void test_a_program_outlives_its_device() {
  Program program;
  CreateKernelFromString(program, "void kernel_main() { *(volatile int *)0x80000 += 5; }", origin,
                         DataMovementConfig{});
  for (int round = 0; round < 2; round++) {
    Rig rig;
    detail::WriteToDeviceL1(rig.device, origin, 0x80000, Words{1});
    detail::LaunchProgram(rig.device, program);
    CHECK(rig.l1(origin, 0x80000, 1) == Words{6});
  }
}

static void test_an_assigned_program_replaces_the_old() {
  Program program, other;
  CreateCircularBuffer(program, origin, pages_of(0, 1));
  CreateCircularBuffer(other, origin, pages_of(0, 3));
  other.set_runtime_id(4);
  program = std::move(other);
  auto buffers = program.circular_buffers();
  CHECK(buffers.size() == 1 && buffers[0]->num_pages(0) == 3 && program.get_runtime_id() == 4);
  CHECK_THROWS("moved", other.circular_buffers()); // NOLINT(*-use-after-move,*.Move)
}

extern "C" int program_test() {
  test_configs();
  test_runtime_args();
  test_circular_buffers();
  test_tiles_and_compute_options();
  test_a_circular_buffer_over_a_buffer();
  test_semaphores();
  test_files_and_findings();
  test_a_kernel_may_use_dram_that_nothing_owns();
  test_a_program_outlives_its_device();
  test_an_assigned_program_replaces_the_old();
  return 0;
}
