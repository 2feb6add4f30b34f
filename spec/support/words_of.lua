local metal = require "spec.support.metal"

-- Runs a Metal reader, whose `source` has BEGIN and END around the body of kernel_main. The body
-- stores words in `out[i]`, and the first `count` of them are returned.
return function(count, source, given, prepare)
  local rig = metal.rig(given and given.cores)
  local result = rig.global("uint32", 1024, ("\0"):rep(4096))
  rig.buffer(0, "uint32", 1)
  given = given or {}
  given.defines = { BYTES = 4 * count }
  given.args = prepare and prepare(rig) or given.args or {}
  table.insert(given.args, 1, result:address())
  rig.metal("reader", (source
    :gsub(
      "BEGIN",
      [[void kernel_main() {
    auto *out = reinterpret_cast<volatile tt_l1_ptr uint32_t *>(get_write_ptr(0));]]
    )
    :gsub(
      "END",
      [[
    if (get_absolute_logical_x() != 0) return;
    noc_async_write(get_write_ptr(0), get_noc_addr_from_bank_id<true>(0, get_arg_val<uint32_t>(0)), BYTES);
    noc_async_write_barrier();
  }]]
    )), given)
  rig.run()
  local words = { string.unpack(("<I4"):rep(count), rig.queue:enqueue_read(result)) }
  words[count + 1] = nil
  return words
end
