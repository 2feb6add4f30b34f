-- Runs a math kernel alone, on buffers of any tile shape and page size that lie over locals.
local support = require "spec.support"
local tanto = require "tanto"

local engines = {}

local START = "return function(k) local _ENV, A, B, OUT = k.llk, 0, 1, 16; "

-- bfloat16 elements in the order of a tile's faces. `value(row, column)` must be exact in that.
function engines.tile(height, width, value)
  local parts, face_height = {}, math.min(height, 16)
  for top = 0, height - 1, face_height do
    for left = 0, width - 1, 16 do
      for i = 0, face_height * 16 - 1 do
        parts[#parts + 1] = string.pack("<f", value(top + i // 16, left + i % 16)):sub(3)
      end
    end
  end
  return table.concat(parts)
end

-- Likewise, row by row.
function engines.rows(height, width, value)
  local parts = {}
  for i = 0, height * width - 1 do
    parts[i + 1] = string.pack("<f", value(i // width, i % width)):sub(3)
  end
  return table.concat(parts)
end

-- `case.a`, `case.b` and `case.out` each have their bytes, and may have a `format`, a `tile` and
-- `page_bytes`. The kernel is `llk`, a body in Lua, or `metal`, a body in C++ after its `head`. Both
-- find the inputs waited for, and the output reserved. Gives the output's bytes, and the report.
function engines.run(case)
  local rig, calls, place, size = support.rig(), {}, nil, nil
  for i, name in ipairs { "a", "b", "out" } do
    local buffer, index = case[name] or case.a, ({ 0, 1, 16 })[i]
    local tile, bytes = buffer.tile or { 32, 32 }, buffer[1]
    local page_bytes = buffer.page_bytes or tile[1] * tile[2] * 2
    local pages, options =
      #bytes // page_bytes, { index = index, tile = tile, page_bytes = page_bytes }
    local pipe =
      tanto.Pipe(rig.program, rig.grid, "intermed", buffer.format or "bfloat16", pages, 1, options)
    local memory = tanto.Local(rig.device, "uint8", #bytes)
    place, size = { memory = "l1", x = 0, y = 0, address = memory:address() }, #bytes
    pipe:set_local(memory)
    rig.queue:enqueue_write_at(place, bytes)
    local text = i < 3 and "cb_reserve_back(I, N); cb_push_back(I, N); cb_wait_front(I, N);"
      or "cb_reserve_back(I, N);"
    calls[i] = text:gsub("[IN]", { I = index, N = pages })
  end
  local start = table.concat(calls)
  local source = case.llk and START .. start .. case.llk .. " end"
    or ("%s\nvoid kernel_main() { constexpr int A = 0, B = 1, OUT = 16; %s\n%s }"):format(
      case.head or "",
      start,
      case.metal
    )
  local options = { source = source, pack_precise = case.pack_precise }
  local format, path = case.llk and "lua" or "metal", case.llk and "math.lua" or "math.cpp"
  tanto
    .Kernel(rig.program, rig.grid, "math", format, path, nil, case.defines, options)
    :set_args(rig.grid, {})
  local report = rig.run()
  return rig.queue:enqueue_read_at(place, size), report
end

return engines
