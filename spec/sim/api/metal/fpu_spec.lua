-- Metal's calls on the FPU. Each formula is worked out from upstream's LLK and the ISA's pages.
local compute = require "spec.support.compute"
local engines = require "spec.support.engines"
local support = require "spec.support"

local same, sum, tiles = compute.same, compute.sum, compute.tiles
local PACK = " tile_regs_commit() tile_regs_wait() pack_tile(0, OUT) tile_regs_release()"
local SUM, MAX, ROWS, COLUMNS, SCALAR = 0, 2, 0, 1, 2

local function data(row, column, tile)
  return (row * 5 + column * 3 + (tile or 0) * 7) % 13 - 6
end

local function other(row, column)
  return (row * 3 + column * 7) % 5 - 2
end

local function all(value)
  return function()
    return value
  end
end

local function greatest(count, term)
  local most = -math.huge
  for i = 0, count - 1 do
    most = math.max(most, term(i))
  end
  return most
end

-- Two tiles of `a` and one of `b`, in bfloat16, to one of float32.
local function gives(wanted, a, b, text, case)
  case = case or {}
  case.formats, case.fp32_dst = { O = "float32" }, true
  case.a, case.b = tiles("bfloat16", a, 2), tiles("bfloat16", b)
  case.llk = "compute_kernel_hw_startup(A, B, OUT) tile_regs_acquire() " .. text .. PACK
  same("float32", tiles("float32", wanted), (compute.run(case)))
end

local function reduce(pool, dim, count)
  local text =
    "reduce_init(%d, %d, A, B, OUT) for i = 0, %d do reduce_tile(%d, %d, A, B, i, 0, 0) end"
  return text:format(pool, dim, (count or 1) - 1, pool, dim)
end

describe("a reduction", function()
  -- Each face has other weights, with zeroes among them. Only its first row counts.
  local function scaler(row, column)
    return row % 16 == 0 and (row // 16 * 2 + column // 16 + column) % 4 or 99
  end
  local function weight(row, column, line)
    return scaler(row // 16 * 16, column // 16 * 16 + line % 16)
  end

  it("weighs each element by the first row of the scaler's matching face", function()
    gives(function(r, c)
      return c == 0
          and sum(64, function(i)
            return data(r, i % 32, i // 32) * weight(r, i % 32, i)
          end)
        or 0
    end, data, scaler, reduce(SUM, ROWS, 2))
    gives(function(r, c)
      return r == 0
          and sum(64, function(i)
            return data(i % 32, c, i // 32) * weight(i % 32, c, i)
          end)
        or 0
    end, data, scaler, reduce(SUM, COLUMNS, 2))
  end)

  it("of a whole tile weighs a second time, by the last face", function()
    local total = sum(2048, function(i)
      local row, column = i // 32 % 32, i % 32
      return data(row, column, i // 1024) * weight(row, column, row) * weight(31, 31, column)
    end)
    local function only(value)
      return function(r, c)
        return r + c == 0 and value or 0
      end
    end
    gives(only(total), data, scaler, reduce(SUM, SCALAR, 2))
    gives(only(3), all(3), all(1 / 32), reduce(1, SCALAR))
    gives(only(6 * 4), data, all(-3), reduce(MAX, SCALAR))
  end)

  it("to a maximum takes only a weight's exponent, and leaves out where that is 0", function()
    gives(function(r, c)
      return c == 0
          and greatest(32, function(i)
            local factor = ({ 1, 2, 2 })[weight(r, i, i)]
            return factor and (data(r, i) - 10) * factor or -math.huge
          end)
        or 0
    end, function(r, c)
      return data(r, c) - 10
    end, scaler, reduce(MAX, ROWS))
  end)

  it("is not spoiled by an infinity or a NaN whose weight is 0", function()
    gives(function(_, c)
      return c == 0 and 20 or 0
    end, function(r, c)
      return c < 20 and 1 or r % 2 == 0 and math.huge or 0 / 0
    end, function(_, c)
      return c < 20 and 1 or 0
    end, reduce(SUM, ROWS))
  end)

  it("of rows gathers in the first row of the left faces, where a copy can start it", function()
    local start = "copy_tile_to_dst_init_short(A, 0, 1) copy_tile(A, 1, 0) "
    local function seeded(r, c, t)
      return t == 1 and (c == 0 and r - 8 or 50) or data(r, c)
    end
    local function wanted(r, c)
      return c == 0 and math.max(r - 8, 6) or 0
    end
    gives(wanted, seeded, all(1), start .. reduce(MAX, ROWS))
    gives(
      wanted,
      seeded,
      all(1),
      start .. "reduce_block_max_row_init(1) reduce_block_max_row(1, A, B, 0, 0)"
    )
  end)

  it("of a block takes each row's greatest, by the scaler's first face", function()
    local function first_face(r, c)
      return r == 0 and c < 16 and 1 or 0
    end
    local function rising(r, c, t)
      return r + c + 40 * t
    end
    local text = "reduce_block_max_row_init(2) reduce_block_max_row(2, A, B, 0, 0)"
    gives(function(r, c)
      return c == 0 and r + 71 or 0
    end, rising, first_face, text)
    support.fails("missing_init", function()
      gives(all(0), rising, first_face, text .. " copy_tile_init(A) copy_tile(A, 0, 1)")
    end, "reduce_block_max_row_uninit()")
  end)

  it("masks the packer until its uninit", function()
    local text = reduce(MAX, COLUMNS) .. " binop_with_scalar_tile_init() add_unary_tile(0, 1.0)"
    for rest, ending in pairs { [0] = "", [1] = " reduce_uninit()" } do
      gives(function(r)
        return r == 0 and 7 or rest
      end, data, all(1), text .. ending)
    end
  end)
end)

describe("fidelity", function()
  -- bfloat16 values that use all 8 bits. The first pass takes 5 of source A's and 7 of source B's.
  local function a(r, c)
    return (128 + (r * 37 + c * 11) % 128) * (c % 2 * 2 - 1)
  end
  local function b(r, c)
    return 128 + (r * 13 + c * 29) % 128
  end
  local function product(passes, in_a, in_b)
    local low_a, low_b = math.fmod(in_a, 8), math.fmod(in_b, 2)
    local high_a, high_b = in_a - low_a, in_b - low_b
    local terms = { high_a * high_b, low_a * high_b, high_a * low_b, low_a * low_b }
    return sum(passes, function(i)
      return terms[i + 1]
    end)
  end

  for passes, fidelity in ipairs { "lofi", "hifi2", "hifi3", "hifi4" } do
    it(fidelity .. " leaves out what the chip's passes leave out", function()
      local function check(wanted, text)
        gives(wanted, a, b, text, { fidelity = fidelity })
      end
      check(function(r, c)
        return product(passes, a(r, c), b(r, c))
      end, "mul_tiles_init(A, B) mul_tiles(A, B, 0, 0, 0)")
      check(function(r, c)
        return sum(32, function(k)
          return product(passes, b(k, c), a(r, k))
        end)
      end, "mm_init_short(A, B) matmul_tiles(A, B, 0, 0, 0)")
      check(function(r, c)
        return r == 0
            and sum(32, function(k)
              return product(passes, a(k, c), b(k // 16 * 16, c // 16 * 16 + k % 16))
            end)
          or 0
      end, reduce(SUM, COLUMNS))
      check(function(r, c)
        return a(r, c) + b(r, c)
      end, "add_tiles_init(A, B) add_tiles(A, B, 0, 0, 0)")
    end)
  end
end)

describe("a copy", function()
  it("does each half of a transpose when asked", function()
    local function check(flags, wanted)
      gives(
        wanted,
        data,
        other,
        ("copy_tile_to_dst_init_short(A, %s) copy_tile(A, 0, 0)"):format(flags)
      )
    end
    check("1, 0", function(r, c)
      return data(c // 16 * 16 + r % 16, r // 16 * 16 + c % 16)
    end)
    check("0, 1", function(r, c)
      return data(r // 16 * 16 + c % 16, c // 16 * 16 + r % 16)
    end)
  end)

  it("shows the SFPU a -0 only after init_sfpu, or straight into DST", function()
    local function sign_bit(case, start)
      case.format = case.format or "bfloat16"
      case.a = (case.format == "float32" and "\0\0\0\128" or "\0\128"):rep(1024)
      case.llk = start
        .. " signbit_tile_init() tile_regs_acquire() copy_tile(A, 0, 0) signbit_tile(0)"
        .. PACK
      return compute.element(compute.run(case), case.format, 0)
    end
    local plain = "compute_kernel_hw_startup(A, B, OUT) copy_tile_init(A)"
    assert.equal(1, sign_bit({}, "init_sfpu(A, OUT)"))
    assert.equal(0, sign_bit({}, plain))
    assert.equal(0, sign_bit({ fp32_dst = true }, "init_sfpu(A, OUT)"))
    assert.equal(1, sign_bit({ format = "float32", fp32_dst = true, unpack_to_dest = true }, plain))
  end)

  it("straight to DST needs 32 bits there", function()
    local llk = "init_sfpu(A, OUT) tile_regs_acquire() copy_tile(A, 0, 0)" .. PACK
    local _, report = compute.run { format = "float32", unpack_to_dest = true, llk = llk }
    assert.matches("as 32 bits into a 16-bit DST", report.warnings[1].message, 1, true)
  end)

  it("follows a reconfigure between float32 buffers that are unpacked in two ways", function()
    local result = compute.run {
      formats = { A = "float32", O = "float32", M = "float32" },
      a = tiles("float32", data),
      fp32_dst = true,
      unpack_to_dest = true,
      metal = [[void kernel_main() {
        cb_wait_front(0, 1), cb_reserve_back(16, 1), init_sfpu(1, 16);
        reconfig_data_format_srca(24, 0);
        acquire_dst(), copy_tile(0, 0, 0), pack_tile(0, 16), release_dst(), cb_push_back(16, 1);
      }]],
    }
    same("float32", tiles("float32", data), result)
  end)

  it("of 32-bit integers is not transposed by 16 bits", function()
    local function run(text)
      local start = "init_sfpu(A, OUT) tile_regs_acquire() "
      return (
        compute.run {
          format = "int32",
          fp32_dst = true,
          a = tiles("int32", data),
          llk = start .. text .. PACK,
        }
      )
    end
    local in_dst = "copy_tile(A, 0, 0) transpose_wh_dest_init_short(W) transpose_wh_dest(0, W)"
    same(
      "int32",
      tiles("int32", function(r, c)
        return data(c, r)
      end),
      run((in_dst:gsub("W", "1")))
    )
    for _, text in ipairs {
      in_dst:gsub("W", "0"),
      "copy_tile_to_dst_init_short(A, 1, 1) copy_tile(A, 0, 0)",
    } do
      support.fails("format_mismatch", function()
        run(text)
      end, "transpose_wh_dest")
    end
  end)
end)

describe("a broadcast of rows", function()
  it("takes the row that it is given", function()
    for _, row in ipairs { 0, 5, 16, 31 } do
      gives(
        function(r, c)
          return data(r, c) * other(row, c)
        end,
        data,
        other,
        ("mul_bcast_rows_init_short(A, B) mul_tiles_bcast_rows(A, B, 0, 0, 0, %d)"):format(row)
      )
    end
    support.fails("out_of_bounds", function()
      gives(
        data,
        data,
        other,
        "add_bcast_rows_init_short(A, B) add_tiles_bcast_rows(A, B, 0, 0, 0, 32)"
      )
    end, "no row 32")
  end)
end)

describe("a product", function()
  it("of 0 and a negative number is +0", function()
    local result = compute.run {
      a = tiles("bfloat16", all(0)),
      b = tiles("bfloat16", all(-1)),
      llk = "binary_op_init_common(A, B, OUT) mul_tiles_init(A, B) tile_regs_acquire() mul_tiles(A, B, 0, 0, 0)"
        .. PACK,
    }
    assert.equal(("\0"):rep(2048), result)
  end)

  it("of blocks needs an init that reuses the same operand in the same way", function()
    for shapes, works in pairs {
      [{ "2, 1, 1", "1, 1, 1" }] = true,
      [{ "4, 1, 9", "2, 1, 1" }] = true,
      [{ "1, 4, 2", "1, 2, 2" }] = true,
      [{ "2, 1, 1", "1, 2, 1" }] = false,
      [{ "1, 2, 1", "1, 2, 2" }] = false,
      [{ "2, 2, 1", "2, 1, 1" }] = false,
    } do
      local text =
        "mm_block_init(A, B, OUT, 0, %s) tile_regs_acquire() matmul_block(A, B, 0, 0, 0, %s)"
      local input = tiles("bfloat16", data, 4)
      local ok, failure = pcall(
        compute.run,
        { a = input, b = input, llk = text:format(table.unpack(shapes)) .. PACK }
      )
      assert.equal(works or "missing_init", ok or failure.code)
    end
  end)
end)

describe("the FPU on integers", function()
  local function sign_and_magnitude(bits, value)
    return function(...)
      local x = value(...)
      return math.abs(x) | (x < 0 and 1 << bits - 1 or 0)
    end
  end
  local function run(out, text, fidelity)
    local case =
      { formats = { A = "int8", B = "int8", O = out }, fp32_dst = true, fidelity = fidelity }
    case.a = tiles(
      "int8",
      sign_and_magnitude(8, function(r, c)
        return data(r, c) * 11
      end)
    )
    case.b = tiles("int8", sign_and_magnitude(8, other))
    case.llk = "mm_init(A, B, OUT) tile_regs_acquire() " .. text .. PACK
    return (compute.run(case))
  end
  local function product(r, c)
    return sum(32, function(k)
      return data(r, k) * 11 * other(k, c)
    end)
  end

  it("takes and gives sign and magnitude, which the packer saturates", function()
    local twice = "matmul_tiles(A, B, 0, 0, 0) matmul_tiles(A, B, 0, 0, 0)"
    assert(run("int32", twice) == tiles(
      "uint32",
      sign_and_magnitude(32, function(r, c)
        return 2 * product(r, c)
      end)
    ))
    assert(
      run("int8", "matmul_tiles(A, B, 0, 0, 0)")
        == tiles(
          "int8",
          sign_and_magnitude(8, function(r, c)
            return math.max(math.min(product(r, c), 127), -127)
          end)
        )
    )
    assert(
      run("uint8", "sub_tiles_init(A, B) sub_tiles(A, B, 0, 0, 0)")
        == tiles("uint8", function(r, c)
          return math.max(data(r, c) * 11 - other(r, c), 0)
        end)
    )
    assert(
      run("int32", "copy_tile_init(A) copy_tile(B, 0, 0)")
        == tiles("uint32", sign_and_magnitude(32, other))
    )
  end)

  it("drops the low bits of a magnitude at a lower fidelity", function()
    assert(
      run("int32", "mul_tiles_init(B, A) mul_tiles(B, A, 0, 0, 0)", "hifi2")
        == tiles(
          "uint32",
          sign_and_magnitude(32, function(r, c)
            local x = data(r, c) * 11
            return other(r, c) * (x - math.fmod(x, 16))
          end)
        )
    )
  end)

  it("refuses wider ones, and floats while it is set to bytes", function()
    local add = " add_tiles_init(B, B) tile_regs_acquire() add_tiles(B, B, 0, 0, 0)" .. PACK
    support.fails("format_mismatch", function()
      compute.run { format = "int32", fp32_dst = true, llk = "init_sfpu(B, OUT)" .. add }
    end, "does not compute on int32")
    local function switched(first, flag, second)
      local text = ("init_sfpu(A, OUT) reconfig_data_format(B, B, %d)"):format(flag)
      local formats = { A = first, B = second, O = second and "int32" }
      return compute.run { formats = formats, fp32_dst = true, llk = text .. add }
    end
    for _, first in ipairs { "uint8", "int32" } do
      switched(first, 1)
      switched(first, 0, "uint8")
      support.fails("format_mismatch", function()
        switched(first, 0)
      end, "reconfig_data_format<true>()")
    end
    switched("uint32", 0)
  end)
end)

describe("small tiles", function()
  local function buffer(height, width, value)
    return { engines.tile(height, width, value), tile = { height, width } }
  end
  local function check(wanted, a, b, text)
    local out = { ("\255"):rep(#wanted[1]), tile = wanted.tile }
    support.with_settings({ check = "strict" }, { check = "basic" }, function()
      local llk = "compute_kernel_hw_startup(A, B, OUT) tile_regs_acquire() " .. text .. PACK
      local result = engines.run { a = a, b = b, out = out, llk = llk }
      assert(result == wanted[1], text .. " on " .. table.concat(a.tile, "x"))
    end)
  end

  it("are copied, added and broadcast", function()
    for _, shape in ipairs { { 16, 32 }, { 32, 16 }, { 16, 16 }, { 8, 32 }, { 1, 32 }, { 4, 16 } } do
      local h, w = table.unpack(shape)
      local a, b = buffer(h, w, data), buffer(h, w, other)
      check(a, a, b, "copy_tile_init(A) copy_tile(A, 0, 0)")
      check(
        buffer(h, w, function(r, c)
          return data(r, c) + other(r, c)
        end),
        a,
        b,
        "add_tiles_init(A, B) add_tiles(A, B, 0, 0, 0)"
      )
      check(
        buffer(h, w, function(r, c)
          return data(r, c) - other(0, c)
        end),
        a,
        b,
        "sub_bcast_rows_init_short(A, B) sub_tiles_bcast_rows(A, B, 0, 0, 0)"
      )
    end
  end)

  it("are multiplied as matrices", function()
    for _, shape in ipairs {
      { 16, 32, 32 },
      { 1, 32, 32 },
      { 32, 32, 16 },
      { 8, 32, 16 },
      { 32, 16, 32 },
    } do
      local m, k, n = table.unpack(shape)
      check(
        buffer(m, n, function(r, c)
          return 2
            * sum(k, function(i)
              return other(r, i) * other(c, i + 1)
            end)
        end),
        buffer(m, k, other),
        buffer(k, n, function(r, c)
          return other(c, r + 1)
        end),
        "mm_init_short(A, B) matmul_tiles(A, B, 0, 0, 0) matmul_tiles(A, B, 0, 0, 0)"
      )
    end
  end)

  it("are transposed, and reduced by their own faces alone", function()
    local low = buffer(16, 32, function(r, c)
      return data(r, c) - 10
    end)
    check(
      buffer(32, 16, function(r, c)
        return data(c, r) - 10
      end),
      low,
      low,
      "transpose_wh_init_short(A) transpose_wh_tile(A, 0, 0)"
    )
    check(
      buffer(16, 32, function(r)
        return r == 0 and -4 or 0
      end),
      low,
      buffer(32, 32, all(1)),
      reduce(MAX, COLUMNS)
    )
  end)

  it("leave a slot's other faces as they were", function()
    local text = "copy_tile_init(B) copy_tile(B, 0, 0) copy_tile_init(A) copy_tile(A, 0, 0)"
    check(
      buffer(32, 32, function(r, c)
        return r < 16 and data(r, c) or other(r, c)
      end),
      buffer(16, 32, data),
      buffer(32, 32, other),
      text
    )
  end)
end)

describe("unpacking ahead of the math", function()
  local HEAD = [[
    #define REDUCE_OP PoolType::MAX
    #define REDUCE_DIM ReduceDim::REDUCE_COL
    #include "compute_kernel_api/reduce.h"]]

  it("pools windows of rows, whatever lies under them", function()
    local function window(r, c)
      return r < 9 and data(r, c) - 10 or 99
    end
    local function pooled(faces, face_rows, pool, neginf, weight)
      return engines.run {
        a = { engines.rows(32, 64, window) },
        b = {
          engines.tile(32, 32, function(r, c)
            return r == 0 and c < 16 and weight or 77
          end),
        },
        out = { ("\0"):rep(128), page_bytes = 32 },
        llk = ([[
          tilizeA_B_reduce_init(P, 1, N, A, B, 2, OUT, F, R) pack_untilize_dest_init(2, 2, OUT, 1, 32)
          tile_regs_acquire() unpack_tilizeA_B_block(A, B, 2, 0, F) cb_pop_front(A, 2)
          for i = 0, 1 do reduce_tile_math(P, 1, i, F) end
          tile_regs_commit() tile_regs_wait() pack_untilize_dest(2, 2, OUT, 1, 0, 0, 1, 32)
        ]]):gsub("%f[%w][PNFR]%f[%W]", { P = pool, N = neginf, F = faces, R = face_rows }),
      }
    end
    local function row(height, fold, scale)
      return engines.rows(1, 64, function(_, c)
        return scale * fold(height, function(r)
          return window(r, c)
        end)
      end)
    end
    assert(pooled(2, 9, MAX, 1, 1) == row(9, greatest, 1))
    assert(pooled(2, 9, SUM, 0, 0.25) == row(9, sum, 0.25))
    assert(pooled(4, 16, MAX, 1, 1) == row(32, greatest, 1))
  end)

  it("serves each kind of math call, in C++", function()
    local result = engines.run {
      a = { engines.tile(32, 32, data) },
      b = { engines.tile(32, 32, other) },
      out = { ("\0"):rep(3 * 2048) },
      head = HEAD,
      metal = [[
        mm_init(A, B, OUT);
        tile_regs_acquire();
        UNPACK((llk_unpack_AB_matmul(B, B, 0, 0)));
        matmul_tiles_math(0);
        sub_tiles_init(A, B);
        UNPACK((llk_unpack_AB(A, B, 0, 0)));
        MATH((llk_math_eltwise_binary<ELWSUB, NONE, DST_ACCUM_MODE>(A, B, 1)));
        reduce_init(A, B, OUT);
        UNPACK((llk_unpack_AB(A, B, 0, 0)));
        reduce_tile_math(2);
        reduce_uninit();
        tile_regs_commit();
        tile_regs_wait();
        pack_tile_block(0, OUT, 3);]],
    }
    same(
      "bfloat16",
      tiles("bfloat16", function(r, c, t)
        if t == 0 then
          return sum(32, function(k)
            return other(r, k) * other(k, c)
          end)
        end
        return t == 1 and data(r, c) - other(r, c)
          or r > 0 and 0
          or greatest(32, function(k)
            local weight = math.abs(other(k // 16 * 16, c // 16 * 16 + k % 16))
            return weight > 0 and data(k, c) * weight or -math.huge
          end)
      end, 3),
      result
    )
  end)

  it("must pair up with it", function()
    local start = "mm_init(A, B, OUT) tile_regs_acquire() "
    for text, message in pairs {
      ["matmul_tiles_math(0)"] = "no tiles are unpacked",
      ["llk_unpack_AB_matmul(A, B, 0, 0) matmul_tiles(A, B, 0, 0, 0)"] = "still wait for their math",
    } do
      support.fails("dst_protocol", function()
        compute.run { llk = start .. text }
      end, message)
    end
    support.fails("bad_argument", function()
      compute.run { llk = start .. "for _ = 0, 32 do llk_unpack_AB_matmul(A, B, 0, 0) end" }
    end, "more than 32 pairs")
  end)
end)
