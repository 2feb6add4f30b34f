-- What a Tanto kernel prints.
local support = require "spec.support"

describe("print", function()
  local function output(kind, source, cores)
    local text, status = support.script(([[
      package.path = "./?/init.lua;" .. package.path
      local rig = require("spec.support").rig(%q)
      rig.kernel(%q, %q, { rig.pipe("output", "bfloat16", 2, 2) })
      rig.run()
    ]]):format(cores or "1,2", kind, source))
    assert(status == 0, text)
    return text
  end

  it("shows each type, tagged with the core and the kernel", function()
    local source = [[
      #define SHOW(x) print(#x " is", x)
      void kernel(pipe<bfloat16> p) {
        print(-5, 4000000000u, INT64_MIN, UINT64_MAX, true, 0.1f, 0.1, 1e100, bfloat16(3.14), hex(int8(-1)), "100%");
        print("two\nlines\n");
        SHOW(1 + 2);
      }
    ]]
    assert.equal(
      "(1,2) writer: -5 4000000000 -9223372036854775808 18446744073709551615 true 0.1 0.1 1e+100 3.140625 0xff 100%\n"
        .. "(1,2) writer: two\n(1,2) writer: lines\n(1,2) writer: 1 + 2 is 3\n",
      output("writer", source)
    )
  end)

  it("shows a pipe's tile by rows, whole even when several cores print", function()
    local source = [[
      void kernel(pipe<bfloat16> p) {
        p.reserve_back();
        for (uint32 i = 0; i < 1024; i++) p.set(1024 + i, i / 256);
        p.print_back(1);
        p.push_back();
        p.wait_front();
        p.print(1);
      }
    ]]
    local text = output("reader", source, "0-1,0")
    for _, frame in ipairs { "write", "read" } do
      local lines = { ("tile 1 of the %s frame of 'p' (bfloat16)"):format(frame) }
      for row = 0, 31 do
        local face = row // 16 * 2
        lines[row + 2] = ("  %2d:%s%s"):format(
          row,
          (" " .. face):rep(16),
          (" " .. face + 1):rep(16)
        )
      end
      assert.matches(table.concat(lines, "\n(1,0) reader: "), text, 1, true)
    end
  end)

  it("shows a DST slot", function()
    local text = output(
      "math",
      "void kernel(pipe<bfloat16> p) { math<float> m; m.fill(1, -2.5f); m.print(1); }"
    )
    assert.matches(
      "(1,2) math: DST slot 1\n(1,2) math:    0:" .. (" -2.5"):rep(32) .. "\n",
      text,
      1,
      true
    )
  end)
end)
