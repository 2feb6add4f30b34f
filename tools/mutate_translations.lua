-- Does what tools/mutate.lua does, but to the Metal translations of the basic kernels. It also
-- changes their transaction ids, virtual channels and flags. Each mutant costs a run of clang.
-- Usage: tanto-lua tools/mutate_translations.lua [PART OF A FILE'S NAME]
package.path = "./?.lua;" .. package.path
local expect = require "tanto.util.expect"
local mutants = require "tools.mutants"
local tanto = require "tanto"
local translated = require "spec.support.translated"
local unreported = require "tools.unreported_mutants"

local function input(shape, shard)
  local x = tanto.randn(shape, { seed = #shape + shape[1] })
  return shard and x:to(tanto.default_device(), shard) or x
end

local function shards(layout, strategy, shape)
  return { layout = layout, shard = { strategy = strategy, grid = "0-1,0", shape = shape } }
end

-- Its rows lie end to end over small pages, so most are not aligned for the NoC.
local function packed(rows, columns, dtype)
  local global = tanto.Global(tanto.default_device(), dtype or "bfloat16", rows * columns, 4)
  tanto
    .Queue(tanto.default_device(), 0)
    :enqueue_write(global, tanto.rand({ rows, columns }, { dtype = dtype or "bfloat16", seed = 1 }))
  return tanto.from_global(global, { rows, columns })
end

-- On few cores, so that every pipe goes round several times. A kernel's first call gives the
-- translation, and later ones with the same text take its other paths.
local ONE = { cores = 1 }
local CALLS = {
  { "tilize_untilize", input { 200, 50 }, ONE },
  { "tilize_untilize", packed(70, 50), { cores = 1, out = packed(70, 50) } },
  { "tilize", input { 200, 96 }, ONE },
  { "untilize", input({ 400, 64 }, shards("tile", "height", { 224, 64 })), {} },
  { "untilize", input({ 400, 64 }, { layout = "tile" }), ONE },
  { "dropout", input { 200, 90 }, { p = 0.3, seed = 5, cores = 1 } },
  { "sub", input({ 200, 70 }, { layout = "tile", memory = "l1" }), input { 1, 70 }, ONE },
  { "sub", input({ 400, 64 }, shards("tile", "height", { 224, 64 })), input { 1, 64 }, {} },
  { "matmul", input { 256, 4096 }, input { 4096, 256 }, { cores = "0-1,0-1" } },
  { "matmul", input { 2, 256, 8192 }, input { 8192, 256 }, ONE },
  { "matmul", input { 64, 0 }, input { 0, 64 }, ONE },
  { "transpose", input { 200, 170 }, ONE },
  { "convert_to_hwc", input({ 1, 1, 64, 256 }, shards("row_major", "width", { 64, 128 })), {} },
  { "mean", input { 200, 300 }, { dim = 2, cores = 1 } },
  { "mean", input { 5, 50, 40 }, { dim = 3, cores = 1, out = packed(5, 50) } },
  { "softmax", input { 200, 300 }, ONE },
  { "argmax", input { 64, 256 }, { cores = 4 } },
  { "argmax", input { 5, 40, 50 }, { dim = 2, cores = 1, out = packed(5, 50, "uint32") } },
  { "argmax", packed(40, 50), { dim = 2, cores = 1 } },
}

local edit
local function runner(call)
  return function()
    return translated.with(function()
      local result = tanto.ops[call[1]](table.unpack(call, 2))
      local _ <close> = result ~= call[#call].out and result or nil
      return result:to_bytes(), result.last_report
    end, edit)
  end
end

tanto.configure { check = "strict", step_limit = 10000000 }
local subjects = {}
for _, call in ipairs(CALLS) do
  local case = { run = runner(call) }
  edit = function(path, text)
    local name = path:match "[^/]*$"
    subjects[name] = subjects[name] or { text = text, cases = {} }
    if text == subjects[name].text then
      table.insert(subjects[name].cases, case)
    end
  end
  case.expected = case.run()
end

local count, conclude = mutants.tally(unreported.in_translation)
for _, name in ipairs(expect.keys(subjects)) do
  local subject = subjects[name]
  for _, mutant in ipairs(name:find(arg[1] or "", 1, true) and mutants.of(subject.text) or {}) do
    local function install(statement)
      edit = function(_, text)
        return text == subject.text and mutant.with(statement) or nil
      end
    end
    local verdict = mutants.judge(install, mutant.statement, "__builtin_trap();", subject.cases)
    count(name .. " " .. mutant.label, mutant.line, verdict)
  end
end
conclude()
