-- Each folder uses only those that docs/architecture.md lists before it.
local support = require "spec.support"

local function lines_of(command)
  return support.output_of({ "sh", "-c", command }):gmatch "[^\n]+"
end

local function folder_of(path)
  return path:match "^(.*/)"
end

-- The public headers lie loose in the top folders, and come first in each.
local layers = {}
for folder in support.read("docs/architecture.md"):gmatch "\n| `([%a/0-9]+/)` |" do
  layers[#layers + 1] = folder
end

local function layer_of(path)
  local found
  for rank, folder in ipairs(layers) do
    found = path:sub(1, #folder) == folder and (not found or #folder > #layers[found]) and rank
      or found
  end
  return assert(found, path .. " lies in no folder of the architecture")
end

-- A use is { from = path, to = path, what = text }.
local function backward(uses)
  local found = {}
  for _, use in ipairs(uses) do
    if layer_of(use.to) > layer_of(use.from) then
      found[#found + 1] = ("%s uses %s of %s"):format(use.from, use.what, use.to)
    end
  end
  return found
end

local function circle(uses)
  local used = {}
  for _, use in ipairs(uses) do
    local from, to = folder_of(use.from), folder_of(use.to)
    used[from] = used[from] or {}
    used[from][to] = from ~= to or nil
  end
  local done = {}
  local function walk(folder, trail)
    if trail:find(" " .. folder .. " ", 1, true) then
      return trail .. folder
    end
    for other in pairs(not done[folder] and used[folder] or {}) do
      local found = walk(other, trail .. folder .. " ")
      if found then
        return found
      end
    end
    done[folder] = true
  end
  for folder in pairs(used) do
    local found = walk(folder, " ")
    if found then
      return found
    end
  end
end

local function c_uses()
  local uses, home, wanted = {}, {}, {}
  local public = { ["tanto_types.h"] = "sim/", ["tanto.h"] = "src/", ["tanto_lua.h"] = "bindings/" }
  for line in lines_of [[grep -r '^#include "' sim src bindings | grep -v groups.def]] do
    local from, to = line:match '^(.-):#include "(.*)"'
    uses[#uses + 1] = { from = from, to = (public[to] or "") .. to, what = "the header" }
  end
  local objects = ("find sim src bindings -name '*.c' | sed 's|^|%s/obj/|; s|c$|o|'"):format(
    support.build
  )
  for line in lines_of("nm -A -g -P $(" .. objects .. ")") do
    local file, symbol, kind = line:match "/obj/(.*)%.o: (%S+) (%a)"
    if kind == "U" then
      wanted[#wanted + 1] = { from = file .. ".c", what = symbol }
    else
      home[symbol] = file .. ".c"
    end
  end
  for _, use in ipairs(wanted) do
    use.to = home[use.what]
    uses[#uses + 1] = use.to and use or nil
  end
  return uses
end

local function lua_uses()
  local uses = {}
  for line in lines_of [[grep -rEo 'require[ (]*"tanto\.[a-z_.]+' lua/tanto/*/]] do
    local from, part = line:match '^(.-):.*"tanto%.([%a_]+)'
    local to = "lua/tanto/" .. part .. "/"
    local is_folder <close> = io.open(to)
    uses[#uses + 1] = is_folder and { from = from, to = to, what = "a module" } or nil
  end
  return uses
end

describe("the layout", function()
  it("has no include or call that goes to a later folder, or in a circle", function()
    local uses = c_uses()
    assert(#uses > 1000)
    assert.same({}, backward(uses))
    assert.is_nil(circle(uses))
  end)

  it("has no require that goes to a later folder", function()
    local uses = lua_uses()
    assert(#uses > 200)
    assert.same({}, backward(uses))
  end)

  it("would notice either", function()
    local up = { from = "sim/chip/chip.c", to = "sim/observers/check/checker.c", what = "a call" }
    assert.equal(1, #backward { up })
    local there = { from = "sim/api/metal/a.c", to = "sim/api/tanto/b.c" }
    assert.is_nil(circle { there })
    assert.is_string(circle { there, { from = there.to, to = there.from } })
  end)

  it("leaves at most 8 files loose in a top folder", function()
    for _, folder in ipairs { "sim", "src", "bindings", "spec" } do
      local count = lines_of("find " .. folder .. " -maxdepth 1 -type f | wc -l")()
      assert(tonumber(count) <= 8, folder)
    end
  end)
end)
