-- On a card a compute kernel is three programs, each with its own variables. The expected values
-- follow from which thread reads each argument in upstream's compute_kernel_api.
local bundle = require "spec.support.bundle"
local findings = require "spec.support.findings"
local metal = require "spec.support.metal"
local support = require "spec.support"

-- section() is on line 1. It copies a tile of buffer 0 to a slot, and packs a slot to buffer 16.
local HEAD = '#include "compute_kernel_api/reduce.h"\n#line 1\n'
  .. "void section(uint32_t tile, uint32_t slot, uint32_t packed) { tile_regs_acquire(); "
  .. "copy_tile(0, tile, slot); tile_regs_commit(); tile_regs_wait(); cb_reserve_back(16, 1); "
  .. "pack_tile(packed, 16); cb_push_back(16, 1); tile_regs_release(); }\n"

-- A kernel that names a thread is compiled four times, so many cases go into one bundle. Returns its
-- text, and the first runtime argument that selects the case of this number. A case's text is its
-- `field`, which starts on line 3 within `around`.
local function bundled(cases, number, field, around)
  local kernels, selectors = bundle(0), {}
  for i, case in ipairs(cases) do
    local body = around:format("\n\n" .. (case[field] or "") .. "\n")
    selectors[i] = kernels:add("void kernel_main() {" .. body .. "}")
  end
  return kernels:source(), selectors[number]
end

-- Returns a function like `it`, which takes a title and a list of cases. `run(group, number)` must
-- run and check one of a group of cases that are compiled together. A case may have these fields:
--   fails  the code of the error that it must raise, and then texts of the message
--   under  a list of settings, to run it once under each
--   alone  true if it needs a kernel of its own, as when it tests that a name of a thread is noticed
local function tester(run)
  local shared = {}
  return function(title, cases)
    for _, case in ipairs(cases) do
      local group = case.alone and {} or shared
      local number = #group + 1
      group[number] = case
      function case.run()
        run(group, number)
      end
    end
    it(title, function()
      for _, case in ipairs(cases) do
        for _, settings in ipairs(case.under or { {} }) do
          findings.under(settings, case.fails and function()
            support.fails(case.fails[1], case.run, table.unpack(case.fails, 2))
          end or case.run)
        end
      end
    end)
  end
end

local function counting(unit)
  return metal.tiles(3, function(i)
    return unit * (i // 1024 + 1)
  end)
end

-- Buffer 0 has tiles of 1, 2 and 3, and buffer 1 of 10, 20 and 30. The second runtime argument is 2.
-- A case's `gives` has the first element of each tile that must come out.
local function run_on_tiles(group, number)
  local around = "init_sfpu(0, 16); cb_wait_front(0, 3); cb_wait_front(1, 3); %s"
    .. "cb_pop_front(0, 3); cb_pop_front(1, 3);"
  local case = group[number]
  local source, selector = bundled(group, number, 1, around)
  local run = metal.pipeline(HEAD .. source, { defines = case.defines })
  local wanted, firsts = case.gives or {}, {}
  local out = run(counting(1), counting(10), #wanted, { selector, 2 })
  for tile = 1, #wanted do
    firsts[tile] = metal.element(out, (tile - 1) * 1024)
  end
  assert.same(wanted, firsts, case[1])
end
local on_tiles = tester(run_on_tiles)

-- Packs slot x, where slot 0 has a tile of 1 and slot 1 a tile of 2.
local TWO_SLOTS = "tile_regs_acquire(); copy_tile(0, 0, 0); copy_tile(0, 1, 1); tile_regs_commit();"
  .. "tile_regs_wait(); cb_reserve_back(16, 1); pack_tile(x, 16); cb_push_back(16, 1);"
  .. "tile_regs_release();"

describe("an argument of a compute call", function()
  on_tiles("is that of the thread which reads it", {
    { "uint32_t x = 0; UNPACK(x = 1);" .. TWO_SLOTS, gives = { 1 } },
    { "uint32_t x = 0; PACK(x = 1);" .. TWO_SLOTS, gives = { 2 } },
    { "uint32_t x; UNPACK(x = 1); MATH(x = 2); PACK(x = 2); section(x, x, x);", gives = { 2 } },
  })

  local front = "uint32_t x = get_local_cb_interface(0).fifo_rd_ptr != 0;"
  on_tiles("is not changed by another thread's print, or taken from its end of a buffer", {
    { "uint32_t x = 0; DPRINT_MATH(x = 1);" .. TWO_SLOTS, gives = { 1 }, alone = true },
    { front .. TWO_SLOTS, gives = { 1 }, alone = true },
  })

  local unset = "uint32_t t, s, p; UNPACK(t = 2); MATH(s = 3); PACK(p = 3); section(t, s, p);"
  on_tiles("may be unset in the other threads", { { unset, gives = { 3 } } })

  for _, test in ipairs { "defined(TRISC_MATH)", "UCK_CHLKC_MATH", "COMPILE_FOR_TRISC == 1" } do
    local body = "#if " .. test .. "\nuint32_t x = 1;\n#else\nuint32_t x = 0;\n#endif\n"
    on_tiles("follows each thread's side of #if " .. test, {
      { body .. TWO_SLOTS, gives = { 1 }, alone = true },
    })
  end

  it("is the thread's own where only a define or an included file names a thread", function()
    local body = "uint32_t x = 0; SET;" .. TWO_SLOTS
    run_on_tiles({ { body, gives = { 1 }, defines = { SET = "UNPACK(x = 1)" } } }, 1)
    local folder <close> = support.folder()
    for thread, expected in pairs { UNPACK = 1, PACK = 2 } do
      local header = folder:write("set.h", "/* it's */ #define SET " .. thread .. "(x = 1)\n")
      run_on_tiles({ { ('#include "%s"\n'):format(header) .. body, gives = { expected } } }, 1)
    end
  end)

  local block = "uint32_t n = 1; %s tile_regs_acquire();\ncopy_block_matmul_partials(0, 0, 0, n);"
    .. "tile_regs_commit(); tile_regs_wait(); cb_reserve_back(16, 2); pack_tile_block(0, 16, 2);"
    .. "cb_push_back(16, 2); tile_regs_release();"
  local differs = "'count' is 2 in the unpack thread, but 1 in the math thread"
  on_tiles("must be the same in two threads that both read it", {
    { block:format "UNPACK(n = 2);", fails = { "assertion", differs, "math.cpp:4" } },
    { block:format "UNPACK(n = 2); MATH(n = 2);", gives = { 1, 2 } },
  })

  -- Row 0 of the first slot is added to that of the second, unless 255 leaves it out.
  local reshuffle = [[uint8_t rows[48] = {}; for (int i = 0; i < 32; i++) rows[16 + i] = i;
    %s(rows[16] = 255);
    tile_regs_acquire(); copy_tile(0, 0, 0); copy_tile(1, 0, 1);
    reshuffle_rows_tile_init(); reshuffle_rows_tile(0, (uint32_t)rows);
    uint32_t x = 1; tile_regs_commit(); tile_regs_wait(); cb_reserve_back(16, 1); pack_tile(x, 16);
    cb_push_back(16, 1); tile_regs_release();]]
  on_tiles("may point into the thread's own memory", {
    { reshuffle:format "UNPACK", gives = { 11 } },
    { reshuffle:format "MATH", gives = { 10 } },
  })

  local copy = "uint32_t cb = %d; UNPACK(cb = 1); tile_regs_acquire(); copy_tile(cb, 1, 0);"
    .. "tile_regs_commit(); tile_regs_wait(); cb_reserve_back(16, 1); pack_tile(0, 16);"
    .. "cb_push_back(16, 1); tile_regs_release();"
  on_tiles("may name another buffer of the same format to the math thread", {
    { copy:format(0), gives = { 20 } },
    { copy:format(7), fails = { "assertion", "'in' is 1 in the unpack thread, but 7" } },
  })
end)

describe("threads that go separate ways", function()
  local function loop_after(reads)
    return ("uint32_t n = 0; " .. reads):gsub("@", "n = get_arg_val<uint32_t>(1)")
      .. "\nfor (uint32_t i = 0; i < n; i++) section(i, 0, 0);"
  end
  on_tiles("stop at a loop whose bound only one has read", {
    {
      loop_after "UNPACK(@);",
      fails = { "assertion", "the math thread returns without making this call", "math.cpp:1" },
    },
    { loop_after "UNPACK(@); MATH(@); PACK(@);", gives = { 1, 2 } },
  })

  local reserve = "%s(cb_reserve_back(16, 1));\nsection(0, 0, 0);"
  local instead = "the pack thread does not make this call, but tile_regs_wait() at math.cpp:1"
  on_tiles("stop at a call in another thread's macro, and name what its own thread does", {
    {
      reserve:format "UNPACK",
      fails = { "assertion", instead, "math.cpp:3, in cb_reserve_back()" },
    },
    { reserve:format "PACK", gives = { 1 } },
  })

  local otherwise = "section(0, 0, 0);\n#ifdef TRISC_%s\n#else\ncb_reserve_back(16, 1);\n#endif"
  on_tiles("stop at a call that only an #else has", {
    {
      otherwise:format "MATH",
      fails = { "assertion", "the pack thread comes to this call", "math.cpp:6" },
    },
    { otherwise:format "PACK", gives = { 1 } },
  })

  on_tiles("stop at a loop that only one thread leaves", {
    {
      "volatile bool done = false; UNPACK(done = true);\nwhile (!done) {}",
      under = { { step_limit = 1000000 } },
      fails = { "step_limit", "the math thread ran", "math.cpp:4" },
    },
  })

  on_tiles("do not hold up one that takes long", {
    { "volatile uint32_t n = 0; PACK(while (n < 200000) n++;) section(0, 0, 0);", gives = { 1 } },
  })

  local set = "uint32_t x = 0; UNPACK(x = 1); PACK(x = 1);\n"
  on_tiles("fail an assertion each for itself", {
    { set .. "ASSERT(x == 1);", fails = { "assertion", "math.cpp:4", "on the math thread" } },
    { set .. "MATH(ASSERT(x == 0));", fails = { "assertion", "math.cpp:4", "separate ways" } },
  })

  on_tiles("cannot use what another has declared", {
    {
      "UNPACK(uint32_t x = 1;)\n" .. TWO_SLOTS,
      fails = { "compile", "for the math thread", "math.cpp:4" },
      alone = true,
    },
    { "PACK(uint32_t x = 1;)" .. TWO_SLOTS:gsub("pack_tile%b()", "PACK(%0)"), gives = { 2 } },
  })

  local branch = [[bool again = false; UNPACK(again = true); MATH(again = true);
    reduce_init<SUM, REDUCE_ROW>(0, 0, 16);
    tile_regs_acquire();
    if (again) { copy_tile_init(0); copy_tile(0, 2, 1); reduce_init<SUM, REDUCE_%s>(0, 0, 16); }
    reduce_tile<SUM, REDUCE_ROW>(0, 0, 1, 0, 0);
    tile_regs_commit(); tile_regs_wait(); cb_reserve_back(16, 1); pack_tile(0, 16);
    cb_push_back(16, 1); tile_regs_release(); reduce_uninit();]]
  on_tiles("may differ in a branch that has nothing for them", {
    { branch:format "ROW", gives = { 64 } },
    {
      branch:format "COL",
      fails = { "assertion", "the pack thread does not make this call", "in reduce_init()" },
    },
  })
end)

describe("a buffer's pointers", function()
  local move = "UNPACK(uint32_t start = get_local_cb_interface(0).fifo_rd_ptr;)\n"
    .. "%s(get_local_cb_interface(0).fifo_rd_ptr += 2048 / 16);\nsection(0, 0, 0);"
    .. "UNPACK(get_local_cb_interface(0).fifo_rd_ptr = start;) section(0, 0, 0);"
  on_tiles("move only for the thread whose end it is", {
    { move:format "UNPACK", gives = { 2, 1 } },
    { move:format "", gives = { 2, 1 } },
    {
      move:format "PACK",
      fails = { "assertion", "the unpack thread does not make this store", "math.cpp:4" },
    },
  })

  local save = "UNPACK(auto saved = get_local_cb_interface(0); cb_pop_front(0, 0);"
    .. "get_local_cb_interface(0).fifo_rd_ptr += 2048 / 16;) section(0, 0, 0);"
    .. "UNPACK(get_local_cb_interface(0) = saved;) section(0, 0, 0);"
  on_tiles(
    "may be saved and put back with the rest of the interface",
    { { save, gives = { 2, 1 } } }
  )

  local peek = "auto *first = (volatile uint16_t *)(%s);\nMATH(ASSERT(*first == 0x3F80));"
  on_tiles("are known to the other threads only through get_tile_address", {
    { peek:format "get_tile_address(0, 0)", gives = {} },
    {
      peek:format "get_local_cb_interface(0).fifo_rd_ptr << 4",
      fails = { "out_of_bounds", "math.cpp:4, on the math thread", "read pointer" },
    },
    {
      "MATH(); *(volatile uint32_t *)get_write_ptr(16) = 5;",
      fails = { "assertion", "stores 5 at 0x0", "only the pack thread its write pointer" },
      alone = true,
    },
  })

  it("lead the other threads to junk, which is an error only once it is used", function()
    local load = "auto *first = (volatile uint16_t *)(get_local_cb_interface(0).fifo_rd_ptr << 4);"
      .. "uint32_t one = *first >> 13;\n"
    local cases = {
      { load .. "section(one, 0, 0);" },
      { load .. "section(1, one, 1);" },
      { load .. "if (one == 1) section(1, 0, 0);" },
    }
    local function run(number)
      local rig = metal.rig()
      for _, index in ipairs { 0, 16 } do
        rig.buffer(index, "bfloat16", 2)
      end
      rig.metal(
        "reader",
        [[void kernel_main() { auto *words = (uint32_t *)get_write_ptr(0);
          for (int i = 0; i < 1024; i++) words[i] = i < 512 ? 0x3F803F80 : 0x40004000;
          cb_push_back(0, 2); }]]
      )
      rig.metal(
        "writer",
        "void kernel_main() { cb_wait_front(16, 1); ASSERT(*(uint16_t *)get_read_ptr(16) == 0x4000); }"
      )
      local source, selector = bundled(cases, number, 1, "init_sfpu(0, 16); cb_wait_front(0, 2);%s")
      rig.metal("math", HEAD .. source, { args = { selector } })
      return rig.run().warnings
    end
    assert.matches("address 0x0 is in the firmware's", run(1)[1].message)
    for number = 2, 3 do
      support.fails("out_of_bounds", function()
        run(number)
      end, "loads junk", "math.cpp:3, on the math thread")
    end
    findings.under({ check = "strict" }, function()
      support.fails("out_of_bounds", function()
        run(1)
      end, "address 0x0")
    end)
  end)
end)

describe("read_tile_value", function()
  -- Tile 1 is full of 2, which is 0x4000 in bfloat16, so n is 2.
  local read = "uint32_t t = 0; UNPACK(t = 1); uint32_t n = read_tile_value(0, t, 0) >> 29;"
  on_tiles("gives every thread the word that the unpack thread asked for", {
    { read .. "for (uint32_t i = 0; i < n; i++) section(i, 0, 0);", gives = { 1, 2 } },
  })

  on_tiles("needs all three threads, and their mailboxes", {
    {
      "UNPACK(read_tile_value(0, 0, 0));",
      fails = { "assertion", "the math thread returns without" },
    },
    {
      "UNPACK(mailbox_write(PackThreadId, 1)); read_tile_value(0, 0, 0);",
      fails = { "assertion", "the pack thread has yet to read a word" },
    },
  })
end)

describe("L1", function()
  -- A case has the text of a `math` kernel, and may have that of a `writer`. Both see the same 4096
  -- bytes as `word`.
  local on_words = tester(function(group, number)
    local rig = metal.rig()
    rig.buffer(0, "uint32", 1)
    for kind, address in pairs { math = "get_tile_address(0, 0)", writer = "get_write_ptr(0)" } do
      local around = "auto *word = (volatile uint32_t *)" .. address .. "; %s"
      local source, selector = bundled(group, number, kind, around)
      rig.metal(kind, source, { args = { selector } })
    end
    assert.same({}, rig.run().warnings)
  end)
  local DONE, AWAIT = "PACK(mailbox_write(BriscThreadId, 0));", "ckernel::mailbox_read(3);"

  local store = "uint32_t x = 0; %s(x = 5);\nPACK(word[0] = x);" .. DONE
  on_words("takes a store only as its thread makes it", {
    { math = store:format "PACK", writer = AWAIT .. "ASSERT(word[0] == 5);" },
    {
      math = store:format "MATH",
      writer = AWAIT,
      fails = { "assertion", "the pack thread stores 0 at", "math.cpp:4" },
    },
    {
      math = "bool go = false; UNPACK(go = true);\nMATH(if (go) word[0] = 1);",
      fails = {
        "assertion",
        "none of the unpack, math and pack threads makes this store",
        "math.cpp:4",
      },
    },
  })

  local astray = "auto *at = (volatile uint32_t *)0x800000; UNPACK(at = word);\nPACK(%s);"
  local nowhere = { "out_of_bounds", "0x800000 is neither", "math.cpp:4, on the pack thread" }
  on_words("is missed by a thread whose pointer only another has set", {
    { math = astray:format "*at = 1", fails = nowhere },
    { math = astray:format "ASSERT(*at != 1)", fails = nowhere },
  })

  on_words("takes memset, memmove and memcmp, and stores that the compiler merges", {
    {
      math = [[auto *bytes = (uint8_t *)word; uint32_t n = 100 + get_absolute_logical_x();
      UNPACK(word[500] = 0);
      PACK(uint8_t own[128]; memset(bytes, 7, 10 * n); bytes[0] = 1; memmove(bytes + 1, bytes, n);
           memcpy(own, bytes, n); ASSERT(own[1] == 1 && own[2] == 7 && !memcmp(own, bytes, n));
           own[5] = 8; ASSERT(memcmp(own, bytes, n) > 0);
           auto *plain = (uint32_t *)word; plain[30] += 1; plain[31] += plain[30];)]] .. DONE,
      writer = AWAIT .. "ASSERT(word[0] == 0x07070101 && word[31] == 0x0E0E0E0F);",
    },
  })

  on_words("lets a thread answer another kernel through flags that are soon reset", {
    {
      math = [[MATH(word[0] = word[1] = 0; mailbox_write(BriscThreadId, 0);
        for (uint32_t i = 1; i <= 3; i++) { while (word[0] != i) {} word[1] = i; })]],
      writer = [[ckernel::mailbox_read(2);
        for (uint32_t i = 1; i <= 3; i++) { word[0] = i; while (word[1] != i) {} word[0] = 0; }]],
      under = { {}, { schedule = 1 }, { schedule = 2 }, { schedule = 3 } },
    },
  })

  local ask = [[uint32_t x = 0; %s(x = 5); MATH(word[1] = 0; mailbox_write(BriscThreadId, 0);)
    MATH(word[0] = x; word[1] = 1; while (word[1] == 1) {} word[0] = 0;)]]
  local answer =
    "ckernel::mailbox_read(2); while (word[1] != 1) {} ASSERT(word[0] == 5); word[1] = 2;"
  on_words("compares a store before the answer to it, though the word is then stored again", {
    { math = ask:format "MATH", writer = answer },
    {
      math = ask:format "UNPACK",
      writer = answer,
      fails = { "assertion", "the math thread stores 0 at", "math.cpp:4" },
    },
  })

  on_words("lets two threads wait for one flag", {
    {
      math = [[MATH(word[0] = word[1] = 0; mailbox_write(BriscThreadId, 0);)
      for (uint32_t i = 1; i <= 3 + get_absolute_logical_x(); i++) {
        UNPACK(while (word[0] < i) {})
        MATH(while (word[0] < i) {} word[1] = i;)
      }]],
      writer = [[ckernel::mailbox_read(2);
        for (uint32_t i = 1; i <= 3; i++) { word[0] = i; while (word[1] != i) {} }]],
    },
  })

  on_words("lets the threads pass one word back and forth", {
    {
      math = [[for (int i = 0; i < 3; i++) {
        UNPACK(word[0] = 1); MATH(while (word[0] != 1) {} word[0] = 2); UNPACK(while (word[0] != 2) {});
      }]],
    },
  })

  -- Random loads and stores of several widths, in which each thread keeps to its own 256 bytes.
  local function work_apart()
    local steps = {
      "@ = 7",
      "@ += @ + own",
      "own += @",
      "if (own & 1) @ = own",
      "for (uint32_t i = 0; i < n; i++) mine[i] = mine[20 + i]",
    }
    local lines = { "auto *plain = (uint32_t *)word; uint32_t n = 5 + get_absolute_logical_x();" }
    local names, widths = { "UNPACK", "MATH", "PACK" }, { 8, 16, 32, 32 }
    for thread, name in ipairs(names) do
      lines[thread + 1] = ("%s(uint32_t own%d = n;)"):format(name, thread)
    end
    math.randomseed(1)
    for _ = 1, 12 do
      lines[#lines + 1] = "for (uint32_t round = 0; round < n; round++) {"
      for _ = 1, 10 do
        local thread = math.random(3)
        local step = steps[math.random(#steps)]:gsub("@", function()
          return ("((uint%d_t *)mine)[%d]"):format(widths[math.random(4)], math.random(0, 5))
        end)
        step = step:gsub("own", "own" .. thread):gsub("mine", ("(plain + %d)"):format(64 * thread))
        lines[#lines + 1] = ("%s(%s;)"):format(names[thread], step)
      end
      lines[#lines + 1] = "PACK(get_local_cb_interface(0)); }"
    end
    return table.concat(lines, "\n")
  end
  on_words("lets each thread work on words of its own, however each build arranges that", {
    { math = work_apart() },
  })

  on_words("takes each thread's own stamps of the clock", {
    {
      math = [[auto now = [] { return get_timestamp_32b(); }; uint32_t start = 0;
      UNPACK(word[0] = now();) MATH(word[1] = now();) PACK(word[2] = now();)
      PACK(start = now(); riscv_wait(5000);) UNPACK(start = now();)
      PACK(for (int i = 3; i < 6; i++) word[i] = now() - start;)
      PACK(word[6] = 0; mailbox_write(BriscThreadId, 0); word[7] = now() - start;)
      PACK(word[6] = 1; while (word[6] == 1) {})]] .. DONE,
      writer = AWAIT
        .. "while (word[6] != 1) {} word[6] = 2;"
        .. AWAIT
        .. "ASSERT(word[3] >= 5000 && word[3] < word[5] && word[5] < word[7]);",
      under = { {}, { schedule = 1 } },
    },
  })

  local timed = "%s({ uint32_t t = get_timestamp_32b(); for (volatile int i = 0; i < %d; i++) {}"
    .. "word[%d] = get_timestamp_32b() - t; })\n"
  on_words("gives a thread the time that its own work took, after another's readings", {
    {
      math = timed:format("UNPACK", 1, 0) .. timed:format("PACK", 1000, 1) .. DONE,
      writer = AWAIT .. "ASSERT(word[0] < 100 && word[1] > 3000);",
    },
  })

  on_words("takes a struct whose padding is not set, but not a word that is not", {
    {
      math = [[struct Pair { uint8_t a; uint32_t b; } pair; pair.a = 1; pair.b = get_absolute_logical_x();
      PACK(*(Pair *)word = pair;)]] .. DONE,
      writer = AWAIT .. "ASSERT((word[0] & 255) == 1 && word[1] == 0);",
    },
    {
      math = "uint32_t x; UNPACK(x = 5);\nPACK(word[0] = x);",
      fails = { "assertion", "the pack thread stores" },
    },
  })

  on_words("takes a row of DST from the math thread alone", {
    {
      math = [[uint32_t *row = nullptr; MATH(row = (uint32_t *)word);
      acquire_dst(); dbg_halt(); dbg_read_dest_acc_row(0, row); dbg_unhalt(); release_dst();]],
    },
  })

  on_words("gives each thread the clock", {
    {
      math = [[UNPACK(riscv_wait(100000)); uint32_t t = get_timestamp_32b(); riscv_wait(50);
      ASSERT(get_timestamp_32b() - t >= 50);]],
    },
  })
end)

describe("a mailbox call under #ifdef", function()
  local body = "uint32_t x = 0;\n#ifdef TRISC_UNPACK\nmailbox_write(PackThreadId, 1);\n#endif\n"
    .. "#ifdef TRISC_PACK\nx = mailbox_read(UnpackThreadId);\n#endif\n"
  on_tiles("is that thread's", { { body .. TWO_SLOTS, gives = { 2 } } })
end)
