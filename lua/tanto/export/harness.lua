-- The files that every exported project has. They use only TT-Metalium's public API.
local harness = {}

harness["CMakeLists.txt"] = [==[
# cmake -B build && cmake --build build && build/launch
cmake_minimum_required(VERSION 3.22...4.2)
project(launch CXX)

if(NOT TARGET TT::Metalium)
    find_package(TT-Metalium REQUIRED)
endif()

add_executable(launch launch.cpp harness.cpp)
target_compile_features(launch PRIVATE cxx_std_20)
target_link_libraries(launch PRIVATE TT::Metalium)
]==]

harness["harness.hpp"] = [==[
// Short forms of TT-Metalium's calls, the data files, and the check.
#ifndef LAUNCH_HARNESS_HPP
#define LAUNCH_HARNESS_HPP

#include <array>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include <tt-metalium/distributed.hpp>
#include <tt-metalium/host_api.hpp>

using namespace tt::tt_metal;
using distributed::MeshCommandQueue;
using distributed::MeshDevice;
using tt::DataFormat;

namespace harness {

using Bytes = std::vector<uint8_t>;
using Words = std::vector<uint32_t>;
using Core = tt::tt_metal::CoreCoord;
using Range = tt::tt_metal::CoreRange;
using Cores = tt::tt_metal::CoreRangeSet;
using Path = std::filesystem::path;
using DevicePtr = std::shared_ptr<MeshDevice>;
using BufferPtr = std::shared_ptr<distributed::MeshBuffer>;

// Reads the command line, calls `launch` on device 0, and gives the exit status.
int run_launch(int argc, char **argv, bool (*launch)(const DevicePtr &, const Path &, double),
               Path folder, double tolerance);
// Throws unless the chip is of that kind, and has that many columns and rows of cores.
void require_chip(MeshDevice &device, tt::ARCH arch, uint32_t columns, uint32_t rows);
void run_program(MeshDevice &device, Program program);

Range range(uint32_t x_start, uint32_t y_start, uint32_t x_end, uint32_t y_end);
// Where a logical column or row of cores lies on the NoC.
uint32_t noc_x(MeshDevice &device, uint32_t column);
uint32_t noc_y(MeshDevice &device, uint32_t row);
// For a translated kernel: each of the simulator's coordinates, followed by this chip's.
std::string x_pairs(MeshDevice &device, const Words &simulated);
std::string y_pairs(MeshDevice &device, const Words &simulated);

BufferPtr interleaved(MeshDevice &device, BufferType type, uint32_t pages, uint32_t page_bytes);
// Both shapes are a height and a width in pages. The shards go to the cores row by row.
BufferPtr sharded(MeshDevice &device, BufferType type, std::array<uint32_t, 2> whole,
                  std::array<uint32_t, 2> shard, uint32_t page_bytes, std::vector<Core> cores);
// An array in the L1 of each core, at one address.
BufferPtr on_each_core(MeshDevice &device, const Cores &cores, uint32_t bytes);
CircularBufferConfig circular(uint8_t index, DataFormat format, uint32_t pages, uint32_t page_bytes,
                              const BufferPtr &over = nullptr);
// For ComputeConfig::unpack_to_dest_mode.
std::vector<UnpackToDestMode> straight_to_dst(const Words &indices);

uint32_t address(const BufferPtr &buffer);
Words accessor_args(const BufferPtr &buffer);
Words joined(const std::vector<Words> &lists);

// A data file holds a buffer's pages in order.
void upload(MeshCommandQueue &queue, BufferPtr &buffer, const Path &file);
// Sets every bit of an output, so that the check notices what no kernel wrote.
void spoil(MeshCommandQueue &queue, BufferPtr &buffer);
Bytes download(MeshCommandQueue &queue, BufferPtr &buffer);

// Which of a buffer's elements count. The rest is padding.
struct Elements {
  DataFormat format;
  uint64_t count;
  uint64_t height = 0, width = 0;  // of each matrix, if they lie in tiles
  uint64_t run = 1, pitch = 1;     // each `run` of them takes the room of `pitch`
  uint64_t tile_height = 32, tile_width = 32;
};

// Compares pages with a file's, and prints the worst difference. Integers must be equal. A float
// may be off by tolerance * (its expected magnitude + the mean expected magnitude).
bool check(const std::string &name, const Bytes &pages, const Path &file, double tolerance,
           const Elements &elements);

}  // namespace harness

using namespace harness;

#endif
]==]

harness["harness.cpp"] = [==[
#include "harness.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <stdexcept>

#include <tt-metalium/circular_buffer_constants.h>
#include <tt-metalium/tensor_accessor_args.hpp>

namespace harness {

int run_launch(int argc, char **argv, bool (*launch)(const DevicePtr &, const Path &, double),
               Path folder, double tolerance) {
  for (int i = 1; i < argc; i++) {
    bool is_known = argv[i][0] != '-';
    if (is_known) {
      folder = argv[i];
    } else if (std::strcmp(argv[i], "--tolerance") == 0 && ++i < argc) {
      char *end;
      tolerance = std::strtod(argv[i], &end);
      is_known = end != argv[i] && !*end && tolerance >= 0;
    }
    if (!is_known) {
      std::fprintf(stderr, "usage: launch [--tolerance FRACTION] [PROJECT_FOLDER]\n");
      return 2;
    }
  }
  try {
    DevicePtr device = MeshDevice::create_unit_mesh(0);
    bool ok = launch(device, std::filesystem::absolute(folder / ""), tolerance);
    device->close();
    std::printf("%s, with a tolerance of %g for floats\n", ok ? "passed" : "FAILED", tolerance);
    return ok ? 0 : 1;
  } catch (const std::exception &error) {
    std::fprintf(stderr, "launch: %s\n", error.what());
    return 2;
  }
}

void require_chip(MeshDevice &device, tt::ARCH arch, uint32_t columns, uint32_t rows) {
  if (device.arch() != arch) {
    throw std::runtime_error("this launch was exported for another kind of chip");
  }
  Core size = device.compute_with_storage_grid_size();
  if (size.x < columns || size.y < rows) {
    throw std::runtime_error("this launch needs " + std::to_string(columns) + "x" +
                             std::to_string(rows) + " cores, but the chip has " +
                             std::to_string(size.x) + "x" + std::to_string(size.y));
  }
}

void run_program(MeshDevice &device, Program program) {
  distributed::MeshWorkload workload;
  workload.add_program(distributed::MeshCoordinateRange(device.shape()), std::move(program));
  distributed::EnqueueMeshWorkload(device.mesh_command_queue(), workload, false);
  distributed::Finish(device.mesh_command_queue());
}

Range range(uint32_t x_start, uint32_t y_start, uint32_t x_end, uint32_t y_end) {
  return Range(Core(x_start, y_start), Core(x_end, y_end));
}

uint32_t noc_x(MeshDevice &device, uint32_t column) {
  return device.worker_core_from_logical_core(Core(column, 0)).x;
}

uint32_t noc_y(MeshDevice &device, uint32_t row) {
  return device.worker_core_from_logical_core(Core(0, row)).y;
}

static std::string pairs(MeshDevice &device, const Words &simulated, size_t count,
                         uint32_t (*real)(MeshDevice &, uint32_t)) {
  std::string text;
  for (uint32_t i = 0; i < simulated.size() && i < count; i++) {
    text += (i ? "," : "") + std::to_string(simulated[i]) + "," + std::to_string(real(device, i));
  }
  return text;
}

std::string x_pairs(MeshDevice &device, const Words &simulated) {
  return pairs(device, simulated, device.compute_with_storage_grid_size().x, noc_x);
}

std::string y_pairs(MeshDevice &device, const Words &simulated) {
  return pairs(device, simulated, device.compute_with_storage_grid_size().y, noc_y);
}

static BufferPtr allocate(MeshDevice &device, BufferType type, uint64_t pages, uint32_t page_bytes,
                          const BufferShardingArgs &sharding) {
  return distributed::MeshBuffer::create(
      distributed::ReplicatedBufferConfig{.size = pages * page_bytes},
      distributed::DeviceLocalBufferConfig{
          .page_size = page_bytes, .buffer_type = type, .sharding_args = sharding},
      &device);
}

BufferPtr interleaved(MeshDevice &device, BufferType type, uint32_t pages, uint32_t page_bytes) {
  return allocate(device, type, pages, page_bytes, BufferShardingArgs());
}

// TensorAccessorArgs describes a buffer as sharded only if it has a BufferDistributionSpec.
BufferPtr sharded(MeshDevice &device, BufferType type, std::array<uint32_t, 2> whole,
                  std::array<uint32_t, 2> shard, uint32_t page_bytes, std::vector<Core> cores) {
  BufferDistributionSpec spec(Shape({whole[0], whole[1]}), Shape({shard[0], shard[1]}),
                              std::move(cores));
  return allocate(device, type, uint64_t(whole[0]) * whole[1], page_bytes, BufferShardingArgs(spec));
}

BufferPtr on_each_core(MeshDevice &device, const Cores &cores, uint32_t bytes) {
  return sharded(device, BufferType::L1, {cores.num_cores(), 1}, {1, 1}, bytes,
                 corerange_to_cores(cores, std::nullopt, /*row_wise=*/true));
}

CircularBufferConfig circular(uint8_t index, DataFormat format, uint32_t pages, uint32_t page_bytes,
                              const BufferPtr &over) {
  CircularBufferConfig config(pages * page_bytes, {{index, format}});
  config.set_page_size(index, page_bytes);
  if (over) config.set_globally_allocated_address(*over->get_backing_buffer());
  return config;
}

std::vector<UnpackToDestMode> straight_to_dst(const Words &indices) {
  std::vector<UnpackToDestMode> modes(NUM_CIRCULAR_BUFFERS, UnpackToDestMode::Default);
  for (uint32_t index : indices) modes.at(index) = UnpackToDestMode::UnpackToDestFp32;
  return modes;
}

uint32_t address(const BufferPtr &buffer) { return buffer->address(); }

Words accessor_args(const BufferPtr &buffer) {
  return TensorAccessorArgs(*buffer).get_compile_time_args();
}

Words joined(const std::vector<Words> &lists) {
  Words all;
  for (const Words &list : lists) all.insert(all.end(), list.begin(), list.end());
  return all;
}

static Bytes load(const Path &file, size_t size) {
  Bytes bytes(size);
  std::ifstream stream(file, std::ios::binary);
  if (!stream.read(reinterpret_cast<char *>(bytes.data()), size) || stream.peek() != EOF) {
    throw std::runtime_error(file.string() + " is not a file of " + std::to_string(size) + " bytes");
  }
  return bytes;
}

void upload(MeshCommandQueue &queue, BufferPtr &buffer, const Path &file) {
  distributed::EnqueueWriteMeshBuffer(queue, buffer, load(file, buffer->size()), true);
}

void spoil(MeshCommandQueue &queue, BufferPtr &buffer) {
  distributed::EnqueueWriteMeshBuffer(queue, buffer, Bytes(buffer->size(), 0xFF), true);
}

Bytes download(MeshCommandQueue &queue, BufferPtr &buffer) {
  Bytes pages;
  distributed::EnqueueReadMeshBuffer(queue, pages, buffer, true);
  return pages;
}

// Where the element with a row-major index is stored. A tile is faces of up to 16x16.
static uint64_t place_of(const Elements &e, uint64_t index) {
  if (e.width) {
    uint64_t column = index % e.width, row = index / e.width % e.height;
    uint64_t high = e.tile_height, wide = e.tile_width;
    uint64_t band = index / e.width / e.height * ((e.height + high - 1) / high) + row / high;
    uint64_t tile = band * ((e.width + wide - 1) / wide) + column / wide;
    row %= high, column %= wide;
    index = (tile * high + row / 16 * 16) * wide +
            (column / 16 * std::min<uint64_t>(high, 16) + row % 16) * 16 + column % 16;
  }
  return index / e.run * e.pitch + index % e.run;
}

template <typename T> static T read_as(const void *start, uint64_t index) {
  T value;
  std::memcpy(&value, static_cast<const char *>(start) + index * sizeof value, sizeof value);
  return value;
}

static double value_at(const Bytes &pages, const Elements &e, uint64_t place) {
  switch (e.format) {
  case DataFormat::Int8: return read_as<int8_t>(pages.data(), place);
  case DataFormat::UInt8: return pages[place];
  case DataFormat::UInt16: return read_as<uint16_t>(pages.data(), place);
  case DataFormat::UInt32: return read_as<uint32_t>(pages.data(), place);
  case DataFormat::Int32: return read_as<int32_t>(pages.data(), place);
  case DataFormat::Float32: return read_as<float>(pages.data(), place);
  case DataFormat::Float16_b: {
    uint32_t bits = uint32_t(read_as<uint16_t>(pages.data(), place)) << 16;
    return read_as<float>(&bits, 0);
  }
  case DataFormat::Float16: {
    int bits = read_as<uint16_t>(pages.data(), place), exponent = bits >> 10 & 31;
    double size = exponent == 31 ? (bits & 1023 ? NAN : INFINITY)
                                 : std::ldexp((bits & 1023) + (exponent ? 1024 : 0), std::max(exponent, 1) - 25);
    return bits >> 15 ? -size : size;
  }
  case DataFormat::Bfp8_b:
  case DataFormat::Bfp4_b: {  // a tile has an exponent for each 16, and then signs and magnitudes
    uint64_t size = e.tile_height * e.tile_width, exponents = (size + 255) / 256 * 16;
    uint64_t bits = e.format == DataFormat::Bfp8_b ? 8 : 4, at = place % size * bits;
    const uint8_t *tile = &pages[place / size * (exponents + size * bits / 8)];
    uint8_t code = uint8_t(tile[exponents + at / 8] >> at % 8 << (8 - bits));
    return std::ldexp(code & 0x80 ? -(code & 0x7F) : code, tile[place % size / 16] - 133);
  }
  default: throw std::runtime_error("the check cannot read this format");
  }
}

bool check(const std::string &name, const Bytes &pages, const Path &file, double tolerance,
           const Elements &e) {
  const Bytes expected = load(file, pages.size());
  bool is_float = e.format == DataFormat::Float32 || e.format == DataFormat::Float16_b ||
                  e.format == DataFormat::Float16 || e.format == DataFormat::Bfp8_b ||
                  e.format == DataFormat::Bfp4_b;
  double mean = 0;
  for (uint64_t i = 0; i < e.count; i++) {
    double value = value_at(expected, e, place_of(e, i));
    if (std::isfinite(value)) mean += std::fabs(value) / e.count;
  }

  // The worst is the largest difference, among the wrong elements if there are any.
  std::pair<bool, double> worst = {false, 0};
  unsigned long long wrong = 0, worst_index = 0;
  for (uint64_t i = 0; i < e.count; i++) {
    uint64_t place = place_of(e, i);
    double got = value_at(pages, e, place), want = value_at(expected, e, place);
    if (got == want || (std::isnan(got) && std::isnan(want))) continue;
    double difference = std::isfinite(got - want) ? std::fabs(got - want) : INFINITY;
    bool is_wrong = !is_float || std::isinf(difference) ||
                    difference > tolerance * (std::fabs(want) + mean);
    wrong += is_wrong;
    if (std::pair(is_wrong, difference) > worst) worst = {is_wrong, difference}, worst_index = i;
  }

  std::printf("%s: %llu of %llu elements are wrong; the worst difference is %.10g", name.c_str(),
              wrong, static_cast<unsigned long long>(e.count), worst.second);
  if (worst.second > 0) {
    uint64_t place = place_of(e, worst_index);
    std::printf(", at element %llu, which is %.10g and should be %.10g", worst_index,
                value_at(pages, e, place), value_at(expected, e, place));
  }
  std::printf("\n");
  return wrong == 0;
}

}  // namespace harness
]==]

return harness
