-- Rigs for Metal kernels.
local support = require "spec.support"
local tanto = require "tanto"

local metal = {}

-- As support.rig. `rig.metal(kind, source, given)` adds Metal text as "KIND.cpp", where `given` has
-- `path`, `args`, `params`, `defines`, `fp32_dst` and `include_folders`.
function metal.rig(cores)
  local rig = support.rig(cores)
  function rig.metal(kind, source, given)
    given = given or {}
    local options =
      { source = source, fp32_dst = given.fp32_dst, include_folders = given.include_folders }
    local path = given.path or kind .. ".cpp"
    local kernel =
      tanto.Kernel(rig.program, rig.grid, kind, "metal", path, given.params, given.defines, options)
    if given.args then
      kernel:set_args(rig.grid, given.args)
    end
    return kernel
  end
  function rig.buffer(index, format, tiles)
    local kind = index < 2 and "input" or "output"
    return tanto.Pipe(rig.program, rig.grid, kind, format, tiles, 1, { index = index })
  end
  return rig
end

-- Runs one reader, whose text is the body of kernel_main from line 2 on.
function metal.run_body(body, given)
  local rig = metal.rig(given and given.cores)
  rig.buffer(0, "bfloat16", 2)
  rig.metal("reader", "void kernel_main() {\n" .. body .. "\n}", given)
  return rig.run()
end

-- For each of two buffers, the arguments are a tensor's address and its number of tiles.
local READER = [[
void kernel_main() {
  constexpr auto placement = TensorAccessorArgs<0>();
  for (uint32_t tile = 0; tile < 64; tile++)
    for (uint32_t cb = 0; cb < 2; cb++) {
      if (tile >= get_arg_val<uint32_t>(2 * cb + 1)) continue;
      auto tensor = TensorAccessor(placement, get_arg_val<uint32_t>(2 * cb), get_tile_size(cb));
      cb_reserve_back(cb, 1);
      noc_async_read_page(tile, tensor, get_write_ptr(cb));
      noc_async_read_barrier();
      cb_push_back(cb, 1);
    }
}]]
local WRITER = [[
void kernel_main() {
  constexpr uint32_t cb = get_compile_time_arg_val(0);
  auto tensor = TensorAccessor(TensorAccessorArgs<1>(), get_arg_val<uint32_t>(0), get_tile_size(cb));
  for (uint32_t tile = 0; tile < get_arg_val<uint32_t>(1); tile++) {
    cb_wait_front(cb, 1);
    noc_async_write_page(tile, tensor, get_read_ptr(cb));
    noc_async_write_barrier();
    cb_pop_front(cb, 1);
  }
}]]

-- A math kernel between a reader, which fills buffers 0 and 1, and a writer, which drains buffer
-- `given.out` (16). Returns run(a, b, tiles_out, args): the pages are strings, in and out.
-- A warning fails the run.
function metal.pipeline(source, given)
  given = given or {}
  local rig, format, out = metal.rig(), given.format or "bfloat16", given.out or 16
  local tile_bytes = format == "bfloat16" and 2048 or 4096
  for _, index in ipairs { 0, 1, out } do
    rig.buffer(index, format, given.tiles or 24)
  end
  local reader = rig.metal("reader", READER, { params = { 2 } })
  local writer = rig.metal("writer", WRITER, { params = { out, 2 } })
  local math_kernel = rig.metal("math", source, given)
  local function global(bytes)
    return rig.global(format, math.max(#bytes // tile_bytes, 1) * 1024, #bytes > 0 and bytes or nil)
  end
  return function(a, b, tiles_out, args)
    local ga <close> = global(a)
    local gb <close> = global(b)
    local result <close> = global(("\0"):rep(tiles_out * tile_bytes))
    reader:set_args(rig.grid, { ga:address(), #a // tile_bytes, gb:address(), #b // tile_bytes })
    writer:set_args(rig.grid, { result:address(), tiles_out })
    math_kernel:set_args(rig.grid, args or {})
    local warning = rig.run().warnings[1]
    assert(not warning, warning and warning.message)
    return rig.queue:enqueue_read(result)
  end
end

-- So many tiles of bfloat16, each element `value(i)`, which must be exact in it.
function metal.tiles(count, value)
  local parts = {}
  for i = 0, count * 1024 - 1 do
    parts[i + 1] = string.pack("<f", value(i)):sub(3)
  end
  return table.concat(parts)
end

-- Element `i` of such a string, from 0.
function metal.element(bytes, i)
  return (string.unpack("<f", "\0\0" .. bytes:sub(2 * i + 1, 2 * i + 2)))
end

return metal
