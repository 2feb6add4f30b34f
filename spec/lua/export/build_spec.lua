-- Exported projects build against the Metalium layer, and their checks pass and fail as they should.
local exports = require "spec.support.exports"
local launch = require "tanto.dsl.launch"
local project = require "tanto.export.project"
local support = require "spec.support"
local tanto = require "tanto"

local SANITIZE = support.sanitized and "-fsanitize=" .. os.getenv "TANTO_SANITIZE" or ""

local function succeeds(output, status)
  assert(status == 0, output)
  return output
end

-- Exports the first launch of `action` whose table has `key`, and stops there.
local function export_from(action, key, path)
  local original, done = launch.from_folder, {}
  function launch.from_folder(spec, folder)
    if not (spec.args or {})[key] then
      return original(spec, folder)
    end
    project(spec, path, folder)
    error(done)
  end
  local _, failure = pcall(action)
  launch.from_folder = original
  assert(failure == done, tostring(failure))
end

-- Each has the name of an argument of the launch to export, and a function that makes the launch.
local EXAMPLES = {
  axpy = {
    "a",
    function()
      dofile "examples/axpy/axpy.lua"(
        3,
        tanto.rand({ 70, 100 }, { seed = 1 }),
        tanto.rand({ 70, 100 }, { seed = 2 })
      )
    end,
  },
  pad = {
    "from_step",
    function()
      tanto.rand({ 5, 21 }, { seed = 1 }):pad({ { 0, 0 }, { 3, 0 } }, { value = 2 })
    end,
  },
  metal_example = { "x", loadfile "examples/metal.lua" },
  scaling = { "x", loadfile "examples/scaling.lua" },
}

-- Compiling is slow, so one program holds all the hosts, and its first argument picks one.
local function build_all(folder, names)
  local includes, calls = { ('#include "%s/harness.cpp"'):format(names[1]) }, {}
  for i, name in ipairs(names) do
    includes[i + 1] = ('namespace host_%s {\n#include "%s/launch.cpp"\n}'):format(name, name)
    calls[i] = ('if (name == "%s") return host_%s::main(argc - 1, argv + 1);'):format(name, name)
  end
  local main =
    "%s\nint main(int argc, char **argv) {\nstd::string name = argv[1];\n%s\nreturn 3;\n}"
  local path =
    folder:write("all.cpp", main:format(table.concat(includes, "\n"), table.concat(calls, "\n")))
  local command = 'c++ -Wall -Werror $2 "$0" -o "$0.out" '
    .. '$(PKG_CONFIG_PATH="$1" pkg-config --cflags --libs tanto-metalium)'
  support.output_of { "sh", "-c", command, path, support.build, SANITIZE }
  return path .. ".out"
end

describe("an exported project", function()
  local folder, program
  local names = {}
  for _, set in ipairs { EXAMPLES, exports.cases } do
    for name in pairs(set) do
      names[#names + 1] = name
    end
  end
  table.sort(names)

  lazy_setup(function()
    folder = support.folder()
    local sources <close> = support.folder()
    for _, name in ipairs(names) do
      local path = folder.path .. "/" .. name
      if EXAMPLES[name] then
        export_from(EXAMPLES[name][2], EXAMPLES[name][1], path)
      else
        tanto.export(exports.cases[name](sources), path)
      end
    end
    tanto.configure { profile = false } -- an example has turned it on
    program = build_all(folder, names)
  end)

  lazy_teardown(function()
    local _ <close> = folder
  end)

  -- Runs the host `name` on the project at `path`. A kernel's path is part of its key in the cache,
  -- so every project goes by one path, and those that share a kernel compile it only once.
  local function run(path, name, ...)
    return support.run {
      "env",
      "-C",
      path,
      "TANTO_CHECK=strict",
      program,
      name,
      "/proc/self/cwd",
      ...,
    }
  end

  for _, name in ipairs(names) do
    it("of " .. name .. " gives the simulator's bits, under the strict checks", function()
      local output = succeeds(run(folder.path .. "/" .. name, name, "--tolerance", "0"))
      assert.matches("0 of [1-9]%d* elements are wrong; the worst difference is 0\n", output)
      assert.matches("\npassed", output)
    end)
  end

  it("prints a user's name as it is", function()
    local output = support.output_of { program, "metal" }
    assert.matches(exports.ODD_NAME .. ": 0 of 16 ", output, 1, true)
  end)

  -- Runs a project while `change` has replaced one packed value of a data file.
  local function run_changed(name, file, offset, format, change, ...)
    local path = ("%s/data/%s"):format(name, file)
    local text = support.read(folder.path .. "/" .. path)
    local value, after = string.unpack(format, text, offset + 1)
    folder:write(path, text:sub(1, offset) .. string.pack(format, change(value)) .. text:sub(after))
    local output, status = run(folder.path .. "/" .. name, name, ...)
    folder:write(path, text)
    return output, status
  end

  local function plus(amount)
    return function(value)
      return value + amount
    end
  end

  it("fails when an input has changed, and says where", function()
    -- Of 2x40x70 floats, this is row 33 and column 20 of the second matrix.
    local offset = 4 * (9 * 1024 + tanto.tile_index(1, 20))
    local output, status = run_changed("ragged_tiles", "a.bin", offset, "<f", plus(50))
    assert.equal(1, status)
    local worst =
      output:match "b: 1 of 5600 elements are wrong; the worst difference is (%S+), at element 5130,"
    assert.near(2 * 50, tonumber(worst), 0.1, output)
    assert.matches("FAILED", output)
  end)

  it("lets a float be off by its tolerance, and no more", function()
    local function status_if_off_by(amount, ...)
      return (select(2, run_changed("ragged_tiles", "b.expected.bin", 0, "<f", plus(amount), ...)))
    end
    -- The mean magnitude of 2 * randn is 1.6, so 1/256 allows from 0.006 to 0.05.
    assert.equal(0, status_if_off_by(0.005))
    assert.equal(1, status_if_off_by(0.06))
    assert.equal(1, status_if_off_by(0 / 0))
    assert.equal(1, status_if_off_by(1 / 0))
    assert.equal(0, status_if_off_by(0.06, "--tolerance", "0.1"))
  end)

  it("wants integers equal, whatever the tolerance", function()
    local output, status =
      run_changed("row_shards", "x.expected.bin", 4 * 49, "<i4", plus(1), "--tolerance", "1")
    assert.equal(1, status)
    assert.matches("is 1, at element 41, which is -201 and should be -200", output, 1, true)
  end)

  it("does not compare padding", function()
    succeeds(run_changed("row_shards", "x.expected.bin", 4 * 40, "<i4", plus(1)))
    succeeds(run_changed("ragged_tiles", "b.expected.bin", 4 * (2 * 1024 + 6), "<f", plus(99)))
  end)

  it("reads bfloat8_b", function()
    local output, status = run_changed("block_float", "b.expected.bin", 0, "B", plus(1))
    local got, wanted = output:match "element %d+, which is (%S+) and should be (%S+)"
    local x = tanto.randn({ 40, 64 }, { seed = 2, dtype = "bfloat8_b" })
    assert.equal(1, status)
    assert.equal(2 * x:get(1, output:match "at element (%d+)" + 1), tonumber(got))
    assert.equal(2 * got, tonumber(wanted))
  end)

  -- The simulator answers to both kinds of coordinate, so passing does not show that they were mapped.
  it("gives a translation the device's coordinates, which it uses", function()
    local function run_with(head)
      local copy <close> = support.folder()
      support.output_of { "cp", "-r", folder.path .. "/multicast/.", copy.path }
      copy:write("kernels/reader_2.cpp", head .. support.read(copy.path .. "/kernels/reader_2.cpp"))
      return run(copy.path, "multicast")
    end
    succeeds(
      run_with "constexpr int p[] = {NOC_X_PAIRS}; static_assert(p[8] == 6 && p[9] == 22);\n"
    )
    assert.matches("deadlock", (run_with "#undef NOC_X_PAIRS\n#define NOC_X_PAIRS 4,22\n"))
  end)

  it("exits with 2 if it cannot run", function()
    for _, case in ipairs {
      { "is not a file of", program, "axpy", folder.path },
      { "usage", program, "axpy", "--tolerance", "much" },
      { "another kind of chip", "env", "TANTO_ARCH=blackhole", program, "axpy" },
    } do
      local output, status = support.run { table.unpack(case, 2) }
      assert.equal(2, status)
      assert.matches(case[1], output, 1, true)
    end
  end)

  local it_unless_sanitized = support.sanitized and pending or it
  it_unless_sanitized("builds with CMake against an installed prefix, after a move", function()
    local home <close> = support.folder()
    local prefix, moved = home.path .. "/prefix", home.path .. "/it's moved"
    support.output_of { "make", "-s", "install", "BUILD=" .. support.build, "PREFIX=" .. prefix }
    support.output_of { "cp", "-r", folder.path .. "/metal_example", moved }
    local command = 'cmake -S "$0" -B "$0/build" -DCMAKE_PREFIX_PATH="$1/lib/tanto-metalium" '
      .. '&& cmake --build "$0/build" -j2 && cd / && "$0/build/launch"'
    assert.matches(
      "y: 0 of 262144 .*passed",
      support.output_of { "sh", "-c", command, moved, prefix }
    )
  end)
end)
