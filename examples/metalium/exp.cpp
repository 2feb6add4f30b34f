// A TT-Metalium host that names nothing of tanto's. It runs the kernels in examples/metal on all
// cores, so start it in the examples folder.
#include <tt-metalium/distributed.hpp>
#include <tt-metalium/tensor_accessor_args.hpp>
#include <tt-metalium/work_split.hpp>

using namespace tt::tt_metal;

constexpr uint32_t tiles = 100, tile_bytes = 2048, in = 0, out = 16;

// Gives the kernel its circular buffer and its tensor's placement.
static std::vector<uint32_t> compile_args(uint32_t index, const distributed::MeshBuffer &tensor) {
  std::vector<uint32_t> args{index};
  TensorAccessorArgs(tensor).append_to(args);
  return args;
}

static Program make_program(CoreCoord grid, const distributed::MeshBuffer &x,
                            const distributed::MeshBuffer &y) {
  auto [used, cores, most, rest, share, smaller_share] = split_work_to_cores(grid, tiles);
  Program program = CreateProgram();
  for (uint8_t index : {in, out})
    CreateCircularBuffer(program, cores,
                         CircularBufferConfig(2 * tile_bytes, {{index, tt::DataFormat::Float16_b}})
                             .set_page_size(index, tile_bytes));
  auto reader = CreateKernel(program, "metal/reader.cpp", cores,
                             ReaderDataMovementConfig(compile_args(in, x)));
  auto math =
      CreateKernel(program, "metal/exp.cpp", cores, ComputeConfig{.compile_args = {in, out}});
  auto writer = CreateKernel(program, "metal/writer.cpp", cores,
                             WriterDataMovementConfig(compile_args(out, y)));
  uint32_t first = 0;
  for (CoreCoord core : corerange_to_cores(cores)) {
    uint32_t count = most.contains(core) ? share : smaller_share;
    SetRuntimeArgs(program, reader, core, {uint32_t(x.address()), first, count});
    SetRuntimeArgs(program, math, core, {count});
    SetRuntimeArgs(program, writer, core, {uint32_t(y.address()), first, count});
    first += count;
  }
  return program;
}

int main() try {
  auto device = distributed::MeshDevice::create_unit_mesh(0);
  distributed::MeshCommandQueue &queue = device->mesh_command_queue();
  distributed::ReplicatedBufferConfig size{.size = DeviceAddr{tiles} * tile_bytes};
  auto x = distributed::MeshBuffer::create(size, {.page_size = tile_bytes}, device.get());
  auto y = distributed::MeshBuffer::create(size, {.page_size = tile_bytes}, device.get());

  std::vector<bfloat16> input(size.size / sizeof(bfloat16)), output;
  for (size_t i = 0; i < input.size(); i++) input[i] = bfloat16(std::sin(float(i)));
  distributed::EnqueueWriteMeshBuffer(queue, x, input);

  distributed::MeshWorkload workload;
  workload.add_program(distributed::MeshCoordinateRange(device->shape()),
                       make_program(device->compute_with_storage_grid_size(), *x, *y));
  distributed::EnqueueMeshWorkload(queue, workload, false);
  distributed::EnqueueReadMeshBuffer(queue, output, y);

  size_t right = 0;
  for (size_t i = 0; i < input.size(); i++)
    right += std::abs(float(output[i]) / std::exp(float(input[i])) - 1) < 0.01F;
  fmt::print("{} of {} results are within 1% of std::exp\n", right, input.size());
  return right != input.size();
} catch (const std::exception &error) {
  std::cerr << error.what() << '\n';
  return 1;
}
