-- Random calls of the compute primitives end in a result or a located error. Under a sanitizer
-- build, this looks for the simulator's own mistakes.
local compute = require "spec.support.compute"
local support = require "spec.support"
local tanto = require "tanto"

local ROUNDS = tonumber(os.getenv "TANTO_ROUNDS") or 300
local FORMATS = { "bfloat8_b", table.unpack(support.plain_formats) }
local EXTREMES = { 3, 4, 5, 8, 15, 16, 31, 32, 33, 64, 0x10000, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF }
local BUFFERS = { a = true, b = true, ["in"] = true, out = true, scaler = true, cb = true }

local state = 11
local function pick(list)
  state = state * 6364136223846793005 + 1442695040888963407
  return list[(state >> 33) % #list + 1]
end

local function argument(name)
  if pick { 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14 } == 1 then
    return pick(EXTREMES)
  elseif name == "rows" or name == "columns" then
    return pick { 1, 17, 32 }
  end
  return pick(BUFFERS[name] and { 0, 1, 16, 24 } or { 0, 1, 1, 2 })
end

describe("the compute primitives", function()
  it("survive any arguments in any order", function()
    local sfpu, others = {}, {}
    for _, name in ipairs(tanto.llk.names()) do
      local description = tanto.llk.describe(name)
      if table.concat(description.kinds) == "math" then
        local is_sfpu = description.init_sequence[2] == "init_sfpu"
        table.insert(is_sfpu and sfpu or others, description)
      end
    end
    local allow = "dst_protocol,missing_init,format_mismatch,pipe_protocol"
    local noise, finished = compute.noise(4 * 4096, 9), 0
    support.with_settings({ allow = allow }, { allow = "none" }, function()
      for _ = 1, ROUNDS do
        local calls = { "acquire_dst()" }
        for i = 2, 7 do
          local description, values = pick(pick { sfpu, others, others, others }), {}
          for j, parameter in ipairs(description.parameters) do
            values[j] = argument(parameter.name)
          end
          calls[i] = ("%s(%s)"):format(description.name, table.concat(values, ", "))
        end
        local format = pick(FORMATS)
        local data = noise:sub(1, 4 * compute.tile_bytes[format])
        local ran, failure = pcall(compute.run, {
          llk = table.concat(calls, "\n"),
          format = format,
          formats = { O = pick { format, pick(FORMATS) } },
          a = data,
          b = data,
          count = 4,
          stateful = true,
          fp32_dst = pick { true, false },
          full_sync = pick { true, false },
        })
        assert(ran or failure.kernel == "math" and failure.code ~= "assertion", tostring(failure))
        finished = finished + (ran and 1 or 0)
      end
    end)
    assert(finished > ROUNDS / 10)
  end)
end)
