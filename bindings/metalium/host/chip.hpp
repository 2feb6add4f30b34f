// An open device of the C API, shared by the Metalium objects that live on it.
#pragma once

#include <mutex>

#include <tt-metalium/buffer.hpp>
#include <tt-metalium/mesh_coord.hpp>

namespace tanto::metalium {

using namespace tt::tt_metal;

// Throws the calling thread's last error, unless the status is TANTO_OK.
void check(tanto_status status);

template <typename... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> complaint, Args &&...args) {
  throw Error(TANTO_BAD_ARGUMENT,
              "bad_argument: " + fmt::format(complaint, std::forward<Args>(args)...));
}

template <typename... Args>
void require(bool condition, fmt::format_string<Args...> complaint, Args &&...args) {
  if (!condition) refuse(complaint, std::forward<Args>(args)...);
}

inline void require_worker(tt::CoreType type) {
  if (type != tt::CoreType::WORKER && type != tt::CoreType::TENSIX)
    throw Unsupported("Ethernet cores, or any other cores than workers and DRAM");
}

inline void require_only_chip(const distributed::MeshCoordinate &coord) {
  require(std::ranges::all_of(coord.coords(), std::logical_not()),
          "a mesh of one chip has no device at {}", coord);
}

template <auto release> struct Releaser {
  void operator()(auto *handle) const { release(handle); }
};
template <typename T, auto release> using Handle = std::unique_ptr<T, Releaser<release>>;

// A coordinate too large for the C API stays too large for any chip.
inline uint32_t narrow(size_t coordinate) { return std::min<size_t>(coordinate, UINT32_MAX); }
tanto_range range_of(const CoreRange &range);
tanto_memory memory_of(BufferType type);

class Chip {
public:
  Chip(uint32_t id, size_t l1_small_size);
  ~Chip() { close(); }
  // The open chip, or else a private one that only answers queries.
  static std::shared_ptr<Chip> any();
  static std::shared_ptr<Chip> open(size_t l1_small_size);

  bool is_open() const { return queue_ != nullptr; }
  void require_open() const;
  void close();
  tanto_device *device() const { return device_.get(); }
  tanto_queue *queue() const { return require_open(), queue_.get(); }

  tt::ARCH arch() const { return tt::arch_from_str(tanto_device_arch(device())); }
  const tanto_chip &facts() const { return *tanto_device_chip(device()); }
  const tanto_memory_map &map(tanto_memory memory) const {
    return memory == TANTO_DRAM ? facts().dram : facts().l1;
  }
  CoreCoord bank_core(tanto_memory memory, uint32_t bank) const;
  // A host calls DRAM's bank x the core (x,0).
  CoreCoord logical_core(tanto_memory memory, uint32_t bank) const {
    return memory == TANTO_DRAM ? CoreCoord(bank, 0) : bank_core(memory, bank);
  }
  bool has_l1_small() const { return has_l1_small_; }
  void lend_unowned(tanto_memory memory) const;

  // The buffers that own memory.
  void add(Buffer *buffer);
  void remove(Buffer *buffer);
  std::unordered_set<Buffer *> buffers();
  Buffer *owner_of(tanto_memory memory, uint64_t address);

private:
  Handle<tanto_device, tanto_device_release> device_;
  Handle<tanto_queue, tanto_queue_release> queue_;
  bool has_l1_small_;
  std::mutex mutex_;
  std::unordered_set<Buffer *> buffers_;
};

} // namespace tanto::metalium
