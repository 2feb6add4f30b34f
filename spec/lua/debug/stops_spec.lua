-- What a script can see and do while a launch stands at a stop.
local support = require "spec.support"
local tanto = require "tanto"

-- A math kernel that doubles two tiles on each of two cores.
local function doubling(x)
  local y = tanto.empty_like(x)
  tanto.launch {
    split = tanto.split_blocks("2x1", 4),
    pipes = { a = { from = x }, b = { to = y } },
    math = {
      "double.cpp",
      source = [[
        void kernel(pipe<float> a, pipe<float> b, uint32 count) {
          for (uint32 i = 0; i < count; i++) {
            a.wait_front();
            b.reserve_back();
            math<float> m;
            m.copy(a, 0, 0);
            m.mul_scalar(0, 0x40000000);
            m.pack(0, b);
            b.push_back();
            a.pop_front();
          }
        }]],
    },
  }
  return y
end

describe("a stop", function()
  local host = tanto.arange(4096, { dtype = "float32" }):reshape { 128, 32 }
  local x = host:to(tanto.default_device(), { layout = "tile" })
  local function at_stops(at, on_stop)
    return tanto.debug(function()
      return doubling(x)
    end, { at = at, cores = "1,0", on_stop = on_stop })
  end

  local function stops_at(at)
    local stops = {}
    at_stops(at, function(stop)
      stops[#stops + 1] = stop
    end)
    return stops
  end

  it("shows DST and the pipes, which stay as they were", function()
    local stops = stops_at "double.cpp:8"
    assert.equal(2, #stops)
    for i, stop in ipairs(stops) do
      local first = 1024 * (i + 1)
      assert.equal(2 * (first + 33), stop.core:dst(0):get(2, 2))
      assert.equal(first, stop.core:pipe(stop.variables.a):get(1, 1, 1))
      assert.equal(2, stop.core.kernels.math.args.count)
    end
    support.fails("bad_argument", function()
      stops[1]:switch "reader"
    end, "no longer at this stop")
  end)

  it("comes once at a call that has to wait", function()
    assert.equal(2, #stops_at "double.cpp:3")
  end)

  it("lets the script read the device, inspect other cores and calculate", function()
    local stops = 0
    local seen = at_stops("double.cpp:8", function(stop)
      stops = stops + 1
      assert(x:equal(host))
      assert.equal("returned", tanto.inspect(0, 0).kernels.math.state)
      assert.equal(stop.core:dst(0):get(32, 32), tanto.ops.max(stop.core:dst(0)):totable())
      support.fails("bad_argument", function()
        tanto.ops.exp(x)
      end, "at a debugger's stop")
      support.fails("bad_argument", function()
        x:set(1, 1, 5)
      end, "can only be read")
      support.fails("bad_argument", function()
        at_stops("double.cpp:8", print)
      end, "during a stop")
    end)
    assert.equal(2, stops)
    assert(seen.results[1]:equal(x + x))
    assert.equal(0, tanto.default_device():id())
  end)

  it("switches to another kernel, and steps that one", function()
    local stops = {}
    at_stops("double.cpp:2", function(stop)
      stops[#stops + 1] = stop.kernel .. " " .. stop.reason
      if #stops == 1 then
        support.fails("bad_argument", function()
          stop:switch("math", 5, 5)
        end, "core (5,5) has no math kernel")
        assert.matches("has not started", tostring(stop:switch "writer"))
        return "step"
      end
    end)
    assert.same({ "math breakpoint", "writer step" }, stops)
  end)

  it("refuses an unknown action", function()
    support.fails("bad_argument", function()
      at_stops("double.cpp:8", function()
        return "stpe"
      end)
    end, "what on_stop returns", "step")
  end)

  it("comes during a non-blocking launch, in a coroutine, and in the innermost session", function()
    local rig, order = support.rig(), {}
    rig.kernel("reader", "void kernel() {\nuint32 n = 1;\nn++;\n}")
    local function noting(name, action)
      return {
        at = "reader.cpp:3",
        on_stop = function()
          order[#order + 1] = name
          return action
        end,
      }
    end
    tanto.debug(function()
      tanto.debug(function()
        support.fails("cancelled", function()
          rig.queue:enqueue_program(rig.program, false)
        end, "ended in the debugger")
        rig.queue:finish()
      end, noting("inner", "abort"))
      coroutine.wrap(rig.run)()
    end, noting "outer")
    rig.run()
    assert.same({ "inner", "outer" }, order)
  end)

  it("that is interrupted ends its launch, and no later one", function()
    local interruption, stops = nil, 0
    tanto.debug(function()
      interruption = { code = "cancelled" }
      support.fails("cancelled", function()
        doubling(x)
      end)
      interruption = nil
      assert(doubling(x):equal(host + host))
    end, {
      at = "double.cpp:2",
      on_stop = function()
        stops = stops + 1
        if interruption then
          error(interruption)
        end
      end,
    })
    assert.equal(3, stops)
  end)

  it("survives the closing of its device", function()
    local device = tanto.Device(tanto.Platform.get_default(), 5)
    local own = host:to(device, { layout = "tile" })
    local ran, failure = pcall(tanto.debug, function()
      doubling(own)
    end, {
      at = "double.cpp:8",
      on_stop = function(stop)
        device:close()
        stop:switch "reader"
      end,
    })
    assert(not ran and failure.code == "cancelled", tostring(failure))
  end)
end)
