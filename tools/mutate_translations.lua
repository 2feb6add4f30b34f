-- As tools/mutate.lua, for one Metal translation of each kernel. Each mutant costs a run of clang.
-- Usage: tanto-lua tools/mutate_translations.lua [PART OF A FILE'S NAME]
package.path = "./?.lua;" .. package.path
local expect = require "tanto.expect"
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

-- On few cores, so that every pipe goes round several times.
local ONE = { cores = 1 }
local CALLS = {
  { "tilize_untilize", input { 200, 50 }, ONE },
  { "tilize", input { 200, 96 }, ONE },
  { "untilize", input({ 400, 64 }, shards("tile", "height", { 224, 64 })) },
  { "dropout", input { 200, 90 }, { p = 0.3, seed = 5, cores = 1 } },
  { "sub", input { 200, 70 }, input { 1, 70 }, ONE },
  { "matmul", input { 256, 4096 }, input { 4096, 256 }, { cores = "0-1,0-1" } },
  { "transpose", input { 200, 170 }, ONE },
  { "convert_to_hwc", input({ 1, 1, 64, 256 }, shards("row_major", "width", { 64, 128 })) },
  { "mean", input { 200, 300 }, { dim = 2, cores = 1 } },
  { "softmax", input { 200, 300 }, ONE },
  { "argmax", input { 64, 256 }, { cores = 4 } },
}

local edit
local function runner(call)
  return function()
    return translated.with(function()
      local result <close> = tanto.ops[call[1]](table.unpack(call, 2))
      return result:to_bytes()
    end, edit)
  end
end

tanto.configure { check = "strict", step_limit = 10000000 }
local subjects = {}
for _, call in ipairs(CALLS) do
  local case = { run = runner(call) }
  edit = function(path, text)
    local name = path:match "[^/]*$"
    subjects[name] = subjects[name] or { text = text, case = case }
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
    local verdict = mutants.judge(install, "__builtin_trap();", { subject.case })
    count(name .. " " .. mutant.label, mutant.line, verdict)
  end
end
conclude()
