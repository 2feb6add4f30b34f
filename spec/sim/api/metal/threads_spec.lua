-- On a card a compute kernel is three programs, each with its own variables. The expected values
-- follow from which thread reads each argument in upstream's compute_kernel_api.
local metal = require "spec.support.metal"
local support = require "spec.support"

-- The body starts on line 3. Buffer 0 has tiles of 1, 2 and 3, and buffer 1 of 10, 20 and 30.
local HEAD = "void section(uint32_t tile, uint32_t slot, uint32_t packed) { tile_regs_acquire(); "
  .. "copy_tile(0, tile, slot); tile_regs_commit(); tile_regs_wait(); cb_reserve_back(16, 1); "
  .. "pack_tile(packed, 16); cb_push_back(16, 1); tile_regs_release(); }\n"
  .. "void kernel_main() { init_sfpu(0, 16); cb_wait_front(0, 3); cb_wait_front(1, 3);\n"

local function counting(unit)
  return metal.tiles(3, function(i)
    return unit * (i // 1024 + 1)
  end)
end

-- The first element of each tile that comes out.
local function results(body, count, given)
  local run = metal.pipeline(HEAD .. body .. "\ncb_pop_front(0, 3); cb_pop_front(1, 3); }", given)
  local out, firsts = run(counting(1), counting(10), count, { 2 }), {}
  for tile = 0, count - 1 do
    firsts[tile + 1] = metal.element(out, tile * 1024)
  end
  return firsts
end

local function stops(code, body, count, ...)
  support.fails(code, function()
    results(body, count)
  end, ...)
end

local TWO_SLOTS = "tile_regs_acquire(); copy_tile(0, 0, 0); copy_tile(0, 1, 1); tile_regs_commit();"
  .. "tile_regs_wait(); cb_reserve_back(16, 1); pack_tile(x, 16); cb_push_back(16, 1);"
  .. "tile_regs_release();"

describe("an argument of a compute call", function()
  it("is that of the thread which reads it", function()
    assert.same({ 1 }, results("uint32_t x = 0; UNPACK(x = 1);" .. TWO_SLOTS, 1))
    assert.same({ 2 }, results("uint32_t x = 0; PACK(x = 1);" .. TWO_SLOTS, 1))
    assert.same(
      { 2 },
      results("uint32_t x; UNPACK(x = 1); MATH(x = 2); PACK(x = 2); section(x, x, x);", 1)
    )
  end)

  it("is not changed by another thread's print, or taken from its end of a buffer", function()
    assert.same({ 1 }, results("uint32_t x = 0; DPRINT_MATH(x = 1);" .. TWO_SLOTS, 1))
    local front = "uint32_t x = get_local_cb_interface(0).fifo_rd_ptr != 0;"
    assert.same({ 1 }, results(front .. TWO_SLOTS, 1))
  end)

  it("may be unset in the other threads", function()
    local body = "uint32_t t, s, p; UNPACK(t = 2); MATH(s = 3); PACK(p = 3); section(t, s, p);"
    assert.same({ 3 }, results(body, 1))
  end)

  for _, test in ipairs { "defined(TRISC_MATH)", "UCK_CHLKC_MATH", "COMPILE_FOR_TRISC == 1" } do
    it("follows each thread's side of #if " .. test, function()
      local body = "\n#if " .. test .. "\nuint32_t x = 1;\n#else\nuint32_t x = 0;\n#endif\n"
      assert.same({ 1 }, results(body .. TWO_SLOTS, 1))
    end)
  end

  it("is the thread's own where only a define or an included file names a thread", function()
    local body = "uint32_t x = 0; SET;" .. TWO_SLOTS
    assert.same({ 1 }, results(body, 1, { defines = { SET = "UNPACK(x = 1)" } }))
    local header = os.tmpname()
    finally(function()
      os.remove(header)
    end)
    for thread, expected in pairs { UNPACK = 1, PACK = 2 } do
      local file <close> = assert(io.open(header, "w"))
      assert(file:write("/* it's */ #define SET " .. thread .. "(x = 1)\n")):flush()
      assert.same({ expected }, results(('\n#include "%s"\n'):format(header) .. body, 1))
    end
  end)

  it("must be the same in two threads that both read it", function()
    local body = "uint32_t n = 1; %s tile_regs_acquire();\ncopy_block_matmul_partials(0, 0, 0, n);"
      .. "tile_regs_commit(); tile_regs_wait(); cb_reserve_back(16, 2); pack_tile_block(0, 16, 2);"
      .. "cb_push_back(16, 2); tile_regs_release();"
    local text = "'count' is 2 in the unpack thread, but 1 in the math thread"
    stops("assertion", body:format "UNPACK(n = 2);", 2, text, "math.cpp:4")
    assert.same({ 1, 2 }, results(body:format "UNPACK(n = 2); MATH(n = 2);", 2))
  end)

  it("may point into the thread's own memory", function()
    local body = [[uint8_t rows[48] = {}; for (int i = 0; i < 32; i++) rows[16 + i] = i;
      %s(rows[16] = 255);
      tile_regs_acquire(); copy_tile(0, 0, 0); copy_tile(1, 0, 1);
      reshuffle_rows_tile_init(); reshuffle_rows_tile(0, (uint32_t)rows);
      uint32_t x = 1; tile_regs_commit(); tile_regs_wait(); cb_reserve_back(16, 1); pack_tile(x, 16);
      cb_push_back(16, 1); tile_regs_release();]]
    -- Row 0 of the first slot is added to that of the second, unless 255 leaves it out.
    assert.same({ 11 }, results(body:format "UNPACK", 1))
    assert.same({ 10 }, results(body:format "MATH", 1))
  end)

  it("may name another buffer of the same format to the math thread", function()
    local body = "uint32_t cb = 0; UNPACK(cb = 1); tile_regs_acquire(); copy_tile(cb, 1, 0);"
      .. "tile_regs_commit(); tile_regs_wait(); cb_reserve_back(16, 1); pack_tile(0, 16);"
      .. "cb_push_back(16, 1); tile_regs_release();"
    assert.same({ 20 }, results(body, 1))
    stops("assertion", (body:gsub("cb = 0", "cb = 7")), 1, "'in' is 1 in the unpack thread, but 7")
  end)
end)

describe("threads that go separate ways", function()
  local LOOP = "\nfor (uint32_t i = 0; i < n; i++) section(i, 0, 0);"

  it("stop at a loop whose bound only one has read", function()
    local read = "n = get_arg_val<uint32_t>(0)"
    local text = "the math thread returns without making this call"
    stops("assertion", ("uint32_t n = 0; UNPACK(%s);"):format(read) .. LOOP, 2, text, "math.cpp:1")
    local each = ("uint32_t n = 0; UNPACK(@); MATH(@); PACK(@);"):gsub("@", read)
    assert.same({ 1, 2 }, results(each .. LOOP, 2))
  end)

  it("stop at a call in another thread's macro, and name what its own thread does", function()
    local body = "%s(cb_reserve_back(16, 1));\nsection(0, 0, 0);"
    local text = "the pack thread does not make this call, but tile_regs_wait() at math.cpp:1"
    stops("assertion", body:format "UNPACK", 1, text, "math.cpp:3, in cb_reserve_back()")
    assert.same({ 1 }, results(body:format "PACK", 1))
  end)

  it("stop at a call that only an #else has", function()
    local body = "section(0, 0, 0);\n#ifdef TRISC_%s\n#else\ncb_reserve_back(16, 1);\n#endif"
    stops("assertion", body:format "MATH", 1, "the pack thread comes to this call", "math.cpp:6")
    assert.same({ 1 }, results(body:format "PACK", 1))
  end)

  it("stop at a loop that only one thread leaves", function()
    support.with_settings({ step_limit = 1000000 }, { step_limit = 1000000000 }, function()
      local body = "volatile bool done = false; UNPACK(done = true);\nwhile (!done) {}"
      stops("step_limit", body, 0, "the math thread ran", "math.cpp:4")
    end)
  end)

  it("do not hold up one that takes long", function()
    local body = "volatile uint32_t n = 0; PACK(while (n < 200000) n++;) section(0, 0, 0);"
    assert.same({ 1 }, results(body, 1))
  end)

  it("fail an assertion each for itself", function()
    local body = "uint32_t x = 0; UNPACK(x = 1); PACK(x = 1);\n"
    stops("assertion", body .. "ASSERT(x == 1);", 0, "math.cpp:4", "on the math thread")
    stops("assertion", body .. "MATH(ASSERT(x == 0));", 0, "math.cpp:4", "separate ways")
  end)

  it("cannot use what another has declared", function()
    stops(
      "compile",
      "UNPACK(uint32_t x = 1;)\n" .. TWO_SLOTS,
      1,
      "for the math thread",
      "math.cpp:4"
    )
    assert.same(
      { 2 },
      results("PACK(uint32_t x = 1;)" .. TWO_SLOTS:gsub("pack_tile%b()", "PACK(%0)"), 1)
    )
  end)

  it("may differ in a branch that has nothing for them", function()
    local body = [[bool again = false; UNPACK(again = true); MATH(again = true);
      reduce_init<SUM, REDUCE_ROW>(0, 0, 16);
      tile_regs_acquire();
      if (again) { copy_tile_init(0); copy_tile(0, 2, 1); reduce_init<SUM, REDUCE_%s>(0, 0, 16); }
      reduce_tile<SUM, REDUCE_ROW>(0, 0, 1, 0, 0);
      tile_regs_commit(); tile_regs_wait(); cb_reserve_back(16, 1); pack_tile(0, 16);
      cb_push_back(16, 1); tile_regs_release(); reduce_uninit();]]
    local function run(dim)
      local source = '#include "compute_kernel_api/reduce.h"\n' .. HEAD .. body:format(dim) .. "}"
      return metal.element(metal.pipeline(source)(counting(1), counting(10), 1), 0)
    end
    assert.equal(64, run "ROW")
    support.fails("assertion", function()
      run "COL"
    end, "the pack thread does not make this call", "in reduce_init()")
  end)
end)

describe("a buffer's pointers", function()
  local MOVE = "UNPACK(uint32_t start = get_local_cb_interface(0).fifo_rd_ptr;)\n"
    .. "%s(get_local_cb_interface(0).fifo_rd_ptr += 2048 / 16);\nsection(0, 0, 0);"
    .. "UNPACK(get_local_cb_interface(0).fifo_rd_ptr = start;) section(0, 0, 0);"

  it("move only for the thread whose end it is", function()
    assert.same({ 2, 1 }, results(MOVE:format "UNPACK", 2))
    assert.same({ 2, 1 }, results(MOVE:format "", 2))
    stops(
      "assertion",
      MOVE:format "PACK",
      2,
      "the unpack thread does not make this store",
      ".cpp:4"
    )
  end)

  it("may be saved and put back with the rest of the interface", function()
    local body = "UNPACK(auto saved = get_local_cb_interface(0); cb_pop_front(0, 0);"
      .. "get_local_cb_interface(0).fifo_rd_ptr += 2048 / 16;) section(0, 0, 0);"
      .. "UNPACK(get_local_cb_interface(0) = saved;) section(0, 0, 0);"
    assert.same({ 2, 1 }, results(body, 2))
  end)

  it("are known to the other threads only through get_tile_address", function()
    local body = "auto *first = (volatile uint16_t *)(%s);\nMATH(ASSERT(*first == 0x3F80));"
    local shared, own = "get_tile_address(0, 0)", "get_local_cb_interface(0).fifo_rd_ptr << 4"
    results(body:format(shared), 0)
    stops("out_of_bounds", body:format(own), 0, "math.cpp:4, on the math thread", "read pointer")
    local store = "MATH(); *(volatile uint32_t *)get_write_ptr(16) = 5;"
    stops("assertion", store, 0, "stores 5 at 0x0", "only the pack thread its write pointer")
  end)

  it("lead the other threads to junk, which is an error only once it is used", function()
    local load = "auto *first = (volatile uint16_t *)(get_local_cb_interface(0).fifo_rd_ptr << 4);"
      .. "uint32_t one = *first >> 13;\n"
    local function run(body)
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
      rig.metal(
        "math",
        HEAD:gsub("cb_wait_front.*", "cb_wait_front(0, 2);\n") .. load .. body .. "}"
      )
      return rig.run().warnings
    end
    assert.matches("address 0x0 is in the firmware's", run("section(one, 0, 0);")[1].message)
    for _, use in ipairs { "section(1, one, 1);", "if (one == 1) section(1, 0, 0);" } do
      support.fails("out_of_bounds", function()
        run(use)
      end, "loads junk", "math.cpp:3, on the math thread")
    end
    support.with_settings({ check = "strict" }, { check = "basic" }, function()
      support.fails("out_of_bounds", function()
        run "section(one, 0, 0);"
      end, "address 0x0")
    end)
  end)
end)

describe("read_tile_value", function()
  it("gives every thread the word that the unpack thread asked for", function()
    local body = "uint32_t t = 0; UNPACK(t = 1); uint32_t n = read_tile_value(0, t, 0) >> 29;"
    -- 2 is 0x4000 in bfloat16.
    assert.same({ 1, 2 }, results(body .. "for (uint32_t i = 0; i < n; i++) section(i, 0, 0);", 2))
  end)

  it("needs all three threads, and their mailboxes", function()
    stops("assertion", "UNPACK(read_tile_value(0, 0, 0));", 0, "the math thread returns without")
    local body = "UNPACK(mailbox_write(PackThreadId, 1)); read_tile_value(0, 0, 0);"
    stops("assertion", body, 0, "the pack thread has yet to read a word")
  end)
end)

describe("L1", function()
  -- Both kernels see the same 4096 bytes as `word`.
  local function run(math, writer)
    local rig = metal.rig()
    rig.buffer(0, "uint32", 1)
    local head = "void kernel_main() { auto *word = (volatile uint32_t *)%s;\n"
    rig.metal("math", head:format "get_tile_address(0, 0)" .. math .. "\n}")
    rig.metal("writer", head:format "get_write_ptr(0)" .. (writer or "") .. "\n}")
    assert.same({}, rig.run().warnings)
  end
  local DONE, AWAIT = "PACK(mailbox_write(BriscThreadId, 0));", "ckernel::mailbox_read(3);"

  it("takes a store only as its thread makes it", function()
    local body = "uint32_t x = 0; %s(x = 5);\nPACK(word[0] = x);" .. DONE
    run(body:format "PACK", AWAIT .. "ASSERT(word[0] == 5);")
    support.fails("assertion", function()
      run(body:format "MATH", AWAIT)
    end, "the pack thread stores 0 at", "math.cpp:3")
    support.fails("assertion", function()
      run "bool go = false; UNPACK(go = true);\nMATH(if (go) word[0] = 1);"
    end, "none of the unpack, math and pack threads makes this store", "math.cpp:3")
  end)

  it("takes memset, memmove and memcmp, and stores that the compiler merges", function()
    run(
      [[auto *bytes = (uint8_t *)word; uint32_t n = 100 + get_absolute_logical_x();
      UNPACK(word[500] = 0);
      PACK(uint8_t own[128]; memset(bytes, 7, 10 * n); bytes[0] = 1; memmove(bytes + 1, bytes, n);
           memcpy(own, bytes, n); ASSERT(own[1] == 1 && own[2] == 7 && !memcmp(own, bytes, n));
           own[5] = 8; ASSERT(memcmp(own, bytes, n) > 0);
           auto *plain = (uint32_t *)word; plain[30] += 1; plain[31] += plain[30];)]] .. DONE,
      AWAIT .. "ASSERT(word[0] == 0x07070101 && word[31] == 0x0E0E0E0F);"
    )
  end)

  it("lets a thread answer another kernel through flags that are soon reset", function()
    local function play()
      run(
        [[MATH(word[0] = word[1] = 0; mailbox_write(BriscThreadId, 0);
          for (uint32_t i = 1; i <= 3; i++) { while (word[0] != i) {} word[1] = i; })]],
        [[ckernel::mailbox_read(2);
          for (uint32_t i = 1; i <= 3; i++) { word[0] = i; while (word[1] != i) {} word[0] = 0; }]]
      )
    end
    play()
    for seed = 1, 3 do
      support.with_settings({ schedule = seed }, { schedule = false }, play)
    end
  end)

  it("compares a store before the answer to it, though the word is then stored again", function()
    local body = [[uint32_t x = 0; %s(x = 5); MATH(word[1] = 0; mailbox_write(BriscThreadId, 0);)
      MATH(word[0] = x; word[1] = 1; while (word[1] == 1) {} word[0] = 0;)]]
    local answer =
      "ckernel::mailbox_read(2); while (word[1] != 1) {} ASSERT(word[0] == 5); word[1] = 2;"
    run(body:format "MATH", answer)
    support.fails("assertion", function()
      run(body:format "UNPACK", answer)
    end, "the math thread stores 0 at", "math.cpp:3")
  end)

  it("lets two threads wait for one flag", function()
    run(
      [[MATH(word[0] = word[1] = 0; mailbox_write(BriscThreadId, 0);)
      for (uint32_t i = 1; i <= 3 + get_absolute_logical_x(); i++) {
        UNPACK(while (word[0] < i) {})
        MATH(while (word[0] < i) {} word[1] = i;)
      }]],
      "ckernel::mailbox_read(2); for (uint32_t i = 1; i <= 3; i++) { word[0] = i; while (word[1] != i) {} }"
    )
  end)

  it("lets the threads pass one word back and forth", function()
    run [[for (int i = 0; i < 3; i++) {
      UNPACK(word[0] = 1); MATH(while (word[0] != 1) {} word[0] = 2); UNPACK(while (word[0] != 2) {});
    }]]
  end)

  it("lets each thread work on words of its own, however each build arranges that", function()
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
    run(table.concat(lines, "\n"))
  end)

  it("takes each thread's own stamps of the clock", function()
    local body = [[auto now = [] { return get_timestamp_32b(); }; uint32_t start = 0;
      UNPACK(word[0] = now();) MATH(word[1] = now();) PACK(word[2] = now();)
      PACK(start = now(); riscv_wait(5000);) UNPACK(start = now();)
      PACK(for (int i = 3; i < 6; i++) word[i] = now() - start;)
      PACK(word[6] = 0; mailbox_write(BriscThreadId, 0); word[7] = now() - start;)
      PACK(word[6] = 1; while (word[6] == 1) {})]] .. DONE
    local check = AWAIT
      .. "while (word[6] != 1) {} word[6] = 2;"
      .. AWAIT
      .. "ASSERT(word[3] >= 5000 && word[3] < word[5] && word[5] < word[7]);"
    run(body, check)
    support.with_settings({ schedule = 1 }, { schedule = false }, function()
      run(body, check)
    end)
  end)

  it("gives a thread the time that its own work took, after another's readings", function()
    local timed = "%s({ uint32_t t = get_timestamp_32b(); for (volatile int i = 0; i < %d; i++) {}"
      .. "word[%d] = get_timestamp_32b() - t; })\n"
    run(
      timed:format("UNPACK", 1, 0) .. timed:format("PACK", 1000, 1) .. DONE,
      AWAIT .. "ASSERT(word[0] < 100 && word[1] > 3000);"
    )
  end)

  it("takes a struct whose padding is not set, but not a word that is not", function()
    run(
      [[struct Pair { uint8_t a; uint32_t b; } pair; pair.a = 1; pair.b = get_absolute_logical_x();
      PACK(*(Pair *)word = pair;)]] .. DONE,
      AWAIT .. "ASSERT((word[0] & 255) == 1 && word[1] == 0);"
    )
    support.fails("assertion", function()
      run "uint32_t x; UNPACK(x = 5);\nPACK(word[0] = x);"
    end, "the pack thread stores")
  end)

  it("takes a row of DST from the math thread alone", function()
    run [[uint32_t *row = nullptr; MATH(row = (uint32_t *)word);
      acquire_dst(); dbg_halt(); dbg_read_dest_acc_row(0, row); dbg_unhalt(); release_dst();]]
  end)

  it("gives each thread the clock", function()
    run "UNPACK(riscv_wait(100000)); uint32_t t = get_timestamp_32b(); riscv_wait(50); ASSERT(get_timestamp_32b() - t >= 50);"
  end)
end)

describe("a mailbox call under #ifdef", function()
  it("is that thread's", function()
    local body = "uint32_t x = 0;\n#ifdef TRISC_UNPACK\nmailbox_write(PackThreadId, 1);\n#endif\n"
      .. "#ifdef TRISC_PACK\nx = mailbox_read(UnpackThreadId);\n#endif\n"
    assert.same({ 2 }, results(body .. TWO_SLOTS, 1))
  end)
end)
