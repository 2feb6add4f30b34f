-- The mailboxes between a core's writer (BRISC) and the three threads of its compute kernel.
local metal = require "spec.support.metal"
local support = require "spec.support"

local function run(sender, math, kind)
  local rig = metal.rig()
  rig.buffer(0, "uint32", 1)
  rig.metal(kind or "writer", "using namespace ckernel;\nvoid kernel_main() {\n" .. sender .. "\n}")
  rig.metal("math", "void kernel_main() {\n" .. math .. "\n}")
  return rig.run()
end

local TO_ALL = "for (auto to : {UnpackThreadId, MathThreadId, PackThreadId}) "

describe("mailboxes", function()
  it("give each of a compute kernel's threads its own words", function()
    local report = run(
      "for (int i = 10; i < 50; i += 10) "
        .. TO_ALL
        .. [[mailbox_write(to, i + (i == 30) * to);
      ASSERT(mailbox_read(PackThreadId) == 7 && mailbox_read(PackThreadId) == 8);
      ASSERT(mailbox_read(MathThreadId) == 8 && mailbox_read(UnpackThreadId) == 8);]],
      [[ASSERT(mailbox_read(BriscThreadId) == 10);
      uint32_t second = ckernel::mailbox_read(BriscThreadId);
      PACK(uint32_t packs = mailbox_read(BriscThreadId);)
      MATH(ASSERT(mailbox_read(BriscThreadId) == 32));
      UNPACK((mailbox_write(PackThreadId, mailbox_read(BriscThreadId))));
      PACK(ASSERT(packs == 33 && mailbox_read(UnpackThreadId) == 31));
      ASSERT(second == 20 && mailbox_read(BriscThreadId) == 40);
      PACK(mailbox_write(BriscThreadId, 7));
      mailbox_write(BriscThreadId, 8);]]
    )
    assert.same({}, report.warnings)
  end)

  it("name the thread that would wait for ever", function()
    support.fails("deadlock", function()
      run("mailbox_write(UnpackThreadId, 1);", "mailbox_read(BriscThreadId);")
    end, "needs a word from BRISC to the math thread")
  end)

  it("refuse one read that would give the threads different words", function()
    support.fails("assertion", function()
      run(TO_ALL .. "mailbox_write(to, to);", "mailbox_read(BriscThreadId);")
    end, "the unpack thread reads 1 here, and the math thread 2")
  end)

  it("warn a reader, whose processor has none", function()
    local report = run(TO_ALL .. "mailbox_write(to, 1);", "mailbox_read(BriscThreadId);", "reader")
    assert.matches("NCRISC, which has no mailboxes", report.warnings[1].message)
  end)

  it("order what the sender stored before what the receiver loads", function()
    local word = "*(volatile uint32_t *)get_write_ptr(0)"
    local store, send = word .. " = 5;", TO_ALL .. "mailbox_write(to, 1);"
    local receiver = "mailbox_read(BriscThreadId); ASSERT(" .. word .. " == 5);"
    support.with_settings({ check = "strict" }, { check = "basic" }, function()
      assert.same({}, run(store .. send, receiver).warnings)
      support.fails("race", function()
        run(send .. store, receiver)
      end)
    end)
  end)
end)
