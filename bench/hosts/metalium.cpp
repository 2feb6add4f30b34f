// A host for metalium_bench.lua. `metalium SIDE` times one launch on SIDE x SIDE cores through the
// Metalium layer and through the C API, in turns, and prints the two medians. Each core copies one
// tile, and gets new arguments for every launch, which is the layer's worst case.
#include <tt-metalium/distributed.hpp>

#include "spec/support/check.hpp"

using namespace tt::tt_metal;

constexpr uint32_t tile_bytes = 2048, laps = 2001;
constexpr const char *paths[] = {"examples/metal/reader.cpp", "examples/metal/writer.cpp"};
constexpr uint32_t compile_args[] = {0, 2}; // pipe 0, and a buffer that is interleaved in DRAM

using Addresses = std::array<uint32_t, 2>;
using Launch = std::function<void(uint32_t lap)>;

static Launch through_layer(distributed::MeshDevice &device, uint32_t side, Addresses addresses) {
  Program made;
  CoreRange cores({0, 0}, {side - 1, side - 1});
  CreateCircularBuffer(made, cores,
                       CircularBufferConfig(tile_bytes, {{0, tt::DataFormat::Float16_b}})
                           .set_page_size(0, tile_bytes));
  std::vector args(std::begin(compile_args), std::end(compile_args));
  CreateKernel(made, paths[0], cores, ReaderDataMovementConfig(args));
  CreateKernel(made, paths[1], cores, WriterDataMovementConfig(args));
  auto workload = std::make_shared<distributed::MeshWorkload>();
  workload->add_program(distributed::MeshCoordinateRange(device.shape()), std::move(made));
  return [=, &device](uint32_t lap) {
    Program &program = workload->get_programs().begin()->second;
    for (uint32_t kernel : {0, 1})
      for (uint32_t i = 0; i < side * side; i++)
        SetRuntimeArgs(program, kernel, CoreCoord(i % side, i / side),
                       {addresses[kernel], i + lap % 2, 1});
    distributed::EnqueueMeshWorkload(device.mesh_command_queue(), *workload, true);
  };
}

static Launch through_c(tanto_device *device, uint32_t side, Addresses addresses) {
  tanto_program *program;
  tanto_grid *grid;
  tanto_pipe *pipe;
  tanto_queue *queue;
  std::array<tanto_kernel *, 2> kernels{};
  tanto_range cores{0, 0, side - 1, side - 1};
  tanto_kernel_options options{};
  options.compile_args = compile_args;
  options.compile_arg_count = std::size(compile_args);
  CHECK(!tanto_program_create(device, &program) && !tanto_grid_create(program, &cores, 1, &grid));
  CHECK(!tanto_pipe_create(program, grid, TANTO_INPUT, TANTO_BFLOAT16, 1, 1, &pipe));
  CHECK(!tanto_queue_create(device, 0, &queue));
  for (tanto_kernel_kind kind : {TANTO_READER, TANTO_WRITER})
    CHECK(!tanto_kernel_create(program, grid, kind, TANTO_FORMAT_METAL, paths[kind], &options,
                               &kernels[kind]));
  return [=](uint32_t lap) {
    for (uint32_t kernel : {0, 1})
      for (uint32_t i = 0; i < side * side; i++) {
        tanto_arg args[3]{};
        args[0].integer = addresses[kernel];
        args[1].integer = i + lap % 2;
        args[2].integer = 1;
        CHECK(!tanto_kernel_set_args_core(kernels[kernel], i % side, i / side, args, 3));
      }
    CHECK(!tanto_queue_enqueue_program(queue, program, true, nullptr));
  };
}

int main(int argc, char **argv) { // NOLINT(*-exception-escape)
  CHECK(argc == 2 && !tanto_configure("threads", "2"));
  uint32_t side = std::stoul(argv[1]);
  auto device = distributed::MeshDevice::create_unit_mesh(0);
  BufferConfig config{device.get(), (DeviceAddr{side} * side + 1) * tile_bytes, tile_bytes,
                      BufferType::DRAM};
  auto x = CreateBuffer(config), y = CreateBuffer(config);
  Addresses addresses{x->address(), y->address()};
  Launch launches[] = {through_layer(*device, side, addresses),
                       through_c(device->c_handle(), side, addresses)};
  std::vector<double> seconds[2];
  for (uint32_t lap = 0; lap < laps; lap++)
    for (int way : {0, 1}) {
      auto start = std::chrono::steady_clock::now();
      launches[way](lap);
      std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
      seconds[way].push_back(took.count());
    }
  for (auto &times : seconds) std::ranges::sort(times);
  fmt::print("{} {}\n", seconds[0][laps / 2], seconds[1][laps / 2]);
}
