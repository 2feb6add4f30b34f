local support = require "spec.support"
local tanto = require "tanto"

describe("the public functions and methods", function()
  it("give a result or one of our errors, whatever they are given", function()
    local folder <close> = support.folder()
    local command =
      'program=$(realpath "$1") && cd "$2" && "$program" "$OLDPWD/spec/support/misuse.lua"'
    local output, status = support.run { "sh", "-c", command, "sh", support.program, folder.path }
    assert(status == 0, output)
    assert(tonumber(output:match "of (%d+) functions") > 200, output)
  end)
end)

describe("an argument that would otherwise be ignored is refused", function()
  local x, device = tanto.ones { 2 }, tanto.default_device()

  local function refuses(text, action, ...)
    local given = table.pack(...)
    support.fails("bad_argument", function()
      action(table.unpack(given, 1, given.n))
    end, text)
  end

  it("if it is options for a function that has none", function()
    local program, spec = tanto.Program(device), { reader = { source = "void kernel() {}" } }
    local grid, built = tanto.Grid(program, 0, 0), tanto.build(spec)
    for _, call in ipairs {
      { tanto.Program, device },
      { tanto.Queue, device, 0 },
      { tanto.Local, device, "uint8", 1 },
      { tanto.Local, program, grid, "uint8", 1 },
      { tanto.Semaphore, program, grid, 0 },
      { tanto.launch, spec },
      { tanto.build, spec },
      { built.run, built, {} },
      { tanto.split_blocks, "2x2", 4 },
      { tanto.split_blocks_2d, "2x2", 4, 4 },
      { tanto.sweep, {}, next },
      { tanto.from_bytes, "a", { 1 }, "uint8" },
      { x.equal, x, x },
      { x.save, x, "/nowhere/x.npy" },
      { x.to_bytes, x },
    } do
      table.insert(call, { dtype = "float32" })
      refuses("takes no options", table.unpack(call))
    end
    assert.equal(4, tanto.split_blocks("2x2", table.unpack { 4, 5 }).cores)
  end)

  it("if it is a key in a list", function()
    refuses("the key 'dtype'", tanto.tensor, { 1, 2, dtype = "float32" })
    refuses("the key 'dtype'", tanto.tensor, { { 1, dtype = "float32" } })
    refuses("the key 'dtype'", tanto.zeros, { 2, dtype = "float32" })
    refuses("the key 'x'", tanto.cores, { { 0, 0 }, x = 3 })
    refuses("the key 'to'", tanto.sweep, { a = { 1, to = 9 } }, next)
    refuses("the key 'more'", tanto.op, function(_) end, { options = { more = 1 } })
    refuses("the key 'value'", tanto.ops.chain, x, { { "exp", value = 1 } })
  end)

  it("if a range or a step has a value too many or too few", function()
    refuses("has 3 values", tanto.cores, { 0, 0, 7 })
    refuses("has 5 values", tanto.cores, { { 0, 0, 1, 1, 5 } })
    refuses("did you mean 'x_end'?", tanto.cores, { x_start = 0, y_start = 0, x_ned = 7 })
    refuses("ends before it starts", tanto.cores, "7-0,0")
    refuses('at least "1x1"', tanto.cores, "0x8")
    refuses("at most one parameter", tanto.ops.chain, x, { { "add_scalar", 1, 2 } })
  end)

  it("if a tensor is used as a table", function()
    refuses("use set(", function()
      x[1] = 5
    end)
    refuses("use get(", function()
      return x[#x]
    end)
    refuses("use get(", function()
      for _ in ipairs(x) do
        error "a tensor has no items"
      end
    end)
    refuses("not tanto.Tensor", tanto.zeros, { 2 }, x)
  end)
end)

describe("an op that is given too few inputs", function()
  it("says so, unless one is nil on purpose", function()
    local scale = tanto.op(function(x, _, _)
      return x
    end, { name = "scale", options = { "eps" } })
    local x = tanto.ones { 1 }
    for _, inputs in ipairs { {}, { x }, { x, { eps = 1 } }, { x, { cores = 1 } } } do
      support.fails("bad_argument", function()
        scale(table.unpack(inputs))
      end, "scale: this op takes 2 inputs", "too few")
    end
    assert(scale(x, nil):equal(x) and scale(x, { 1, 2 }):equal(x))
  end)
end)
