-- A launch can be cancelled at any point, whatever observes it.
local support = require "spec.support"
local tanto = require "tanto"

local DEFAULTS = { check = "basic", profile = false, schedule = "off" }

local READERS = {
  barriers = { source = "void kernel() { for (;;) read_barrier(); }" },
  tanto = {
    source = [[void kernel(pipe<float> a, global<float> x, semaphore s) {
    for (;;) { a.reserve_back(); a.read(0, x, 0, 1024); read_barrier(); s.set(1); s.wait(1); s.set(0); a.push_back(); } }]],
  },
  metal = {
    format = "metal",
    args = {},
    source = [[void kernel_main() { for (;;) noc_async_read_barrier(); }]],
  },
  lua = {
    function(k)
      while true do
        k.a:reserve_back()
        k.a:read(0, k.x, 0, 1024)
        k.read_barrier()
        k.a:push_back()
      end
    end,
  },
}
local MATH = [[void kernel(pipe<float> a, pipe<float> b) { for (;;) {
  math<float> m; a.wait_front(); m.copy(a, 0, 0); a.pop_front(); b.reserve_back(); m.pack(0, b); b.push_back(); } }]]
local WRITER = "void kernel(pipe<float> b) { for (;;) { b.wait_front(); b.pop_front(); } }"

local function endless_program(reader)
  local x = tanto
    .zeros({ 32, 32 }, { dtype = "float32" })
    :to(tanto.default_device(), { layout = "tile" })
  local built = tanto.build {
    grid = "2x1",
    format = "float32",
    pipes = { a = "input", b = "output" },
    semaphores = { s = 0 },
    reader = reader,
    math = { source = MATH },
    writer = { source = WRITER },
  }
  local values = { x = x, a = built.pipes.a, b = built.pipes.b, s = built.semaphores.s }
  for _, part in ipairs(built.parts.kernels) do
    local args = part.format == "lua" and values or {}
    for _, name in ipairs(part.parameters or {}) do
      args[name] = values[name]
    end
    part.kernel:set_args("2x1", args)
  end
  return built.program
end

local function cancel_after(seconds, program)
  local queue = tanto.Queue(tanto.default_device(), 0)
  local request, start = queue:enqueue_program(program, false), tanto.clock()
  repeat
  until tanto.clock() > start + seconds
  queue:cancel()
  return support.fails("cancelled", function()
    request:wait()
  end).message
end

-- Cancels the program after 25 delays, from 50 us to 10 ms. On a busy machine the delays go on
-- growing, until enough of the cancellations have found the kernels running and waiting.
local function cancel_at_many_points(program)
  local point, running, waits = 0, 0, 0
  while point < 25 or running < 7 or waits == 0 do
    local message = cancel_after(5e-5 * 1.25 ^ point, program)
    point = point + 1
    assert(point < 55, message)
    running = running + (message:find "had not returned" and 1 or 0)
    for needs, has in message:gmatch "needs (%d+) [%a ]+, has (%d+)" do
      assert(tonumber(has) < tonumber(needs), message)
      waits = waits + 1
    end
    assert.not_matches("s.wait", message, 1, true)
  end
end

describe(
  "a cancelled launch says where its kernels were, and names no wait that is met,",
  function()
    for name, settings in pairs {
      basic = {},
      strict = { check = "strict" },
      pedantic = { check = "pedantic" },
      profile = { profile = true },
      ["strict and profile"] = { check = "strict", profile = true },
      ["a schedule"] = { schedule = 1 },
      ["a recording"] = false,
    } do
      it("under " .. name, function()
        local _ <close> = not settings and tanto.record { trace = "/dev/null" }
        support.with_settings(settings or {}, DEFAULTS, function()
          for _, reader in pairs(READERS) do
            cancel_at_many_points(endless_program(reader))
          end
        end)
        assert.equal(2, (tanto.ones { 1 } + 1):get(1))
      end)
    end
  end
)
