-- An error that nobody catches starts at the user's line, whichever program shows it.
local support = require "spec.support"
local tanto = require "tanto"

local CALLS = {
  [[tanto.rand({ 2 }, { dtype = "float33" })]],
  [[tanto.ops.sum(tanto.ones { 2 }, { dim = 7 })]],
  [[tanto.launch { pipes = { p = { "input", format = "uint8", frames = 9999 } }, reader = print }]],
  [[tanto.op(function(_) return { result = 1 } end)()]],
  [[tanto.load "missing.npy"]],
}

describe("an error", function()
  it("starts at the user's line under busted", function()
    local folder <close>, lines = support.folder(), { 'local tanto = require "tanto"' }
    for i, call in ipairs(CALLS) do
      lines[i + 1] = ("it('fails', function() local _ = %s end)"):format(call)
    end
    local path = folder:write("mine_spec.lua", table.concat(lines, "\n"))
    local output = support.run { support.program, "spec/run.lua", path }
    for line = 2, #lines do
      assert.matches("\n[^\n:]*mine_spec.lua:" .. line .. ": [%w_]+: ", output)
    end
    assert.no_matches("tanto/", output)
  end)

  it("starts there for any message handler, and prints as its message once it is caught", function()
    for _, call in ipairs(CALLS) do
      local chunk = load("local tanto = ...\nlocal _ = " .. call, "@mine.lua")
      local _, failure = pcall(chunk, tanto)
      assert.equal(failure.message, tostring(failure))
      assert.equal("mine.lua:2: " .. failure.message, select(2, xpcall(chunk, tostring, tanto)))
    end
  end)
end)

-- A tail call of a Lua function forgets the caller's line, and one of a C function does not. So each
-- public table of functions must go through `keep_callers`, which wraps them in C functions.
describe("a tail call keeps the user's line", function()
  local function add_unwrapped(list, functions, owner)
    for key, value in pairs(type(functions) == "table" and functions or {}) do
      local is_lua = type(value) == "function" and debug.getinfo(value, "S").what ~= "C"
      list[#list + 1] = is_lua and not key:find "^__" and owner .. "." .. key or nil
    end
  end

  local function upvalues_of(f)
    local values = {}
    for i = 1, debug.getinfo(f, "u").nups do
      local name, value = debug.getupvalue(f, i)
      values[name .. i] = name ~= "_ENV" and value or nil
    end
    return values
  end

  -- Adds each metatable with a name that can be reached from `value` to `classes`, by that name.
  local function find_classes(value, classes, seen)
    if (type(value) ~= "table" and type(value) ~= "function") or seen[value] then
      return
    end
    seen[value] = true
    for key, inner in next, type(value) == "table" and value or upvalues_of(value) do
      if key == "__name" then
        classes[inner] = value
      end
      find_classes(inner, classes, seen)
    end
  end

  it("in each function of the module", function()
    local unwrapped = {}
    add_unwrapped(unwrapped, tanto, "tanto")
    for name, value in pairs(tanto) do
      add_unwrapped(unwrapped, value, "tanto." .. name)
    end
    assert.equal("", table.concat(unwrapped, " "))
  end)

  -- As for `help`, a class is public if its metatable has a name.
  it("in each method of each class that the sources name", function()
    local names, classes, seen, unwrapped = {}, {}, {}, {}
    for path, text in pairs(require("tanto.prompt").sources()) do
      for name in text:gmatch '__name = "(tanto%.[%w.]+)"' do
        local module = path:match("^lua/(.*)%.lua$"):gsub("/init$", ""):gsub("/", ".")
        names[#names + 1] = name
        find_classes(require(module), classes, seen)
      end
    end
    assert.is_true(#names >= 10)
    for _, name in ipairs(names) do
      local index = assert(classes[name], "the metatable of " .. name .. " was not found").__index
      -- If __index is a function, the methods are in a table that it uses.
      for _, methods in pairs(type(index) == "function" and upvalues_of(index) or { index }) do
        add_unwrapped(unwrapped, methods, name)
      end
    end
    assert.equal("", table.concat(unwrapped, " "))
  end)
end)
