-- Small launches for the specs of reports, the timing model and its views.
local support = require "spec.support"
local tanto = require "tanto"

local timing = {}

-- A file's name that would break a page or JSON if it were not escaped, and how they must show it.
timing.ODD_PATH = '</script><img src=x onerror=alert(1)>"\\é\xFF.cpp'
timing.SHOWN_PATH = timing.ODD_PATH:gsub("\xFF", "\u{FFFD}")

local DEFAULTS = { threads = 2, schedule = "off", check = "basic" }

-- Runs `action` under the setting `profile` and these others, and returns its results.
function timing.profiled(action, settings)
  local changed, defaults = { profile = true }, { profile = false }
  for name, value in pairs(settings or {}) do
    changed[name], defaults[name] = value, assert(DEFAULTS[name], name)
  end
  return support.with_settings(changed, defaults, action)
end

-- Returns the report of a profiled launch.
function timing.launch(description, settings)
  return timing.profiled(function()
    return tanto.launch(description)
  end, settings)
end

function timing.assert_between(low, high, value)
  assert(low <= value and value <= high, ("%s is not from %s to %s"):format(value, low, high))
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

-- Returns the first item of the list that has all these fields. There must be one.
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
