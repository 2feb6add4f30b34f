#include "bindings/metalium/host/chip.hpp"

namespace tanto::metalium {
namespace {

// Runs before main, so that a host can still choose otherwise through the C API.
[[gnu::constructor]] void behave_as_metalium_does() {
  tanto_callbacks callbacks{};
  callbacks.print = [](void *, const char *line) {
    std::puts(line);
    std::fflush(stdout);
  };
  callbacks.warning = [](void *, const tanto_error *warning) {
    std::fflush(stdout);
    std::fprintf(stderr, "warning: %s\n", warning->message);
  };
  tanto_set_callbacks(&callbacks);
  // This fails only for a bad variable, which opening a device reports.
  if (!std::getenv("TANTO_COORDINATES")) tanto_configure("coordinates", "translated");
}

std::mutex opening;

std::weak_ptr<Chip> &last_opened() {
  static std::weak_ptr<Chip> chip;
  return chip;
}

} // namespace

void check(tanto_status status) {
  if (status == TANTO_OK) return;
  const tanto_error *error = tanto_last_error();
  throw Error(status, error->message, error->file ? error->file : "", error->line);
}

tanto_range range_of(const CoreRange &range) {
  return {narrow(range.start_coord.x), narrow(range.start_coord.y), narrow(range.end_coord.x),
          narrow(range.end_coord.y)};
}

tanto_memory memory_of(BufferType type) {
  if (type == BufferType::SYSTEM_MEMORY) throw Unsupported("buffers in the host's memory");
  if (type == BufferType::TRACE) throw Unsupported("trace buffers");
  return type == BufferType::DRAM ? TANTO_DRAM : TANTO_L1;
}

Chip::Chip(uint32_t id, size_t l1_small_size) : has_l1_small_(l1_small_size > 0) {
  tanto_device *device = nullptr;
  check(tanto_device_create(tanto_platform_get_default(), id, &device));
  device_.reset(device);
  // Metalium's hosts often give a kernel a fixed address or too short a buffer, which works on a
  // card.
  for (tanto_memory memory : {TANTO_L1, TANTO_DRAM})
    check(tanto_device_set_unowned(device, memory, TANTO_UNOWNED_WARNING));
  tanto_queue *queue = nullptr;
  check(tanto_queue_create(device, 0, &queue));
  queue_.reset(queue);
}

std::shared_ptr<Chip> Chip::any() {
  std::lock_guard lock(opening);
  std::shared_ptr<Chip> chip = last_opened().lock();
  return chip && chip->is_open() ? chip : std::make_shared<Chip>(TANTO_PRIVATE_DEVICE, 0);
}

std::shared_ptr<Chip> Chip::open(size_t l1_small_size) {
  std::lock_guard lock(opening);
  std::shared_ptr<Chip> chip = last_opened().lock();
  require(!chip || !chip->is_open(), "device 0 is already open");
  last_opened() = chip = std::make_shared<Chip>(0, l1_small_size);
  return chip;
}

void Chip::close() {
  if (!is_open()) return;
  queue_.reset();
  tanto_device_close(device()); // which fails only if the host has closed it through the C API
}

void Chip::require_open() const {
  if (!is_open()) throw Error(TANTO_CLOSED, "closed: the device has been closed");
}

CoreCoord Chip::bank_core(tanto_memory memory, uint32_t bank) const {
  uint32_t x = 0, y = 0;
  check(tanto_device_bank_core(device(), memory, bank, &x, &y));
  return {x, y};
}

void Chip::lend_unowned(tanto_memory memory) const {
  check(tanto_device_set_unowned(device(), memory, TANTO_UNOWNED_USABLE));
}

void Chip::add(Buffer *buffer) {
  std::lock_guard lock(mutex_);
  buffers_.insert(buffer);
}

void Chip::remove(Buffer *buffer) {
  std::lock_guard lock(mutex_);
  buffers_.erase(buffer);
}

std::unordered_set<Buffer *> Chip::buffers() {
  std::lock_guard lock(mutex_);
  return buffers_;
}

Buffer *Chip::owner_of(tanto_memory memory, uint64_t address) {
  std::lock_guard lock(mutex_);
  auto found = std::ranges::find_if(buffers_, [&](const Buffer *buffer) {
    return memory_of(buffer->buffer_type()) == memory &&
           address - buffer->address() < buffer->aligned_size_per_bank();
  });
  return found == buffers_.end() ? nullptr : *found;
}

} // namespace tanto::metalium
