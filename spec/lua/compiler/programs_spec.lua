-- Programs that are both Tanto and C++ must give what the host's C++ compiler gives.
local language = require "spec.support.language"
local random_program = require "spec.support.random_program"
local support = require "spec.support"
local translate = require "tanto.compiler.translate"
local translated = require "spec.support.translated"

-- Each has its declarations, then "---", then the statements of `test`.
local programs = {
  loops = [[---
    uint32 i = zero;
    while (true) { if (++i % 2) continue; if (i > 6) break; put(out, i); }
    do put(out, i--); while (i > 100);
    for (int a = 0, b = 9; a < b; a++, b -= 2) for (;;) { put(out, a * b); break; }
  ]],
  switches = [=[
    enum class Op : uint8 { add, sub = 7, mul };
    int apply(Op op, int a) {
      switch (op) { case Op::add: return a + 1; case Op::mul: a *= 3; [[fallthrough]]; default: a--; }
      return a;
    } ---
    put(out, apply(Op::add, 5)); put(out, apply(Op::sub, 5)); put(out, apply(Op(8), 5));
    for (uint64 i = zero; i < 5; i++) switch (i << 32) {
      case 0: int n; n = 4; put(out, n); continue;
      case 2ull << 32: n = 6; put(out, n); break;
      case 3ull << 32: { put(out, 7); }
    }
    switch (2) { case 1: put(out, 1); case 2: put(out, 2); case 3: { put(out, 3); break; } default: put(out, 4); }
    switch (9) { case 1: put(out, 1); }
  ]=],
  ["constant expressions"] = [[
    constexpr uint32 gcd(uint32 a, uint32 b) { return b ? gcd(b, a % b) : a; }
    struct Table { uint16 of[8]; };
    constexpr void fill(uint16 row[], int n) { int i = 0; do row[i] = i * i; while (++i < n); }
    constexpr Table squares() { Table t{}; fill(t.of, 8); return t; }
    constexpr int alias() { Table t{}; uint16 &r = t.of[2]; t = squares(); r++; return t.of[2]; }
    constexpr auto pick(int n) { switch (n) { case 1: return 10; case 2: break; default: return 30; } return 20; }
    static constexpr uint32 N = gcd(84, 18), M = N * 2;
    constexpr Table table = squares();
    static_assert(N == 6 && table.of[7] == 49, "folded"); static_assert(alias() == 5); ---
    const int local_size = M / 4; uint8 sized[local_size][pick(2)];
    put(out, sizeof sized); put(out, table.of[zero + 5]); put(out, gcd(zero + 12, 8));
    if constexpr (pick(1) == 10) put(out, 1); else put(out, 2);
  ]],
  ["enums and type names"] = [[
    enum Color { red, green = 5, blue, huge = 0x80000000u };
    enum { first = -2, second };
    typedef unsigned short half; typedef half Pair[2]; using Wide = long long;
    typedef struct { signed char a; Wide b; } Padded; ---
    Color color = blue; Pair pair = {1, 65535}; pair[1] += 2;
    put(out, color + Color::green); put(out, huge > 0); put(out, second < 0); put(out, pair[1]);
    put(out, sizeof(Padded)); put(out, sizeof(pair) / sizeof(pair[0])); put(out, std::size_t(UINT16_MAX));
    { uint32 half = 3; put(out, (half) - 1); }
  ]],
  ["structs and arrays"] = [[
    struct Point { int16 x, y = 7; };
    struct Box { Point low, high; uint64 tag; };
    Point swapped(Point p) { int16 x = p.x; p.x = p.y; p.y = x; return p; }
    void grow(Box &box, const Point &by = {1, 1}) { box.high.x += by.x; box.high.y += by.y; }
    int sum(const int rows[][2], int n) { return n ? rows[n - 1][0] * rows[n - 1][1] + sum(rows, n - 1) : 0; }
    void bump(int (&pair)[2]) { pair[1]++; } ---
    Box box = {{1, 2}, swapped({3}), 1ull << 40}, copy = box, flat = {1, 2, 3, 4, 5};
    grow(box); grow(box, Point{.y = int16(zero - 3)});
    box.low = {box.low.y, box.low.x};
    put(out, box.high.x); put(out, box.high.y); put(out, copy.high.y); put(out, box.low.y);
    put(out, (zero ? box : flat).high.x); put(out, copy.tag >> 38); put(out, swapped(flat.low).x);
    int rows[][2] = {1, 2, {3, int(zero + 4)}, {5}}; bump(rows[2]);
    put(out, sum(rows, 3)); put(out, sizeof rows);
    Point many[700]; many[699].x = 1; put(out, many[zero + 699].x + many[600].y);
  ]],
  ["static variables and references"] = [[
    uint32 total = 5; static int8 history[3];
    uint32 next(); bool odd(uint32 n); bool even(uint32 n) { return n == 0 || odd(n - 1); }
    bool odd(uint32 n) { return n != 0 && even(n - 1); }
    uint32 next() { static uint32 count = 10; history[count % 3] = -count; return total += count++; }
    void twice(uint64 &n, const uint8 &by) { n *= by; } ---
    next(); put(out, next()); put(out, history[1]); put(out, even(zero + 101));
    uint64 n = 0xffffffff; auto &r = n; twice(r, 258 + zero); put(out, n >> 32);
  ]],
  ["the order of evaluation"] = [[---
    int i = zero, a[4] = {};
    a[i++] = i; a[i++] += 5; put(out, a[0]); put(out, a[1]);
    i = i << i++; put(out, i);
    put(out, (i++, i++, i)); put(out, zero && i++); put(out, !zero || i++); put(out, i);
    a[2] = a[3] = i = 9; put(out, a[2]); (void)i; i > 3 ? put(out, 1) : put(out, 2);
  ]],
  literals = [[---
    put(out, 0b1010 + 017 + 0XfF + 1'000'000); put(out, '\n' + '\x41' + '\101' + '\'');
    put(out, -1 < 0u); put(out, -2147483648 < 0); put(out, -0x80000000 < 0); put(out, 18446744073709551615u >> 33);
    put(out, not zero and (1 bitor 2) xor 1); put(out, std::min(zero, 3u) + std::max(-1, 4)); put(out, INT64_MIN >> 32);
  ]],
  floats = [[
    constexpr float third = 1.f / 3; uint32 bits(float x) { return std::bit_cast<uint32>(x); } ---
    float one = zero + 1, nan = (one - 1) / (one - 1), x = one;
    put(out, bits(third)); put(out, bits(one / 3)); put(out, bits(-(one - 1))); put(out, bits(one / 0));
    put(out, nan < one); put(out, nan >= one); put(out, nan != nan); put(out, !(nan <= one)); put(out, bool(nan));
    x++; x *= 0.1; put(out, bits(x)); put(out, int(-2.9f * one)); put(out, uint32(4e9f * one)); put(out, uint8(200.5 * one));
    put(out, bits(0x8000008000000001ull + zero)); put(out, bits(0x8000008000000001ull)); put(out, uint64(1.5e19 * one) >> 32);
    put(out, uint64(1.5e19) >> 32); put(out, std::bit_cast<int16>(uint16(zero + 65535))); put(out, bits(1e-45f * one));
  ]],
  macros = [[
    #define SQUARE(x) ((x) * (x))
    #define JOIN(a, b) a ## b
    #define EXPANDED(a, b) JOIN(a, b)
    #define CALL(f, ...) f(out, ## __VA_ARGS__)
    #define TWO 2
    #define LATER SQUARE
    #define EACH(x) do { put(out, x); \
      put(out, x + 1); } while (0)
    const int itself = 3, vTWO = 8, v2 = 9;
    #define itself (itself + 1)
    void mark(Output &out) { put(out, 99); }
    #if defined(TWO) && !defined NONE && (TWO << 40) / TWO == 1099511627776 && -1 > 0u && (0 ? 1 / 0 : 'a')
    #  if NONE
    this isn't read
    #  elif TWO > 1
    const int chosen = 1;
    #  else
    #    error no
    #  endif
    #endif
    #undef EACH2
    ---
    put(out, SQUARE(SQUARE(1 + TWO))); put(out, JOIN(v, TWO)); put(out, EXPANDED(v, TWO)); put(out, JOIN(, 4) + JOIN(1, 2));
    CALL(mark); CALL(put, std::max(1, 2)); put(out, LATER(4)); put(out, SQUARE(itself));
    EACH(
      chosen);
  ]],
}

programs["what GCC warns of"] = [[
  enum Side { LEFT, RIGHT, NEITHER }; enum Other { FIRST };
  int sometimes(int n) { if (n) return 1; }
  int forever(int n) { return forever(n); }
  int deeper(int n) { return n > 0 ? deeper(n - 1) : 0; } ---
  typedef int unused_type; int unused, only_set; only_set = 1; char small = 1; int list[2] = {zero, 2.5f};
  for (int i = 0; i < zero + 2; i++) put(out, list[small]);
  put(out, zero & 1 == 0); put(out, zero || zero && 1); put(out, 1 << zero + 1); put(out, !zero == 5);
  put(out, ~(zero > 0)); put(out, (zero > 0) == 2); put(out, zero == zero); put(out, LEFT == FIRST);
  if (zero * 4) put(out, zero / 0 + (zero << 40) + (-1 << zero) + list[2] + forever(1));
  if (small = 0) put(out, 1);
  switch (Side(zero)) { case LEFT: put(out, sometimes(1)); }
  switch (zero > 0) { case 0: put(out, deeper(2)); case 5: put(out, uint8(300)); }
  uint8 byte = 300; zero + 1; put(out, byte); put(out, list[0] < zero ? -1 : zero);
]]
programs["names that Metalium has"] = [[
  constexpr uint32 L1_ALIGNMENT = 3, L1_ALIGNMENT_ = 4, NOC_INDEX = 5, _NOC_PARAMETERS_H_ = 6;
  uint32 get_semaphore(uint32 tt_l1_ptr) { return tt_l1_ptr + 1; }
  struct Global { uint32 NOC_MODE, v_if; };
  uint32 kernel_main(uint32 load_element, uint32 noc_index) { return load_element * noc_index; } ---
  uint32 store_element = L1_ALIGNMENT_ - L1_ALIGNMENT, returned_ = get_semaphore(NOC_INDEX);
  Global my_x = {_NOC_PARAMETERS_H_, INT32_MAX}; uint32 translated = 2, noc_async_write_barrier = 1;
  put(out, store_element); put(out, returned_); put(out, my_x.NOC_MODE + my_x.v_if % 2);
  put(out, kernel_main(translated, noc_async_write_barrier));
  uint32 uint8_t = 7; uint8 small = uint8_t; put(out, small);
]]

-- More values than registers, a branch that cannot reach its label, and a frame beyond 12 bits.
local crowded = { "--- int padding[900] = {1};" }
for i = 1, 40 do
  crowded[#crowded + 1] = ("uint64 v%d = zero + %d;"):format(i, i)
end
crowded[#crowded + 1] = "for (int lap = 0; lap < 3; lap++) {"
for i = 1, 240 do
  crowded[#crowded + 1] = ("v%d += v%d ^ padding[lap];"):format(i % 40 + 1, i * 7 % 40 + 1)
end
programs["large functions"] = table.concat(crowded)
  .. "} put(out, v1); put(out, v17); put(out, v40 >> 8);"

local names, sources = {}, {}
for name, text in pairs(programs) do
  local declarations, statements = text:match "^(.-)%-%-%-(.*)$"
  names[#names + 1] = name
  sources[#names] = ("%s\nvoid test(Output &out, uint32 zero) {%s}\n"):format(
    declarations,
    statements
  )
  for macro in text:gmatch "#define (%w+)" do
    sources[#names] = sources[#names] .. "#undef " .. macro .. "\n"
  end
end
for seed = 1, tonumber(os.getenv "TANTO_RANDOM_PROGRAMS") or 12 do
  names[#names + 1] = "random program " .. seed
  sources[#names] = random_program(seed)
end

describe("the Tanto compiler agrees with C++ on", function()
  local expected
  setup(function()
    expected = language.run_on_host(sources)
  end)
  for i, name in ipairs(names) do
    it(name, function()
      assert.is_true(#expected[i] >= 3)
      assert.same(expected[i], language.run(sources[i]))
    end)
    -- The random ones rely on signed overflow, which a C++ compiler need not wrap.
    if programs[name] and name ~= "large functions" then
      it(name .. ", translated to Metal", function()
        translated.with(function()
          assert.same(expected[i], language.run(sources[i]))
        end)
      end)
    end
  end
end)

-- Stands for Metalium's header, with some of its macros.
local DATAFLOW_API = [[
  #pragma once
  #include <cstdint>
  #define _NOC_PARAMETERS_H_
  #define L1_ALIGNMENT 16
  #define NOC_INDEX 0
  #define NOC_MODE 0
  #define tt_l1_ptr
  extern uint32_t arguments[];
  template <typename T> T get_arg_val(int i) { return __builtin_bit_cast(T, arguments[i]); }
  template <bool> struct InterleavedAddrGen { uint32_t base, size; uint64_t get_noc_addr(uint32_t); };
  void noc_async_write(uint32_t, uint64_t, uint32_t), noc_async_write_barrier(), noc_async_full_barrier();
]]

-- Those of tt_metal/jit_build/build.cpp, or stricter. A pointer has 32 bits on a card, but not here.
local METALIUM_FLAGS = "-std=c++17 -O2 -ffast-math -fno-exceptions -Wall -Werror "
  .. "-Wno-unknown-pragmas -Wno-int-to-pointer-cast"

describe("a translation, under Metalium's compiler flags,", function()
  local function text_of(source)
    local request = language.request(source, { kind = "writer" })
    local translation, failure = translate(request, {})
    return assert(translation, failure and failure.message).text
  end

  local function compile(folder, text, flags)
    support.run { "mkdir", "-p", folder.path .. "/api/dataflow" }
    folder:write("api/dataflow/dataflow_api.h", DATAFLOW_API)
    folder:write("k.cpp", text)
    local command = 'cd "$0" && "${CXX:-g++}" %s -I. k.cpp %s'
    return support.run { "sh", "-c", command:format(METALIUM_FLAGS, flags), folder.path }
  end

  it("draws no warning", function()
    local folder <close>, parts, start = support.folder(), {}, nil
    for i, source in ipairs(sources) do
      if names[i] ~= "large functions" and (programs[names[i]] or i % 4 == 0) then
        local entry =
          "void kernel(local<uint32> words, uint32 zero) { Output out = {words, 0}; test(out, zero); }"
        local text = text_of(language.preamble .. source .. entry)
        start = start
          or '#include "api/dataflow/dataflow_api.h"\n#include <algorithm>\n'
            .. text:match "^(.-)namespace translated"
        parts[#parts + 1] = ("namespace p%d { %s }"):format(
          i,
          text:match "namespace translated {.*"
        )
      end
    end
    local text = start .. table.concat(parts, "\n")
    assert.same({ "", 0 }, { compile(folder, text, "-S") })
    assert.matches(
      "sign-compare",
      (compile(folder, text:gsub("#pragma [^\n]*", ""), "-fsyntax-only")),
      1,
      true
    )
  end)

  it("converts to and from 16-bit floats as the host's compiler does", function()
    local folder <close> = support.folder()
    local text = text_of "float seen; void kernel(float x) { seen = float16(x) + bfloat16(x); }"
      .. [[
      uint32_t arguments[1];
      void noc_async_full_barrier() {}
      constexpr translated::bfloat16 coarse = translated::float16(1.75f + 0x1p-9f);
      static_assert(coarse.bits == 0x3FE0);
      #ifdef __aarch64__
      #define _Float16 __fp16
      #endif
      int main() {
        for (uint64_t i = 0; i < 1ull << 32; i += i % 3 ? 4095 : 4097) {
          uint32_t bits = i % 5 ? i : i & ~0xFFFu, bias = 0x7FFF + (bits >> 16 & 1);
          float x = __builtin_bit_cast(float, bits);
          if (x != x) continue;
          translated::float16 ours = x;
          _Float16 theirs = x;
          if (ours.bits != __builtin_bit_cast(uint16_t, theirs) || float(ours) != float(theirs)) return 1;
          if (translated::bfloat16(x).bits != (bits + bias) >> 16) return 2;
        }
      }
    ]]
    assert.same({ "", 0 }, { compile(folder, text, "-fno-fast-math -o k && ./k") })
  end)

  it("still sees a NaN in a reader or a writer", function()
    local folder <close> = support.folder()
    local text = text_of "float seen; void kernel(float x) { seen = x != x; }"
      .. [[
      uint32_t arguments[] = {0x7FC00000};
      void noc_async_full_barrier() {}
      int main() { kernel_main(); return translated::seen != 1; }
    ]]
    assert.same({ "", 0 }, { compile(folder, text, "-o k && ./k") })
  end)
end)
