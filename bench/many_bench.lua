-- Whether time is linear in the number of buffers, pending requests and profiled call sites.
local measure = require "bench.measure"
local tanto = require "tanto"

local device = tanto.default_device()

local function buffers(count, memory)
  return function()
    local kept, options = {}, { memory = memory }
    for i = 1, count do
      kept[i] = tanto.Global(device, "uint8", 32, 5, options)
    end
    for i = 1, count do
      kept[i]:release()
    end
  end
end

-- Each blocking write meets all the writes that wait behind an endless launch on the other queue.
local function requests(count)
  local endless = tanto.build {
    reader = { source = "void kernel(semaphore s) { for (;;) s.set(0); }" },
    semaphores = { s = 0 },
  }
  endless.parts.kernels[1].kernel:set_args("0,0", { endless.semaphores.s })
  local held, free = tanto.Queue(device, 0), tanto.Queue(device, 1)
  local global, bytes = tanto.Global(device, "uint8", 32, 5), ("x"):rep(32)
  return function()
    held:enqueue_program(endless.program, false)
    for _ = 1, count do
      held:enqueue_write(global, bytes, false)
      free:enqueue_write(global, bytes)
    end
    held:cancel()
    assert(select(2, pcall(held.finish, held)).code == "cancelled")
  end
end

local function sites(count)
  local source = "void kernel() {\n" .. ("read_barrier();\n"):rep(count) .. "}"
  local built = tanto.build { grid = "8x8", reader = { source = source } }
  return function()
    tanto.configure { profile = true }
    assert(built:run().cycles)
    tanto.configure { profile = false }
  end
end

for _, case in ipairs {
  { "buffers in DRAM", buffers, 8000, "dram" },
  { "buffers in L1", buffers, 4000, "l1" },
  { "pending requests", requests, 2000 },
  { "profiled call sites", sites, 1000 },
} do
  local name, make, count, memory = table.unpack(case)
  measure.ratio {
    name = ("%d %s"):format(10 * count, name),
    work = make(10 * count, memory),
    baseline_name = "a tenth as many",
    baseline = make(count, memory),
    target = 13,
    repeats = 7,
  }
end
