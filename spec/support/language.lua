-- Runs, compiles and translates pieces of the kernel language.
local assert = require "luassert"
local compiler = require "tanto.compiler"
local support = require "spec.support"
local tanto = require "tanto"
local translate = require "tanto.compiler.translate"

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

-- Returns the words that the source puts, as signed numbers. The source begins at line 3.
function language.run(source, params)
  local device = tanto.default_device()
  local result <close> = tanto.Global(device, "uint32", OUTPUT_WORDS, 10)
  tanto.launch {
    args = { result = result, zero = 0 },
    locals = { words = OUTPUT_WORDS },
    writer = {
      "k.cpp",
      source = language.preamble .. source .. ENTRY,
      params = params,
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

function language.translate(source, options)
  local translation, failure = translate(language.request(source, options), {})
  return assert(translation, failure and failure.message)
end

-- Checks that each `fail(at, format, ...)` in the files that `find` selects has given one of the
-- messages. A format is known by its longest piece of plain text, and may be in a local `text`.
function language.assert_all_said(messages, find, at_least)
  local all, count = table.concat(messages, "\n"), 0
  local sources = support.output_of { "sh", "-c", find .. " -name '*.lua' -exec cat {} +" }
  for position, arguments in sources:gmatch "[ .]()fail(%b())" do
    local given = arguments:match "^%(%s*[^,]+,%s*(.*)"
    if given:find "^text%W" then
      given = sources:sub(1, position):match ".*local text =%s*(.*)"
    end
    local _, format = given:match "^([\"'])(.-)%1"
    if format then
      local longest = ""
      for piece in format:gsub("%%%d*%a", "\0"):gmatch "[^\0]+" do
        longest = #piece > #longest and piece or longest
      end
      assert(all:find(longest, 1, true), "no case says: " .. longest)
      count = count + 1
    end
  end
  assert(count >= at_least, "only this many messages were found: " .. count)
end

return language
