-- What strict finds besides races and undefined values.
local findings = require "spec.support.findings"

local case = findings.cases(it, { check = "strict" })

describe("a kernel's exit", function()
  local function missing_pop(title, fix)
    case(title, {
      code = "pipe_protocol",
      says = "waited 4 times for the first frame of 'p'",
      size = 4,
      reader = "for (uint32 i = 0; i < 4; i++) { p.reserve_back(); p.read(0, x, 0, 1024); read_barrier(); p.push_back(); }",
      math = [[
        for (uint32 i = 0; i < 4; i++) {
          p.wait_front(); // HERE
          math<T> d; d.copy(p, 0, 0);
          ]] .. fix .. " // FIX\n}",
    })
  end
  missing_pop("shows a missing pop that a roomy pipe hid", "p.pop_front();")
  missing_pop(
    "needs no pop if the kernel has also used the later frames",
    "p.set_frame(4); p.wait_front(); d.copy(p, i, 1); p.set_frame(1);"
  )

  case("must follow a barrier for its reads", {
    code = "missing_barrier",
    reader = "a.read(0, x, 0, 16); // OTHER\nread_barrier(); // FIX",
  })

  case("must follow a barrier for its writes", {
    code = "missing_barrier",
    reader = "a.write(0, y, 0, 16); // OTHER\nwrite_barrier(); // FIX",
  })

  case("needs no barrier for a write or an increment that its receiver has answered", {
    grid = "0-1,0",
    code = "missing_barrier",
    reader = [[
      if (n == 0) { a.write(0, b, 0, 16, 2, 1); s.inc(2, 1, 1); } // OTHER
      if (n == 0) t.wait(1); // FIX
      if (n == 1) { s.wait(1); t.inc(1, 1, 1); write_barrier(); } // FIX]],
  })
end)

describe("a raw pointer", function()
  case("must stay inside an allocation", {
    language = "metal",
    code = "out_of_bounds",
    seeds = 0,
    reader = [[
      *(volatile uint32_t *)(a + 0x40000) = 1; // BUG HERE
      *(volatile uint32_t *)(a + 4092) = 1; // FIX]],
  })
end)
