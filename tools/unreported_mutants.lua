-- Why `strict` does not report these mutants. A key is the file, the call, and which of the file's
-- calls of that name it is. All are harmless.
local EMPTY = "the pipe's first use, so there is room"
local LAST = "the pipe's last use, so nobody waits for the room"
local OWN = "the kernel drains this pipe itself, and the packer cannot overtake the unpacker"
local IN_PLACE = "the shard is there before the launch"
local FOLLOWED = "the signal follows the data on one route, and the receiver waits for it"

local SET_AGAIN = "the flag's source is only ever set to 1 again"
local ROOMY = "the pipe holds the whole shard"
local HOLDS = "that state holds already, which the translator cannot tell"
local CONFIGURED = "pack_untilize_dest_init, which follows, configures the whole packer"
local NO_OTHER = "the kernel never again uses that unit in its plain mode"

local unreported = {}

unreported.in_source = {
  ["argmax.cpp write_barrier() 2"] = FOLLOWED,
  ["binary.cpp zero.reserve_back() 1"] = EMPTY,
  ["binary.cpp zero.pop_front() 1"] = LAST,
  ["fold.h kept.reserve_back() 1"] = OWN,
  ["matmul.cpp partial.reserve_back() 1"] = OWN,
  ["matmul_dataflow.cpp write_barrier() 1"] = FOLLOWED,
  ["matmul_dataflow.cpp write_barrier() 2"] = SET_AGAIN,
  ["reduce.cpp one.pop_front() 1"] = LAST,
  ["softmax.cpp one.pop_front() 1"] = LAST,
  ["tilize_untilize.cpp tiled.reserve_back() 1"] = OWN,
  ["transpose_shard.cpp shard.pop_front() 1"] = LAST,
  ["transpose_shard.cpp input.wait_front() 1"] = IN_PLACE,
  ["transpose_shard.cpp tiled.reserve_back() 1"] = ROOMY,
}

unreported.in_translation = {
  ["argmax.cpp noc_async_write_barrier() 3"] = FOLLOWED,
  ["binary.cpp cb_wait_front() 1"] = "the reader pushes it before the other, which is waited for",
  ["binary.cpp cb_reserve_back() 2"] = EMPTY,
  ["binary.cpp cb_pop_front() 3"] = LAST,
  ["matmul.cpp cb_reserve_back() 1"] = OWN,
  ["matmul_dataflow.cpp noc_async_write_barrier() 1"] = FOLLOWED,
  ["matmul_dataflow.cpp noc_async_write_barrier() 2"] = SET_AGAIN,
  ["reduce.cpp fill_tile_init() 1"] = "it ran earlier, and has no constants for another init to replace",
  ["reduce.cpp cb_reserve_back() 1"] = OWN,
  ["reduce.cpp reduce_init() 1"] = HOLDS,
  ["reduce.cpp pack_reconfig_data_format() 2"] = HOLDS,
  ["reduce.cpp reduce_uninit() 1"] = HOLDS,
  ["reduce.cpp pack_reconfig_data_format() 3"] = CONFIGURED,
  ["reduce.cpp reduce_uninit() 2"] = CONFIGURED,
  ["reduce.cpp cb_pop_front() 3"] = LAST,
  ["softmax.cpp cb_reserve_back() 1"] = OWN,
  ["softmax.cpp reduce_init() 1"] = HOLDS,
  ["softmax.cpp pack_reconfig_data_format() 2"] = HOLDS,
  ["softmax.cpp reconfig_data_format_srca() 1"] = HOLDS,
  ["softmax.cpp cb_pop_front() 7"] = LAST,
  ["tilize.cpp tilize_uninit() 1"] = NO_OTHER,
  ["tilize_untilize.cpp cb_reserve_back() 1"] = OWN,
  ["transpose_shard.cpp pack_untilize_uninit() 1"] = NO_OTHER,
  ["transpose_shard.cpp cb_pop_front() 1"] = LAST,
  ["transpose_shard.cpp cb_wait_front() 2"] = IN_PLACE,
  ["transpose_shard.cpp cb_reserve_back() 2"] = ROOMY,
  ["untilize.cpp pack_untilize_uninit() 1"] = NO_OTHER,
}

return unreported
