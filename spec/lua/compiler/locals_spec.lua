-- The compiler turns a local's get and set into loads and stores, which must keep their checks.
local support = require "spec.support"
local tanto = require "tanto"

local function launch(source, locals, grid)
  return tanto.launch { grid = grid, locals = locals, reader = { "k.cpp", source = source } }
end

describe("a local's element", function()
  it("keeps its width and its sign", function()
    local cases = {
      int8 = -100,
      uint8 = 200,
      uint16 = 60000,
      int32 = -7,
      float = 0.1,
      bfloat16 = 1.5,
      float16 = -2.25,
    }
    for type, value in pairs(cases) do
      local source = [[
        void kernel(uint32 zero, local<TYPE> v) {
          for (uint32 i = 0; i < 3; i++) v.set(i, 1);
          v.set(zero + 1, (TYPE)VALUE);
          assert(v.get(0) == 1 && v.get(zero + 1) == (TYPE)VALUE && v.get(2) == 1);
        }]]
      assert.no_error(function()
        tanto.launch {
          args = { zero = 0 },
          locals = { v = { size = 3, format = type == "float" and "float32" or type } },
          reader = { source = (source:gsub("%u%u+", { TYPE = type, VALUE = value })) },
        }
      end)
    end
  end)

  local TWO = { a = { size = 4, format = "uint32" }, b = { size = 64, format = "uint32" } }

  it("is found through a variable that changes, a reference, a member or an array", function()
    local source = [[
      struct pair { local<uint32> near, far; };
      void turn(local<uint32> &v, local<uint32> to) { v.set(1, 5); v = to; v.set(41, 6); }
      void kernel(local<uint32> a, local<uint32> b) {
        local<uint32> v = a, w = a, both[2] = {a, b};
        pair p = {a, b};
        for (uint32 i = 0; i < 2; i++, v = b) v.set(40 * i, i + 3);
        turn(w, b);
        assert(p.near.get(0) == 3 && p.far.get(40) == 4 && both[0].get(1) == 5 && both[1].get(41) == 6);
        v = a;
        v.get(40);
      }]]
    support.fails("out_of_bounds", function()
      launch(source, TWO)
    end, "offset 40 would pass the end of 'a', which has 4", "k.cpp:10, in get()")
  end)

  it("is refused where its local was never set", function()
    support.fails("bad_argument", function()
      launch(
        "void kernel(local<uint32> a, local<uint32> b) { local<uint32> v[2]; v[1].get(0); }",
        TWO
      )
    end, "none of the kernel's arguments")
  end)

  it("is refused on a core that lacks its local", function()
    local locals = { v = { size = 4, format = "uint32", grid = "0,0" } }
    support.fails("out_of_bounds", function()
      launch("void kernel(local<uint32> v) { v.set(0, 1); }", locals, "2x1")
    end, "'v' does not exist on core (1,0)")
  end)

  it("is right where values outnumber the registers", function()
    local names, sets, gets, locals = {}, {}, {}, {}
    for i = 1, 12 do
      names[i], locals["v" .. i] = "local<uint32> v" .. i, { size = 16, format = "uint32" }
      sets[i], gets[i] = ("v%d.set(i, i * %d);"):format(i, i), ("v%d.get(v1.get(i))"):format(i)
    end
    local source =
      "void kernel(%s) { for (uint32 i = 0; i < 16; i++) { %s assert(%s == 78 * i); } }"
    assert.no_error(function()
      launch(
        source:format(table.concat(names, ", "), table.concat(sets), table.concat(gets, " + ")),
        locals
      )
    end)
  end)
end)
