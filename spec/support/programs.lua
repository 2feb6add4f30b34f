-- Programs that are both Tanto and C++. Each has a `name`, a `source` that language.run takes, and
-- `is_large` or a `seed` if it is made by a loop or at random.
local random_program = require "spec.support.random_program"

-- Each text has its declarations, then "---", then the statements of `test`.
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

-- This one has more values than there are registers, a branch that cannot reach its label, and a
-- stack frame that a 12-bit offset cannot span.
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

local list = {}
for name, text in pairs(programs) do
  local source = ("%s\nvoid test(Output &out, uint32 zero) {%s}\n"):format(
    text:match "^(.-)%-%-%-(.*)$"
  )
  for macro in text:gmatch "#define (%w+)" do
    source = source .. "#undef " .. macro .. "\n"
  end
  list[#list + 1] = { name = name, source = source, is_large = name == "large functions" }
end
table.sort(list, function(a, b)
  return a.name < b.name
end)
for seed = 1, tonumber(os.getenv "TANTO_RANDOM_PROGRAMS") or 12 do
  list[#list + 1] = { name = "random program " .. seed, source = random_program(seed), seed = seed }
end
return list
