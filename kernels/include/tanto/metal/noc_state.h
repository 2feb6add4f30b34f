// The calls that write only a part of a command buffer, and rely on what it already holds.
#pragma once

namespace _sim {
// How a call counts the request that it sends.
constexpr uint32_t counting(bool counted, bool posted = false) {
  return !counted * COMMAND_UNCOUNTED | posted * COMMAND_POSTED;
}

// A read's state keeps its channel, unless it names one or its buffer is shared.
template <bool use_vc> ALWI uint32_t read_state(uint32_t vc) {
  if (!use_vc && NOC_MODE == DM_DEDICATED_NOC) return SETS_CORE | COMMAND_KEEPS_CHANNEL;
  return SETS_CORE | manner(use_vc ? vc : NOC_UNICAST_WRITE_VC);
}

ALWI void inline_command(uint32_t parts, uint64_t to, uint32_t value, uint32_t byte_enable,
                         uint8_t buffer, uint8_t noc) {
  noc_inline_write_with_state(parts, to, value, byte_enable << to % 32, buffer, noc, 0);
}
} // namespace _sim

ALWI void noc_async_read_set_state(uint64_t from, uint8_t noc = noc_index) {
  _sim::read_command(_sim::read_state<false>(0), from, 0, 0, noc);
}

template <bool counted = true>
ALWI void noc_async_read_with_state(uint32_t from, uint32_t to, uint32_t size,
                                    uint8_t noc = noc_index) {
  using namespace _sim;
  read_command(SENDS | COMMAND_LENGTH | counting(counted), from, to, size, noc);
}

template <bool use_vc = false>
ALWI void noc_async_read_one_packet_set_state(uint64_t from, uint32_t size, uint32_t vc = 0,
                                              uint8_t noc = noc_index) {
  _sim::read_command(_sim::read_state<use_vc>(vc) | _sim::COMMAND_LENGTH, from, 0, size, noc);
}

// Upstream ignores this call's channel.
template <bool counted = true, bool use_vc = false>
ALWI void noc_async_read_one_packet_with_state(uint32_t from, uint32_t to, uint32_t = 0,
                                               uint8_t noc = noc_index) {
  _sim::read_command(_sim::SENDS | _sim::counting(counted), from, to, 0, noc);
}

// The read gets the id that noc_async_read_set_trid gave. On a card, this call's own id only delays
// the read while many with that id are outstanding.
template <bool uncounted = false, bool unchecked = false>
ALWI void noc_async_read_one_packet_with_state_with_trid(uint32_t base, uint32_t offset,
                                                         uint32_t to, uint32_t = 0,
                                                         uint8_t noc = noc_index) {
  noc_async_read_one_packet_with_state<!uncounted>(base + offset, to, 0, noc);
}

template <bool posted = false>
ALWI void noc_async_write_one_packet_set_state(uint64_t to, uint32_t size, uint8_t noc = noc_index,
                                               uint8_t vc = NOC_UNICAST_WRITE_VC) {
  using namespace _sim;
  write_command(SETS_CORE | COMMAND_LENGTH | manner(vc, posted), 0, to, size, noc);
}

template <bool posted = false>
ALWI void noc_async_write_one_packet_with_state(uint32_t from, uint32_t to,
                                                uint8_t noc = noc_index) {
  _sim::write_command(_sim::SENDS | _sim::counting(true, posted), from, to, 0, noc);
}

template <bool posted = false>
ALWI void noc_async_write_one_packet_with_trid_set_state(uint64_t to,
                                                         uint8_t buffer = write_cmd_buf,
                                                         uint8_t noc = noc_index,
                                                         uint8_t vc = NOC_UNICAST_WRITE_VC) {
  _sim::write_command(_sim::SETS_CORE | _sim::manner(vc, posted), 0, to, 0, noc, buffer);
}

template <bool counted = true, bool posted = false>
ALWI void noc_async_write_one_packet_with_trid_with_state(uint32_t from, uint32_t to, uint32_t size,
                                                          uint32_t id,
                                                          uint8_t buffer = write_cmd_buf,
                                                          uint8_t noc = noc_index) {
  using namespace _sim;
  noc_set_transaction_id(id, buffer, noc);
  write_command(SENDS | COMMAND_LENGTH | counting(counted || !is_wormhole, posted), from, to,
                packet(size), noc, buffer);
}

template <bool counted = true, bool posted = false>
ALWI void noc_async_write_one_packet_with_trid(uint32_t from, uint64_t to, uint32_t size,
                                               uint32_t id, uint8_t buffer = write_cmd_buf,
                                               uint8_t noc = noc_index,
                                               uint8_t vc = NOC_UNICAST_WRITE_VC) {
  noc_async_write_one_packet_with_trid_set_state<posted>(to, buffer, noc, vc);
  noc_async_write_one_packet_with_trid_with_state<counted, posted>(from, to, size, id, buffer, noc);
}

template <InlineWriteDst = InlineWriteDst::DEFAULT, bool posted = false, bool flush = true>
ALWI void noc_inline_dw_write(uint64_t to, uint32_t value, uint8_t byte_enable = 0xF,
                              uint8_t noc = noc_index, uint8_t vc = NOC_UNICAST_WRITE_VC,
                              uint32_t = 0) {
  using namespace _sim;
  if (byte_enable == 0xF && is_usual(vc, posted)) return _sim::noc_inline_dw_write(to, value, noc);
  inline_command(WHOLE | COMMAND_VALUE | manner(vc, posted), to, value, byte_enable,
                 write_at_cmd_buf, noc);
}

template <bool posted = false, bool sets_value = false>
ALWI void noc_inline_dw_write_set_state(uint64_t to, uint32_t value = 0, uint8_t byte_enable = 0xF,
                                        uint8_t buffer = write_at_cmd_buf, uint8_t noc = noc_index,
                                        uint8_t vc = NOC_UNICAST_WRITE_VC) {
  using namespace _sim;
  inline_command(SETS_CORE | COMMAND_OFFSET | COMMAND_LENGTH | sets_value * COMMAND_VALUE |
                     manner(vc, posted),
                 to, value, byte_enable, buffer, noc);
}

// `part` is the address's low word or its encoding. A new low word enables all four bytes.
template <bool sets_low = false, bool counted = true, bool posted = false, bool sets_high = false,
          bool sets_value = false, InlineWriteDst target = InlineWriteDst::DEFAULT>
ALWI void noc_inline_dw_write_with_state(uint32_t value, uint32_t part = 0,
                                         uint8_t buffer = write_at_cmd_buf,
                                         uint8_t noc = noc_index) {
  using namespace _sim;
  static_assert(!sets_low || !sets_high, "one call can change only one half of the address");
  constexpr uint32_t low = COMMAND_OFFSET | (target != InlineWriteDst::REG) * COMMAND_LENGTH;
  inline_command(COMMAND_SEND | sets_low * low | sets_high * COMMAND_CORE |
                     sets_value * COMMAND_VALUE | counting(counted || !is_wormhole, posted),
                 sets_high ? get_noc_addr_helper(part, 0) : part, value, 0xF, buffer, noc);
}
