-- Replays the experiments behind wormhole.txt on the model. The published data does not say which
-- cores took part, so the cores and the access patterns follow TT-Metalium's data-movement tests.
local tanto = require "tanto"

local replay = {}

local FOLDER = "bench/silicon/"

-- What the measurements include and a launch does not, in cycles. Reading the clock costs little.
-- With 64 cores, the span also covers the spread of their starts, after a barrier among them.
replay.overhead = { clock = 25, all_cores = 700 }

local function physical(x, y)
  return tanto.default_device():worker_core_from_logical_core(x, y)
end

local function l1(way, default_noc, to, to_end)
  return function(point)
    local x, y = physical(to[1], to[2])
    local x_end, y_end = physical(table.unpack(to_end or to))
    local linked, receivers = way == "linked", to_end and (to_end[1] + 1) * (to_end[2] + 1) - 1 or 1
    return {
      grid = "0-4,0-4",
      format = "uint8",
      locals = { near = point.size, far = point.size },
      args = {
        count = point.count,
        bytes = point.size,
        x = x,
        y = y,
        x_end = x_end,
        y_end = y_end,
        receivers = receivers,
      },
      writer = {
        FOLDER .. (linked and "linked.cpp" or "l1.cpp"),
        grid = "0,0",
        noc = default_noc,
        format = linked and "metal" or "tanto",
        params = linked and { x, y, x_end, y_end, receivers }
          or { way = ({ read = 0, write = 1, multicast = 2 })[way] },
        args = linked and { "near", "far", "count", "bytes" } or nil,
      },
    }
  end
end

local function increment(point)
  local x, y = physical(0, 0)
  return {
    grid = "0,0-1",
    format = "uint32",
    locals = { word = 4 },
    writer = {
      FOLDER .. "increment.cpp",
      grid = "0,1",
      noc = point.noc,
      format = "metal",
      args = { "word", point.count, point.size, x, y },
    },
  }
end

local function all_to_all(point)
  local args = { "near", "far", point.count, point.size, 64 }
  for core = 0, 63 do
    args[6 + 2 * core], args[7 + 2 * core] = physical(core // 8, core % 8)
  end
  return {
    grid = "8x8",
    format = "uint8",
    locals = { near = point.size, far = point.size },
    writer = { FOLDER .. "each.cpp", noc = 0, format = "metal", params = { 0 }, args = args },
  }
end

local function one_bank(point)
  local options = { page_bytes = point.size }
  return {
    format = "uint8",
    locals = { near = point.size },
    args = { far = tanto.Global(tanto.default_device(), "uint8", point.size, nil, options) },
    reader = {
      FOLDER .. "bank.cpp",
      noc = point.noc,
      format = "metal",
      params = { point.noc },
      args = { "near", point.count, point.size, "far" },
    },
  }
end

local function dram(reads, default_noc, grid, pages)
  return function(point)
    local far = tanto.Global(
      tanto.default_device(),
      "uint8",
      pages * point.size,
      nil,
      { page_bytes = point.size }
    )
    return {
      grid = grid,
      format = "uint8",
      locals = { near = 8192 },
      args = {
        far = far,
        count = point.count,
        bytes = point.size,
        pages = pages,
        start = function(core)
          return core.index % pages
        end,
      },
      reader = {
        FOLDER .. "dram.cpp",
        noc = point.noc or default_noc,
        params = { reads = reads and 1 or 0 },
      },
    }
  end
end

local LAUNCHES = {
  l1_write = l1("write", 0, { 1, 1 }),
  l1_read = l1("read", 1, { 1, 1 }),
  loopback = l1("write", 0, { 0, 0 }),
  multicast_2x2 = l1("multicast", 0, { 0, 0 }, { 1, 1 }),
  multicast = l1("multicast", 0, { 0, 0 }, { 4, 4 }),
  linked_multicast = l1("linked", 0, { 0, 0 }, { 4, 4 }),
  increment = increment,
  all_to_all = all_to_all,
  one_bank = one_bank,
  dram_read = dram(true, 1, "0,0", 16),
  dram_write = dram(false, 0, "0,0", 16),
  dram_read_all = dram(true, nil, "8x8", 12),
  dram_write_all = dram(false, nil, "8x8", 12),
}

-- Gives { name, points = { { noc, count, size, measured } } } for each experiment.
function replay.experiments()
  local experiments, sizes = {}, nil
  for line in io.lines(FOLDER .. "wormhole.txt") do
    local fields = {}
    for field in line:gmatch "%S+" do
      fields[#fields + 1] = tonumber(field) or field
    end
    if fields[1] == "=" then
      experiments[#experiments + 1], sizes = { name = fields[2], points = {} }, nil
    elseif fields[1] and fields[1] ~= "#" then
      for i, size in ipairs(sizes or {}) do
        local noc = fields[1] ~= "-" and fields[1] or nil
        local point = { noc = noc, count = fields[2], size = size, measured = fields[i + 2] }
        if point.measured ~= "-" then
          table.insert(experiments[#experiments].points, point)
        end
      end
      sizes = sizes or fields
    end
  end
  return experiments
end

-- When the median core's kernel returns. TT-Metalium's scripts report that for a test on many cores.
local function median_core(report)
  local ends = {}
  for i, kernel in ipairs(report.kernels) do
    ends[i] = kernel.busy + kernel.waiting
  end
  return replay.percentile(ends, 0.5)
end

-- The signed relative error of one point. The setting `profile` must be on.
function replay.error(name, point)
  local report = tanto.launch(LAUNCHES[name](point))
  local cycles = assert(report.cycles, report.unmodelled)
  local overhead = report.cores > 1 and replay.overhead.all_cores or replay.overhead.clock
  return ((name == "all_to_all" and median_core(report) or cycles) + overhead) / point.measured - 1
end

-- The nearest-rank percentile of the errors' magnitudes.
function replay.percentile(errors, share)
  local sizes = {}
  for i, error in ipairs(errors) do
    sizes[i] = math.abs(error)
  end
  table.sort(sizes)
  return sizes[math.ceil(share * #sizes)]
end

return replay
