-- Small launches for the specs of reports, the timing model and its views.
local support = require "spec.support"
local tanto = require "tanto"

local timing = {}

function timing.profiled(action, settings, defaults)
  settings, defaults = settings or {}, defaults or {}
  settings.profile, defaults.profile = true, false
  return support.with_settings(settings, defaults, action)
end

local READER = [[
void kernel(global<bfloat16> x, pipe<bfloat16> input, uint32 first, uint32 count) {
  for (uint32 i = first; i < first + count; i++) {
    input.reserve_back();
    input.read(0, x, i * 1024, 1024);
    read_barrier();
    input.push_back();
  }
}
]]

local MATH = [[
void kernel(pipe<bfloat16> input, pipe<bfloat16> output, uint32 count) {
  for (uint32 i = 0; i < count; i++) {
    input.wait_front();
    output.reserve_back();
    {
      math<bfloat16> acc;
      acc.copy(input, 0, 0);
      if (TANH) acc.tanh(0);
      acc.pack(0, output);
    }
    output.push_back();
    input.pop_front();
  }
}
]]

local WRITER = [[
void kernel(global<bfloat16> y, pipe<bfloat16> output, uint32 first, uint32 count) {
  for (uint32 i = first; i < first + count; i++) {
    output.wait_front();
    output.write(0, y, i * 1024, 1024);
    write_barrier();
    output.pop_front();
  }
}
]]

-- Streams tiles from DRAM through DST and back. Options: tiles, grid, frames, tanh, path, source.
function timing.stream(options)
  local x <close> =
    tanto.zeros({ 32 * options.tiles, 32 }):to(tanto.default_device(), { layout = "tile" })
  local y <close> = tanto.empty_like(x)
  return tanto.launch {
    split = tanto.split_blocks(options.grid or "0,0", options.tiles),
    defines = { TANH = options.tanh and 1 or 0 },
    pipes = {
      input = { "input", frames = options.frames or 2 },
      output = { "output", frames = options.frames or 2 },
    },
    args = { x = x, y = y },
    reader = { options.path or "reader.cpp", source = READER .. (options.source or "") },
    math = { "math.cpp", source = MATH },
    writer = { "writer.cpp", source = WRITER },
  }
end

-- Each core reads `pages` pages of 2 KiB from DRAM, starting at a bank of its own.
function timing.read_dram(grid, pages, noc)
  local x <close> = tanto.Global(tanto.default_device(), "uint8", 12 * 2048, 11)
  return tanto.launch {
    grid = grid,
    locals = { near = { size = 2048, format = "uint8" } },
    args = { x = x, pages = pages },
    reader = {
      "read.cpp",
      noc = noc,
      source = [[
        void kernel(global<uint8> x, local<uint8> near, uint32 pages, uint32 core_index) {
          for (uint32 i = 0; i < pages; i++) near.read(0, x, (core_index + i) % 12 * 2048, 2048);
          read_barrier();
        }]],
    },
  }
end

function timing.find(list, fields)
  for _, item in ipairs(list) do
    local same = true
    for key, value in pairs(fields) do
      same = same and item[key] == value
    end
    if same then
      return item
    end
  end
  error "no item has those fields"
end

return timing
