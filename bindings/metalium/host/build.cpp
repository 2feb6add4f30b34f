// Turning a plan into a program of the C API, and launching that.
#include <tt-metalium/tt_metal.hpp>

#include "bindings/metalium/host/plan.hpp"

namespace tanto::metalium {
namespace {

tanto_data_format format_of(tt::DataFormat format) {
  switch (format) {
#define SAME_FORMAT(upper, lower, kind, bits, fraction, npy, metalium, ...) \
  case tt::DataFormat::metalium: return TANTO_##upper;
    TANTO_FORMAT_MAP(SAME_FORMAT)
#undef SAME_FORMAT
  case tt::DataFormat::RawUInt8: return TANTO_UINT8;
  case tt::DataFormat::RawUInt16: return TANTO_UINT16;
  case tt::DataFormat::RawUInt32: return TANTO_UINT32;
  default: throw Unsupported(fmt::format("the data format {}", format));
  }
}

// Metalium's convention for indices. The kind affects only the wording of reports.
tanto_pipe_kind kind_of(uint8_t index) {
  return index < 16 ? TANTO_INPUT : index < 24 ? TANTO_OUTPUT : TANTO_INTERMED;
}

tanto_fidelity fidelity_of(MathFidelity fidelity) {
  switch (fidelity) {
  case MathFidelity::LoFi: return TANTO_LOFI;
  case MathFidelity::HiFi2: return TANTO_HIFI2;
  case MathFidelity::HiFi3: return TANTO_HIFI3;
  case MathFidelity::HiFi4: return TANTO_HIFI4;
  default: refuse("{} is not a valid MathFidelity", static_cast<int>(fidelity));
  }
}

void set_options(const DataMovementConfig &config, tanto_kernel_options &options) {
  options.noc = config.noc == NOC_0 ? TANTO_NOC_0 : TANTO_NOC_1;
  options.dynamic_noc = config.noc_mode == DM_DYNAMIC_NOC;
}

void set_options(const ComputeConfig &config, tanto_kernel_options &options) {
  options.fp32_dst = config.fp32_dest_acc_en;
  options.full_sync = config.dst_full_sync_en;
  options.fidelity = fidelity_of(config.math_fidelity);
  options.approx = config.math_approx_mode;
  options.pack_precise = config.bfp8_pack_precise;
  const auto &modes = config.unpack_to_dest_mode;
  uint32_t count = Chip::any()->facts().pipe_count;
  require(modes.empty() || modes.size() >= count,
          "unpack_to_dest_mode has {} items, but needs one for each of the {} buffer indices",
          modes.size(), count);
  for (uint32_t index = 0; index < count && !modes.empty(); index++)
    if (modes[index] != UnpackToDestMode::Default) options.unpack_to_dest |= uint64_t{1} << index;
}

// What tt-metal lets a kernel include.
std::vector<std::string> include_folders() {
  std::string root = root_folder();
  if (root.empty()) return {};
  std::vector<std::string> folders{"",          "/ttnn",         "/ttnn/cpp",
                                   "/tt_metal", "/tt_metal/api", "/tt_metal/hostdevcommon/api"};
  for (std::string &folder : folders) folder.insert(0, root);
  return folders;
}

template <typename Config>
tanto_kernel *create(tanto_grid *grid, const Kernel &kernel, const Config &config) {
  tanto_kernel_options options{};
  options.metalium_names = true;
  std::vector<tanto_define> defines;
  set_options(config, options);
  for (const auto &[name, value] : config.defines) defines.push_back({name.c_str(), value.c_str()});
  // Sorted, so that the same kernel is found in the cache.
  const std::map named(config.named_compile_args.begin(), config.named_compile_args.end());
  std::vector<tanto_named_arg> named_args;
  named_args.reserve(named.size());
  for (const auto &[name, value] : named) named_args.push_back({name.c_str(), value});
  const std::vector<std::string> folders = include_folders();
  std::vector<const char *> folder_names(folders.size());
  std::ranges::transform(folders, folder_names.begin(), [](auto &name) { return name.c_str(); });

  options.compile_args = config.compile_args.data();
  options.compile_arg_count = config.compile_args.size();
  options.defines = defines.data();
  options.define_count = defines.size();
  options.named_args = named_args.data();
  options.named_arg_count = named_args.size();
  options.include_folders = folder_names.data();
  options.include_folder_count = folder_names.size();
  if (kernel.source) {
    options.source = kernel.source->c_str();
    options.source_bytes = kernel.source->size();
  }
  tanto_kernel *created = nullptr;
  check(tanto_kernel_create(tanto_grid_program(grid), grid, kernel.kind, TANTO_FORMAT_METAL,
                            kernel.path.c_str(), &options, &created));
  return created;
}

Build &build_for(IDevice *device, Program &program) {
  Plan &plan = program.plan();
  if (plan.build && plan.build->chip() == device->chip()) return *plan.build;
  return plan.build.emplace(plan, device->chip());
}

} // namespace

// The program owns its parts, so each one's own reference is dropped at once.
Build::Build(Plan &plan, std::shared_ptr<Chip> chip) : chip_(std::move(chip)) {
  tanto_program *program = nullptr;
  check(tanto_program_create(chip_->device(), &program));
  program_.reset(program);
  // The indices of one circular buffer share memory through a local. Locals lie below pipes, so
  // every circular buffer then needs a local, or their addresses would change order.
  bool shares = std::ranges::any_of(plan.circular_buffers, [](const auto &buffer) {
    return buffer->buffer_indices().size() > 1;
  });
  for (const auto &buffer : plan.circular_buffers) add_pipes(*buffer, shares);
  for (const Semaphore &semaphore : plan.semaphores) add_semaphore(semaphore);
  for (const Kernel &kernel : plan.kernels) add_kernel(kernel);
}

tanto_grid *Build::grid_of(const CoreRangeSet &cores) {
  std::vector<tanto_range> ranges(cores.size());
  std::ranges::transform(cores.ranges(), ranges.begin(), range_of);
  tanto_grid *grid = nullptr;
  check(tanto_grid_create(program_.get(), ranges.data(), ranges.size(), &grid));
  tanto_grid_release(grid);
  return grid;
}

void Build::add_pipes(CircularBuffer &buffer, bool over_local) {
  if (buffer.size() == 0) return; // hosts make these for indices that their kernels will not use
  tanto_grid *grid = grid_of(buffer.core_ranges());
  tanto_local *local = nullptr;
  if (over_local && !buffer.globally_allocated())
    check(tanto_local_create(program_.get(), grid, TANTO_UINT8, buffer.size(), &local));
  tanto_local_release(local);
  for (uint8_t index : buffer.buffer_indices()) {
    Tile tile = buffer.config().tiles()[index].value_or(Tile());
    tanto_pipe_options options{};
    options.has_index = true;
    options.index = index;
    options.tile = {tile.get_height(), tile.get_width()};
    options.page_bytes = buffer.page_size(index);
    tanto_pipe *pipe = nullptr;
    check(tanto_pipe_create_with(program_.get(), grid, kind_of(index),
                                 format_of(buffer.data_format(index)), buffer.num_pages(index), 1,
                                 &options, &pipe));
    tanto_pipe_release(pipe);
    if (local) check(tanto_pipe_set_local(pipe, local));
    if (buffer.globally_allocated()) overlays_.push_back({pipe, &buffer});
  }
}

void Build::add_semaphore(const Semaphore &semaphore) {
  tanto_semaphore *created = nullptr;
  check(
      tanto_semaphore_create(program_.get(), grid_of(semaphore.cores), semaphore.value, &created));
  tanto_semaphore_release(created);
  TT_ASSERT(tanto_semaphore_id(created) == semaphore.id);
}

void Build::add_kernel(const Kernel &kernel) {
  tanto_grid *grid = grid_of(kernel.cores);
  tanto_kernel *created = kernel.kind == TANTO_MATH
                              ? create(grid, kernel, std::get<ComputeConfig>(kernel.config))
                              : create(grid, kernel, std::get<DataMovementConfig>(kernel.config));
  tanto_kernel_release(created);
  for (const CoreCoord &core : corerange_to_cores(kernel.cores))
    args_.push_back({created, core, &kernel.args[core.x][core.y], &kernel.common_args});
}

void Build::compile() { check(tanto_program_compile(program_.get())); }

void Build::send_args() {
  std::vector<tanto_arg> list;
  for (SentArgs &sent : args_) {
    std::span own(sent.own->data(), sent.own->size());
    std::span common(sent.common->data(), sent.common->size());
    if (sent.words.size() == own.size() + common.size() &&
        std::equal(own.begin(), own.end(), sent.words.begin()) &&
        std::equal(common.rbegin(), common.rend(), sent.words.rbegin()))
      continue;
    sent.words.assign(own.begin(), own.end());
    sent.words.insert(sent.words.end(), common.begin(), common.end());
    list.assign(sent.words.size(), tanto_arg{});
    for (size_t i = 0; i < list.size(); i++) {
      list[i].integer = sent.words[i];
      if (i >= own.size()) list[i].name = "common";
    }
    tanto_status status =
        tanto_kernel_set_args_core(sent.kernel, sent.core.x, sent.core.y, list.data(), list.size());
    if (status != TANTO_OK) sent.words.clear();
    check(status);
  }
}

// As on a card, a circular buffer knows only the address of the buffer under it.
void Build::lay_pipes_over_buffers() {
  for (auto [pipe, buffer] : overlays_) {
    uint32_t address = buffer->config().globally_allocated_address().value_or(0);
    const Buffer *owner = chip_->owner_of(TANTO_L1, address);
    if (!owner || owner->address() != address)
      throw Unsupported(fmt::format("a circular buffer where no allocated L1 buffer starts, as "
                                    "buffer {} does at {:#x}. Was its buffer deallocated?",
                                    tanto_pipe_index(pipe), address));
    check(tanto_pipe_set_shards(pipe, owner->c_handle()));
  }
}

void Build::launch() {
  // A pipe would keep its buffer's memory after the host had deallocated it.
  auto uncover = [](Build *build) {
    for (const Overlay &overlay : build->overlays_) tanto_pipe_set_shards(overlay.pipe, nullptr);
  };
  std::unique_ptr<Build, decltype(uncover)> at_exit(this);
  tanto_queue *queue = chip_->queue();
  send_args();
  lay_pipes_over_buffers();
  check(tanto_queue_enqueue_program(queue, program_.get(), true, nullptr));
}

} // namespace tanto::metalium

using namespace tanto::metalium;

namespace tt::tt_metal::detail {

void CompileProgram(IDevice *device, Program &program, bool) {
  build_for(device, program).compile();
}

bool ConfigureDeviceWithProgram(IDevice *device, Program &program, bool) {
  return CompileProgram(device, program), true;
}

void WriteRuntimeArgsToDevice(IDevice *device, Program &program, bool) {
  build_for(device, program).send_args();
}

void LaunchProgram(IDevice *device, Program &program, bool, bool) {
  build_for(device, program).launch();
  program.plan().kept_for_launch.clear();
}

void LaunchProgram(IDevice *device, const std::shared_ptr<Program> &program, bool, bool) {
  LaunchProgram(device, *program);
}

void WaitProgramDone(IDevice *device, Program &, bool) {
  check(tanto_queue_finish(device->chip()->queue()));
}

} // namespace tt::tt_metal::detail
