// Recording runtime arguments. A launch sends those that have changed.
#include "bindings/metalium/host/plan.hpp"

using namespace tanto::metalium;

namespace tt::tt_metal {
namespace {

Kernel &kernel_of(const Program &program, KernelHandle handle) {
  std::deque<Kernel> &kernels = program.plan().kernels;
  if (handle >= kernels.size()) refuse("the program has no kernel {}", handle);
  return kernels[handle];
}

// Metalium's table has room for the idle cores below a kernel's last, and its hosts fill that in.
RuntimeArgsData &args_of(Kernel &kernel, const CoreCoord &core) {
  if (core.x >= kernel.args.size() || core.y >= kernel.args[core.x].size())
    refuse("{} takes no arguments for core {}: it runs on {}", kernel.path, core.str(),
           kernel.cores);
  return kernel.args[core.x][core.y];
}

void check_room(const Kernel &kernel, size_t words) {
  require(words <= max_runtime_args, "{} is given {} runtime arguments, but has room for {}",
          kernel.path, words, max_runtime_args);
}

void set_args(Kernel &kernel, const CoreCoord &core, ttsl::Span<const uint32_t> args) {
  RuntimeArgsData &view = args_of(kernel, core);
  if (view.size() == 0) {
    check_room(kernel, args.size() + kernel.common_words.size());
    Words &words = kernel.words[core] = Words(args.size());
    view = {words.data(), words.size()};
  } else if (view.size() != args.size()) {
    refuse("{} has {} runtime arguments on core {}, and their number cannot change to {}",
           kernel.path, view.size(), core.str(), args.size());
  }
  std::ranges::copy(args, view.data());
}

} // namespace

void SetRuntimeArgs(const Program &program, KernelHandle handle, const Cores &cores,
                    ttsl::Span<const uint32_t> args) {
  Kernel &kernel = kernel_of(program, handle);
  if (const auto *core = std::get_if<CoreCoord>(&cores)) return set_args(kernel, *core, args);
  CoreRangeSet set = set_of(cores);
  for (const CoreRange &range : set.ranges())
    for (const CoreCoord &core : range) set_args(kernel, core, args);
}

void SetRuntimeArgs(const Program &program, KernelHandle handle, const Cores &cores,
                    std::initializer_list<uint32_t> args) {
  SetRuntimeArgs(program, handle, cores, std::span(args));
}

void SetRuntimeArgs(const Program &program, KernelHandle handle,
                    const std::vector<CoreCoord> &cores, const std::vector<Words> &args) {
  require(cores.size() == args.size(), "there are {} cores, but {} lists of arguments",
          cores.size(), args.size());
  for (size_t i = 0; i < cores.size(); i++) set_args(kernel_of(program, handle), cores[i], args[i]);
}

void SetCommonRuntimeArgs(const Program &program, KernelHandle handle,
                          ttsl::Span<const uint32_t> args) {
  Kernel &kernel = kernel_of(program, handle);
  require(kernel.common_words.empty(),
          "{} has its common arguments already: change them through GetCommonRuntimeArgs",
          kernel.path);
  check_room(kernel, args.size());
  for (const auto &[core, words] : kernel.words) check_room(kernel, args.size() + words.size());
  kernel.common_words.assign(args.begin(), args.end());
  kernel.common_args = {kernel.common_words.data(), args.size()};
}

void SetCommonRuntimeArgs(const Program &program, KernelHandle handle,
                          std::initializer_list<uint32_t> args) {
  SetCommonRuntimeArgs(program, handle, std::span(args));
}

RuntimeArgsData &GetRuntimeArgs(const Program &program, KernelHandle handle,
                                const CoreCoord &core) {
  return args_of(kernel_of(program, handle), core);
}

std::vector<std::vector<RuntimeArgsData>> &GetRuntimeArgs(const Program &program,
                                                          KernelHandle handle) {
  return kernel_of(program, handle).args;
}

RuntimeArgsData &GetCommonRuntimeArgs(const Program &program, KernelHandle handle) {
  return kernel_of(program, handle).common_args;
}

} // namespace tt::tt_metal
