local findings = require "spec.support.findings"

local case = findings.cases(it)

describe("missing_barrier", function()
  case("is a pop with a write from the frame in flight", {
    code = "missing_barrier",
    reader = [[p.reserve_back(); p.read(0, x, 0, 1024); read_barrier(); p.push_back();]],
    writer = [[
      p.wait_front();
      p.write(0, y, 0, 1024); // OTHER
      write_barrier(); // FIX
      p.pop_front(); // HERE]],
  })

  case("is not a pop after a flush", {
    language = "lua",
    code = "missing_barrier",
    reader = [[
      cb_reserve_back(0, 1) cb_push_back(0, 1) cb_wait_front(0, 1)
      noc_async_write(get_read_ptr(0), at(0, 11, dram), 64, 0)
      noc_async_writes_flushed(1) -- BUG
      noc_async_writes_flushed(0) -- FIX
      cb_pop_front(0, 1) -- HERE
      noc_async_write_barrier(0)]],
  })

  case("is not a pop after the receiver has answered", {
    grid = "0-1,0",
    code = "missing_barrier",
    reader = [[
      if (n == 1) { s.wait(1); t.inc(1, 1, 1); write_barrier(); return; }
      p.reserve_back(); p.push_back(); p.wait_front();
      p.write(0, a, 0, 1024, 2, 1);
      s.inc(2, 1, 1);
      t.wait(1); // FIX
      p.pop_front(); // HERE]],
  })
end)

describe("pipe_protocol", function()
  case("is a reservation that crosses the buffer's end", {
    size = 12,
    code = "pipe_protocol",
    says = "7 tiles from tile 7 cross the end",
    reader = [[
      p.set_frame(7); p.reserve_back(); p.push_back();
      p.set_frame(5); // FIX
      p.reserve_back(); // HERE]],
  })

  case("is popping more than was pushed", {
    code = "pipe_protocol",
    reader = [[
      p.reserve_back(); p.push_back(); // FIX
      a.copy(0, p, 0, 4);
      p.pop_front(); // HERE]],
  })

  case("is a pop of nothing, once the kernel waits on the buffer again", {
    code = "pipe_protocol",
    reader = [[
      p.pop_front(); // BUG HERE
      p.reserve_back(); p.push_back(); p.set_frame(1); // FIX
      p.wait_front(); // OTHER]],
  })

  case("is a push across the end, but not a Metal reserve that only asks for room", {
    language = "lua",
    size = 3,
    code = "pipe_protocol",
    says = "2 tiles from tile 2 cross the end",
    reader = [[
      cb_reserve_back(0, 2) cb_push_back(0, 2) cb_wait_front(0, 2) cb_pop_front(0, 2)
      cb_reserve_back(0, 2)
      cb_push_back(0, 2) -- BUG HERE
      cb_push_back(0, 1) -- FIX]],
  })

  case("is a second consumer", {
    code = "pipe_protocol",
    says = "second consumer",
    reader = [[p.reserve_back(); p.push_back(); p.wait_front();]],
    math = [[p.wait_front(); // OTHER]],
    writer = [[
      p.wait_front();
      p.pop_front(); // BUG HERE]],
  })
end)

describe("out_of_bounds", function()
  for title, lines in pairs {
    ["past a local's end"] = { "a.set(1024, 0);", "a.set(1023, 0);" },
    ["past a frame's end"] = { "p.copy(1, a, 0, 1024);", "p.copy(1, a, 0, 1023);" },
    ["at a place that has no worker"] = { "s.inc(0, 0, 1);", "s.inc(2, 1, 1);" },
    ["on a core without the semaphore"] = { "s.inc(3, 1, 1);", "s.inc(19, 18, 1);" },
    ["on a core without the pipe"] = { "a.write(0, p, 0, 4, 3, 1);", "a.write(0, p, 0, 0, 2, 1);" },
  } do
    case("is " .. title, {
      grid = "0-1,0",
      code = "out_of_bounds",
      reader = ("%s // BUG HERE\n%s // FIX\nwrite_barrier();"):format(lines[1], lines[2]),
    })
  end

  case("is a wait on a semaphore that the host did not make", {
    language = "lua",
    code = "out_of_bounds",
    reader = [[
      noc_semaphore_wait(get_semaphore(2), 0) -- BUG HERE
      noc_semaphore_wait(get_semaphore(1), 0) -- FIX]],
  })

  for says, arguments in pairs {
    ["reach page 4"] = "at(5, 1, dram), get_write_ptr(0), 64, 0",
    ["it was released"] = "at(0, 11, 0x30000000), get_write_ptr(0), 64, 0",
    ["pass the end of 'p'"] = "at(0, 11, dram), get_write_ptr(0) + 8160, 64, 0",
    ["firmware's part"] = "at(0, 11, dram), 0, 64, 0",
    ["no buffer lies at L1 0x80000"] = "at(1, 1, 0x80000), get_write_ptr(0), 64, 0",
    ["outside L1"] = "at(1, 1, 0x200000), get_write_ptr(0), 64, 0",
    ["4 GiB or more"] = "at(0, 11, dram + (1 << 32)), get_write_ptr(0), 64, 0",
    ["no NoC 2"] = "at(0, 11, dram), get_write_ptr(0), 64, 2",
  } do
    case("is a raw address of which it says: " .. says, {
      language = "lua",
      code = "out_of_bounds",
      says = says,
      seeds = 0,
      reader = ([[
        noc_async_read(%s) -- BUG HERE
        noc_async_read(at(0, 7, dram + 4032), get_write_ptr(0) + 8128, 64, 0) -- FIX
        noc_async_read_barrier(0)]]):format(arguments),
    })
  end
end)

describe("misaligned", function()
  case("goes by congruence, and spares the processor's copy", {
    code = "misaligned",
    reader = [[
      a.read(1, b, 2, 3); // BUG HERE
      a.read(1, b, 5, 3); a.copy(9, b, 2, 3); // FIX
      read_barrier();]],
  })
end)

describe("multicast", function()
  case("is a wrong num_dests", {
    grid = "0-2,0",
    code = "multicast",
    says = "num_dests is 3, but (1,1)-(3,1) has 2 destinations",
    reader = [[
      if (n > 0) return;
      a.write_mcast(0, b, 0, 16, 1, 1, 3, 1, 3); // BUG HERE
      a.write_mcast_with_self(0, b, 0, 16, 3, 1, 1, 1, 3); // FIX
      write_barrier();]],
  })

  case("is corners in the wrong order for the NoC", {
    language = "lua",
    grid = "0-2,0",
    code = "multicast",
    says = "swap the corners",
    reader = [[
      if n > 0 then return end
      noc_async_write_multicast(get_write_ptr(0), box(2, 3, get_write_ptr(0)), 64, 2, false, 1) -- BUG HERE
      noc_async_write_multicast(get_write_ptr(0), box(3, 2, get_write_ptr(0)), 64, 2, false, 1) -- FIX
      noc_async_write_barrier(1)]],
  })
end)

describe("missing_init", function()
  case("is a move after another transfer", {
    code = "missing_init",
    reader = [[
      a.move_init(16);
      a.read(0, x, 0, 16);
      a.move_init(16); // FIX
      a.move(16, b, 0); // HERE
      read_barrier();]],
  })
end)

describe("pedantic", function()
  for title, given in pairs {
    ["a push without a reserve"] = {
      reader = "p.reserve_back(); // FIX\np.push_back(); // HERE",
    },
    ["a pop without a wait"] = {
      reader = "p.reserve_back(); p.push_back();\np.wait_front(); // FIX\np.pop_front(); // HERE",
    },
    ["a read into a frame that is not reserved"] = {
      reader = "p.reserve_back(); // FIX\np.read(0, x, 0, 16); // HERE\nread_barrier();",
    },
    ["a dataflow kernel on an intermed pipe"] = {
      reader = "m.reserve_back(); // BUG HERE\nq.reserve_back(); // FIX",
    },
    ["a math kernel that fills an input pipe"] = {
      math = "p.reserve_back(); // BUG HERE\nm.reserve_back(); // FIX",
    },
    ["a math kernel that drains an output pipe"] = {
      math = "q.reserve_back(); q.push_back();\nq.wait_front(); // BUG HERE",
    },
    ["a write that only its receiver knows to have landed"] = {
      grid = "0-1,0",
      code = "missing_barrier",
      language = "lua",
      reader = [[
        local flag = get_semaphore(0)
        if n == 1 then return noc_semaphore_wait(flag, 1) end
        noc_semaphore_set(flag, 1)
        noc_semaphore_set_remote(flag, at(2, 1, flag), 0) -- OTHER
        noc_async_writes_flushed(0)
        noc_async_write_barrier(0) -- FIX]],
    },
  } do
    given.check, given.code, given.seeds = "pedantic", given.code or "pipe_protocol", 0
    case("warns of " .. title, given)
  end
end)
