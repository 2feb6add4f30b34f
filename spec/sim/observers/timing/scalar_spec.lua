-- The figures are those of the ISA documentation's account of the processors' pipeline.
local timing = require "spec.support.timing"

local ROUNDS = 1000

local function cycles_of(reader, settings)
  local locals = { near = { size = 64, format = "uint32" } }
  return timing.launch({ locals = locals, reader = reader }, settings).cycles
end

-- The instructions find the address of a 3 in a0, 3 in a1, and 2^31 in a2.
local CASES = {
  { "a multiplication", "mul t1, a1, a1; add t2, t1, t1", 2 + 1 },
  { "divisions", "divu t1, a2, a1; remu t1, a1, a1; div t1, a2, zero", 33 + 6 + 2 },
  { "jumps", "beq a1, a2, 1f; 1: bne a1, a2, 2f; 2: j 3f; 3:", 1 + 3 + 3 },
  { "loads from RAM", "lw t1, -4(sp); mv t2, t1; lw t1, -4(sp); nop; mv t2, t1", 3 + 3 },
  { "a load from L1", "lw t1, 0(a0); nop; nop; mv t2, t1", 8 + 1 },
  { "loads that overlap", "lw t1, 0(a0); lw t2, 0(a0); mv t3, t1; mv t4, t2", 8 + 2 },
  { "stores to L1", "sw a1, 0(a0); sw a1, 4(a0); sw a1, 8(a0)", 5 + 5 + 1 },
  {
    "instructions the same under the sanitizer",
    "mul t1, a1, a1; divu t1, a2, a1; lw t1, 0(a0); mv t2, t1",
    2 + 33 + 8 + 1,
    settings = { check = "strict" },
  },
}

-- One kernel has a loop for each case, and an empty one as case 0, so that it is compiled only once.
local LOOP = [[
  if (get_arg_val<uint32_t>(1) == %d)
    asm volatile("mv a0, %%0; li a1, 3; lui a2, 0x80000; sw a1, 0(a0); li a3, %d;"
                 "9: %s; nop; nop; nop; nop; addi a3, a3, -1; bnez a3, 9b"
                 :: "r"(get_arg_val<uint32_t>(0)) : "a0", "a1", "a2", "a3", "t1", "t2", "t3", "t4", "memory");
]]
local loops = LOOP:format(0, ROUNDS, "")
for number, case in ipairs(CASES) do
  loops = loops .. LOOP:format(number, ROUNDS, case[2])
end

local function cycles_of_round(number, settings)
  local source = "void kernel_main() {\n" .. loops .. "}"
  local reader = { "loop.cpp", format = "metal", source = source, args = { "near", number } }
  return cycles_of(reader, settings) / ROUNDS
end

describe("modelled scalar code", function()
  for number, case in ipairs(CASES) do
    it("prices " .. case[1], function()
      local added = cycles_of_round(number, case.settings) - cycles_of_round(0, case.settings)
      assert.near(case[3], added, 0.1)
    end)
  end

  it("prices a local's element without the check of its index", function()
    local function loop(body)
      local source =
        "void kernel(local<uint32> near) { for (uint32 i = 0, j = 0; i < %d; i++) { %s } }"
      return cycles_of { "get.cpp", source = source:format(ROUNDS, body) } / ROUNDS
    end
    -- A shift, an addition, a load from L1, and its use.
    assert.near(1 + 1 + 8 + 1, loop "j &= near.get(j);" - loop "", 0.1)
  end)

  it("prices floating point as a library's routines", function()
    local function round(type, operator)
      local source = ("void kernel(local<uint32> near) { %s x = 3, y = 3; "):format(type)
        .. ("for (uint32 i = 0; i < %d; i++) x = x %s y; "):format(ROUNDS, operator)
        .. "near.set(0, x > 1); }"
      return cycles_of { "float.cpp", source = source } / ROUNDS
    end
    local integer = round("uint32", "+")
    assert.near(5, integer, 2)
    assert.near(90, round("float", "+") - integer, 10)
    assert.near(230, round("float", "/") - integer, 10)
  end)
end)
