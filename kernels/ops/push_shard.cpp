// The pipe lies over this core's shard, so there is nothing to read.
void kernel(pipe<IN> input, uint32 shard_tiles) {
  input.set_frame(shard_tiles);
  input.push_back();
}
