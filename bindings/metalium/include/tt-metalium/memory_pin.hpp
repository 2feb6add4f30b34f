#pragma once

#include <tanto_metalium/common.hpp>

namespace tt::tt_metal {

// Keeps borrowed memory alive. Each copy holds one reference to it.
class MemoryPin {
public:
  MemoryPin() = default;
  MemoryPin(std::function<void()> retain, std::function<void()> release)
      : retain_(std::move(retain)), release_(std::move(release)) {
    if (retain_) retain_();
  }
  MemoryPin(std::shared_ptr<void> owner) : release_([kept = std::move(owner)] {}) {}
  MemoryPin(const MemoryPin &other) : MemoryPin(other.retain_, other.release_) {}
  MemoryPin(MemoryPin &&other) noexcept { swap(other); }
  MemoryPin &operator=(MemoryPin other) noexcept { return swap(other), *this; }
  ~MemoryPin() {
    if (release_) release_();
  }

  bool operator==(std::nullptr_t) const { return !retain_ && !release_; }

private:
  void swap(MemoryPin &other) noexcept {
    retain_.swap(other.retain_);
    release_.swap(other.release_);
  }

  std::function<void()> retain_, release_;
};

} // namespace tt::tt_metal
