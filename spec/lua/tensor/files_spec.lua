local oracle = require "spec.support.oracle"
local support = require "spec.support"
local tanto = require "tanto"

local fails = support.fails
local KINDS =
  { { format = "safetensors" }, { format = "npz" }, { format = "npz", compress = true } }

describe("tensors in files", function()
  local folder, path
  local pair = { w = tanto.tensor({ 1.5, 2 }, { dtype = "float32" }), b = tanto.ones { 1 } }

  before_each(function()
    folder = support.folder()
    path = folder.path .. "/x"
  end)

  after_each(function()
    local _ <close> = folder
  end)

  local function shell(line)
    return support.run { "sh", "-c", 'cd "$0" && ' .. line, folder.path, support.program }
  end

  it("load by their content, whatever the file's name", function()
    for _, options in ipairs(KINDS) do
      tanto.save(path .. ".npy", pair, options)
      assert.is_true(tanto.load(path .. ".npy").w:equal(pair.w))
    end
    tanto.save(path, pair.w)
    assert.is_true(tanto.load(folder:write("x.safetensors", support.read(path))):equal(pair.w))
    local like_a_pickle = string.pack("<s8", "{}" .. (" "):rep(0x280 - 2))
    assert.same({}, tanto.load(folder:write("x.bin", like_a_pickle)))
  end)

  it("name what a file is instead", function()
    for bytes, cause in pairs {
      ["version https://git-lfs.github.com/spec/v1\n"] = "a Git LFS pointer",
      ["\x80\2\x8A\nl\xFC\x9CF\xF9 j\xA8P\x19."] = "torch.save",
      ['{\n  "metadata": {}'] = "a checkpoint's index",
      ["<!DOCTYPE html>"] = "a web page",
      ["GGUF\3\0\0\0\0\0"] = "GGUF",
      ["\x1F\x8B\8\0\0\0\0\0\0\3"] = "gzip",
      [""] = "it has only 0 bytes",
    } do
      fails("io", function()
        tanto.load(folder:write("model.safetensors", bytes))
      end, cause)
    end
    for name, cause in pairs {
      [folder:write("x.csv", "1,2,3\n4,5,6\n")] = "not a .npy, .npz or .safetensors file",
      [folder.path] = "not a regular file or a pipe",
      ["/dev/zero"] = "not a regular file or a pipe",
    } do
      fails("io", function()
        tanto.load(name)
      end, cause)
    end
  end)

  it("can be chosen by a list of names, or by a function", function()
    for _, options in ipairs(KINDS) do
      tanto.save(path, pair, options)
      for _, only in ipairs {
        { "w" },
        function(name)
          return name:find "^w"
        end,
      } do
        local chosen = tanto.load(path, { only = only })
        assert.is_true(chosen.w:equal(pair.w) and chosen.b == nil)
      end
      fails("io", function()
        tanto.load(path, { only = { "w", "W" } })
      end, "it has no tensor 'W'; did you mean 'w'?")
    end
    pair.w:save(path)
    fails("io", function()
      tanto.load(path, { only = { "w" } })
    end, "has no name")
  end)

  it("go through pipes, and are there the same bytes as in a file", function()
    local make = "x = tanto.rand({ 700, 500 }, { seed = 1, dtype = 'float32' }) "
    folder:write("load.lua", "local tanto = require 'tanto' " .. make .. [[
      local found = tanto.load "/dev/stdin"
      print(found.a:equal(x), found.b:equal(x))]])
    folder:write("save.lua", "local tanto = require 'tanto' " .. make .. [[
      tanto.save(arg[1], { a = x, b = x }, { format = arg[2], compress = arg[3] and true })]])
    for _, kind in ipairs { "safetensors", "npz", "npz compressed" } do
      local line = '"$1" save.lua /dev/stdout %s | tee piped | "$1" load.lua && "$1" save.lua x %s'
      assert.same({ "true\ttrue\n", 0 }, { shell(line:format(kind, kind)) })
      assert.is_true(support.read(path) == support.read(folder.path .. "/piped"))
    end
  end)

  it("come one after another from a pipe, a socket or a FIFO", function()
    folder:write(
      "two.lua",
      [[
      local tanto = require "tanto"
      print(tanto.load(arg[1]):get(1) + tanto.load(arg[2]):get(1))]]
    )
    local output = oracle.run(
      folder,
      ([[
import socket, subprocess
np.save("a", [1]); np.save("b", [20])
a, b = open("a.npy", "rb").read(), open("b.npy", "rb").read()
command = [%q, "two.lua", "/dev/stdin", "/dev/stdin"]
subprocess.run(command, input=a + b)
ours, theirs = socket.socketpair()
ours.sendall(a + a)
subprocess.run(command, stdin=theirs)
os.mkfifo("fifo")
child = subprocess.Popen(command[:2] + ["fifo", "b.npy"])
open("fifo", "wb").write(b)
child.wait()
]]):format(support.program)
    )
    assert.equal("21\n2\n40\n", output)
  end)

  it("are refused from an endless pipe that is no such file", function()
    local output = shell [[yes | "$1" -e 'require("tanto").load "/dev/stdin"']]
    assert.matches("it is not a .npy, .npz or .safetensors file", output, 1, true)
  end)

  it("leave the old file whole when a save fails", function()
    folder:write("save.lua", "local t = require 'tanto' t.save(..., { x = t.zeros { 1 << 20 } })")
    for _, name in ipairs { "x.npz", "x.safetensors" } do
      tanto.save(folder.path .. "/" .. name, pair)
      local output, status = shell('ulimit -f 64; "$1" save.lua ' .. name)
      assert.equal(1, status)
      assert.matches(name .. ": File too large", output, 1, true)
      assert.is_true(tanto.load(folder.path .. "/" .. name).w:equal(pair.w))
    end
    assert.equal("save.lua\nx.npz\nx.safetensors\n", (shell "ls -A"))
  end)

  it("are not saved under a name, an ending or an option that does not fit", function()
    local x = pair.w
    for cause, case in pairs {
      ["must end in .npz or .safetensors"] = { ".npy", pair },
      ["needs a name"] = { ".safetensors", x },
      ["a name in the tensors must be UTF-8 text without a NUL, not 1"] = { ".npz", { x } },
      ["not 'a?b'"] = { ".npz", { ["a\0b"] = x } },
      ["UTF-8"] = { ".safetensors", { ["caf\xE9"] = x } },
      ["'layer' must be a tensor, not table"] = { ".npz", { layer = pair } },
      ["keeps the name __metadata__"] = { ".safetensors", { __metadata__ = x } },
      ["not 'compress'"] = { ".safetensors", pair, { compress = true } },
      ["not 'metadata'"] = { ".npz", pair, { metadata = {} } },
      ["'epoch' must be a string"] = { ".safetensors", pair, { metadata = { epoch = 3 } } },
    } do
      fails("bad_argument", function()
        tanto.save(path .. case[1], case[2], case[3])
      end, cause)
    end
    assert.equal("", (shell "ls -A"))
  end)
end)
