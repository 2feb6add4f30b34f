-- Runs in a kernel's state: k.llk, Metal's primitives. Template arguments come first.
---@type tanto.Natives
local natives = ...

-- stylua: ignore
local llk = {
  EltwiseBinaryType = { ELWMUL = 0, ELWADD = 2, ELWSUB = 3 },
  BroadcastType = { NONE = 0, COL = 1, ROW = 2, SCALAR = 3 },
  PoolType = { SUM = 0, AVG = 1, MAX = 2 },
  ReduceDim = { REDUCE_ROW = 0, REDUCE_COL = 1, REDUCE_SCALAR = 2 },
  EltwiseBinaryReuseDestType = { DEST_TO_SRCA = 1, DEST_TO_SRCB = 2 },
  DataFormat = {},
  noc_index = natives.noc(),
  load = natives.load_l1,
  store = natives.store_l1,
  get_tile_size = natives.tile_bytes,
}

for _, format in ipairs(natives.formats()) do
  llk.DataFormat[format.metal_name] = format.metal_number
end

local function primitive(name)
  return (natives.method("metal", name))
end

local function field(value, what, bits)
  if math.type(value) ~= "integer" or value >> bits ~= 0 then
    local why = "%s must be an integer from 0 to %d, not %s"
    natives.fail("bad_argument", why:format(what, (1 << bits) - 1, value))
  end
  return value
end

local function noc_address(x, y, address)
  return field(y, "y", 6) << 42 | field(x, "x", 6) << 36 | field(address, "the address", 32)
end

---Takes (x, y, address), (page, global[, offset]), or an address on this core.
function llk.get_noc_addr(first, second, third)
  if type(second) == "userdata" then
    return noc_address(natives.page(second, first)) + field(third or 0, "the offset", 32)
  elseif second == nil then
    local x, y = natives.physical(natives.core())
    return noc_address(x, y, first)
  end
  return noc_address(first, second, third)
end

function llk.get_noc_multicast_addr(x_start, y_start, x_end, y_end, address)
  return noc_address(x_start, y_start, 0) << 12 | noc_address(x_end, y_end, address)
end

function llk.noc_async_read_page(page, global, to)
  local x, y, address, bytes = natives.page(global, page)
  llk.noc_async_read(noc_address(x, y, address), to, bytes)
end

function llk.noc_async_write_page(page, global, from)
  local x, y, address, bytes = natives.page(global, page)
  llk.noc_async_write(from, noc_address(x, y, address), bytes)
end
llk.noc_async_read_tile, llk.noc_async_write_tile =
  llk.noc_async_read_page, llk.noc_async_write_page

---Adds to a primitive the shorter form that `lengthen` takes `count` arguments of.
local function overload(name, count, lengthen)
  llk[name] = function(...)
    local call = primitive(name) --[[@as function]]
    if select("#", ...) == count then
      return call(lengthen(...))
    end
    return call(...)
  end
end

overload("compute_kernel_hw_startup", 2, function(from, to)
  return from, from, to
end)
overload("pack_untilize_init", 3, function(width, from, to)
  return width, width, from, to
end)
overload("pack_untilize_dest_init", 2, function(width, to)
  return width, width, to
end)
overload("pack_untilize_dest", 3, function(width, to, height)
  return width, width, to, height, 0, 0, 32, 32
end)
overload("pack_untilize_block", 4, function(width, from, height, to)
  return width, width, from, height, to, 0
end)

return setmetatable(llk, {
  __index = function(_, name)
    local call = primitive(name) or natives.refuse_name("k.llk", name, natives.names "metal", llk)
    llk[name] = call
    return call
  end,
})
