local complete = require "tanto.shell.complete"
local declarations = require "tanto.shell.declarations"
local expect = require "tanto.util.expect"
local support = require "spec.support"
local tanto = require "tanto"

-- What Tab inserts after the text, or else the candidates that it lists.
local function tab(text)
  local insertion, listing =
    complete.line(text, { tanto = tanto, ops = tanto.ops, x = tanto.ones { 1 } }, 200)
  return insertion or listing and (listing:gsub("%s+", " "))
end

describe("Tab", function()
  for text, expected in pairs {
    ["tanto.launch { sema"] = "phores = ",
    ["tanto.build({ args = { a = 1, b = '}' }, -- {\n fr"] = "ame_size = ",
    ["tanto.launch { pipes = { a = { 'input', fr"] = "frame_size frames from",
    ["tanto.launch { math = { 'k.cpp', fp"] = "32_dst = ",
    ["tanto.launch { reader = { { f, gr"] = "id = ",
    ["tanto.launch { math = function(k) if k then f(1) end end, wri"] = "ter = ",
    ["tanto.launch { math = function(k) local a, tant"] = "o",
    ["tanto.launch { args = { a = tant"] = "o",
    ["tanto.op(function(x, options) return { spl"] = "it = ",
    ["ops.sum(x, { d"] = "im = ",
    ["ops.sum(x, { "] = "cores dim keepdim layout memory out shard",
    ["ops.exp(x, { shard = { str"] = "ategy = ",
    ["x:to(device, { shard = { ori"] = "entation = ",
    ["x:allclose(x, { rt"] = "ol = ",
    ["tanto.rand({ 2, 2 }, { se"] = "ed = ",
    ["tanto.configure { che"] = "ck = ",
    ["t = { "] = "  ", -- with nothing to complete, Tab indents
  } do
    it("completes " .. text, function()
      assert.equal(expected, tab(text))
    end)
  end

  it("completes paths in a string", function()
    local folder <close> = support.folder()
    for _, name in ipairs { "we[i]ghts.npy", "caf\u{e9}1", "caf\u{e8}2" } do
      folder:write(name, "")
    end
    assert.equal("ghts.npy", tab(("tanto.load '%s/we[i]"):format(folder.path)))
    assert.equal("af", tab(('tanto.load("%s/c'):format(folder.path)))
    assert.equal("af", tab(("{ math = '%s/c"):format(folder.path)))
    assert.is_nil(tab(("{ layout = '%s/c"):format(folder.path)))
    assert.equal("/", tab('x = "' .. folder.path))
  end)

  it("offers exactly the keys that a launch takes", function()
    local function run() end
    for class, spec in pairs {
      LaunchTable = { _ = 1 },
      PipeTable = { reader = run, pipes = { p = { _ = 1 } } },
      KernelTable = { reader = { run, _ = 1 } },
      LocalTable = { locals = { l = { _ = 1 } } },
      SemaphoreTable = { semaphores = { s = { _ = 1 } } },
    } do
      local taken = {}
      for key in
        select(2, pcall(tanto.launch, spec)).message:match("one of (.*), not"):gmatch "[%w_]+"
      do
        taken[key] = true
      end
      assert.same(expect.keys(taken), expect.keys(declarations.classes["tanto." .. class].members))
    end
  end)
end)
