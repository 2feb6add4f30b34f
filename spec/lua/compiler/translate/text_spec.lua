-- Which calls the text of a translation has, and where.
local language = require "spec.support.language"

local function text_of(source, options)
  return language.translate(source, options).text
end

-- The kernel's Metal calls without their arguments, and its braces.
local function outline(statements, functions)
  local source =
    "%s\nvoid kernel(pipe<bfloat16> a, pipe<float> f, pipe<bfloat16> out, uint32 n) {\n%s\n}"
  local text = text_of(source:format(functions or "", statements), { kind = "math" })
  local words = {}
  for line in
    text
      :match("\n\n(" .. (functions and "void load" or "void kernel") .. ".*)\n}\n\n}  // namespace")
      :gmatch "[^\n]+"
  do
    local word = line:match "^%s*([%w_]+)[(<].*;$" or line:match "^%s*(})" or ""
    words[#words + 1] = (word:gsub("^tile_regs_", "") .. (line:find "{$" and "{" or "")):match ".+"
  end
  return table
    .concat(words, " ")
    :gsub("{ compute_kernel_hw_startup ", "")
    :gsub("acquire wait", "lock")
    :gsub("commit release", "unlock")
end

describe("the translator places", function()
  -- Each case has statements, their outline, and any function that they call.
  for title, case in pairs {
    ["an init before the loops that need no other"] = {
      "for (uint32 i = 0; i < n; i++) for (uint32 j = 0; j < n; j++) { math<bfloat16> m; m.copy(a, j, 0); m.exp(0); m.pack(0, out); }",
      "copy_tile_init exp_tile_init { { lock copy_tile exp_tile pack_tile unlock } }",
    },
    ["inits that take turns inside the loop"] = {
      "while (n--) { math<bfloat16> m; m.copy(a, 0, 0); m.exp(0); m.exp(0); m.log(0); }",
      "copy_tile_init { lock copy_tile exp_tile_init exp_tile exp_tile log_tile_init log_tile unlock }",
    },
    ["a reconfigure only where the format changes"] = {
      "math<float> m; m.copy(a, 0, 0); m.copy(out, 0, 1); m.copy(f, 0, 2); m.pack(0, out); m.pack(1, f);",
      "lock copy_tile_init copy_tile copy_tile reconfig_data_format_srca copy_tile_init copy_tile pack_tile pack_reconfig_data_format pack_tile unlock",
    },
    ["an init again where paths disagree"] = {
      "math<bfloat16> m; m.copy(a, 0, 0); m.copy(a, 0, 1); m.exp(0); if (n) m.log(0); m.exp(0); if (n) m.exp(1); m.exp(0);",
      "lock copy_tile_init copy_tile copy_tile exp_tile_init exp_tile { log_tile_init log_tile } exp_tile_init exp_tile { exp_tile } exp_tile unlock",
    },
    ["a tilize's init and uninit around its loop"] = {
      "for (uint32 i = 0; i < 4; i++) tilize_block(a, n, out);",
      "tilize_init { tilize_block } tilize_uninit",
    },
    ["a tilize's init and uninit inside its loop if the width changes"] = {
      "for (uint32 i = 1; i < 4; i++) tilize_block(a, i, out);",
      "{ tilize_init tilize_block tilize_uninit }",
    },
    ["an untilize's init and uninit inside its loop if a return could skip the uninit"] = {
      "for (;;) { untilize_block(a, 2, out); if (n) return; }",
      "{ untilize_init untilize_block untilize_uninit { } }",
    },
    ["a zero fill before the SFPU reads a slot that is empty"] = {
      "math<bfloat16> m; m.exp(0); m.exp(0);",
      "lock zero_floats exp_tile_init exp_tile exp_tile_init exp_tile unlock",
    },
    ["reduce_uninit before a whole tile is packed"] = {
      "math<bfloat16> m; m.reduce_max_rows(a, a, 0, 0, 0); m.pack_row(0, out); m.pack(0, out);",
      "lock forget_slots reduce_init reduce_floats PACK pack_tile reduce_uninit pack_tile unlock",
    },
    ["a function's init before the loop that calls it"] = {
      "math<bfloat16> m; while (n--) load(m, a);",
      "{ copy_tile } lock copy_tile_init { load } unlock",
      "void load(math<bfloat16> m, pipe<bfloat16> p) { m.copy(p, 0, 0); }",
    },
    ["a release on each way out"] = {
      "while (n--) { math<bfloat16> m; if (n == 3) continue; if (n == 2) return; }",
      "{ lock { unlock } { unlock } unlock }",
    },
  } do
    it(title, function()
      assert.equal(case[2], (outline(case[1], case[3])))
    end)
  end
end)

describe("a translation", function()
  it("leaves out empty transfers, and ends with a barrier, as a card's Watcher demands", function()
    local text = text_of [[
      void kernel(local<uint8> a, uint32 n) { a.read(0, a, 0, n); a.write_mcast(0, a, 0, n, 1, 1, 2, 1, 1); }
    ]]
    assert.matches("if (bytes > 0) noc_async_read(", text, 1, true)
    assert.matches("if (n > 0) noc_async_write_multicast(", text, 1, true)
    assert.matches("noc_async_full_barrier%(%);\n}\n$", text)
  end)

  it("reduces without sfpu_reduce_init, which a card's build refuses", function()
    local source = "void kernel(pipe<int32> a) { math<int32> m; m.reduce_max_cols(a, a, 0, 0, 0); }"
    local text = text_of(source, { kind = "math" })
    assert.matches("sfpu::_init_reduce_<", text, 1, true)
    assert.not_matches("sfpu_reduce_init<", text, 1, true)
  end)

  it("keeps the side effects in what it prints, which a card's DPRINT may not evaluate", function()
    local text = text_of "void kernel(uint32 n) { print(n++); }"
    assert.matches("const auto printed_0_ = %(n%+%+%);%s*DPRINT << uint32_t%(printed_0_%)", text)
  end)

  it("keeps names and comments, and drops what the kernel does not use", function()
    local text = text_of(
      [[
      param<uint32> mode;
      const uint32 UNUSED = 1;
      /* Says how
         many. */
      uint32 cb_pop_front(uint32 VALID) { return VALID; }
      void for_dataflow() { write_barrier(); }
      constexpr int folded(int a, int b) { if (a > b) read_barrier(); return a; }
      void for_math() { math<float> m; }
      void kernel(pipe<float> p) {
        // First.
        p.set_frame(cb_pop_front(mode)); // Beside.
        if (mode == 1) for_math();
        { uint32 for_dataflow = folded(1, 2); }
        mode == 1 ? for_math() : p.pop_front();
      }
    ]],
      { params = { 2 } }
    )
    assert.matches(
      "// Says how\n// many.\nuint32_t cb_pop_front_(uint32_t VALID_) {",
      text,
      1,
      true
    )
    assert.matches("constexpr uint32_t mode = 2;", text, 1, true)
    assert.matches(
      "  // First.\n  frame_tiles[p] = cb_pop_front_(mode);  // Beside.\n",
      text,
      1,
      true
    )
    for _, dropped in ipairs { "UNUSED", "for_math", "[de]_barrier", "void for_" } do
      assert.not_matches(dropped, text)
    end
  end)
end)
