-- Damaged input is taken, or refused with its own error code. With FUZZ_SECONDS set, each fuzzer
-- runs for that long. The fuzz_*_test.c files are for executables and machine code.
local support = require "spec.support"
local tanto = require "tanto"

local function any(list)
  return list[math.random(#list)]
end

-- Replaces a few stretches, each by nothing, a byte, a word, or a piece of some sample.
local function damage(samples, words)
  local text = any(samples)
  for _ = 1, math.random(3) do
    local other, at = any(samples), math.random(#text + 1)
    local from = math.random(#other)
    local piece = any {
      "",
      string.char(math.random(0, 255)),
      any(words),
      any(words),
      other:sub(from, from + math.random(60)),
    }
    text = text:sub(1, at - 1)
      .. piece:rep(math.random(50) == 1 and 300 or 1)
      .. text:sub(at + any { 0, 0, 1, 2, 8 })
  end
  return math.random(30) == 1 and text:sub(1, math.random(0, #text)) or text
end

local function fuzz(rounds, samples, words, codes, take)
  math.randomseed(7)
  local finish, done, taken = tanto.clock() + tonumber(os.getenv "FUZZ_SECONDS" or 0), 0, 0
  while done < rounds or tanto.clock() < finish do
    local text = damage(samples, words)
    local ok, failure = pcall(take, text)
    local is_expected = ok or codes[failure.code] and not failure.message:find "the compiler failed"
    assert(is_expected, ("%s\nfor %q"):format(failure, text))
    done, taken = done + 1, taken + (ok and 1 or 0)
  end
  assert.is_true(taken > 0 and taken < done, taken)
  if os.getenv "FUZZ_SECONDS" then
    print(("%d rounds, %d taken"):format(done, taken))
  end
end

local function words_of(text)
  local words = {}
  for word in text:gmatch "%S+" do
    words[#words + 1] = " " .. word:gsub("^#", "\n#") .. " "
  end
  return words
end

describe("fuzzing", function()
  it("Tanto source", function()
    local samples = {
      [[
#define TWICE(x, ...) ((x) + (x) __VA_ARGS__)
#if defined(TWICE) && 1 << 2
enum class Mode : uint8 { a, b = 7 };
#endif
struct Pair { int16 low; uint64 high[2]; };
using Word = uint32; typedef float Real;
constexpr int square(int n) { int s = 0; for (int i = 0; i < n; i++) s += n; return s; }
static_assert(square(3) == 9 && sizeof(Pair) == 24, "no");
void bump(Pair &p, const Word n) { p.high[n & 1] += n / 3 - (p.low >> 2); }
void kernel() {
  Pair p = {1, {2, 3}}; Real r = 1.5e3f; auto m = Mode::b; int8 list[square(2)] = {-1};
  do { bump(p, TWICE(list[1])); } while (++p.low < 5);
  switch (static_cast<int>(m)) { case 7: r *= p.low; break; default: r = -r; }
  if constexpr (square(2) > 3) print("r", r > 0 ? r : 'c', 0x10ull); else assert(!p.low);
}]],
      [[
void step(math<float> &m, uint32 i) { if (i % 2) return; m.exp(0); m.mul_scalar(0, 0x40000000); }
void kernel(pipe<float> a, pipe<bfloat16> b, int64 n, float x) {
  for (uint32 i = 0; i < n; i++) {
    math<float> m; a.wait_front(); m.copy(a, 0, 0); step(m, i); if (x > i) continue;
    m.matmul(a, a, 0, 0, 1, true); b.reserve_back(); m.pack(0, b); b.push_back();
  }
  tilize_block(a, 1, b);
}]],
    }
    local words =
      words_of [[( ) { } [ ] ; , . :: & * - ++ = += ? : < > / % 0 -1 1e99 4294967296 0x p r m n
      square Pair Mode TWICE kernel void int auto const constexpr static float uint64 bool struct enum
      math<float> pipe<float> param<int> return break case default sizeof if else while for "s" ## /*
      #define #if #else #endif #include #undef]]
    local program = tanto.Program(tanto.default_device())
    local nowhere = tanto.Grid(program, {})
    fuzz(500, samples, words, { compile = true, io = true }, function(source)
      tanto.Kernel(program, nowhere, "math", "tanto", "k.cpp", nil, nil, { source = source })
      program = tanto.Program(program:device())
      nowhere = tanto.Grid(program, {})
    end)
  end)

  it("grid strings", function()
    local words = words_of "0 7 63 64 99999999999999999999 - , ; x . -1 1e3"
    fuzz(
      3000,
      { "8x8", "0-7,0-3; 0,4", "1,1;2-3,4-5" },
      words,
      { bad_argument = true },
      function(text)
        tanto.Grid(tanto.Program(tanto.default_device()), text)
        assert(tanto.cores(tostring(tanto.cores(text))) == tanto.cores(text))
      end
    )
  end)

  local function loader(path, wrap)
    return function(bytes)
      os.remove(path) -- ext4 waits for the disk when a file is rewritten
      assert(io.open(path, "wb")):write(wrap and wrap(bytes) or bytes):close()
      local loaded = tanto.load(path)
      for _, x in pairs(getmetatable(loaded) and { loaded } or loaded) do
        x:to_bytes()
      end
    end
  end

  local tensors =
    { a = tanto.arange(6):reshape { 2, 3 }, b = tanto.zeros({ 0 }, { dtype = "int8" }) }

  it(".npz files", function()
    local folder <close> = support.folder()
    local path, samples = folder.path .. "/x.npz", {}
    for i = 1, 2 do
      tanto.save(path, tensors, { compress = i == 2 })
      samples[i] = support.read(path)
    end
    local words = { "PK\1\2", "PK\3\4", "PK\5\6", "PK\6\6", "PK\6\7", "\1\0\16\0", "\0\0", "\8\0" }
    table.move({ "\255\255", ("\255"):rep(8), ("\127"):rep(8) }, 1, 3, #words + 1, words)
    fuzz(2000, samples, words, { io = true }, loader(path))
  end)

  it(".safetensors files, and their headers alone", function()
    local folder <close> = support.folder()
    local path = folder.path .. "/x.safetensors"
    tanto.save(path, tensors, { metadata = { format = "pt" } })
    local whole = support.read(path)
    local header, data = string.unpack("<s8", whole)
    local words =
      { "F8_E4M3", "F64", "BOOL", "\\u0000", "\\ud800", "9223372036854775807", "4294967295" }
    for word in ('{ } [ ] , : " 0 1 -1 0.5 1e99 null true [] {} "shape" "a"'):gmatch "%S+" do
      words[#words + 1] = word
    end
    fuzz(1000, { whole }, words, { io = true }, loader(path))
    fuzz(
      3000,
      { header },
      words,
      { io = true },
      loader(path, function(text)
        return string.pack("<s8", text) .. whole:sub(data)
      end)
    )
  end)

  it(".npy files", function()
    local folder <close> = support.folder()
    local path, samples = folder.path .. "/x.npy", {}
    for i, dtype in ipairs(support.plain_formats) do
      tanto.rand(i % 2 == 0 and { 2, 3 } or { 4 }, { dtype = dtype, seed = i }):save(path)
      samples[i] = support.read(path)
    end
    local words = {
      "True",
      "False",
      "'>f8'",
      "<i8",
      "|b1",
      "f2",
      "O",
      "(",
      ")",
      ",",
      "0",
      "9",
      "4294967296",
      "-1",
      "'",
      "{",
      "\2",
      "\3",
    }
    fuzz(3000, samples, words, { io = true }, loader(path))
  end)
end)
