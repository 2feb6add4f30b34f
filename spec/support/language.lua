-- Runs and compiles pieces of the kernel language.
local assert = require "luassert"
local compiler = require "tanto.compiler"
local support = require "spec.support"
local tanto = require "tanto"

local language = {}

local OUTPUT_WORDS = 1024

-- `source` defines `void test(Output &out, uint32 zero)`, and calls `put(out, value)`. `zero` is
-- a 0 that no compiler can fold.
language.preamble = [[
struct Output { local<uint32> words; uint32 count; };
void put(Output &out, uint32 word) { out.words.set(++out.count, word); }
]]

local ENTRY = [[

void kernel(global<uint32> result, local<uint32> words, uint32 zero) {
  Output out = {words, 0};
  for (uint32 i = 0; i < 1024; i++) words.set(i, 0);
  test(out, zero);
  words.set(0, out.count);
  words.write(0, result, 0, 1024);
  write_barrier();
}
]]

-- Returns the words that the source puts, as signed numbers. Its first line is line 3.
function language.run(source, params, defines)
  local device = tanto.default_device()
  local result <close> = tanto.Global(device, "uint32", OUTPUT_WORDS, 10)
  tanto.launch {
    args = { result = result, zero = 0 },
    locals = { words = OUTPUT_WORDS },
    writer = {
      "k.cpp",
      source = language.preamble .. source .. ENTRY,
      params = params,
      defines = defines,
    },
  }
  local bytes, list = tanto.Queue(device, 0):enqueue_read(result), {}
  for i = 1, ("<I4"):unpack(bytes) do
    list[i] = ("<i4"):unpack(bytes, 4 * i + 1)
  end
  return list
end

-- Runs statements, after the declarations at file scope.
function language.results(statements, declarations)
  local source = "%s void test(Output &out, uint32 zero) { %s\n}"
  return language.run(source:format(declarations or "", statements))
end

-- `options` may have kind, params, defines, include_folders, and `files` by path.
function language.request(source, options)
  options = options or {}
  return {
    path = "k.cpp",
    source = source,
    kind = options.kind or "reader",
    params = options.params or {},
    defines = options.defines or {},
    include_folders = options.include_folders or {},
    read = function(path)
      return (options.files or {})[path]
    end,
  }
end

function language.compile(source, options)
  local compiled, failure = compiler.compile(language.request(source, options))
  return assert(compiled, failure and failure.message)
end

function language.refusal(source, options)
  local compiled, failure = compiler.compile(language.request(source, options))
  assert(not compiled, "this compiled: " .. source:sub(1, 200))
  return failure.message
end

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

-- What the host's C++ compiler makes of sources that `language.run` takes: a list for each.
function language.run_on_host(sources)
  local parts, calls = { HOST_PREAMBLE }, {}
  for i, source in ipairs(sources) do
    parts[#parts + 1] = ("namespace n%d {\n%s\n}"):format(i, source)
    calls[i] = ('n%d::test(out, count - 1); std::puts("");'):format(i)
  end
  parts[#parts + 1] = "int main(int count, char **) { Output out; " .. table.concat(calls) .. "}"
  local folder <close> = support.folder()
  local path, program = folder:write("host.cpp", table.concat(parts, "\n")), folder.path .. "/host"
  support.output_of {
    os.getenv "CXX" or "c++",
    "-std=c++20",
    "-w",
    "-fwrapv",
    "-funsigned-char",
    "-ffp-contract=off",
    path,
    "-o",
    program,
  }
  local lists = {}
  for line in support.output_of({ program }):gmatch "(.-)\n" do
    lists[#lists + 1] = {}
    for word in line:gmatch "%S+" do
      table.insert(lists[#lists], math.tointeger(word))
    end
  end
  return lists
end

return language
