// A program as its host has described it, and as it was last built for a chip.
#pragma once

#include <deque>

#include <tt-metalium/host_api.hpp>

#include "bindings/metalium/host/chip.hpp"

namespace tanto::metalium {

using Words = std::vector<uint32_t>;

struct Kernel {
  std::string path;
  std::optional<std::string> source;
  CoreRangeSet cores;
  tanto_kernel_kind kind;
  KernelConfig config;
  // The host's views point into the words, which therefore never move once they are set.
  std::map<CoreCoord, Words> words{};
  Words common_words{};
  std::vector<std::vector<RuntimeArgsData>> args{};
  RuntimeArgsData common_args{};
};

struct Semaphore {
  CoreRangeSet cores;
  uint32_t id, value;
};

struct Plan;

// A plan as a program of the C API.
class Build {
public:
  Build(Plan &plan, std::shared_ptr<Chip> chip);

  const std::shared_ptr<Chip> &chip() const { return chip_; }
  void compile();
  void send_args();
  void launch();

private:
  struct SentArgs {
    tanto_kernel *kernel;
    CoreCoord core;
    const RuntimeArgsData *own, *common;
    Words words{}; // both kinds, as the kernel last got them
  };
  struct Overlay {
    tanto_pipe *pipe;
    CircularBuffer *buffer;
  };

  tanto_grid *grid_of(const CoreRangeSet &cores);
  void add_kernel(const Kernel &kernel);
  void add_pipes(CircularBuffer &buffer, bool over_local);
  void add_semaphore(const Semaphore &semaphore);
  void lay_pipes_over_buffers();

  std::shared_ptr<Chip> chip_;
  Handle<tanto_program, tanto_program_release> program_;
  std::vector<SentArgs> args_;
  std::vector<Overlay> overlays_;
};

struct Plan {
  std::deque<Kernel> kernels;
  std::vector<std::shared_ptr<CircularBuffer>> circular_buffers;
  std::vector<Semaphore> semaphores;
  std::vector<std::shared_ptr<Buffer>> kept_for_launch;
  // Dropped when anything changes but runtime arguments or a circular buffer's address.
  std::optional<Build> build;
};

CoreRangeSet set_of(const Cores &cores);
// The folder that stands for a checkout of tt-metal, or "".
std::string root_folder();

} // namespace tanto::metalium
