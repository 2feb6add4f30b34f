-- The methods of Tanto's math object, against formulas.
local compute = require "spec.support.compute"
local support = require "spec.support"

local run, tiles, same = compute.run, compute.tiles, compute.same

-- Small whole numbers, so that every sum and product below is exact in float32.
local function first(row, column, tile)
  return (row * 7 + column * 3 + tile * 5) % 23 - 11
end
local function second(row, column, tile)
  return (row * 5 + column * 11 + tile) % 13 - 4
end

local function over(count, term, combine)
  local total = term(0)
  for i = 1, count - 1 do
    total = combine and combine(total, term(i)) or total + term(i)
  end
  return total
end

local function check(format, body, wanted)
  local a, b = tiles(format, first, 2), tiles(format, second, 2)
  local source = "math<A> m; " .. body .. " m.pack(0, out);"
  same(format, tiles(format, wanted), (run { format = format, a = a, b = b, tanto = source }))
end

local OPERATORS = {
  add = function(x, y)
    return x + y
  end,
  sub = function(x, y)
    return x - y
  end,
  mul = function(x, y)
    return x * y
  end,
}

describe("the FPU", function()
  for _, format in ipairs { "bfloat16", "float32", "int32" } do
    it("adds, subtracts and multiplies " .. format .. " with each broadcast", function()
      local keeps = { [""] = { 1, 1 }, _rows = { 0, 1 }, _cols = { 1, 0 }, _scalar = { 0, 0 } }
      for name, operator in pairs(OPERATORS) do
        for suffix, keep in pairs(keeps) do
          local method = name .. (suffix == "" and "" or "_bcast" .. suffix)
          check(format, ("m.%s(a, b, 1, 0, 0);"):format(method), function(row, column)
            return operator(first(row, column, 1), second(row * keep[1], column * keep[2], 0))
          end)
        end
      end
    end)
  end

  it("adds a product onto its slot, and lets a sum replace it", function()
    check("float32", "m.copy(a, 1, 0); m.mul(a, b, 0, 0, 0);", function(row, column)
      return first(row, column, 1) + first(row, column, 0) * second(row, column, 0)
    end)
    check("float32", "m.copy(a, 1, 0); m.add(a, b, 0, 0, 0);", function(row, column)
      return first(row, column, 0) + second(row, column, 0)
    end)
  end)

  it("accumulates matrix products, rounding to DST's format after each", function()
    for format, round in pairs { float32 = tonumber, bfloat16 = compute.bfloat16 } do
      local body = "m.matmul(a, b, 0, 0, 0, false); m.matmul(a, b, 1, 1, 0, true);"
      check(format, body, function(row, column)
        return round(over(32, function(k)
          return first(row, k, 0) * second(k, column, 0)
        end)) + over(32, function(k)
          return first(row, k, 1) * second(column, k, 1)
        end)
      end)
    end
  end)

  for _, format in ipairs { "float32", "int32" } do
    it("reduces " .. format .. " with a scale, over two tiles", function()
      for name, combine in pairs { sum = OPERATORS.add, max = math.max } do
        for dim, keep in pairs { rows = { 1, 0 }, cols = { 0, 1 }, scalar = { 0, 0 } } do
          local body = "for (uint32 i = 0; i < 2; i++) m.reduce_%s_%s(a, b, i, 1, 0);"
          check(format, body:format(name, dim), function(row, column)
            return row * (1 - keep[1]) + column * (1 - keep[2]) > 0 and 0
              or over(2, function(tile)
                return second(0, 0, 1)
                  * over(1024, function(i)
                    local r, c = i // 32, i % 32
                    local counts = (r - row) * keep[1] == 0 and (c - column) * keep[2] == 0
                    return counts and first(r, c, tile) or name == "sum" and 0 or -99
                  end, combine)
              end, combine)
          end)
        end
      end
    end)
  end

  it("passes a NaN through a maximum", function()
    local a = tiles("float32", function(row, column)
      return row == column and row % 2 == 1 and 0 / 0 or -3
    end)
    local body = "math<A> m; m.reduce_max_rows(a, b, 0, 0, 0); m.pack(0, out);"
    local wanted = tiles("float32", function(row, column)
      return column > 0 and 0 or row % 2 == 1 and 0 / 0 or -6
    end)
    local b = string.pack("<f", 2):rep(1024)
    same("float32", wanted, (run { format = "float32", a = a, b = b, tanto = body }))
  end)
end)

describe("DST", function()
  it("is zero in each new math object", function()
    local body = "{ math<A> m; m.copy(a, 0, 3); } math<A> m; m.add_scalar(3, 0.5f); m.pack(3, out);"
    assert.equal(("\0\63"):rep(1024), (run { a = tiles("bfloat16", first), tanto = body }))
  end)

  it("rounds to bfloat16 after each operation, ties to even", function()
    local body = "math<A> m; m.fill(0, %s); for (int i = 0; i < 2; i++) m.add_scalar(0, 1.0f);"
    local function sum(start, format)
      local case = { formats = { A = format, O = "float32" } }
      case.tanto = body:format(start) .. "m.pack(0, out);"
      return compute.element(run(case), "float32", 0)
    end
    assert.same({ 256, 260 }, { sum("256.0f", "bfloat16"), sum("258.0f", "bfloat16") })
    assert.equal(258, sum("256.0f", "float32"))
  end)

  for _, format in ipairs(support.plain_formats) do
    it("keeps every bit of " .. format .. " through each move", function()
      local size = compute.tile_bytes[format] // 1024
      local a = compute.noise(3072 * size, 5)
      local function moved(place)
        local parts = {}
        for i = 0, 3071 do
          local from, to = place(i // 1024, i % 1024 // 32, i % 32)
          parts[to + 1] = a:sub(from * size + 1, (from + 1) * size)
        end
        return table.concat(parts)
      end
      local function result(body)
        return (run { format = format, a = a, count = 3, tanto = body })
      end
      local each = "math<A> m; for (uint32 i = 0; i < 3; i++) "
      assert(a == result(each .. "{ m.copy(a, i, 3); m.copy_dst(i, 3); m.pack(i, out); }"))
      assert(result(each .. "{ m.transpose(a, i, i); m.pack(i, out); }") == moved(function(t, r, c)
        return t * 1024 + compute.offset(r, c), t * 1024 + compute.offset(c, r)
      end))
      local wide = moved(function(t, r, c)
        return t * 1024 + compute.offset(r, c), r * 96 + t * 32 + c
      end)
      assert(wide == result(each .. "m.copy(a, i, i); m.pack_untilize(3, out);"))
      assert(wide == result "pack_untilize_block(a, 3, out);")
      assert(
        result(each .. "m.copy(a, i, i); m.pack_untilize(1, 3, out);")
          == moved(function(t, r, c)
            return t * 1024 + compute.offset(r, c), t * 1024 + r * 32 + c
          end)
      )
    end)
  end

  it("packs a row, a column or an element, and zeroes the rest", function()
    local body = "math<A> m; m.copy(a, 0, 0);"
      .. "m.pack_row(0, out); m.pack_col(0, out); m.pack_scalar(0, out); m.pack(0, out);"
    local wanted = tiles("bfloat16", function(row, column, tile)
      return ({ column, row, row + column, 0 })[tile + 1] == 0 and first(row, column, 0) or 0
    end, 4)
    assert(wanted == run { a = tiles("bfloat16", first), count = 4, tanto = body })
  end)
end)

describe("the SFPU", function()
  local function check_slots(format, formulas)
    for call, formula in pairs(formulas) do
      local value = load("local x, y = ...; return " .. formula)
      check(format, ("m.copy(a, 0, 0); m.copy(b, 0, 1); m.%s;"):format(call), function(row, column)
        return value(first(row, column, 0), second(row, column, 0))
      end)
    end
  end

  local SHARED = {
    ["add_dst(0, 1)"] = "x + y",
    ["sub_dst(0, 1)"] = "x - y",
    ["rsub_dst(0, 1)"] = "y - x",
    ["mul_dst(0, 1)"] = "x * y",
    ["max_dst(0, 1)"] = "math.max(x, y)",
    ["min_dst(0, 1)"] = "math.min(x, y)",
    ["max(0)"] = "math.max(x, y)",
    ["min(0)"] = "math.min(x, y)",
    ["add_dst(0, 2)"] = "x",
    ["abs(0)"] = "math.abs(x)",
    ["negative(0)"] = "-x",
    ["square(0)"] = "x * x",
    ["relu(0)"] = "math.max(x, 0)",
    ["sign(0)"] = "math.max(-1, math.min(x, 1))",
    ["eqz(0)"] = "x == 0 and 1 or 0",
    ["nez(0)"] = "x ~= 0 and 1 or 0",
    ["ltz(0)"] = "x < 0 and 1 or 0",
    ["lez(0)"] = "x <= 0 and 1 or 0",
    ["gtz(0)"] = "x > 0 and 1 or 0",
    ["gez(0)"] = "x >= 0 and 1 or 0",
  }

  it("works on floats, with a float or its bits as the parameter", function()
    check_slots("bfloat16", SHARED)
    check_slots("bfloat16", {
      ["div_dst(0, 1)"] = "x / y",
      ["exp(0)"] = "math.exp(x)",
      ["power(0, 3)"] = "x ^ 3",
      ["mul_scalar(0, 2.5f)"] = "x * 2.5",
      ["div_scalar(0, 0x40800000)"] = "x / 4",
      ["relu_min(0, 3.0f)"] = "x < 3 and 0 or x",
    })
  end)

  it("works on integers", function()
    check_slots("int32", SHARED)
    check_slots("int32", { ["fill_int(1, -7); m.max(0)"] = "math.max(x, -7)" })
  end)

  it("wraps 32-bit integers, and compares unsigned ones as such", function()
    local a, b = compute.noise(4096, 1), compute.noise(4096, 2)
    for name, operator in pairs { add = OPERATORS.add, mul = OPERATORS.mul, max = math.max } do
      local body = "math<A> m; m.copy(a, 0, 0); m.copy(b, 0, 1); m.%s_dst(0, 1); m.pack(0, out);"
      local result = run { format = "uint32", a = a, b = b, tanto = body:format(name) }
      for i = 0, 1023 do
        local x, y = compute.element(a, "uint32", i), compute.element(b, "uint32", i)
        assert(operator(x, y) & 0xFFFFFFFF == compute.element(result, "uint32", i))
      end
    end
  end)
end)

describe("dropout", function()
  local function dropped(seed, probability)
    local body = [[
      for (uint32 i = 0; i < 32; i++) {
        math<A> m;
        if (i == 0) m.dropout_init(%d);
        m.fill(0, 3.0f); m.dropout(0, %d, 2.0f); m.pack(0, out);
      }]]
    local result = run { count = 32, tanto = body:format(seed, probability) }
    local marks = result:gsub("..", { ["\0\0"] = "0", ["\xC0\x40"] = "1" })
    assert.matches("^[01]*$", marks)
    return marks
  end
  local function share(marks, others)
    local count = 0
    for i = 1, #others do
      count = count + (marks:byte(i) == others:byte(i) and 1 or 0)
    end
    return count / #others
  end

  it("drops its share, and scales the rest", function()
    assert.near(0.25, share(dropped(1, 0x20000000), ("0"):rep(32768)), 0.01)
    assert.equal(("0"):rep(32768), dropped(1, 0x7FFFFFFF))
    assert.equal(("1"):rep(32768), dropped(1, 0))
  end)

  it("repeats for a seed, and is unrelated between seeds, tiles and neighbours", function()
    local marks = dropped(1, 0x40000000)
    assert.equal(marks, dropped(1, 0x40000000))
    assert.near(0.5, share(marks, dropped(2, 0x40000000)), 0.012)
    for _, lag in ipairs { 1, 16, 1024 } do
      assert.near(0.5, share(marks, marks:sub(lag + 1)), 0.012)
    end
  end)
end)

describe("a conversion", function()
  local NUMBERS = { uint8 = 0, uint16 = 1, uint32 = 2, int32 = 3, float32 = 4, bfloat16 = 5 }

  -- Through a typecast, and through the pack alone.
  local function converts(from, to, inputs, outputs)
    local function repeated(list)
      return function(row, column)
        return list[(row * 32 + column) % #list + 1]
      end
    end
    for _, cast in ipairs { ("m.typecast(0, %d, %d);"):format(NUMBERS[from], NUMBERS[to]), "" } do
      local body = "math<float> m; m.copy(a, 0, 0);" .. cast .. "m.pack(0, out);"
      local a = tiles(from, repeated(inputs))
      same(
        to,
        tiles(to, repeated(outputs)),
        (run { formats = { A = from, O = to }, a = a, tanto = body })
      )
    end
  end

  it("truncates and saturates floats", function()
    local floats = { 2.9, -2.9, 300.5, 70000, 3e9, -3e9, math.huge, 0 / 0 }
    local top = 0x7FFFFFFF
    converts("float32", "int32", floats, { 2, -2, 300, 70000, top, -top - 1, top, 0 })
    converts("float32", "uint32", floats, { 2, 0, 300, 70000, 3000000000, 0, 0xFFFFFFFF, 0 })
    converts("float32", "uint16", floats, { 2, 0, 300, 65535, 65535, 0, 65535, 0 })
    converts("bfloat16", "uint8", floats, { 2, 0, 255, 255, 255, 0, 255, 0 })
  end)

  it("rounds once, to nearest even", function()
    converts("int32", "float32", { 16777217, 16777219, -5 }, { 16777216, 16777220, -5 })
    converts("uint32", "float32", { 0xFFFFFFFF }, { 2 ^ 32 })
    -- Through float32 the first would become a tie, and go down.
    converts("int32", "bfloat16", { 0x40400001, 0x40400000, 259 }, { 0x40800000, 2 ^ 30, 260 })
    local floats = { 1 + 2 ^ -8, 1 + 3 * 2 ^ -8, 3.4e38, 0 / 0 }
    converts("float32", "bfloat16", floats, { 1, 1 + 2 ^ -6, math.huge, 0 / 0 })
  end)

  it("wraps integers", function()
    converts("int32", "uint8", { 257, -1 }, { 1, 255 })
    converts("uint32", "int32", { 0xFFFFFFFF, 7 }, { -1, 7 })
    converts("uint16", "uint32", { 65535 }, { 65535 })
  end)

  it("goes to uint16 and back in a 16-bit DST", function()
    local body = "math<A> m; m.copy(a, 0, 0); m.abs(0); m.cast_bf16_u16(0); m.pack(0, out);"
    local sizes = function(...)
      return math.abs(first(...))
    end
    local a = tiles("bfloat16", first)
    assert(tiles("uint16", sizes) == run { formats = { O = "uint16" }, a = a, tanto = body })
    body = "math<O> m; m.copy(a, 0, 0); m.cast_u16_bf16(0); m.pack(0, out);"
    a = tiles("uint16", sizes)
    assert(tiles("bfloat16", sizes) == run { formats = { A = "uint16" }, a = a, tanto = body })
  end)

  it("is made by tilize and untilize", function()
    local function third(...)
      return first(...) / 3
    end
    local case = { formats = { A = "float32" }, count = 3, tanto = "tilize_block(a, 3, out);" }
    case.a = compute.rows("float32", third, 3)
    assert(tiles("bfloat16", third, 3) == run(case))
    case = { formats = { O = "float32" }, count = 3, a = tiles("bfloat16", first, 3) }
    for _, name in ipairs { "untilize_block", "pack_untilize_block" } do
      case.tanto = name .. "(a, 3, out);"
      assert(compute.rows("float32", first, 3) == run(case))
    end
  end)

  local COPY = "math<float> m; m.copy(a, 0, 0); m.pack(0, out);"

  it("decodes bfloat8_b", function()
    local a = compute.noise(1088, 3):gsub("\255", "\254")
    local result = run { formats = { A = "bfloat8_b", O = "float32" }, a = a, tanto = COPY }
    for i = 0, 1023 do
      local code = a:byte(65 + i)
      local size = code == 128 and math.huge or code % 128 * 2.0 ^ (a:byte(1 + i // 16) - 133)
      assert(compute.element(result, "float32", i) == (code < 128 and size or -size))
    end
  end)

  it("encodes bfloat8_b with each face row's greatest exponent", function()
    local values = { 127.9, -64, 1.5, 2.5, -0.4, 0.6, -3, 0 }
    local a = tiles("float32", function(row, column)
      return values[column % 8 + 1] * 2.0 ^ (row % 16 * 15 - 120)
    end)
    local exponents = {}
    for row = 0, 15 do
      exponents[row + 1] = 133 + row * 15 - 120
    end
    local wanted = string.char(table.unpack(exponents)):rep(4)
      .. ("\127\192\2\2\0\1\131\0"):rep(128)
    assert(wanted == run { formats = { A = "float32", O = "bfloat8_b" }, a = a, tanto = COPY })
    assert(wanted == run { format = "bfloat8_b", a = wanted, tanto = COPY })
  end)

  it("keeps infinities and NaN in bfloat8_b", function()
    local a = tiles("float32", function(_, column)
      return ({ math.huge, -math.huge, 0 / 0, 0 })[column % 4 + 1]
    end)
    local small = run { formats = { A = "float32", O = "bfloat8_b" }, a = a, tanto = COPY }
    same(
      "float32",
      a,
      (run { formats = { A = "bfloat8_b", O = "float32" }, a = small, tanto = COPY })
    )
  end)
end)
