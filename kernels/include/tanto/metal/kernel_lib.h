// ttnn's helpers, which tilize or untilize whole rows of tiles and choose how.
#pragma once

namespace compute_kernel_lib {

constexpr uint32_t DEST_AUTO_LIMIT = _sim::dst_tiles;
constexpr uint32_t get_dest_limit() { return DEST_AUTO_LIMIT; }

namespace tilize_config {
constexpr uint32_t INVALID_CB = NUM_CIRCULAR_BUFFERS;
enum class InitUninitMode { InitAndUninit, InitOnly, UninitOnly, Neither };
enum class WaitMode { WaitBlock, WaitUpfront, NoWait };
enum class ReconfigureRegisterDatatypeMode {
  NoReconfigure,
  UnpackReconfigure,
  PackReconfigure,
  UnpackAndPackReconfigure
};
// These two change nothing here, where moving data keeps every bit.
enum class Fp32Mode { Fast, Lossless };
enum class RemapMode { Configure, AssumeConfigured };
} // namespace tilize_config
namespace untilize_config = tilize_config;

namespace detail {
using namespace tilize_config;
using Reconfigure = ReconfigureRegisterDatatypeMode;

// Their order varies from commit to commit, so each mode is known by its type.
template <auto... modes> struct Modes {
  static_assert((std::is_enum_v<decltype(modes)> && ...), "a helper's modes must be enumerators");

  template <typename Mode> static constexpr Mode find(Mode mode) {
    ((mode = std::is_same_v<decltype(modes), Mode> ? Mode(modes) : mode), ...);
    return mode;
  }
  static constexpr InitUninitMode life = find(InitUninitMode::InitAndUninit);
  static constexpr WaitMode wait = find(WaitMode::WaitBlock);
  static constexpr Reconfigure formats = find(Reconfigure::UnpackAndPackReconfigure);
  static constexpr bool inits = life <= InitUninitMode::InitOnly;
  static constexpr bool uninits =
      life != InitUninitMode::InitOnly && life != InitUninitMode::Neither;

  static ALWI void reconfigure(uint32_t in, uint32_t out) {
    if (formats != Reconfigure::NoReconfigure && formats != Reconfigure::PackReconfigure)
      reconfig_data_format_srca(in);
    if (formats >= Reconfigure::PackReconfigure) pack_reconfig_data_format(out);
  }
};

// The widest block that fits DST and divides the row.
constexpr uint32_t block_of(uint32_t width) {
  uint32_t block = std::min(width, DEST_AUTO_LIMIT);
  while (width % block != 0) block--;
  return block;
}

template <auto... values>
constexpr bool any_buffer = (std::is_convertible_v<decltype(values), uint32_t> || ...);
} // namespace detail

// The packer untilizes a row that fits DST, and in blocks one of 32-bit or integer data, which the
// unpacker would round on the chip. The unpacker does the other wide ones.
template <uint32_t width, uint32_t in>
constexpr bool untilizes_by_packer = width <= DEST_AUTO_LIMIT ||
                                     (get_dataformat(in) != DataFormat::Float16_b &&
                                      get_dataformat(in) != DataFormat::Bfp8_b);

template <uint32_t width, uint32_t in, uint32_t out, auto...> ALWI void untilize_init() {
  if (untilizes_by_packer<width, in>) pack_untilize_init<detail::block_of(width), width>(in, out);
  else ckernel::untilize_init(in);
}

template <uint32_t width, uint32_t in, uint32_t out> ALWI void untilize_uninit() {
  if (untilizes_by_packer<width, in>) pack_untilize_uninit(out);
  else ckernel::untilize_uninit(in);
}

template <uint32_t width, uint32_t in, uint32_t out, auto... modes>
ALWI void untilize(uint32_t rows) {
  using Modes = detail::Modes<modes...>;
  constexpr uint32_t block = untilizes_by_packer<width, in> ? detail::block_of(width) : width;
  Modes::reconfigure(in, out);
  if (Modes::inits) untilize_init<width, in, out>();
  if (Modes::wait == detail::WaitMode::WaitUpfront) cb_wait_front(in, width * rows);
  for (uint32_t row = 0; row < rows; row++) {
    cb_reserve_back(out, width);
    for (uint32_t i = 0; i < width / block; i++) {
      if (Modes::wait == detail::WaitMode::WaitBlock) cb_wait_front(in, block);
      if (untilizes_by_packer<width, in>) pack_untilize_block<block, width>(in, 1, out, i);
      else untilize_block(in, width, out);
      cb_pop_front(in, block);
    }
    cb_push_back(out, width);
  }
  if (Modes::uninits) untilize_uninit<width, in, out>();
}

// With `pages`, the input's pages are rows of elements, and there are so many in all.
template <uint32_t in, uint32_t out, auto... modes>
ALWI auto tilize(uint32_t width, uint32_t rows, std::optional<uint32_t> pages = {})
    -> std::enable_if_t<!detail::any_buffer<modes...>> {
  using Modes = detail::Modes<modes...>;
  uint32_t left = pages.value_or(width * rows), step = pages ? TILE_HEIGHT : width;
  Modes::reconfigure(in, out);
  if (Modes::inits) tilize_init(in, width, out);
  if (Modes::wait == detail::WaitMode::WaitUpfront) cb_wait_front(in, left);
  for (uint32_t row = 0; row < rows; row++) {
    uint32_t taken = std::min(left, step);
    if (Modes::wait == detail::WaitMode::WaitBlock) cb_wait_front(in, taken);
    cb_reserve_back(out, width);
    tilize_block(in, width, out);
    cb_push_back(out, width);
    cb_pop_front(in, taken);
    left -= taken;
  }
  if (Modes::uninits) tilize_uninit(in, out);
}

// The later form, whose width is a constant too.
template <uint32_t width, uint32_t in, auto out, auto... modes>
ALWI auto tilize(uint32_t rows, std::optional<uint32_t> pages = {})
    -> std::enable_if_t<detail::any_buffer<out>> {
  tilize<in, out, modes...>(width, rows, pages);
}

} // namespace compute_kernel_lib
