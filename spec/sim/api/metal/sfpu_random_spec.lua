-- Each SFPU call, after its own init, ends in a result or a located error whatever its arguments.
-- Under a sanitizer build, this looks for the simulator's own mistakes.
local compute = require "spec.support.compute"
local primitives = require "tanto.util.primitives"
local support = require "spec.support"
local tanto = require "tanto"

local ROUNDS = tonumber(os.getenv "TANTO_ROUNDS") or 2
local FORMATS = { "bfloat16", "float32", "int32", "uint32", "uint16" }
-- stylua: ignore
local EXTREMES = {
  3, 4, 5, 7, 8, 9, 15, 16, 24, 30, 31, 32, 33, 64, 4095, 0x10000, 0x16DFFE, 0x16E000, 0x7F800000,
  0x7FFFFFFF, 0x80000000, 0xFF800001, 0xFFFFFFF0, 0xFFFFFFFF,
}
local REALS = { 0, -1.5, 0.25, 1e-40, 3e38, -math.huge, 0 / 0 }

local state = 5
local function pick(list)
  state = state * 6364136223846793005 + 1442695040888963407
  return list[(state >> 33) % #list + 1]
end

local function call_of(row)
  local values = {}
  for i, parameter in ipairs(row.parameters) do
    local is_slot = parameter.name:match "dst"
    local choices = pick(is_slot and { 1, 1, 1, 1, 2 } or { 1, 2 }) == 1 and { 0, 1, 2, 3 }
      or EXTREMES
    if parameter.type == "bool" then
      choices = { true, false }
    elseif parameter.type == "float" then
      choices = REALS
    end
    values[i] = ("%q"):format(pick(choices))
  end
  return ("%s(%s)"):format(row.name, table.concat(values, ", "))
end

describe("the SFPU's calls", function()
  it("survive any arguments and any bits", function()
    local forms, rows = {}, {}
    for _, row in ipairs(primitives.all) do
      if row.api == "metal" then
        forms[row.name] = forms[row.name] or {}
        table.insert(forms[row.name], row)
        rows[#rows + 1] = tanto.llk.init_sequence(row.name)[2] == "init_sfpu" and row or nil
      end
    end
    local noise, finished = compute.noise(2 * 4096, 3), 0
    local function try(row)
      local inits, format = tanto.llk.init_sequence(row.name), pick(FORMATS)
      local init = #inits > 2 and call_of(pick(forms[inits[#inits]])) or ""
      local ran, failure = pcall(compute.run, {
        llk = "init_sfpu(A, OUT) acquire_dst() copy_tile(A, 0, 0) copy_tile(A, 1, 1)\n"
          .. table.concat({ init, call_of(row), "pack_tile(0, OUT) release_dst()" }, "\n"),
        format = format,
        a = noise:sub(1, 2 * compute.tile_bytes[format]),
        fp32_dst = pick { true, false },
        full_sync = pick { true, false },
        approx = pick { true, false },
      })
      assert(ran or failure.kernel == "math" and failure.code ~= "lua", tostring(failure))
      finished = finished + (ran and 1 or 0)
    end
    local allow = "dst_protocol,missing_init,format_mismatch,uninitialized"
    for round = 1, ROUNDS do
      local settings = { allow = allow, check = round % 2 == 0 and "strict" or "basic" }
      settings.profile = round % 2 == 0
      support.with_settings(
        settings,
        { allow = "none", check = "basic", profile = false },
        function()
          for _, row in ipairs(rows) do
            try(row)
          end
        end
      )
    end
    assert(finished > ROUNDS * #rows / 3)
  end)
end)
