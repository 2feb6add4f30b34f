-- Many of Tanto's methods differ from the nearest Metal call, above all on integers. A translation
-- must still give Tanto's results, which the formulas here work out.
local compute = require "spec.support.compute"
local expect = require "tanto.util.expect"
local support = require "spec.support"
local tanto = require "tanto"
local translated = require "spec.support.translated"

-- The order of `pairs` differs from run to run, and so would a kernel's text, which the cache of
-- Metal kernels could then never find.
local function in_order(map)
  local keys, i = expect.keys(map), 0
  return function()
    i = i + 1
    return keys[i], map[keys[i]]
  end
end

-- `value(row, column, tile)` gives each element of a Global of tiles.
local function global_of(dtype, count, value)
  local device = tanto.default_device()
  local global = tanto.Global(device, dtype, count * 1024, 10)
  tanto.Queue(device, 0):enqueue_write(global, compute.tiles(dtype, value, count), true)
  return global
end

-- Each step is the statements of a section that packs one tile to `out`, and a formula for its
-- elements. With `twice`, it packs two such tiles. The pipes a and b have `count` tiles.
local function check(case, sections)
  local body, steps, count = {}, {}, case.count or 1
  for i, step in ipairs(sections) do
    local pack = step[1]:find "pack[%w_]*%(.*out" and "" or "m.pack(0, out);"
    body[i] = ("{ math<%s> m; %s %s }"):format(case.math, step[1], pack)
    local frame = step.twice and "out.set_frame(2);" or "out.set_frame(1);"
    body[i] = frame .. " out.reserve_back(); " .. body[i] .. " out.push_back();"
    steps[#steps + 1], steps[#steps + 2] = step, step.twice and step or nil
  end
  local y = tanto.Global(tanto.default_device(), case.out, #steps * 1024, 10)
  local function launch()
    tanto.launch {
      defines = { A = case.a[1], B = case.b[1], OUT = case.out, COUNT = count },
      args = {
        xa = global_of(case.a[1], count, case.a[2]),
        xb = global_of(case.b[1], count, case.b[2]),
        y = y,
        tiles = #steps,
        one = 1,
      },
      pipes = {
        a = { "input", format = case.a[1], frame_size = count },
        b = { "input", format = case.b[1], frame_size = count },
        out = { "output", format = case.out },
      },
      reader = { source = translated.READER },
      math = {
        source = "void kernel(pipe<A> a, pipe<B> b, pipe<OUT> out, uint32 one) {"
          .. ("a.wait_front(); b.wait_front();\n%s }"):format(table.concat(body, "\n")),
      },
      writer = { source = translated.WRITER },
    }
    return tanto.Queue(tanto.default_device(), 0):enqueue_read(y)
  end
  local results = {}
  support.with_settings({ check = "strict" }, { check = "basic" }, function()
    results.Tanto = launch()
    tanto.Queue(tanto.default_device(), 0):enqueue_write(y, ("\1"):rep(y:bytes()), true)
    results.Metal = translated.with(launch, nil, "math")
  end)
  for i = 0, 1023 do
    local row, column = i // 32, i % 32
    local a, b = case.a[2](row, column, 0), case.b[2](row, column, 0)
    for n, step in ipairs(steps) do
      local wanted = step[2](a, b, row, column)
      local place = step[1]:find("untilize", 1, true) and i or compute.offset(row, column)
      for way, bytes in pairs(results) do
        local got = compute.element(bytes, case.out, (n - 1) * 1024 + place)
        local is_near = got == wanted or math.abs(got - wanted) <= (step.within or 0)
        if not is_near then
          error(
            ("in %s, %s gives %s at (%d,%d), not %s"):format(way, step[1], got, row, column, wanted)
          )
        end
      end
    end
  end
end

local function flag(condition)
  return condition and 1 or 0
end

local function wrapper(dtype)
  local bits = tonumber(dtype:match "%d+")
  return function(x)
    x = x & (1 << bits) - 1
    return dtype == "int32" and x >= 1 << 31 and x - (1 << 32) or x
  end
end

local EDGES =
  { 0, 1, -1, 2, -7, 255, 256, 65535, 65536, 1 << 31, (1 << 31) - 1, (1 << 31) + 1, 123456789 }

-- One tile varies by row and the other by column, so that every pair of edge values meets.
local function edges(dtype, by_row)
  local wrap = wrapper(dtype)
  return {
    dtype,
    function(row, column)
      return wrap(EDGES[(by_row and row or column) % #EDGES + 1])
    end,
  }
end

describe("a translation computes on integers of", function()
  -- stylua: ignore
  local formulas = {
    ["abs(0)"] = math.abs,
    ["negative(0)"] = function(x) return -x end,
    ["square(0)"] = function(x) return x * x end,
    ["sign(0)"] = function(x) return flag(x > 0) - flag(x < 0) end,
    ["relu(0)"] = function(x) return math.max(x, 0) end,
    ["signbit(0)"] = function(x) return flag(x < 0) end,
    ["logical_not(0)"] = function(x) return flag(x == 0) end,
    ["eqz(0)"] = function(x) return flag(x == 0) end,
    ["nez(0)"] = function(x) return flag(x ~= 0) end,
    ["ltz(0)"] = function(x) return flag(x < 0) end,
    ["lez(0)"] = function(x) return flag(x <= 0) end,
    ["gtz(0)"] = function(x) return flag(x > 0) end,
    ["gez(0)"] = function(x) return flag(x >= 0) end,
    ["add_dst(0, 1)"] = function(x, y) return x + y end,
    ["sub_dst(0, 1)"] = function(x, y) return x - y end,
    ["rsub_dst(0, 1)"] = function(x, y) return y - x end,
    ["mul_dst(0, 1)"] = function(x, y) return x * y end,
    ["copy_dst(0, 1)"] = function(_, y) return y end,
    ["where(0, 1, 2)"] = function(x, y) return x ~= 0 and y or 0 end,
    ["copy_dst(2, 0); m.where(1, 2, 1); m.copy_dst(0, 1)"] = function(x, y) return y ~= 0 and x or 0 end,
    ["add_dst(0, 2)"] = function(x) return x end,
    ["fill_int(0, 0x1234 + one)"] = function() return 0x1235 end,
    ["add(a, b, 0, 0, 0)"] = function(x, y) return x + y end,
    ["sub(a, b, 0, 0, 0)"] = function(x, y) return x - y end,
    ["mul(a, b, 0, 0, 0)"] = function(x, y) return x + x * y end,
    ["mul(a, b, 0, 0, 2); m.copy_dst(0, 2)"] = function(x, y) return x * y end,
  }
  -- stylua: ignore
  local only_wide = {
    ["max(0)"] = function(x, y) return math.max(x, y) end,
    ["min_dst(0, 1); m.add_dst(0, 1)"] = function(x, y) return math.min(x, y) + y end,
    ["sub_bcast_scalar(b, a, 0, 0, 0); m.add_bcast_scalar(a, b, 0, 0, 1); m.add_dst(0, 1)"] =
      function(x, y) return x + y end,
  }
  for title, case in pairs {
    int32 = { "int32", "int32" },
    uint32 = { "uint32", "uint32" },
    uint16 = { "uint16", "uint16" },
    ["uint16 in a 32-bit DST"] = { "uint16", "uint32" },
    ["uint8 in a 32-bit DST"] = { "uint8", "uint32" },
  } do
    it(title, function()
      local dtype, steps, wrap = case[1], {}, wrapper(case[1])
      for _, list in ipairs { formulas, case[2] ~= "uint16" and only_wide or nil } do
        for call, formula in in_order(list) do
          steps[#steps + 1] = {
            ("m.copy(a, 0, 0); m.copy(b, 0, 1); m.%s;"):format(call),
            function(x, y)
              return wrap(formula(x, y))
            end,
          }
        end
      end
      if case[2] ~= "uint16" then
        local calls = "m.pack(1, out); m.min_dst(0, 1); m.pack(1, out);"
        local step = { "m.copy(a, 0, 0); m.copy(b, 0, 1); " .. calls, formulas["copy_dst(0, 1)"] }
        step.twice = true
        table.insert(steps, 1, step)
      end
      check({ math = case[2], a = edges(dtype), b = edges(dtype, true), out = dtype }, steps)
    end)
  end
end)

it("a translation wraps at 16 bits where only the card's DST has 32", function()
  local wrap = wrapper "uint16"
  local function step(calls, formula)
    return {
      "m.copy(a, 0, 0); m.copy(b, 0, 1); " .. calls .. " m.max(0);",
      function(x, y)
        return math.max(wrap(formula(x, y)), y)
      end,
    }
  end
  -- stylua: ignore
  check({ math = "uint16", a = edges "uint16", b = edges("uint8", true), out = "uint16" }, {
    step("m.add_dst(0, 1);", function(x, y) return x + y end),
    step("m.square(0);", function(x) return x * x end),
    step("m.negative(0);", function(x) return -x end),
    step("m.fill_int(0, 0x10040);", function() return 0x40 end),
    step("m.mul(a, b, 0, 0, 0);", function(x, y) return x + x * y end),
    step("m.sub_bcast_scalar(b, a, 0, 0, 0); m.sub(b, a, 0, 0, 0);", function(x, y) return y - x end),
  })
end)

describe("a translation converts", function()
  local FLOATS =
    { 0, 0.5, 0.75, 1.5, 2.5, -0.75, -3.5, 100.5, 255, 300, 65280, 65536, -65536, 2 ^ 30 }
  local function floats(dtype)
    return {
      dtype,
      function(row, column)
        return FLOATS[(row + column) % #FLOATS + 1]
      end,
    }
  end
  local function saturated(high)
    return function(x)
      return math.max(0, math.min(high, x // 1))
    end
  end

  it("floats towards 0 and with saturation, by a typecast or a pack", function()
    -- stylua: ignore
    check({ math = "bfloat16", a = floats "bfloat16", b = floats "bfloat16", out = "uint16" }, {
      { "m.copy(a, 0, 0); for (int i = 0; i < 2; i++) m.pack(0, out);", saturated(65535), twice = true },
      { "m.copy(a, 0, one); m.pack(one, out); m.pack(2 - one, out);", saturated(65535), twice = true },
      { "m.copy(a, 0, 0); m.pack(0, out); m.copy_dst(1, 0); m.pack(1, out);", saturated(65535), twice = true },
      { "m.copy(a, 0, 0); for (int i = 0; i < 2; i++) { m.pack(i, out); if (!i) m.copy_dst(1, 0); }", saturated(65535), twice = true },
      { "m.copy(a, 0, 0); for (int i = 0; i < 2; i++) { m.pack(0, out); m.copy_dst(1, 0); }", saturated(65535), twice = true },
      { "m.copy(a, 0, 0); m.cast_bf16_u16(0);", saturated(65535) },
      { "m.copy(a, 0, 0); m.typecast(0, 5, 0);", saturated(255) },
      { "m.copy(a, 0, one); m.pack(one, out);", saturated(65535) },
      { "m.copy(a, 0, 0); m.pack_untilize(1, out);", saturated(65535) },
    })
  end)

  it("by what a slot holds when the kernel runs", function()
    local function toward_zero(x)
      return (math.modf(x))
    end
    -- stylua: ignore
    check({ math = "float", a = floats "float32", b = edges "int32", out = "int32" }, {
      { "m.copy(a, 0, 0);", toward_zero },
      { "if (one) m.copy(a, 0, 0); else m.copy(b, 0, 0); m.abs(0);", function(x) return math.abs(x) // 1 end },
      { "if (one) m.copy(b, 0, 0); else m.copy(a, 0, 0); m.ltz(0);", function(_, y) return flag(y < 0) end },
      { "if (!one) m.copy(a, 0, 0);", function() return 0 end },
      { "m.copy(b, 0, 0); m.typecast(0, 3, 1); m.ltz(0);", function() return 0 end },
      { "m.copy(b, 0, 0); m.typecast(0, 3, 0);", function(_, y) return y & 255 end },
      { "m.copy(b, 0, 0); m.typecast(0, 3, 2); m.gtz(0);", function(_, y) return flag(y ~= 0) end },
      { "m.copy(b, 0, 0); m.sign(0); m.typecast(0, 3, 4); m.mul_scalar(0, 2.5f); m.typecast(0, 4, 3);",
        function(_, y) return 2 * (flag(y > 0) - flag(y < 0)) end },
      { "m.copy(a, 0, 0); m.typecast(0, 4, 1);", saturated(65535) },
      { "m.copy(a, 0, 0); m.mul_scalar(0, 32768.f); m.typecast(0, 4, 3);",
        function(x) return math.max(-1 << 31, math.min((1 << 31) - 1, x * 32768)) end },
      { "m.fill(0, 3e9f);", function() return (1 << 31) - 1 end },
      { "m.copy(b, 0, 0); m.typecast(0, 3, 1);", function(_, y) return y & 65535 end },
      { "m.fill_int(0, b.get(5));", function() return 255 end },
      { "m.fill_int(0, -int32(one)); m.relu(0);", function() return 0 end },
    })
  end)
end)

describe("a translation reduces", function()
  -- Each step reduces tile 0 and then tile 1, by a pair of scaler tiles, and with `onto` into a slot
  -- that is not empty. `start` lists the first element of each scaler tile.
  local function reductions(value, scalers, wrap, start)
    local steps = {}
    for pool, fold in in_order {
      max = math.max,
      sum = function(x, y)
        return x + y
      end,
    } do
      for part, pack in in_order { rows = "row", cols = "col", scalar = "scalar" } do
        local function reduced(tile, row, column)
          local total
          for i = 0, part == "scalar" and 1023 or 31 do
            local x = part == "rows" and value(row, i, tile)
              or part == "cols" and value(i, column, tile)
              or value(i // 32, i % 32, tile)
            total = total and fold(total, x) or x
          end
          return total
        end
        for _, pair in ipairs(scalers) do
          local call = ("m.reduce_%s_%s(a, b, %%d, %%d, 0);"):format(pool, part)
          steps[#steps + 1] = {
            (pair.onto and "m.copy(a, 0, 0);" or "") .. call:format(0, pair[1]) .. call:format(
              1,
              pair[2]
            ) .. ("m.pack_%s(0, out);"):format(pack),
            function(x, _, row, column)
              if part ~= "cols" and column > 0 or part ~= "rows" and row > 0 then
                return 0
              end
              local first = wrap(reduced(0, row, column) * start[pair[1] + 1])
              local total = fold(first, wrap(reduced(1, row, column) * start[pair[2] + 1]))
              return wrap(pair.onto and fold(x, total) or total)
            end,
          }
        end
      end
    end
    return steps
  end

  -- Tile 3 has its scale only in its first element.
  local function scaler(start)
    return function(row, column, tile)
      return (tile ~= 3 or row + column == 0) and start[tile + 1] or 0
    end
  end

  local PAIRS =
    { { 0, 0 }, { 1, 1 }, { 2, 2 }, { 3, 3 }, { 0, 3 }, { 3, 0 }, { 0, 0, onto = true } }

  for dtype, math_type in pairs { float32 = "float", bfloat16 = "bfloat16" } do
    it(dtype .. ", scaling once by the scaler's first element", function()
      local start = { 1, 0.25, -3, 2 }
      -- Most elements are 0, so that a bfloat16 holds each sum.
      local function sparse(row, column, tile)
        return (row * 5 + column) % 32 == tile and row % 4 - 2 or 0
      end
      local function negative(row, column, tile)
        return (row * 7 + column * 3 + tile) % 23 - 30
      end
      local value = dtype == "float32" and negative or sparse
      local case = { math = math_type, a = { "bfloat16", value }, out = dtype, count = 4 }
      case.b = { dtype, scaler(start) }
      local function same(x)
        return x
      end
      local steps = reductions(value, PAIRS, same, start)
      check(case, steps)
    end)
  end

  it("on the SFPU, in a loop that packs whole slots", function()
    local function two()
      return 2
    end
    local calls =
      "m.fill(0, 7.f); for (int i = 1; i < 3; i++) { m.reduce_max_rows(a, b, 0, 0, i); m.pack(0, out); }"
    check(
      { math = "bfloat16", a = { "bfloat16", two }, b = { "bfloat16", two }, out = "bfloat16" },
      {
        {
          calls,
          function()
            return 7
          end,
          twice = true,
        },
      }
    )
  end)

  for _, dtype in ipairs { "int32", "uint32" } do
    it(dtype, function()
      local wrap, start = wrapper(dtype), { 1, 3 }
      -- Row 0 and column 0 have nothing but the lowest integer.
      local function value(row, column, tile)
        local lowest = dtype == "int32" and -(1 << 31) or 0
        return row * column == 0 and lowest or wrap(EDGES[(row + column) % 5 + 3 + 5 * tile % 6])
      end
      local case = { math = dtype, a = { dtype, value }, b = { dtype, scaler(start) }, count = 2 }
      case.out = dtype
      check(case, reductions(value, { { 0, 0 }, { 1, 1, onto = true } }, wrap, start))
    end)
  end
end)

it("a translation uses no call that is far from Tanto's function", function()
  local function ramp(row, column)
    return row + column == 0 and -0.0 or (row * 32 + column - 512) / 511 * flag(row + column > 1)
  end
  -- stylua: ignore
  check({ math = "float", a = { "float32", ramp }, b = { "float32", ramp }, out = "float32" }, {
    { "m.copy(a, 0, 0); m.asin(0);", function(x) return math.asin(x) end, within = 1e-6 },
    { "m.copy(a, 0, 0); m.acos(0);", function(x) return math.acos(x) end, within = 1e-6 },
    { "m.copy(a, 0, 0); m.power(0, 3);", function(x) return x ^ 3 end, within = 1e-6 },
    { "m.copy(a, 0, 0); m.add_scalar(0, 2.f); m.power(0, -2);", function(x) return (x + 2) ^ -2 end, within = 1e-6 },
    { "m.copy(a, 0, 0); m.relu_max(0, -0.5f);", function(x) return x > -0.5 and -0.5 or 0 end },
    { "m.copy(a, 0, 0); m.relu_max(0, one * 0.5f);", within = 1e-7,
      function(x) return math.max(0, math.min(x, 0.5)) end },
    { "m.recip(0);", function() return math.huge end },
    { "m.copy(a, 0, 0); m.gelu(0);", within = 1e-6, function(x)
      local inner = math.exp(2 * math.sqrt(2 / math.pi) * (x + 0.044715 * x ^ 3))
      return x * inner / (inner + 1)
    end },
    { "m.fill(0, 1.f); m.erf(0);", function() return 0.8427008 end, within = 1e-6 },
    { "m.copy(a, 0, 0); m.negative(0); m.ltz(0);", function(x) return flag(x > 0) end },
    { "m.copy(a, 0, 0); m.eqz(0);", function(x) return flag(x == 0) end },
    { "m.pack_relu_config(3, 0x3F00); m.copy(a, 0, 0); m.pack_untilize(one, out);", within = 1e-7,
      function(x) return math.max(0, math.min(x, 0.5)) end },
    { "m.copy(a, 0, 0); m.pack_untilize(1, out);", within = 1e-7,
      function(x) return math.max(0, math.min(x, 0.5)) end },
    { "m.pack_relu_config(2, 0x3F00); m.copy(a, 0, 0);", within = 1e-7, function(x) return x > 0.5 and x or 0 end },
    { "m.pack_relu_config(1, 0x3F00); m.copy(a, 0, 0);", within = 1e-7, function(x) return math.max(x, 0) end },
    { "m.pack_relu_config(0, 0); m.copy(a, 0, 0);", within = 1e-7, function(x) return x end },
  })
end)
