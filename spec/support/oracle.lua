-- Runs ops and has NumPy judge their results, many at a time: see oracle.py.
local assert = require "luassert"
local json = require "dkjson"
local support = require "spec.support"
local tally = require "tanto.dsl.tally"
local tanto = require "tanto"

local oracle = { python = os.getenv "TANTO_PYTHON" or "/usr/bin/python3" }

local function is_tensor(value)
  return (getmetatable(value) or {}).__name == "tanto.Tensor"
end

-- A copy for JSON, in which `replace` has stood in for each tensor.
local function without_tensors(value, replace)
  if is_tensor(value) then
    return replace(value)
  elseif math.type(value) == "float" and value - value ~= 0 then
    return { float = tostring(value) }
  elseif type(value) ~= "table" then
    return value
  end
  local copy = {}
  for key, item in pairs(value) do
    copy[key] = without_tensors(item, replace)
  end
  return copy
end

local function label_of(name, inputs, options)
  return name
    .. json.encode(without_tensors({ inputs, options }, function(x)
      return tostring(x):match "[^\n]*"
    end))
end

local function write_record(file, label, name, inputs, options, result)
  local record, blobs = { label = label, name = name, tensors = {} }, {}
  local function describe(x)
    blobs[#blobs + 1] = x:to_bytes()
    record.tensors[#blobs] = { shape = x:shape(), dtype = x:dtype() }
    return { tensor = #blobs - 1 }
  end
  record.inputs, record.options =
    without_tensors(inputs, describe), without_tensors(options, describe)
  record.result = { shape = result:shape(), dtype = result:dtype() }
  record.in_tiles = result:placement().layout == "tile" and not result:dtype():find "_b$"
  record.shape = result:shape()
  if record.in_tiles then
    record.result.shape = { result:global():size() }
  end
  file:write(json.encode(record), "\n", table.concat(blobs))
  file:write(record.in_tiles and result:raw_bytes() or result:to_bytes())
end

-- Checks that a result lies where the options asked. Its values alone would not show that.
local function check_placement(label, options, result)
  local place, shard = result:placement(), options.shard
  local function same(what, wanted, found)
    assert.same(wanted or found, found, ("%s has the wrong %s"):format(label, what))
  end
  same("layout", options.layout, place.layout)
  same("memory", options.memory, place.memory)
  for _, key in ipairs(shard and { "strategy", "shape", "orientation" } or {}) do
    same("shards", shard[key], (place.shard or {})[key])
  end
end

-- One Python judges all of a spec's files of records, since NumPy takes longer to start than to
-- judge. It ends when this process does, which closes its input.
local paths, verdicts
local function verdict_on(path)
  if not paths then
    local folder <close> = support.folder()
    local fifo = folder.path .. "/verdicts"
    support.output_of { "mkfifo", fifo }
    paths =
      assert(io.popen(("'%s' -B spec/support/oracle.py >'%s'"):format(oracle.python, fifo), "w"))
    verdicts = assert(io.open(fifo))
  end
  assert(paths:write(path, "\n")):flush()
  local line = assert(verdicts:read "l", "oracle.py has ended")
  return (json.decode(line))
end

-- Gives `action` a function `check(name, inputs, options)`, which runs an op and returns its result.
-- Afterwards all the results must be NumPy's.
function oracle.checking(action)
  local folder <close> = support.folder()
  local path, count = folder.path .. "/records", 0
  local file <close> = assert(io.open(path, "wb"))
  action(function(name, inputs, options, prefix)
    options = options or {}
    local label = (prefix or "") .. label_of(name, inputs, options)
    local arguments = { table.unpack(inputs) }
    arguments[#arguments + 1] = options
    local warning
    function tally.listener(_, report) -- it hears of all the op's launches
      warning = warning or (report.warnings or {})[1]
    end
    local ok, result = pcall(tanto.ops[name], table.unpack(arguments))
    tally.listener = nil
    if not ok then
      error(("%s: %s"):format(label, result), 0)
    end
    assert(result:report(), label .. " has no report")
    assert(not warning, warning and label .. ": " .. warning.message)
    check_placement(label, options, result)
    write_record(file, label, name, inputs, options, result)
    count = count + 1
    return result
  end)
  file:flush()
  local verdict = verdict_on(path)
  assert(not verdict.failures[1], table.concat(verdict.failures, "\n"))
  assert(count > 0 and verdict.count == count, "the oracle has not judged every result, or any")
end

-- Runs Python text with NumPy as `np`, in a folder, and returns what it prints.
function oracle.run(folder, text)
  local preamble = "import os, sys, numpy as np\nos.chdir(sys.argv[1])\n"
  return support.output_of { oracle.python, "-c", preamble .. text, folder.path }
end

return oracle
