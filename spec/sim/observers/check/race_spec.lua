local findings = require "spec.support.findings"

local case = findings.cases(it, { check = "strict", code = "race" })

local FILL_P = [[
  for (uint32 i = 0; i < 4; i++) {
    p.reserve_back(); p.read(0, x, i * 1024, 1024); read_barrier(); p.push_back();
  }]]

describe("a race within a kernel", function()
  case("is data used before its barrier", {
    says = "'a', L1",
    reader = [[
      a.read(0, x, 0, 16); // OTHER
      read_barrier(); // FIX
      b.set(0, a.get(15)); // HERE
      read_barrier();]],
  })

  case("is the same in Lua", {
    language = "lua",
    reader = [[
      a:read(0, x, 0, 16) -- OTHER
      k.read_barrier() -- FIX
      b:set(0, a:get(15)) -- HERE
      k.read_barrier()]],
  })

  case("is the same through a Metal kernel's pointer", {
    language = "metal",
    reader = [[
      auto words = (volatile uint32_t *)a;
      for (int i = 0; i < 4; i++) words[i] = i;
      noc_async_read(get_noc_addr(a), a + 16, 16); // OTHER
      noc_async_read_barrier(); // FIX
      words[8] = words[7]; // HERE
      noc_async_read_barrier();]],
  })

  case("is two reads into one place, unless the second repeats the first", {
    reader = [[
      for (uint32 i = 0; i < 40; i++) a.read(i % 8 * 16, x, i % 8 * 64, 16); // OTHER
      a.read(16, x, 64, 16); // FIX
      a.read(16, x, 128, 16); // BUG HERE
      read_barrier();]],
  })

  case("is exact to the element", {
    format = "uint16",
    reader = [[
      a.read(0, x, 0, 33);
      a.set(32, 1); // BUG HERE
      a.set(33, 1); // FIX
      read_barrier();]],
  })

  case("is a source overwritten in flight", {
    says = "may not have left",
    reader = [[
      a.set(0, 1);
      a.write(0, y, 0, 1); // OTHER
      write_barrier(); // FIX
      a.set(0, 2); // HERE
      write_barrier();]],
  })

  case("is two reads into one place", {
    reader = [[
      a.read(0, x, 0, 16); // OTHER
      read_barrier(); // FIX
      a.read(8, x, 16, 16); // HERE
      read_barrier();]],
  })

  case("is reading back a write on the other NoC, since only on its own does the read follow it", {
    language = "lua",
    says = "may not have landed",
    reader = [[
      noc_async_write(get_write_ptr(0), at(0, 11, dram), 64, 0) -- OTHER
      noc_async_writes_flushed(0)
      noc_async_read(at(0, 11, dram), get_write_ptr(16), 64, 1) -- BUG HERE
      noc_async_read(at(0, 11, dram), get_write_ptr(16), 64, 0) -- FIX
      noc_async_full_barrier(0) noc_async_full_barrier(1)]],
  })

  case("is two writes to one place on different NoCs", {
    language = "lua",
    reader = [[
      noc_async_write(get_write_ptr(0), at(0, 11, dram), 64, 0) -- OTHER
      noc_async_write(get_write_ptr(16), at(0, 11, dram), 64, 1) -- BUG HERE
      noc_async_write(get_write_ptr(16), at(0, 11, dram), 64, 0) -- FIX
      noc_async_write_barrier(0) noc_async_write_barrier(1)]],
  })

  case("is unpacking a tile that was rewritten in place, before it is pushed again", {
    language = "lua",
    format = "bfloat16",
    math = [[
      init_sfpu(24, 24) cb_reserve_back(24, 2)
      acquire_dst() pack_tile_block(0, 24, 2) release_dst() cb_push_back(24, 2) cb_wait_front(24, 2)
      acquire_dst() copy_tile(24, 0, 0) pack_tile_at(0, 24, 1) release_dst() -- OTHER
      cb_reserve_back(24, 2) cb_pop_front(24, 2) cb_push_back(24, 2) cb_wait_front(24, 2) -- FIX
      acquire_dst() copy_tile(24, 1, 0) release_dst() -- HERE]],
  })

  case("is a math kernel that unpacks its own pack without waiting", {
    reader = FILL_P,
    math = [[
      for (int i = 0; i < 4; i++) {
        p.wait_front(); m.reserve_back();
        { math<T> dst; dst.copy(p, 0, 0); dst.pack(0, m); } // OTHER
        m.push_back(); p.pop_front();
        m.wait_front(); // FIX
        { math<T> dst; dst.copy(m, 0, 0); } // HERE
        m.pop_front();
      }]],
  })
end)

describe("a transfer down over its own source", function()
  case("still races with a store to the part that it only reads", {
    language = "lua",
    reader = [[
      a:write(4, a, 0, 16) -- OTHER
      a:set(19, 0) -- BUG HERE
      a:set(20, 0) -- FIX
      k.write_barrier()]],
  })
end)

describe("a race between the kernels of a core", function()
  case("is reading a frame that was not waited for", {
    or_code = "pipe_protocol",
    reader = (FILL_P:gsub("p.read%(", "/* OTHER */ %0")),
    writer = [[
      for (uint32 i = 0; i < 4; i++) {
        p.wait_front(); // FIX
        p.write(0, y, i * 1024, 1024); // HERE
        write_barrier(); p.pop_front();
      }]],
  })

  case("is reading a frame that was pushed, but beyond the wait", {
    reader = "for (int i = 0; i < 2; i++) { p.reserve_back(); p.set(0, i); p.push_back(); }",
    writer = [[
      p.wait_front();
      p.set_frame(2);
      p.wait_front(); // FIX
      a.set(0, p.get(1024)); // HERE]],
  })

  case("is a pop before the barrier of a read from the frame", {
    reader = FILL_P,
    writer = [[
      for (uint32 i = 0; i < 4; i++) {
        p.wait_front();
        a.read(0, p, 0, 1024); // OTHER
        read_barrier(); // FIX
        p.pop_front();
        read_barrier();
      }]],
  })

  case("is a local that both use", {
    reader = [[
      a.set(0, 1); // OTHER
      s.set(1);]],
    writer = [[
      s.wait(1); // FIX
      b.set(0, a.get(0)); // HERE]],
  })
end)

describe("a race between cores", function()
  case("is two writes to the same DRAM", {
    grid = "0-1,0",
    says = "'y', byte 28 in DRAM",
    reader = [[
      a.write(3, y, 3 + n * 4, 5); // BUG HERE
      a.write(3, y, 3 + n * 4, 4); // FIX
      write_barrier();]],
  })

  case("is a signal that overtakes a write to DRAM", {
    grid = "0-1,0",
    reader = [[
      if (n == 0) {
        a.write(0, y, 0, 16); // OTHER
        write_barrier(); // FIX
        s.inc(2, 1, 1);
        write_barrier();
      } else {
        s.wait(1);
        a.read(0, y, 0, 16); // HERE
        read_barrier();
      }]],
  })

  case("is a unicast signal after multicast data", {
    grid = "0-2,0",
    reader = [[
      if (n == 0) {
        a.write_mcast(0, b, 0, 16, 2, 1, 3, 1, 2); // OTHER
        s.inc(2, 1, 1); s.inc(3, 1, 1); // BUG
        t.set(1); s.set_mcast(t, 2, 1, 3, 1, 2); // FIX
        write_barrier();
      } else {
        s.wait(1);
        a.copy(0, b, 0, 16); // HERE
      }]],
  })

  case("is a signal that vouches for a write to a third core", {
    grid = "0-2,0",
    reader = [[
      if (n == 0) {
        a.write(0, b, 0, 16, 3, 1); // BUG OTHER
        a.write(0, b, 0, 16, 2, 1); // FIX
        s.inc(2, 1, 1);
        write_barrier();
      } else if (n == 1) {
        s.wait(1); s.inc(3, 1, 1);
        a.copy(0, b, 0, 16);
        write_barrier();
      } else {
        s.wait(1);
        a.copy(0, b, 0, 16); // HERE
      }]],
  })

  case("is data beyond the count that was waited for", {
    grid = "0-1,0",
    reader = [[
      for (uint32 i = 0; i < 3; i++) {
        if (n == 0) { a.write(0, b, 4 * i, 4, 2, 1); s.inc(2, 1, 1); continue; }
        s.wait_min(i); // BUG
        s.wait_min(i + 1); // FIX
        a.copy(0, b, 4 * i, 4); // HERE
      }
      write_barrier();]],
  })

  case("is a reset that meets an increment", {
    grid = "0-1,0",
    says = "reset a semaphore only after",
    reader = [[
      if (n == 0) {
        s.set(0); // OTHER
        t.inc(2, 1, 1);
        s.wait_min(1);
      } else {
        t.wait(1); // FIX
        s.inc(1, 1, 1); // HERE
      }
      write_barrier();]],
  })

  case("is a value that could have been skipped, though it was not", {
    grid = "0-1,0",
    says = "can miss the value 1",
    reader = [[
      if (n == 0) {
        s.inc(2, 1, 1);
        t.wait(1);
        s.inc(2, 1, 1); // OTHER
      } else {
        t.inc(1, 1, 1); // BUG
        s.wait(1); // HERE
        t.inc(1, 1, 1); // FIX
      }
      write_barrier();]],
  })

  case("is found after thousands of sound rounds", {
    grid = "0-1,0",
    seeds = 1,
    reader = [[
      for (uint32 i = 1; i <= 3000; i++) {
        if (n == 0) {
          if (i < 3000) t.wait_min(i - 1); // BUG
          t.wait_min(i - 1); // FIX
          a.write(0, b, 0, 4, 2, 1); s.inc(2, 1, 1); write_barrier();
        } else {
          s.wait_min(i); a.copy(0, b, 0, 4); t.inc(1, 1, 1);
        }
      }
      write_barrier();]],
  })

  case("is not made up when a counter runs far ahead", {
    grid = "0-1,0",
    seeds = 1,
    reader = [[
      for (uint32 i = 0; i < 1000; i++) {
        if (n == 0) { a.write(i, b, i, 1, 2, 1); s.inc(2, 1, 1); continue; }
        if (i < 999) s.wait_min(i + 1); // BUG
        s.wait_min(i + 1); // FIX
        a.copy(0, b, i, 1); // HERE
      }
      write_barrier();]],
  })

  case("is not made up when an ordinary word is the semaphore", {
    language = "lua",
    grid = "0-1,0",
    seeds = 0,
    reader = [[
      local flag, data = get_write_ptr(16), get_write_ptr(0)
      if n == 0 then
        noc_async_write(data, at(2, 1, data), 64, 1) -- BUG OTHER
        noc_async_write(data, at(2, 1, data), 64, 0) -- FIX
        noc_inline_dw_write(at(2, 1, flag), 0x5EED, 0)
        noc_async_write_barrier(0) noc_async_write_barrier(1)
      else
        noc_semaphore_wait(flag, 0x5EED)
        a:copy(0, p, 0, 16) -- HERE
      end]],
  })

  case("is not made up when a kernel spins on a semaphore", {
    language = "metal",
    grid = "0-1,0",
    reader = [[
      if (n == 0) {
        noc_async_write(a, get_noc_addr(2, 1, a), 16); // OTHER
        noc_semaphore_inc(get_noc_addr(2, 1, s), 1);
        noc_async_full_barrier();
      } else {
        while (*(volatile uint32_t *)s != 1) {} // FIX
        *(volatile uint32_t *)a = 0; // HERE
      }]],
  })
end)

describe("a math kernel's own store", function()
  case("to a buffer follows its consumer's loads only after a reserve", {
    language = "metal",
    size = 1,
    seeds = 0,
    math = [[
      for (int i = 0; i < 2; i++) {
        cb_reserve_back(16, 1); // FIX
        PACK(*(volatile uint32_t *)(get_local_cb_interface(16).fifo_wr_ptr << cb_addr_shift) = i);
        cb_reserve_back(16, 1); // BUG
        cb_push_back(16, 1);
      }]],
    writer = [[
      for (uint32_t i = 0; i < 2; i++) {
        cb_wait_front(16, 1);
        *(volatile uint32_t *)a = *(volatile uint32_t *)get_read_ptr(16);
        cb_pop_front(16, 1);
      }]],
  })
end)

describe("a word that a kernel polls", function()
  -- Core 1 clears the word, says so, and waits for it. Its sender may come before its first look.
  local SENDER = [[
      if (n == 0) {
        b.set(0, 1); t.wait(1);
        a.write(0, a, 0, 16, 2, 1); // FIX
        b.write(0, b, 0, 1, 2, 1);
        a.write(0, a, 0, 16, 2, 1); // BUG
      } else {
        b.set(0, 0); t.inc(1, 1, 1);
        %s
        p.copy(0, a, 0, 16);
      }
      write_barrier();]]

  case("vouches only for what was sent before it", {
    grid = "0-1,0",
    seeds = 12,
    reader = SENDER:format "while (b.get(0) == 0) {}",
  })

  case("may have been written before the first look", {
    grid = "0-1,0",
    seeds = 0,
    reader = SENDER:gsub("t.wait%(1%);", "%0 t.set(0);")
      :format "for (uint32 i = 0; i < 99999; i++) a.set(99, i + a.get(98) * 0); while (b.get(0) != 1) {}",
  })

  case("is known in a Lua kernel once its loop has gone round", {
    language = "lua",
    seeds = 0,
    reader = [[
      b:set(0, 0) s:set(1)
      while b:get(0) == 0 do end -- FIX
      p:copy(0, a, 0, 16)]],
    writer = [[
      s:wait(1)
      a:set(0, 7) b:set(0, 1)]],
  })

  case("is not one that it only reads twice", {
    language = "lua",
    seeds = 0,
    reader = [[
      a:set(0, 1) s:set(1)
      b:set(0, a:get(0) * a:get(0)) -- OTHER
      t:set(1)]],
    writer = [[
      s:wait(1)
      t:wait(1) -- FIX
      a:set(0, 5) -- HERE]],
  })

  case("is not one that a counted loop reads in each round", {
    reader = [[
      a.read(0, x, 0, 16); read_barrier();
      uint32 sum = 0; for (uint32 i = 0; i < 2 + n; i++) sum += a.get(0);
      a.read(0, x, 1024, 16); // OTHER
      read_barrier(); // FIX
      b.set(0, sum + a.get(0)); // HERE
      read_barrier();]],
  })

  for loop, seeds in pairs {
    ["for (uint32_t i = 0; i < 2 + n; i++) while (w[i] == 0) invalidate_l1_cache();"] = 6,
    ["while (w[0] == 0 || w[1] == 0) {}"] = 6,
    ["if (w[0] == 0) { w[2] = 1; while (w[0] == 0) {} }"] = 0,
    ["while (w[0] == 0) w[2] = w[2] + 1;"] = 0,
    ["while (w[0] == 0 && !cb_pages_available_at_front(0, 1)) {}"] = 0,
  } do
    it("is known in " .. loop, function()
      local WORDS = "auto w = (volatile uint32_t *)a, go = (volatile uint32_t *)s;"
      local kernels = {
        language = "metal",
        reader = WORDS
          .. "w[0] = w[1] = w[2] = 0; noc_semaphore_set(go, 1);"
          .. loop
          .. "ASSERT(w[9] == 7);",
        writer = WORDS .. "noc_semaphore_wait(go, 1); w[9] = 7; w[0] = 1; w[1] = 1;",
      }
      for seed = 0, seeds do
        findings.under({ check = "strict", schedule = seed > 0 and seed or "off" }, function()
          assert.same({}, findings.run(kernels).warnings)
        end)
      end
    end)
  end

  case("is not one that it only reads before a polling loop", {
    language = "metal",
    seeds = 0,
    reader = [[
      auto words = (volatile uint32_t *)a;
      words[0] = words[4] = 1;
      noc_async_read(get_noc_addr(a), a + 16, 4); // OTHER
      noc_async_read_barrier(); // FIX
      words[4]; // HERE
      while (words[0] == 0) {}
      noc_async_read_barrier();]],
  })
end)
