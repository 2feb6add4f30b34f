-- A call that finds everything in order goes straight to the engine, unless an observer watches.
-- Whatever comes between two such calls, both ways give the same bits, counts and findings.
local compute = require "spec.support.compute"
local support = require "spec.support"
local tanto = require "tanto"

local function ramp(row, column, tile)
  return (row * 3 + column + tile) % 17 + 1
end

local function outcome(case)
  local ok, result, report = pcall(compute.run, case)
  if not ok then
    return { code = assert(result.code, result), line = result.line, message = result.message }
  end
  return { result = result, warnings = report.warnings, tiles = assert(report.tiles) }
end

local inputs = {}
local function input_in(format)
  inputs[format] = inputs[format] or compute.tiles(format, ramp, 2)
  return inputs[format]
end

-- Runs the case with and without an observer. Returns the code that it failed with, or "ok".
local function same_both_ways(case)
  local formats, watched = case.formats or {}, nil
  case.a, case.b = input_in(formats.A or "bfloat16"), input_in(formats.B or "bfloat16")
  support.with_settings({ profile = true }, { profile = false }, function()
    watched = outcome(case)
  end)
  assert.same(watched, outcome(case), case.llk or case.tanto)
  assert(watched.code ~= "bad_argument" and watched.code ~= "assertion", watched.message)
  return watched.code or "ok"
end

-- Each has its inits, and its call for a tile and a slot.
local CALLS = {
  copy = { "init_sfpu(A, OUT) copy_tile_init(A)", "copy_tile(A, %d, %d)" },
  add = { "binary_op_init_common(A, B, OUT) add_tiles_init(A, B)", "add_tiles(A, B, %d, 0, %d)" },
  mul = { "binary_op_init_common(A, B, OUT) mul_tiles_init(A, B)", "mul_tiles(A, B, 0, %d, %d)" },
  matmul = { "mm_init(A, B, OUT)", "matmul_tiles(A, B, 0, %d, %d)" },
  block = { "mm_block_init(A, B, OUT, 0, 1, 2, 1)", "matmul_block(A, B, 0, %d, %d, 1, 2, 1)" },
}
local BETWEEN = {
  "",
  "cb_pop_front(A, 1) cb_pop_front(B, 1)",
  "tile_regs_commit()",
  "tile_regs_wait() pack_tile(0, MID)",
  "tile_regs_commit() tile_regs_wait() tile_regs_release() CALL tile_regs_acquire()",
  "tile_regs_wait() tile_regs_release()",
  "cb_pop_front(B, 2) tile_regs_wait() pack_tile(0, B) cb_push_back(B, 2) cb_wait_front(B, 2)",
  "sub_tiles_init(A, B)",
  "transpose_wh_init_short(A)",
  "tilize_init(A, 1, OUT) INIT",
  "reconfig_data_format_srca(MID)",
  "reconfig_data_format_srcb(MID)",
  "reconfig_data_format(MID, MID, 1) reconfig_data_format(A, B)",
  "fill_tile_init() fill_tile_int(0, 3)",
  "mm_init_short(A, B) llk_unpack_AB_matmul(A, B, 0, 0)",
}
local FINISH = "\ntile_regs_commit() tile_regs_wait() pack_tile(0, OUT) tile_regs_release()"

describe("a routine call", function()
  for name, texts in pairs(CALLS) do
    local init, call = table.unpack(texts)
    local function run(between, tile, slot, case)
      local first = call:format(0, 0)
      between = between:gsub("CALL", first):gsub("INIT", init:match "%S+init%b()$")
      case.llk = ("%s tile_regs_acquire() %s\n%s\n%s"):format(
        init,
        first,
        between,
        call:format(tile, slot)
      ) .. FINISH
      return same_both_ways(case)
    end

    it("of " .. name .. " is checked after any other call", function()
      local codes = {}
      for _, between in ipairs(BETWEEN) do
        for slot = 0, 1 do
          codes[run(between, 1, slot, { formats = { M = slot == 0 and "float32" or "uint8" } })] =
            true
        end
      end
      for _, code in ipairs {
        "ok",
        "out_of_bounds",
        "dst_protocol",
        "missing_init",
        "format_mismatch",
      } do
        assert(codes[code], code)
      end
    end)

    it("of " .. name .. " keeps to its buffer and to DST", function()
      assert.equal("out_of_bounds", run("", 2, 0, {}))
      assert.equal("dst_overflow", run("", 0, 8, { fp32_dst = true, full_sync = true }))
    end)

    it("of " .. name .. " takes each format as an observed call does", function()
      for _, format in ipairs { "float32", "uint8", "uint16" } do
        for options = 0, 3 do
          run("", 1, 0, {
            formats = { A = format, B = format, O = format, M = format },
            fp32_dst = options & 1 > 0,
            unpack_to_dest = options > 1,
          })
        end
      end
    end)
  end

  it("of a block gives each slot the bits of its own products", function()
    local function tiles(format, seed)
      local x = tanto.randn({ 32 * 32, 32 }, { dtype = "float32", seed = seed })
      return x:to(tanto.default_device(), { dtype = format, layout = "tile" }):raw_bytes()
    end
    local formats = { "bfloat16", "bfloat16", "bfloat8_b", "bfloat4_b", "float32" }
    local shapes = { { 1, 8 }, { 8, 1 }, { 2, 3 }, { 3, 2 }, { 4, 4 }, { 1, 16 }, { 3, 5 } }
    math.randomseed(1)
    for round = 1, 84 do
      local rows, columns = table.unpack(shapes[round % #shapes + 1])
      local a, b, turns = formats[math.random(5)], formats[math.random(5)], math.random(0, 1)
      local case = {
        a = tiles(a, round),
        b = tiles(b, round + 100),
        formats = { A = a, B = b, O = "float32" },
        fidelity = ({ "lofi", "hifi2", "hifi3", "hifi4" })[round % 4 + 1],
        fp32_dst = rows * columns <= 8 and math.random(2) == 1,
        full_sync = true,
        count = rows * columns,
      }
      local function run(text)
        case.llk = ([[
          local rows, columns, turns = %d, %d, %d
          %s
          tile_regs_commit() tile_regs_wait()
          for slot = 0, rows * columns - 1 do pack_tile(slot, OUT) end
          tile_regs_release()]]):format(rows, columns, turns, text)
        local result, report = compute.run(case)
        return { result, report.tiles }
      end
      local in_turn = run [[
        mm_init(A, B, OUT, turns) tile_regs_acquire()
        for k = 0, 1 do
          for slot = 0, rows * columns - 1 do
            matmul_tiles(A, B, slot // columns * 2 + k, k * columns + slot % columns, slot)
          end
        end]]
      local at_once = run [[
        mm_block_init(A, B, OUT, turns, columns, rows, 2) tile_regs_acquire()
        for k = 0, 1 do matmul_block(A, B, k, k * columns, 0, columns, rows, 2) end]]
      assert(in_turn[1] == at_once[1], "round " .. round)
      assert.same(in_turn[2], at_once[2])
    end
  end)

  it("needs the engines to have been configured", function()
    local text =
      "reconfig_data_format_srca(A) copy_tile_init(A) tile_regs_acquire() copy_tile(A, 0, 0)"
    assert.equal("missing_init", same_both_ways { llk = text .. FINISH })
  end)

  it("in Tanto keeps to its frame, and to the slot's kind", function()
    local function run(between, tile)
      local text =
        "math<bfloat16> m; m.matmul(a, b, 0, 0, 0, false);\n%s\nm.matmul(a, b, %d, 0, 0, false); m.pack(0, out);"
      return same_both_ways { tanto = text:format(between, tile) }
    end
    assert.equal("ok", run("", 1))
    assert.equal("out_of_bounds", run("a.set_frame(1);", 1))
    assert.equal("format_mismatch", run("m.fill_int(0, 3);", 1))
  end)
end)
