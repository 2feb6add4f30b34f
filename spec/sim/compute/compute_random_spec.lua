-- Random calls of the compute primitives end in a result or a located error, and write nothing
-- outside their buffers. Under a sanitizer build, this looks for the simulator's own mistakes.
local compute = require "spec.support.compute"
local support = require "spec.support"
local tanto = require "tanto"

local ROUNDS = tonumber(os.getenv "TANTO_ROUNDS") or 200
local FORMATS = { "bfloat8_b", "bfloat4_b", "float16", "int8", table.unpack(support.plain_formats) }
local BITS = { bfloat8_b = 8, bfloat4_b = 4, bfloat16 = 16 }
local EXTREMES = { 3, 4, 5, 8, 15, 16, 31, 32, 33, 64, 0x10000, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF }
local INDICES = { 0, 1, 16, 24 }
local BUFFERS = { a = true, b = true, ["in"] = true, out = true, scaler = true, cb = true }
local USUAL = { rows = { 1, 17, 32 }, columns = { 1, 17, 32 }, faces = { 1, 2, 4 } }
USUAL.face_rows, USUAL.row = { 1, 9, 16 }, { 0, 5, 31 }
-- What must come first, besides a call's init.
local UNPACKS = {
  reduce_tile_math = { "tilizeA_B_reduce_init", "unpack_tilizeA_B_block" },
  matmul_tiles_math = { "llk_unpack_AB_matmul" },
}
local GUARD = ("\x5A"):rep(4096)

local state = tonumber(os.getenv "TANTO_SEED") or 11
local function pick(list)
  state = state * 6364136223846793005 + 1442695040888963407
  return list[(state >> 33) % #list + 1]
end

local described = {}

-- `chosen` keeps each parameter's value, so that a call mostly agrees with its init.
local function call(name, chosen)
  local values = {}
  for i, parameter in ipairs(described[name].parameters) do
    local key = parameter.name
    chosen[key] = chosen[key] or pick(BUFFERS[key] and INDICES or USUAL[key] or { 0, 1, 1, 2 })
    local is_wild = pick(EXTREMES) == EXTREMES[1] and pick { true, false }
    values[i] = is_wild and pick(EXTREMES) or chosen[key]
  end
  return ("%s(%s)"):format(name, table.concat(values, ", "))
end

local function add_calls(lines, description)
  local chosen, inits = {}, description.init_sequence
  local before = UNPACKS[description.name] or { pick { inits[#inits] or false, false } or nil }
  for _, name in ipairs(before) do
    lines[#lines + 1] = call(name, chosen)
  end
  lines[#lines + 1] = call(description.name, chosen)
end

-- A buffer over a local, with a guard behind it. Gives the guard's place.
local noise = compute.noise(5 * 4096, 9)
local function add_buffer(rig, index, format, lines)
  local tile = pick { { 32, 32 }, { 32, 32 }, { pick { 1, 2, 8, 16, 32 }, pick { 16, 32 } } }
  local elements, is_block = tile[1] * tile[2], format:find "_b$"
  local size = elements * (BITS[format] or tonumber(format:match "%d+")) // 8
    + (is_block and (elements + 255) // 256 * 16 or 0)
  local page_bytes = pick { size, size, 2 * size, is_block and size or pick { 4, 36, 1028 } }
  local pages = math.max(1, pick { 1, 2, 4, 4 } * size // page_bytes)
  local options = { index = index, tile = tile, page_bytes = page_bytes }
  local memory = tanto.Local(rig.device, "uint8", pages * page_bytes + #GUARD)
  tanto.Pipe(rig.program, rig.grid, "intermed", format, pages, 1, options):set_local(memory)
  local function place(offset)
    return { memory = "l1", x = 0, y = 0, address = memory:address() + offset }
  end
  rig.queue:enqueue_write_at(place(0), noise:sub(1, pages * page_bytes // pick { 1, 1, 3 }))
  rig.queue:enqueue_write_at(place(pages * page_bytes), GUARD)
  local text = "cb_reserve_back(I, N)" .. (index < 16 and " cb_push_back(I, N)" or "")
  lines[#lines + 1] = text:gsub("[IN]", { I = index, N = pages })
  return { memory = memory, place = place(pages * page_bytes) }
end

local function survives(sfpu, others, may_overrun)
  local rig, lines, guards, format = support.rig(), { "acquire_dst()" }, {}, pick(FORMATS)
  for i, index in ipairs(INDICES) do
    guards[i] = add_buffer(rig, index, pick { format, format, pick(FORMATS) }, lines)
  end
  for _ = 1, 5 do
    add_calls(lines, pick(pick { sfpu, others, others, others }))
  end
  local source = "return function(k) local _ENV = k.llk\n" .. table.concat(lines, "\n") .. " end"
  local options = { source = source, stateful = true, fidelity = pick { "lofi", "hifi3", "hifi4" } }
  options.fp32_dst, options.full_sync = pick { true, false }, pick { true, false }
  tanto
    .Kernel(rig.program, rig.grid, "math", "lua", "math.lua", nil, nil, options)
    :set_args(rig.grid, {})
  local ran, failure = pcall(rig.run)
  assert(ran or failure.kernel == "math" and failure.code ~= "assertion", tostring(failure))
  for _, guard in ipairs(guards) do
    local _ <close> = guard.memory
    assert(may_overrun or rig.queue:enqueue_read_at(guard.place, #GUARD) == GUARD, source)
  end
  return ran
end

describe("the compute primitives", function()
  it("survive any arguments in any order, on any buffers", function()
    local sfpu, others = {}, {}
    for _, name in ipairs(tanto.llk.names()) do
      local description = tanto.llk.describe(name)
      described[name] = description
      if table.concat(description.kinds) == "math" then
        local is_sfpu = description.init_sequence[2] == "init_sfpu"
        table.insert(is_sfpu and sfpu or others, description)
      end
    end
    local allow = "dst_protocol,missing_init,format_mismatch,uninitialized,misaligned,dst_overflow"
    local finished = 0
    for round, check in ipairs { "basic", "pedantic", "basic", "pedantic" } do
      local overruns = round > 2 and ",pipe_protocol,out_of_bounds" or nil
      local settings =
        { allow = allow .. (overruns or ""), check = check, profile = check == "basic" }
      support.with_settings(
        settings,
        { allow = "none", check = "basic", profile = false },
        function()
          for _ = 1, ROUNDS // 4 do
            finished = finished + (survives(sfpu, others, overruns) and 1 or 0)
          end
        end
      )
    end
    assert(finished > ROUNDS / 10)
  end)
end)
