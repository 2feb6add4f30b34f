local oracle = require "spec.support.oracle"
local support = require "spec.support"
local tanto = require "tanto"

describe("tanto-lua run", function()
  local folder
  local function run(line)
    local words = { support.program, "run" }
    for word in line:gmatch "%S+" do
      words[#words + 1] = word:find "^[%w:]+%.[ns]%a+" and folder.path .. "/" .. word or word
    end
    return support.run(words)
  end

  setup(function()
    folder = support.folder()
    oracle.run(
      folder,
      [[
np.save('a', np.arange(6.).reshape(2, 3)); np.save('b', np.ones((3, 1)))
np.save('c', [10., 20.]); np.save('image', np.arange(6.).reshape(2, 3, 1))]]
    )
    oracle.run(folder, "np.savez('two', **{'w:0': [1., 2], 'b': [3., 5]}); np.savez('o:ne', [7.])")
  end)

  teardown(function()
    local _ <close> = folder
  end)

  it("takes a tensor of an archive by its name, or its only one, and writes archives", function()
    assert.same({ "", 0 }, { run "add two.npz:w:0 two.npz:b -o sum.safetensors" })
    assert.same({ "", 0 }, { run "mul sum.safetensors o:ne.npz -o product.npz" })
    assert.equal(
      "[28.0, 49.0]\n",
      oracle.run(folder, "print(np.load('product.npz')['result'].tolist())")
    )
  end)

  it("takes files, numbers, dtypes, steps and options", function()
    local results = {
      { "matmul a.npy b.npy --as bfloat16 --cores 2x2", "float32 [[3.0], [12.0]]" },
      { "sub -1 b.npy --memory l1", "float32 [[-2.0], [-2.0], [-2.0]]" },
      { "argmax a.npy --dim -1", "uint32 [2, 2]" },
      { "typecast a.npy uint8 --shard height:2x1:32x32", "uint8 [[0, 1, 2], [3, 4, 5]]" },
      { "chain b.npy add_scalar=2,square", "float32 [[9.0], [9.0], [9.0]]" },
      {
        "concat a.npy a.npy a.npy --dim -1",
        "float32 [[0.0, 1.0, 2.0, 0.0, 1.0, 2.0, 0.0, 1.0, 2.0], [3.0, 4.0, 5.0, 3.0, 4.0, 5.0, 3.0, 4.0, 5.0]]",
      },
      { "slice a.npy 2 -2 -1", "float32 [[1.0, 2.0], [4.0, 5.0]]" },
      { "reshape a.npy -1,2", "float32 [[0.0, 1.0], [2.0, 3.0], [4.0, 5.0]]" },
      { "pad c.npy 1:0 --value -1", "float32 [-1.0, 10.0, 20.0]" },
      { "linear a.npy a.npy --bias c.npy", "float32 [[15.0, 34.0], [24.0, 70.0]]" },
      { "min a.npy --dim 2 --keepdim true", "float32 [[0.0], [3.0]]" },
      { "max_pool2d image.npy 2,1 --stride 1,2", "float32 [[[3.0], [5.0]]]" },
      { "untilize b.npy --use-pack-untilize false", "float32 [[1.0], [1.0], [1.0]]" },
    }
    local wanted = ""
    for i, case in ipairs(results) do
      assert.same({ "", 0 }, { run(("%s -o %d.npy"):format(case[1], i)) })
      wanted = wanted .. case[2] .. "\n"
    end
    local show = "for i in range(1, %d): x = np.load(f'{i}.npy'); print(x.dtype, x.tolist())"
    assert.equal(wanted, oracle.run(folder, show:format(#results + 1)))
  end)

  for line, cause in pairs {
    ["expp a.npy"] = "did you mean 'exp'",
    ["add a.npy"] = "add takes 2 inputs, not 1",
    ["add a.npy b.npy"] = "2x3 and 3x1",
    ["exp a.npy --dim 1"] = "'dim'",
    ["exp a.npy --cores 0x4"] = "a grid's size",
    ["exp two.npz"] = "has 2 tensors: name one",
    ["exp two.npz:w:1"] = "did you mean 'w:0'",
    ["exp none.npy"] = "none.npy",
    ["exp a.npy --shard tall"] = "--shard must be like",
  } do
    it("fails, and writes nothing, with: " .. cause, function()
      local output, status = run(line .. " -o never.npy")
      assert.matches(cause, output, 1, true)
      assert.equal(1, status)
      assert.is_nil(io.open(folder.path .. "/never.npy"))
    end)
  end

  it("takes an expression for map", function()
    local x, y = folder.path .. "/x.npy", folder.path .. "/y.npy"
    tanto.randn({ 50, 40 }, { seed = 1, dtype = "float32" }):save(x)
    local mish = "x * x:exp():log1p():tanh()"
    assert.same({ "", 0 }, { support.run { support.program, "run", "map", x, mish, "-o", y } })
    oracle.run(
      folder,
      [[
x = np.load("x.npy").astype(float)
np.testing.assert_allclose(np.load("y.npy"), x * np.tanh(np.log1p(np.exp(x))), rtol=5e-7)]]
    )
  end)
end)
