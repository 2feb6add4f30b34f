-- Why `strict` does not report these mutants. A key is "FILE CALL() N CHANGE", for the file's Nth
-- call of that name, or "CALL() CHANGE", for all such calls. A deletion has no CHANGE.
local EMPTY = "the pipe's first use, so there is room"
local LAST = "the pipe's last use, so nobody waits for the room"
local OWN = "the kernel drains this pipe itself, and the packer cannot overtake the unpacker"
local EARLIER = "it is pushed before another pipe, which is waited for"
local FREED = "it is popped before another pipe, which is reserved"
local WAITED = "the kernel has waited for that frame before"
local STAGED_ONCE = "the caller's barrier comes before the stage is used again"
local PROGRESS = "nothing waits for it: it only tells step_limit of progress"
local IN_PLACE = "the shard is there before the launch"
local FOLLOWED = "the signal follows the data on one route, and the receiver waits for it"

local SET_AGAIN = "the flag's source is only ever set to 1 again"
local ROOMY = "the pipe holds the whole shard"
local HOLDS = "that state holds already, which the translator cannot tell"
local CONFIGURED = "pack_untilize_dest_init, which follows, configures the whole packer"
local NO_OTHER = "the kernel never again uses that unit in its plain mode"

local CLOSED = "a translation ends with a full barrier, and nothing needs the request sooner"
local FALLBACK = "a helper's path for scalers and slots that the kernel never has"

local in_source = {
  ["one.pop_front()"] = LAST,
  ["zero.pop_front()"] = LAST,
  ["argmax.cpp searched.set() 1"] = PROGRESS,
  ["argmax.cpp write_barrier() 2"] = FOLLOWED,
  ["attention.cpp to.reserve_back() 1"] = OWN,
  ["attention.cpp decay.reserve_back() 1"] = OWN,
  ["attention.cpp scores.reserve_back() 1"] = OWN,
  ["attention.cpp from.wait_front() 1"] = EARLIER,
  ["attention.cpp q_tiles.wait_front() 1"] = EARLIER,
  ["attention.cpp peak.wait_front() 1"] = EARLIER,
  ["attention.cpp peak.wait_front() 3"] = WAITED,
  ["attention.cpp decay.wait_front() 1"] = EARLIER,
  ["attention.cpp edge_tiles.pop_front() 1"] = LAST,
  ["norm.cpp last_columns.wait_front() 1"] = EARLIER,
  ["norm.cpp last_columns.pop_front() 1"] = LAST,
  ["matmul.cpp tiles.reserve_back() 1"] = OWN,
  ["matmul_dataflow.cpp bias_tiles.reserve_back() 1"] = "the last round's result has come, so there is room",
  ["read_attention.cpp edge_tiles.reserve_back() 1"] = EMPTY,
  ["read_norm.cpp last_columns.reserve_back() 1"] = EMPTY,
  ["read_rope.cpp input.reserve_back() 1"] = FREED,
  ["read_rope.cpp partners.reserve_back() 1"] = FREED,
  ["read_rope.cpp cosines.reserve_back() 1"] = FREED,
  ["rope.cpp input.wait_front() 1"] = EARLIER,
  ["rope.cpp partners.wait_front() 1"] = EARLIER,
  ["rope.cpp cosines.wait_front() 1"] = EARLIER,
  ["spread.h zero.reserve_back() 1"] = EMPTY,
  ["swap.cpp tiled.reserve_back() 1"] = OWN,
  ["write_strided.h write_barrier() 1"] = STAGED_ONCE,
  ["write_strided.h write_barrier() 2"] = STAGED_ONCE,
  ["carries.cpp integers.reserve_back() 1"] = OWN,
  ["carries.cpp floats.reserve_back() 1"] = OWN,
  ["carries.cpp integers.wait_front() 1"] = EARLIER,
  ["fold.h kept.reserve_back() 1"] = OWN,
  ["matmul.cpp partial.reserve_back() 1"] = OWN,
  ["matmul_dataflow.cpp write_barrier() 1"] = FOLLOWED,
  ["matmul_dataflow.cpp write_barrier() 2"] = SET_AGAIN,
  ["tilize_untilize.cpp tiled.reserve_back() 1"] = OWN,
  ["transpose_shard.cpp shard.pop_front() 1"] = LAST,
  ["transpose_shard.cpp input.wait_front() 1"] = IN_PLACE,
  ["transpose_shard.cpp tiled.reserve_back() 1"] = ROOMY,
}

local OVERTAKEN =
  "another pipe orders the data, but this one's push and pop can overtake each other"
local only_scheduled = {
  ["combine.cpp c_tiles.wait_front() 1"] = OVERTAKEN,
  ["read_rope.cpp sines.reserve_back() 1"] = OVERTAKEN,
  ["rope.cpp sines.wait_front() 1"] = OVERTAKEN,
}

local in_translation = {
  ["noc_async_full_barrier()"] = "the kernel has waited for all that it started",
  ["noc_async_atomic_barrier()"] = CLOSED,
  ["noc_async_write_barrier() flush"] = CLOSED,
  ["noc_async_write() channel"] = "a barrier comes before anything that depends on the write",
  ["noc_semaphore_inc() channel"] = "no write is in flight that the signal would vouch for",
  ["noc_semaphore_inc() posted"] = "nothing waits for its acknowledgement",
  ["argmax.cpp noc_semaphore_set() 1"] = PROGRESS,
  ["argmax.cpp noc_async_write() 2 posted"] = FOLLOWED,
  ["argmax.cpp noc_async_write_barrier() 3 id"] = FOLLOWED,
  ["argmax.cpp noc_async_write_barrier() 3 posted"] = FOLLOWED,
  ["argmax.cpp noc_async_write_barrier() 4"] = CLOSED,
  ["argmax.cpp noc_async_write_barrier() 4 id"] = CLOSED,
  ["argmax.cpp noc_async_write_barrier() 4 posted"] = CLOSED,
  ["argmax.cpp noc_async_write_barrier() 3"] = FOLLOWED,
  ["combine.cpp cb_wait_front() 1"] = EARLIER,
  ["combine.cpp cb_reserve_back() 2"] = EMPTY,
  ["combine.cpp cb_pop_front() 3"] = LAST,
  ["matmul.cpp cb_reserve_back() 1"] = OWN,
  ["matmul.cpp add_binary_tile_init() 2"] = HOLDS,
  ["matmul_dataflow.cpp noc_async_write_multicast() 1 linked"] = "a multicast to the same cores is next",
  ["matmul_dataflow.cpp noc_async_write_barrier() 1"] = FOLLOWED,
  ["matmul_dataflow.cpp noc_async_write_barrier() 1 id"] = FOLLOWED,
  ["matmul_dataflow.cpp noc_async_write_barrier() 1 posted"] = FOLLOWED,
  ["matmul_dataflow.cpp noc_async_write_barrier() 2 id"] = SET_AGAIN,
  ["matmul_dataflow.cpp noc_async_write_barrier() 2 posted"] = SET_AGAIN,
  ["matmul_dataflow.cpp noc_async_write_barrier() 2"] = SET_AGAIN,
  ["reduce.cpp fill_tile_init() 1"] = "it ran earlier, and has no constants for another init to replace",
  ["reduce.cpp cb_reserve_back() 1"] = OWN,
  ["reduce.cpp pack_reconfig_data_format() 2"] = HOLDS,
  ["reduce.cpp reduce_uninit() 1"] = HOLDS,
  ["reduce.cpp pack_reconfig_data_format() 3"] = CONFIGURED,
  ["reduce.cpp reduce_uninit() 2"] = CONFIGURED,
  ["softmax.cpp cb_reserve_back() 1"] = OWN,
  ["softmax.cpp exp_tile_init() 2"] = HOLDS,
  ["softmax.cpp pack_reconfig_data_format() 2"] = HOLDS,
  ["softmax.cpp reconfig_data_format_srca() 1"] = HOLDS,
  ["tilize.cpp tilize_uninit() 1"] = NO_OTHER,
  ["tilize_untilize.cpp cb_reserve_back() 1"] = OWN,
  ["transpose_shard.cpp pack_untilize_uninit() 1"] = NO_OTHER,
  ["transpose_shard.cpp cb_pop_front() 1"] = LAST,
  ["transpose_shard.cpp cb_wait_front() 2"] = IN_PLACE,
  ["transpose_shard.cpp cb_reserve_back() 2"] = ROOMY,
  ["untilize.cpp pack_untilize_uninit() 1"] = NO_OTHER,
}

for _, file in ipairs { "argmax", "write_reduced" } do
  for _, change in ipairs { "", " id", " posted" } do
    in_translation[("%s.cpp noc_async_write_barrier() 1%s"):format(file, change)] = STAGED_ONCE
  end
end

local never_run = {
  ["matmul.cpp fill_tile_init() 3"] = "a product with no terms has another translation",
}
for _, file in ipairs { "combine", "matmul", "softmax", "unary" } do
  never_run[file .. ".cpp fill_tile_init() 1"] = FALLBACK
end
-- stylua: ignore
for _, init in ipairs {
  "transpose_wh_dest_init_short", "abs_tile_init", "copy_tile_init", "binop_with_scalar_tile_init",
  "add_binary_tile_init", "binary_max_tile_init", "reduce_init",
} do
  never_run[("reduce.cpp %s() 1"):format(init)] = FALLBACK
  never_run[("softmax.cpp %s() 1"):format(init)] = FALLBACK
end

return {
  in_source = { harmless = in_source, scheduled = only_scheduled },
  in_translation = { harmless = in_translation, dead = never_run },
}
