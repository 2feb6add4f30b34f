-- Each check of DST, inits and formats, with a faulty kernel and a look-alike that stays silent.
local compute = require "spec.support.compute"
local support = require "spec.support"

local function ramp(row, column, tile)
  return (row * 3 + column + tile) % 17 + 1
end

-- `bad >>` starts the line to blame, `bad >` another line of the faulty kernel alone, and `good >`
-- a line of its look-alike alone. A plain `>>` starts a line to blame that both have. The fields
-- `bad` and `good` hold options of one kernel alone. Returns the case, and the line to blame.
local function variant(case, which)
  local copy, lines, blamed = {}, {}, nil
  for key, value in pairs(case) do
    copy[key] = value
  end
  for key, value in pairs(case[which] or {}) do
    copy[key] = value
  end
  for line in (case.llk or case.tanto):gmatch "[^\n]+" do
    local owner, marks, text = line:match "^%s*(%a*) ?(>>?) (.*)"
    lines[#lines + 1] = (not marks and line) or ((owner == "" or owner == which) and text) or ""
    blamed = marks == ">>" and #lines or blamed
  end
  copy[case.llk and "llk" or "tanto"] = table.concat(lines, "\n")
  local formats = copy.formats or {}
  copy.a = compute.tiles(formats.A or copy.format or "bfloat16", ramp, 2)
  copy.b = compute.tiles(formats.B or copy.format or "bfloat16", ramp)
  return copy, blamed or #lines + 1 -- the wrapper returns on the line after the body
end

local function catches(title, code, text, case)
  it(title, function()
    local bad, line = variant(case, "bad")
    local failure = support.fails(code, function()
      compute.run(bad)
    end, text)
    assert.equal("math", failure.kernel)
    assert.equal(line, failure.line)
    local result, report = compute.run((variant(case, "good")))
    assert.same({}, report.warnings)
    if case.repair then
      bad.stateful = true
      local repaired, listing = compute.run(bad)
      assert(repaired == result, "stateful mode gives another result")
      assert.same({ code, line }, { listing.warnings[1].code, listing.warnings[1].line })
      assert.matches("stateful mode [%a ]+" .. case.repair, listing.warnings[1].message)
    end
  end)
end

local function warns(title, code, text, case)
  it(title, function()
    local bad, line = variant(case, "bad")
    assert.same({}, select(2, compute.run(bad)).warnings)
    local found = {}
    for _, warning in ipairs((compute.warnings(bad))) do
      found[#found + 1] = warning.message:find(text, 1, true) and warning or nil
    end
    assert.equal(1, #found)
    assert.same({ code, line }, { found[1].code, found[1].line })
    compute.clean((variant(case, "good")))
  end)
end

local PACK = "tile_regs_commit() tile_regs_wait() pack_tile(0, OUT) tile_regs_release()"
local COPY = "tile_regs_acquire() copy_tile(A, 0, 0) " .. PACK

describe("dst_overflow", function()
  for _, mode in ipairs { { 8 }, { 4, true }, { 16, false, true }, { 8, true, true } } do
    catches(
      ("slot %d, with fp32 %s and full sync %s"):format(mode[1], mode[2], mode[3]),
      "dst_overflow",
      ("has %d slots"):format(mode[1]),
      {
        fp32_dst = mode[2],
        full_sync = mode[3],
        llk = ([[
          init_sfpu(A, OUT) tile_regs_acquire()
          bad >> copy_tile(A, 0, %d)
          good > copy_tile(A, 0, %d)
        ]]):format(mode[1], mode[1] - 1) .. PACK,
      }
    )
  end
  catches("max on the last slot", "dst_overflow", "slot 4", {
    format = "float32",
    tanto = [[
      math<float> m;
      bad >> m.max(3);
      good > m.max(2);]],
  })
  catches("a pack_untilize block wider than DST", "dst_overflow", "slot 4", {
    format = "uint32",
    fp32_dst = true,
    llk = [[
      compute_kernel_hw_startup(A, A, OUT)
      bad >> pack_untilize_init(5, 5, A, OUT)
      good > pack_untilize_init(4, 4, A, OUT)]],
  })
end)

describe("dst_protocol", function()
  local STEPS = {
    "tile_regs_acquire()",
    "copy_tile(A, i, 0)",
    "tile_regs_commit()",
    "tile_regs_wait()",
    "pack_tile(0, OUT)",
    "tile_regs_release()",
  }
  for missing, found in pairs {
    [1] = { 2, "math thread does not hold" },
    [3] = { 1, "never committed" },
    [4] = { 5, "pack thread does not hold" },
    [6] = { 4, "call tile_regs_release()" },
  } do
    local lines = { table.unpack(STEPS) }
    lines[missing], lines[found[1]] = "good > " .. lines[missing], ">> " .. lines[found[1]]
    catches("no " .. STEPS[missing], "dst_protocol", found[2], {
      count = 2,
      llk = "init_sfpu(A, OUT) for i = 0, 1 do\n" .. table.concat(lines, "\n") .. "\nend",
    })
  end
  catches("a last section that is never committed", "dst_protocol", "wait for ever at line 2", {
    llk = [[
      init_sfpu(A, OUT) tile_regs_acquire()
      tile_regs_wait() copy_tile(A, 0, 0) pack_tile(0, OUT)
      good > tile_regs_commit()]],
  })
  catches("a commit with no acquire, ahead of the packer", "dst_protocol", "was not acquired", {
    llk = [[
      tile_regs_acquire() tile_regs_commit()
      bad >> tile_regs_commit()
      tile_regs_wait() tile_regs_release()]],
  })
  catches("a release with no wait", "dst_protocol", "call tile_regs_wait()", {
    llk = [[
      init_sfpu(A, OUT) tile_regs_acquire() copy_tile(A, 0, 0) tile_regs_commit()
      good > tile_regs_wait()
      >> tile_regs_release()]],
  })
  for use, text in pairs {
    packed = "tile_regs_acquire()",
    read = "tile_regs_acquire() exp_tile_init() exp_tile(0)",
    ["added to"] = "tile_regs_acquire() mm_init_short(A, B) matmul_tiles(A, B, 0, 0, 0)",
  } do
    catches("math before the acquire, whose result is " .. use, "dst_protocol", "does not hold", {
      llk = "init_sfpu(A, OUT)\nbad >> copy_tile(A, 0, 0)\n" .. text .. " " .. PACK,
    })
  end
  catches("math after the commit, where DST has no other half", "dst_protocol", "does not hold", {
    full_sync = true,
    llk = "init_sfpu(A, OUT) tile_regs_acquire() copy_tile(A, 0, 0) tile_regs_commit()\n"
      .. "bad >> copy_tile(A, 1, 1)\ntile_regs_wait() pack_tile(0, OUT) tile_regs_release()",
  })
  for title, given in pairs {
    ["a surplus release_dst"] = { "released but was not acquired", COPY .. "\nrelease_dst()" },
    ["a copy that the next section replaces"] = { "nothing uses", "\ncopy_tile(A, 1, 0)\n" .. COPY },
    ["a copy after the commit"] = {
      "nothing uses",
      COPY:gsub("tile_regs_wait", "\ncopy_tile(A, 1, 0)\n%0"),
    },
  } do
    it("only warns of " .. title .. ", which leaves the result alone", function()
      local result, report =
        compute.run((variant({ llk = "init_sfpu(A, OUT) " .. given[2] }, "bad")))
      assert(result == compute.tiles("bfloat16", ramp))
      assert.matches(given[1], report.warnings[1].message)
      assert.equal(1, #report.warnings)
    end)
  end
  catches("a third section while two are unreleased", "dst_protocol", "two earlier sections", {
    llk = [[
      for _ = 1, 2 do tile_regs_acquire() tile_regs_commit() end
      good > tile_regs_wait() tile_regs_release()
      >> tile_regs_acquire()]],
  })
  catches("a slot rewritten after its pack", "dst_protocol", "after its pack at line 2", {
    count = 2,
    tanto = [[
      math<A> m; m.copy(a, 0, 0);
      m.pack(0, out);
      bad >> m.copy(a, 1, 0); m.pack(0, out);
      good > m.copy(a, 1, 1); m.pack(1, out);]],
  })
  catches("unpacking what the same section packed", "dst_protocol", "packed into buffer 24", {
    llk = [[
      init_sfpu(A, OUT) acquire_dst() copy_tile(A, 0, 0)
      cb_reserve_back(MID, 1) pack_tile(0, MID) cb_push_back(MID, 1)
      good > release_dst() acquire_dst()
      cb_wait_front(MID, 1)
      >> copy_tile(MID, 0, 1)
      pack_tile(1, OUT) release_dst()]],
  })
  catches("a block call while DST is held", "dst_protocol", "takes DST itself", {
    llk = [[
      compute_kernel_hw_startup(A, A, OUT) tilize_init(A, 1, OUT) acquire_dst()
      good > release_dst()
      >> tilize_block(A, 1, OUT, 0, 0)]],
  })

  it("lets math run a section ahead of the packs", function()
    local a = compute.tiles("bfloat16", ramp, 2)
    local llk = [[
      init_sfpu(A, OUT)
      for i = 0, 1 do tile_regs_acquire() copy_tile(A, i, 0) tile_regs_commit() end
      for _ = 0, 1 do tile_regs_wait() pack_tile(0, OUT) tile_regs_release() end]]
    assert(a == compute.run { a = a, count = 2, llk = llk })
  end)

  it("is a warning where it is allowed", function()
    support.with_settings({ allow = "dst_protocol" }, { allow = "none" }, function()
      local a = compute.tiles("bfloat16", ramp)
      local result, report =
        compute.run { a = a, llk = "init_sfpu(A, OUT) copy_tile(A, 0, 0) pack_tile(0, OUT)" }
      assert(a == result)
      assert.equal(2, #report.warnings)
    end)
  end)
end)

describe("missing_init", function()
  catches("a short init with no configure", "missing_init", "call compute_kernel_hw_startup()", {
    repair = "compute_kernel_hw_startup",
    llk = [[
      good > compute_kernel_hw_startup(A, A, OUT)
      copy_tile_init(A)
      >> ]] .. COPY,
  })
  catches("a configure with no init", "missing_init", "call copy_tile_init()", {
    repair = "copy_tile_init",
    llk = [[
      compute_kernel_hw_startup(A, A, OUT)
      good > copy_tile_init(B)
      >> ]] .. COPY,
  })
  catches(
    "another operation's init",
    "missing_init",
    "by add_tiles_init() at line 2: call mul_tiles_init()",
    {
      repair = "mul_tiles_init",
      llk = [[
      binary_op_init_common(A, B, OUT) tile_regs_acquire()
      add_tiles_init(A, B, 0)
      good > mul_tiles_init(A, B)
      >> mul_tiles(A, B, 0, 0, 0)
    ]] .. PACK,
    }
  )
  catches("a copy after a matmul", "missing_init", "by mm_init() at line 1", {
    repair = "copy_tile_init",
    llk = [[
      mm_init(A, B, OUT, 0)
      good > copy_tile_init(A)
      >> ]] .. COPY,
  })
  catches("a tilize of another width than its init's", "missing_init", "other arguments", {
    repair = "tilize_init",
    count = 2,
    llk = [[
      compute_kernel_hw_startup(A, A, OUT)
      bad > tilize_init(A, 1, OUT)
      good > tilize_init(A, 2, OUT)
      >> tilize_block(A, 2, OUT, 0, 0)]],
  })
  for name, calls in pairs {
    tilize = { "tilize_init(A, 1, MID) tilize_block(A, 1, MID, 0, 0)", "(A, MID)" },
    untilize = { "untilize_init(A) untilize_block(A, 1, MID)", "(A)" },
    pack_untilize = { "pack_untilize_init(1, 1, A, MID)", "(MID)" },
    reduce = { "reduce_init(0, 0, A, B, MID)", "()" },
  } do
    local text = ("by %s_init() at line 2: call %s_uninit()"):format(name, name)
    catches("no " .. name .. "_uninit", "missing_init", text, {
      repair = name .. "_uninit",
      llk = ([[
        compute_kernel_hw_startup(A, B, OUT)
        %s
        good > %s_uninit%s
        copy_tile_init(A)
        >> ]]):format(calls[1], name, calls[2]) .. COPY,
    })
  end
  catches("pack_untilize_dest with no init", "missing_init", "call pack_untilize_dest_init()", {
    repair = "pack_untilize_dest_init",
    llk = [[
      init_sfpu(A, OUT) acquire_dst() copy_tile(A, 0, 0)
      good > pack_untilize_dest_init(1, 1, OUT)
      >> pack_untilize_dest(1, 1, OUT, 1, 0, 0, 32, 32) release_dst()]],
  })
  catches("an SFPU operation with no init", "missing_init", "call where_tile_init()", {
    repair = "where_tile_init",
    llk = [[
      good > where_tile_init()
      init_sfpu(A, OUT) exp_tile_init() tile_regs_acquire() copy_tile(A, 0, 0)
      >> where_tile(0, 0, 0, 0)
    ]] .. PACK,
  })
  catches(
    "SFPU constants that another init replaced",
    "missing_init",
    "by log_tile_init() at line 2",
    {
      repair = "sqrt_tile_init",
      llk = [[
      init_sfpu(A, OUT) sqrt_tile_init() tile_regs_acquire() copy_tile(A, 0, 0)
      bad > log_tile_init()
      good > relu_tile_init()
      >> sqrt_tile(0)
    ]] .. PACK,
    }
  )
  catches("Tanto's dropout with no seed", "missing_init", "call dropout_init()", {
    tanto = [[
      math<A> m;
      good > m.dropout_init(1);
      >> m.dropout(0, 5, 1.0f);]],
  })

  it("has stateful mode list each of a call's repairs", function()
    local formats = { A = "float32", B = "float32" }
    local llk =
      "compute_kernel_hw_startup(MID, MID, OUT) tile_regs_acquire() add_tiles(A, B, 0, 0, 0) "
    local _, report = compute.run { formats = formats, stateful = true, llk = llk .. PACK }
    local made = {}
    for i, warning in ipairs(report.warnings) do
      made[i] = warning.message:match "[%w_]+%(%d*%)"
    end
    table.sort(made)
    assert.same(
      { "add_tiles_init()", "reconfig_data_format_srca(0)", "reconfig_data_format_srcb(1)" },
      made
    )
  end)
end)

describe("format_mismatch", function()
  catches(
    "a second operand in another format",
    "format_mismatch",
    "call reconfig_data_format_srcb(1)",
    {
      repair = "reconfig_data_format_srcb",
      formats = { M = "bfloat8_b" },
      llk = [[
      binary_op_init_common(A, MID, OUT) mul_bcast_scalar_init_short(A, B) tile_regs_acquire()
      good > reconfig_data_format(A, B)
      >> mul_tiles_bcast_scalar(A, B, 0, 0, 0)
    ]] .. PACK,
    }
  )
  catches(
    "a matmul's operands the wrong way round",
    "format_mismatch",
    "source B was set to float32",
    {
      formats = { B = "float32" },
      llk = [[
      bad > compute_kernel_hw_startup(A, B, OUT)
      good > compute_kernel_hw_startup(B, A, OUT)
      mm_init_short(A, B, 0) tile_regs_acquire()
      >> matmul_tiles(A, B, 0, 0, 0)
    ]] .. PACK,
    }
  )
  catches(
    "a packer left in another format",
    "format_mismatch",
    "call pack_reconfig_data_format(16)",
    {
      repair = "pack_reconfig_data_format",
      formats = { O = "bfloat8_b" },
      llk = [[
      compute_kernel_hw_startup(A, A, MID) tilize_init(A, 1, OUT)
      good > pack_reconfig_data_format(OUT)
      >> tilize_block(A, 1, OUT, 0, 0)]],
    }
  )
  catches(
    "32-bit integers in a 16-bit DST",
    "format_mismatch",
    "set the kernel's option fp32_dst",
    {
      format = "int32",
      good = { fp32_dst = true },
      llk = "init_sfpu(A, OUT)\n>> " .. COPY,
    }
  )
  for title, case in pairs {
    ["a float operation on integers"] = {
      "takes floats",
      "m.exp(0);",
      "m.typecast(0, 3, 4); m.exp(0);",
    },
    ["integers with floats in the FPU"] = {
      "do not mix",
      "m.add(a, b, 0, 0, 2);",
      "m.add(a, a, 0, 0, 2);",
    },
    ["integers with floats in the SFPU"] = {
      "typecast one",
      "m.add_dst(0, 1);",
      "m.add_dst(0, 2);",
    },
    ["floats added onto integers"] = {
      "adds floats",
      "m.mul(b, b, 0, 0, 0);",
      "m.mul(b, b, 0, 0, 1);",
    },
    ["a matmul of integers"] = {
      "takes floats",
      "m.matmul(a, a, 0, 0, 2, false);",
      "m.matmul(b, b, 0, 0, 2, false);",
    },
    ["a typecast from the wrong kind"] = {
      "holds floats",
      "m.typecast(1, 3, 4);",
      "m.typecast(1, 4, 3);",
    },
  } do
    catches(title, "format_mismatch", case[1], {
      formats = { A = "int32", B = "float32" },
      tanto = ("math<float> m; m.copy(a, 0, 0); m.copy(b, 0, 1);\nbad >> %s\ngood > %s"):format(
        case[2],
        case[3]
      ),
    })
  end
  catches("rows of bfloat8_b", "format_mismatch", "only as tiles", {
    bad = { formats = { O = "bfloat8_b" } },
    tanto = ">> untilize_block(a, 1, out);",
  })
end)

describe("the buffers' bounds", function()
  catches(
    "a tilize of more than the buffer holds",
    "pipe_protocol",
    "need 2 tiles from the write pointer, but the rest of buffer 16 has room for 1",
    {
      good = { count = 2 },
      llk = [[
      compute_kernel_hw_startup(A, A, OUT) tilize_init(A, 2, OUT)
      >> tilize_block(A, 2, OUT, 0, 0)]],
    }
  )
  catches("a loop without its push", "pipe_protocol", "2 tiles packed since the last push", {
    llk = [[
      init_sfpu(A, OUT) for _ = 1, 2 do cb_reserve_back(MID, 1) acquire_dst()
      >> pack_tile(0, MID) release_dst()
      good > cb_push_back(MID, 1) cb_wait_front(MID, 1) cb_pop_front(MID, 1)
      end]],
  })
  catches("a Tanto loop without its push", "out_of_bounds", "is a push missing?", {
    tanto = [[
      for (uint32 i = 0; i < 2; i++) { mid.reserve_back();
      >> { math<A> m; m.pack(0, mid); }
      good > mid.push_back(); mid.wait_front(); mid.pop_front();
      }]],
  })
  catches("a pack over tiles that are not yet popped", "pipe_protocol", "has room for 0", {
    llk = [[
      init_sfpu(A, OUT) acquire_dst() pack_tile(0, MID) cb_push_back(MID, 1) release_dst()
      good > cb_wait_front(MID, 1) cb_pop_front(MID, 1)
      >> acquire_dst() pack_tile(0, MID) release_dst()]],
  })
  catches(
    "a pack over its own tiles, unless it has waited for them",
    "pipe_protocol",
    "room for 0",
    {
      llk = [[
      init_sfpu(A, OUT) acquire_dst() pack_tile(0, MID) cb_push_back(MID, 1) release_dst()
      good > cb_wait_front(MID, 1)
      >> acquire_dst() copy_tile(A, 0, 0) pack_tile_at(0, MID, 0) release_dst()
      cb_reserve_back(MID, 1) cb_pop_front(MID, 1) cb_push_back(MID, 1) cb_wait_front(MID, 1)
    ]] .. COPY:gsub("%(A,", "(MID,"),
    }
  )
  catches("a tile past the buffer's end", "out_of_bounds", "past the end of buffer 0", {
    llk = [[
      init_sfpu(A, OUT) tile_regs_acquire()
      bad >> copy_tile(A, 2, 0)
      good > copy_tile(A, 1, 0)
    ]] .. PACK,
  })
  catches("a tile past a read frame", "out_of_bounds", "read frame of 'a'", {
    tanto = [[
      bad > a.set_frame(1);
      >> math<A> m; m.copy(a, 1, 0);]],
  })
  catches("a pack past a write frame", "out_of_bounds", "write frame of 'out'", {
    good = { count = 2 },
    tanto = "math<A> m; m.pack(0, out);\n>> m.pack(0, out);",
  })
  catches("a buffer that does not exist", "out_of_bounds", "buffer 9", {
    llk = "bad >> init_sfpu(A, 9)\ngood > init_sfpu(A, OUT)",
  })
end)

describe("pedantic", function()
  warns("a wait before the commit", "dst_protocol", "does not follow a commit", {
    llk = [[
      init_sfpu(A, OUT) tile_regs_acquire()
      bad >> tile_regs_wait()
      copy_tile(A, 0, 0) tile_regs_commit()
      good > tile_regs_wait()
      pack_tile(0, OUT) tile_regs_release()]],
  })
  warns("an acquire before the release", "dst_protocol", "acquired before", {
    llk = "init_sfpu(A, OUT)\nbad > tile_regs_acquire()\n>> " .. COPY,
  })
  warns("DST held at the end", "dst_protocol", "without releasing", {
    llk = "init_sfpu(A, OUT) " .. COPY .. "\nbad > tile_regs_acquire()",
  })
  warns("an SFPU operation on an empty slot", "dst_protocol", "holds no data", {
    llk = [[
      init_sfpu(A, OUT) exp_tile_init() tile_regs_acquire()
      good > copy_tile(A, 0, 0)
      >> exp_tile(0)
    ]] .. PACK,
  })
  warns("a multiply onto a used slot", "dst_protocol", "adds onto it", {
    tanto = [[
      math<A> m; m.copy(a, 0, 1);
      bad >> m.mul(a, b, 0, 0, 1);
      good > m.mul(a, b, 0, 0, 0);
      m.pack(0, out);]],
  })
  warns("a configure in mid-kernel", "contract", "unsafe register write", {
    count = 2,
    llk = "init_sfpu(A, OUT) "
      .. COPY
      .. "\nbad >> init_sfpu(A, OUT)\ngood > copy_tile_init(A)\n"
      .. COPY,
  })
  warns("a second startup", "contract", "only once", {
    llk = "compute_kernel_hw_startup(A, A, OUT)\nbad >> compute_kernel_hw_startup(A, A, OUT)\ninit_sfpu(A, OUT) "
      .. COPY,
  })
  warns("an init before the configure", "contract", "before the engines are configured", {
    llk = "bad >> exp_tile_init()\ninit_sfpu(A, OUT)\ngood > exp_tile_init()\n" .. COPY,
  })
  warns(
    "an init on a dirty state",
    "contract",
    "at line 2 is still in force at this init: tilize_uninit()",
    {
      llk = [[
      compute_kernel_hw_startup(A, B, OUT)
      bad > tilize_init(A, 1, OUT)
      >> mm_init_short(A, B, 0)
      bad > init_sfpu(A, OUT)
      copy_tile_init(A) ]] .. COPY,
    }
  )
  warns("an uninit with no init", "contract", "not in force", {
    llk = "init_sfpu(A, OUT)\ngood > pack_untilize_dest_init(1, 1, OUT)\n>> pack_untilize_uninit(OUT) "
      .. COPY,
  })
  warns(
    "an SFPU operation after another's harmless init",
    "contract",
    "last init is relu_tile_init()",
    {
      llk = [[
      init_sfpu(A, OUT) exp_tile_init() relu_tile_init() tile_regs_acquire() copy_tile(A, 0, 0)
      good > exp_tile_init()
      >> exp_tile(0)
    ]] .. PACK,
    }
  )
  warns("a deprecated call", "contract", "tilize_uninit() is deprecated", {
    llk = [[
      compute_kernel_hw_startup(A, A, OUT) tilize_init(A, 1, OUT) tilize_block(A, 1, OUT, 0, 0)
      bad >> tilize_uninit(A, OUT)]],
  })
  warns("a tile that was not waited for", "pipe_protocol", "is unpacked but was not waited for", {
    bare = true,
    llk = [[
      init_sfpu(A, OUT) cb_reserve_back(OUT, 1) cb_wait_front(A, 1)
      good > cb_wait_front(A, 2)
      >> tile_regs_acquire() copy_tile(A, 1, 0)
    ]] .. PACK .. " cb_push_back(OUT, 1)",
  })
  warns("a pack that was not reserved", "pipe_protocol", "is packed but was not reserved", {
    bare = true,
    llk = "init_sfpu(A, OUT) cb_wait_front(A, 1)\ngood > cb_reserve_back(OUT, 1)\n>> "
      .. COPY
      .. " cb_push_back(OUT, 1)",
  })
  warns("float32 in a 16-bit DST", "format_mismatch", "keeps 10 of its 23", {
    format = "float32",
    good = { fp32_dst = true, unpack_to_dest = true },
    llk = "init_sfpu(A, OUT)\n>> " .. COPY,
  })
  warns("float32 through a source register", "format_mismatch", "option unpack_to_dest", {
    format = "float32",
    fp32_dst = true,
    good = { unpack_to_dest = true },
    llk = "init_sfpu(A, OUT)\n>> " .. COPY,
  })
  for format, text in pairs { float32 = "keep 10 of its 23", int32 = "FPU does not compute on int32" } do
    warns(format .. " in the FPU", "format_mismatch", text, {
      format = format,
      tanto = [[
        math<A> m;
        bad >> m.add(a, b, 0, 0, 0);
        good > m.copy(a, 0, 0); m.copy(b, 0, 1); m.add_dst(0, 1);
        m.pack(0, out);]],
    })
  end
  warns("float32 through the untilizing unpacker", "format_mismatch", "keep 10 of its 23", {
    format = "float32",
    tanto = "bad >> untilize_block(a, 1, out);\ngood > pack_untilize_block(a, 1, out);",
  })
  warns("a pack from floats to integers", "format_mismatch", "does not convert", {
    formats = { O = "int32" },
    tanto = "math<float> m; m.copy(a, 0, 0);\ngood > m.typecast(0, 5, 3);\n>> m.pack(0, out);",
  })
end)
