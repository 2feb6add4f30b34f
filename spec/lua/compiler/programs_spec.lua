-- Programs that are both Tanto and C++ must give what the host's C++ compiler gives.
local language = require "spec.support.language"
local programs = require "spec.support.programs"
local support = require "spec.support"
local translated = require "spec.support.translated"

local HOST_PREAMBLE = [[
#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstdio>
using int8 = int8_t; using int16 = int16_t; using int32 = int32_t; using int64 = int64_t;
using uint8 = uint8_t; using uint16 = uint16_t; using uint32 = uint32_t; using uint64 = uint64_t;
struct Output {};
void put(Output &, uint32 word) { std::printf("%d ", int32(word)); }
]]

-- Builds the programs with the host's C++ compiler, and returns the list of words that each puts.
local function run_on_host()
  local parts, calls = { HOST_PREAMBLE }, {}
  for i, program in ipairs(programs) do
    parts[#parts + 1] = ("namespace n%d {\n%s\n}"):format(i, program.source)
    calls[i] = ('n%d::test(out, count - 1); std::puts("");'):format(i)
  end
  parts[#parts + 1] = "int main(int count, char **) { Output out; " .. table.concat(calls) .. "}"
  local folder <close> = support.folder()
  local path, host = folder:write("host.cpp", table.concat(parts, "\n")), folder.path .. "/host"
  support.output_of {
    os.getenv "CXX" or "c++",
    "-std=c++20",
    "-w",
    "-fwrapv",
    "-funsigned-char",
    "-ffp-contract=off",
    path,
    "-o",
    host,
  }
  local lists = {}
  for line in support.output_of({ host }):gmatch "(.-)\n" do
    lists[#lists + 1] = {}
    for word in line:gmatch "%S+" do
      table.insert(lists[#lists], math.tointeger(word))
    end
  end
  return lists
end

describe("the Tanto compiler agrees with C++ on", function()
  local expected
  setup(function()
    expected = run_on_host()
  end)
  for i, program in ipairs(programs) do
    it(program.name, function()
      assert.is_true(#expected[i] >= 3)
      assert.same(expected[i], language.run(program.source))
    end)
    -- The random ones rely on signed overflow, which a C++ compiler need not wrap.
    if not program.seed and not program.is_large then
      it(program.name .. ", translated to Metal", function()
        translated.with(function()
          assert.same(expected[i], language.run(program.source))
        end)
      end)
    end
  end
end)
