-- A translation, run as a Metal kernel, must give the bits that its Tanto original gives.
local primitives = require "tanto.util.primitives"
local support = require "spec.support"
local tanto = require "tanto"
local translated = require "spec.support.translated"

describe("a translation", function()
  -- Launches twice, as Tanto and as Metal, and returns what each left in `y`.
  local function both(y, spec)
    local function launch()
      local fresh <close> = y:to(tanto.default_device(), { layout = spec.layout })
      spec.launch.args.y = fresh
      tanto.launch(spec.launch)
      return fresh:raw_bytes()
    end
    local direct, as_metal
    support.with_settings({ check = "strict" }, { check = "basic" }, function()
      direct, as_metal = launch(), translated.with(launch)
    end)
    return direct, as_metal
  end

  -- Each step is statements that pack one tile. They run twice, so that the last meets the first.
  local function check_steps(dtype, steps, functions)
    local function tiles(seed)
      local x = tanto.rand({ 64, 32 }, { dtype = dtype, seed = seed })
      return x:to(tanto.default_device(), { layout = "tile" })
    end
    local body = "out.reserve_back(); {\n"
      .. table.concat(steps, "\n} out.push_back(); out.reserve_back(); {\n")
    local direct, as_metal = both(tanto.zeros({ 64 * #steps, 32 }, { dtype = dtype }), {
      layout = "tile",
      launch = {
        defines = { T = dtype, A = dtype, B = dtype, OUT = dtype, COUNT = 2 },
        pipes = { a = { "input", frame_size = 2 }, b = { "input", frame_size = 2 }, out = "output" },
        args = { xa = tiles(3), xb = tiles(4), tiles = 2 * #steps, one = 1 },
        reader = { source = translated.READER },
        writer = { source = translated.WRITER },
        math = {
          source = (functions or "")
            .. "void kernel(pipe<T> a, pipe<T> b, pipe<T> out, uint32 one) { a.wait_front(); b.wait_front();"
            .. ("for (uint32 lap = 0; lap < 2; lap++) { %s } out.push_back(); } }"):format(body),
        },
      },
    })
    local size = #direct // (2 * #steps)
    for i = 0, 2 * #steps - 1 do
      local first, last, step = i * size + 1, (i + 1) * size, steps[i % #steps + 1]
      local mine, theirs = direct:sub(first, last), as_metal:sub(first, last)
      -- A translation works these out in another way, which can change the last bits.
      if step:find "log_with_base" or step:find "asin" or step:find "acos" or step:find "i0" then
        for at = 1, size, 4 do
          assert(math.abs(("<i4"):unpack(mine, at) - ("<i4"):unpack(theirs, at)) <= 4, step)
        end
      else
        assert(mine == theirs, "other bits from: " .. step)
      end
    end
  end

  it("gives the same bits with every math method", function()
    local values =
      { src = "a", src0 = "a", src1 = "b", dst = "out", idst1 = "1", isrc1 = "1", n = "3" }
    values.param, values.scale, values.probability, values.seed = "0.3f", "2.f", "1 << 30", "7"
    values.mode, values.threshold = "0", "0"
    values.tiles, values.rows, values.transpose, values.from, values.to = "1", "1", "true", "4", "5"
    local steps = {}
    for _, primitive in ipairs(primitives.all) do
      local name, arguments = primitive.name, {}
      local has_own_test = name == "print" or name:find "^reduce_" -- see meaning_spec.lua
      if primitive.api == "tanto" and not primitive.kinds.reader and not has_own_test then
        for i, parameter in ipairs(primitive.parameters) do
          arguments[i] = values[parameter.name] or "0"
        end
        local call = ("%s(%s);"):format(name, table.concat(arguments, ", "))
        local load = name == "cast_u16_bf16"
            and "m.copy(a, 0, 0); m.mul_scalar(0, 9.f); m.cast_bf16_u16(0);"
          or "m.copy(a, 1, 0); m.copy(b, 0, 1);"
        local pack = name:find "^pack" and "" or "m.pack(0, out);"
        steps[#steps + 1] = primitive.receivers
            and ("math<T> m; %s m.%s %s"):format(load, call, pack)
          or call
      end
    end
    assert.is_true(#steps > 90)
    check_steps("float32", steps)
  end)

  it("gives the same bits with run-time operands, side effects and recursion", function()
    check_steps(
      "bfloat16",
      {
        "math<T> m; m.matmul(a, b, 0, 1, 0, lap); m.matmul(a, b, 1, 0, 0, !lap); m.pack(0, out);",
        "math<T> m; m.copy(a, 0, 0); m.power(0, 3 * lap - 1); m.relu_min(0, 0.5f * lap); m.pack_untilize(one, out);",
        "pack_untilize_block(lap ? a : b, one, out);",
        "math<T> m; pipe<T> both[] = {a, b}; uint32 i = 0; while (i < 2) m.copy(both[i], 1, i++ * 0); m.transpose(both[--i], 0, 1); m.max(i - 1); m.pack(0, out);",
        "math<T> m; m.copy(a, 0, 0); lap ? m.exp(0) : m.sqrt(0); auto same = m; same.div_scalar(0, 4.f); m.pack(0, out);",
        "math<T> m; m.copy(a, 0, 0); switch (lap) { case 0: m.exp(0); case 1: m.log(0); break; default: m.exp(0); } m.exp(0); m.pack(0, out);",
        "if (nested(a, out, 3) != 4) assert(false);",
        "for (math<T> m; one;) { m.fill(0, bfloat16(lap + 1.5)); m.pack(0, out); break; }",
      },
      [[
      uint32 climb(math<T> m, uint32 n) { if (n) { m.exp(0); climb(m, n - 1); m.log(0); } return n + 1; }
      uint32 nested(pipe<T> a, pipe<T> out, uint32 n) {
        math<T> m; m.copy(a, 0, 0);
        return climb(m, n) + (m.pack(0, out), 0);
      }
    ]]
    )
  end)

  it("gives the same bits with every dataflow method, on either NoC", function()
    local device = tanto.default_device()
    local x0, y0 = device:worker_core_from_logical_core(0, 0)
    local x1 = device:worker_core_from_logical_core(1, 0)
    local source = [[
      void kernel(global<T> x, global<T> y, local<T> own, local<T> sent, pipe<T> p, semaphore go,
                  semaphore done, semaphore flag, uint32 core_x, uint32 x0, uint32 x1, uint32 y0,
                  int64 wide, float real) {
        uint32 other = core_x ? x0 : x1;
        own.read(0, x, core_x * 1024, 1024);
        read_barrier();
        own.set(1, own.get(2) * real + (wide >> 33));
        p.reserve_back();
        p.copy(1, own, 0, 1023);
        p.set(0, 5);
        p.push_back();
        p.wait_front();
        done.inc(other, y0, 1);
        done.wait_min(1);
        sent.read(0, own, 64, 128, other, y0);
        sent.move_init(64);
        sent.move(128, p, 0);
        sent.move(192, own, 32);
        read_barrier();
        p.write(128, sent, 256, 256, other, y0);
        flag.set(7);
        if (core_x == 0) {
          own.write_mcast_with_self(0, sent, 512, 256, x1, y0, x0, y0, 2);
          own.write_mcast(256, sent, 768, 256, x0, y0, x1, y0, 1);
          write_barrier();
          go.set_mcast(flag, x0, y0, x1, y0, 1);
        } else {
          own.write(512, sent, 768, 256, x0, y0);
          write_barrier();
          go.set_remote(flag, x0, y0);
        }
        go.wait(7);
        sent.set(3, p.get(2));
        p.pop_front();
        sent.write(0, y, core_x * 1024, 1024);
        write_barrier();
      }
    ]]
    local x = tanto
      .randn({ 2, 1024 }, { dtype = "bfloat16", seed = 1 })
      :to(device, { memory = "l1" })
    for _, kind in ipairs { "reader", "writer" } do
      local direct, as_metal = both(tanto.zeros({ 2, 1024 }, { dtype = "bfloat16" }), {
        launch = {
          grid = "0-1,0",
          defines = { T = "bfloat16" },
          pipes = { p = "intermed" },
          locals = { own = 1024, sent = 1024 },
          semaphores = { go = 0, done = 0, flag = 0 },
          args = { x = x, x0 = x0, x1 = x1, y0 = y0, wide = -3 << 33, real = 0.5 },
          [kind] = { source = source },
        },
      })
      assert.is_nil(direct:find "\0\0\0\0")
      assert(direct == as_metal, "other bits from the " .. kind)
    end
  end)

  it("untilizes 32 bits on the packer, and reads a scaler in a block format", function()
    local device = tanto.default_device()
    local x = tanto
      .rand({ 32, 192 }, { dtype = "float32", seed = 2 })
      :to(device, { layout = "tile" })
    local scale = tanto.full({ 32, 32 }, -0.375, { dtype = "float32" })
    for _, dtype in ipairs { "bfloat8_b", "bfloat4_b" } do
      local direct, as_metal = both(tanto.zeros({ 32, 224 }, { dtype = "float32" }), {
        layout = "tile",
        launch = {
          defines = { T = "float32", S = dtype },
          pipes = {
            a = { "input", format = "float32", frame_size = 6 },
            s = { "input", format = dtype },
            rows = { "output", format = "float32", frame_size = 6 },
            out = { "output", format = "float32" },
          },
          args = { x = x, scale = tanto.ops.typecast(scale:to(device, { layout = "tile" }), dtype) },
          reader = {
            source = [[void kernel(global<T> x, global<S> scale, pipe<T> a, pipe<S> s) {
              a.reserve_back(); s.reserve_back(); a.read(0, x, 0, 6144); s.read(0, scale, 0, 1024);
              read_barrier(); a.push_back(); s.push_back(); }]],
          },
          math = {
            source = [[void kernel(pipe<T> a, pipe<S> s, pipe<T> rows, pipe<T> out) {
              a.wait_front(); s.wait_front(); rows.reserve_back(); out.reserve_back();
              untilize_block(a, 6, rows); rows.push_back();
              { math<T> m; m.reduce_max_scalar(s, s, 0, 0, 0); m.pack_scalar(0, out); }
              out.push_back(); }]],
          },
          writer = {
            source = [[void kernel(global<T> y, pipe<T> rows, pipe<T> out) {
              rows.wait_front(); out.wait_front();
              rows.write(0, y, 0, 6144); out.write(0, y, 6144, 1024); write_barrier(); }]],
          },
        },
      })
      assert.equal(0.375 ^ 2, (("<f"):unpack(as_metal, 4 * 6144 + 1)))
      assert(direct == as_metal, "other bits with " .. dtype)
    end
  end)

  it("prints and asserts", function()
    local text, status = support.script [[
      package.path = "./?.lua;./?/init.lua;" .. package.path
      local tanto, translated = require "tanto", require "spec.support.translated"
      print(select(2, pcall(translated.with, function()
        tanto.launch { pipes = { p = { "input", format = "uint16" } }, reader = { source = [=[
          void kernel(pipe<uint16> p) {
            print("n", int8(-3), 1 < 2, hex(255), bfloat16(1.5));
            for (uint32 i = 0; i < 1024; i++) p.set(i, 4);
            p.print_back(0);
            assert(p.get(0) == 5, "why");
          }
        ]=] } }
      end)).code)
    ]]
    assert(status == 0, text)
    assert.matches("reader: n -3 true 0xff 1.5\n(0,0) reader:" .. (" 4"):rep(32), text, 1, true)
    assert.matches("assertion\n$", text)
  end)
end)
