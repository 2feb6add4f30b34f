// Bytes between the host and the chip: by buffer, or by address.
#include <tt-metalium/tt_metal.hpp>

#include "bindings/metalium/host/chip.hpp"

using namespace tanto::metalium;

namespace tt::tt_metal {
namespace {

tanto_place place_in(tanto_memory memory, const CoreCoord &core, uint64_t address) {
  return {memory, narrow(core.x), narrow(core.y), narrow(address)};
}

tanto_place in_channel(int channel, uint32_t address) {
  return place_in(TANTO_DRAM, {size_t(channel), 0}, address);
}

tanto_place in_l1(const CoreCoord &core, uint32_t address, CoreType type) {
  require_worker(type);
  return place_in(TANTO_L1, core, address);
}

bool write_at(IDevice *device, tanto_place place, std::span<const std::byte> bytes) {
  check(tanto_queue_enqueue_write_at(device->chip()->queue(), place, bytes.data(), bytes.size(),
                                     true, nullptr));
  return true;
}

bool read_at(IDevice *device, tanto_place place, void *to, size_t bytes) {
  check(tanto_queue_enqueue_read_at(device->chip()->queue(), place, to, bytes, true, nullptr));
  return true;
}

} // namespace

// A buffer that owns its memory goes through its global, so that the sanitizer follows what the
// host moves. Its places are then offsets into that.
tanto_place Buffer::place_of(uint64_t page) const {
  tanto_memory memory = memory_of(type_);
  if (shards_) {
    auto [core, slot] = shards_->locate(page);
    if (global_) return place_in(memory, {}, (core * pages_per_bank() + slot) * page_size_);
    return place_in(memory, shards_->cores()[core], address_ + slot * aligned_page_size());
  }
  if (global_) return place_in(memory, {}, page * page_size_);
  uint32_t bank = page % chip_->map(memory).bank_count;
  return place_in(memory, chip_->logical_core(memory, bank), page_address(bank, page));
}

void Buffer::check_transfer(const BufferRegion &region) const {
  require(is_allocated_, "the buffer has been deallocated");
  require(is_valid_region(region), "{} bytes from offset {} do not fit a buffer of {}", region.size,
          region.offset, size_);
}

// Pages that lie back to back go in one request.
template <typename Byte, typename Part, typename At>
void Buffer::transfer(Byte *host, const BufferRegion &region, Part enqueue_part, At enqueue_at) {
  check_transfer(region);
  tanto_queue *queue = chip_->queue();
  for (uint64_t done = 0; done < region.size;) {
    uint64_t page = (region.offset + done) / page_size_, skip = (region.offset + done) % page_size_;
    tanto_place start = place_of(page);
    start.address += skip;
    uint64_t bytes = global_ && !shards_ ? region.size : page_size_ - skip;
    for (; done + bytes < region.size; bytes += page_size_) {
      tanto_place next = place_of(++page);
      if (next.x != start.x || next.y != start.y || next.address != start.address + bytes) break;
    }
    bytes = std::min(bytes, region.size - done);
    tanto_status status =
        global_ ? enqueue_part(queue, global_, start.address, host + done, bytes, false, nullptr)
                : enqueue_at(queue, start, host + done, bytes, false, nullptr);
    // The requests before it still use the host's array.
    if (status != TANTO_OK) check(tanto_queue_finish(queue));
    check(status);
    done += bytes;
  }
  check(tanto_queue_finish(queue));
}

void Buffer::write(const void *from, const BufferRegion &region) {
  transfer(static_cast<const char *>(from), region, tanto_queue_enqueue_write_part,
           tanto_queue_enqueue_write_at);
}

void Buffer::read(void *to, const BufferRegion &region) {
  transfer(static_cast<char *>(to), region, tanto_queue_enqueue_read_part,
           tanto_queue_enqueue_read_at);
}

void Buffer::read_shard(void *to, uint32_t core_index) {
  check_transfer({0, 0});
  if (!shards_ || core_index >= shards_->num_cores())
    refuse("the buffer has no shard {}", core_index);
  for (uint64_t slot = 0; slot < pages_per_bank(); slot++)
    read_at(device(),
            place_in(memory_of(type_), shards_->cores()[core_index],
                     address_ + slot * aligned_page_size()),
            static_cast<char *>(to) + slot * page_size_, page_size_);
}

namespace detail {

bool WriteToDeviceDRAMChannel(IDevice *device, int channel, uint32_t address,
                              std::span<const uint8_t> bytes) {
  return write_at(device, in_channel(channel, address), as_bytes(bytes));
}

bool WriteToDeviceDRAMChannel(IDevice *device, int channel, uint32_t address,
                              const std::vector<uint32_t> &words) {
  return write_at(device, in_channel(channel, address), as_bytes(std::span(words)));
}

bool ReadFromDeviceDRAMChannel(IDevice *device, int channel, uint32_t address,
                               std::span<uint8_t> bytes) {
  return read_at(device, in_channel(channel, address), bytes.data(), bytes.size());
}

bool ReadFromDeviceDRAMChannel(IDevice *device, int channel, uint32_t address, uint32_t size,
                               std::vector<uint32_t> &words) {
  return read_at(device, in_channel(channel, address), resized(words, size), size);
}

bool WriteToDeviceL1(IDevice *device, const CoreCoord &core, uint32_t address,
                     std::span<const uint8_t> bytes, CoreType type) {
  return write_at(device, in_l1(core, address, type), as_bytes(bytes));
}

bool WriteToDeviceL1(IDevice *device, const CoreCoord &core, uint32_t address,
                     const std::vector<uint32_t> &words, CoreType type) {
  return write_at(device, in_l1(core, address, type), as_bytes(std::span(words)));
}

bool ReadFromDeviceL1(IDevice *device, const CoreCoord &core, uint32_t address,
                      std::span<uint8_t> bytes, CoreType type) {
  return read_at(device, in_l1(core, address, type), bytes.data(), bytes.size());
}

bool ReadFromDeviceL1(IDevice *device, const CoreCoord &core, uint32_t address, uint32_t size,
                      std::vector<uint32_t> &words, CoreType type) {
  return read_at(device, in_l1(core, address, type), resized(words, size), size);
}

} // namespace detail
} // namespace tt::tt_metal
