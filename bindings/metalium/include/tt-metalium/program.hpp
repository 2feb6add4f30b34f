#pragma once

#include <tt-metalium/circular_buffer.hpp>
#include <tt-metalium/kernel_types.hpp>

namespace tanto::metalium {
struct Plan;
}

namespace tt::tt_metal {

using ProgramId = std::uint64_t;

// It belongs to no device until it is launched.
class Program {
public:
  Program();
  Program(Program &&) noexcept;
  Program &operator=(Program &&) noexcept;
  ~Program();

  void set_runtime_id(ProgramId id) { id_ = id; }
  ProgramId get_runtime_id() const { return id_; }
  std::vector<std::shared_ptr<CircularBuffer>> circular_buffers() const;

  // Not in Metalium.
  tanto::metalium::Plan &plan() const;

private:
  std::unique_ptr<tanto::metalium::Plan> plan_;
  ProgramId id_ = 0;
};

} // namespace tt::tt_metal
