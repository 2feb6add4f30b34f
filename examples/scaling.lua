-- How tilize_untilize scales on the modelled chip: 1 to 64 cores, three sizes, and single against
-- double buffering. Given a folder, it also writes scaling.csv and scaling.svg there.
--   tanto-lua examples/scaling.lua [FOLDER]
local tanto = require "tanto"

tanto.configure { profile = true }

local function tilize_untilize(x, cores, frames)
  local height, columns = table.unpack(x:shape())
  local width, y <close> = columns // 32, tanto.empty_like(x)
  local report = tanto.launch {
    split = tanto.split_blocks(tanto.cores("8x8"):slice(1, cores), height // 32),
    defines = { T = x:dtype() },
    pipes = {
      rows = { "input", frame_size = width, frames = frames },
      tiles = { "intermed", frame_size = width, frames = 1 },
      out = { "output", frame_size = width, frames = frames },
    },
    args = { x = x, y = y },
    reader = { "scaling/reader.cpp", params = { width = width } },
    math = { "scaling/math.cpp", params = { width = width } },
    writer = { "scaling/writer.cpp", params = { width = width } },
  }
  assert(y:equal(x))
  return report
end

local inputs, baselines = {}, {}
local shapes =
  { ["512x256"] = { 512, 256 }, ["2048x512"] = { 2048, 512 }, ["8192x1024"] = { 8192, 1024 } }
for size, shape in pairs(shapes) do
  inputs[size] = tanto.rand(shape, { seed = 1 }):to(tanto.default_device())
  baselines[size] = tilize_untilize(inputs[size], 1, 1).cycles
end

local results = tanto.sweep({
  size = { "512x256", "2048x512", "8192x1024" },
  cores = { 1, 2, 4, 8, 16, 32, 64 },
  frames = { 2, 1 },
}, function(point)
  local report = tilize_untilize(inputs[point.size], point.cores, point.frames)
  local busiest = 0
  for _, link in ipairs(report.links) do
    busiest = math.max(busiest, link.utilisation)
  end
  return {
    modelled_cycles = report.cycles,
    speed_up = baselines[point.size] / report.cycles,
    dram_gb_s = (report.dram_read_bytes + report.dram_written_bytes) / report.cycles,
    busiest_link = busiest,
    l1_bytes = report.l1_bytes,
  }
end)

print "All times and rates are modelled. The speed-up is over one core with single buffering."
print(results)
if arg[1] then
  results:save(arg[1] .. "/scaling.csv")
  results:save(arg[1] .. "/scaling.svg", {
    x = "cores",
    y = "speed_up",
    title = "tilize_untilize: modelled speed-up over one single-buffered core",
  })
end
