-- Why `strict` does not report these mutants. A key is the file, the call, and which of the file's
-- calls of that name it is. Those that `survived` are harmless; those that are `wrong` are not.
local EMPTY = "the pipe's first use, so there is room"
local LAST = "the pipe's last use, so nobody waits for the room"
local OWN = "the kernel drains this pipe itself, and the packer cannot overtake the unpacker"
local IN_PLACE = "the shard is there before the launch"
local FOLLOWED = "the signal follows the data on one route, and the receiver waits for it"

local survived = {
  ["argmax.cpp write_barrier() 2"] = FOLLOWED,
  ["binary.cpp zero.reserve_back() 1"] = EMPTY,
  ["binary.cpp zero.pop_front() 1"] = LAST,
  ["fold.h kept.reserve_back() 1"] = OWN,
  ["matmul.cpp partial.reserve_back() 1"] = OWN,
  ["matmul_dataflow.cpp write_barrier() 1"] = FOLLOWED,
  ["matmul_dataflow.cpp write_barrier() 2"] = "the flag's source is only ever set to 1 again",
  ["matmul_dataflow.cpp write_barrier() 4"] = "every write already has a barrier after it",
  ["push_shard.cpp input.reserve_back() 1"] = EMPTY,
  ["read_operands.cpp input.reserve_back() 1"] = EMPTY,
  ["reduce.cpp one.pop_front() 1"] = LAST,
  ["softmax.cpp one.pop_front() 1"] = LAST,
  ["tilize_untilize.cpp tiled.reserve_back() 1"] = OWN,
  ["transpose_shard.cpp shard.pop_front() 1"] = LAST,
  ["transpose_shard.cpp input.wait_front() 1"] = IN_PLACE,
  ["transpose_shard.cpp tiled.reserve_back() 1"] = "the pipe holds the whole shard",
}

local wrong = {
  ["transpose_shard.cpp input.pop_front() 1"] = "a legal kernel, which uses one frame many times",
}

local unreported = {}

function unreported.in_source(label, verdict)
  return verdict == "survived" and survived[label] or verdict == "wrong" and wrong[label]
end

function unreported.in_translation(label, verdict)
  return nil
end

return unreported
