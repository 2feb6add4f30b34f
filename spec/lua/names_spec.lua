-- A name that the manual lacks is not public, so nobody could rely on it.
local support = require "spec.support"
local tanto = require "tanto"

-- What the manual calls an object of each host class, where that is not the class's own name.
local RECEIVERS = { Local = "array" }
local HOST_CLASSES = "Device Program Grid Global Local Pipe Semaphore Kernel Queue Request"

-- Without the examples, since using a name does not explain it.
local function prose_of(...)
  local texts = {}
  for i, page in ipairs { ... } do
    texts[i] = support.read("docs/" .. page .. ".md"):gsub("\n```.-\n```", "")
  end
  return table.concat(texts)
end

local function assert_described(text, members, spelling)
  local lacking, count = {}, 0
  for name, member in pairs(members) do
    local form = not name:find "^_" and spelling(name, member)
    count = count + (form and 1 or 0)
    lacking[#lacking + 1] = form and not text:find("`" .. form, 1, true) and form or nil
  end
  assert.is_true(count > 0)
  assert.same({}, lacking)
end

local function method_of(receiver)
  return function(name)
    return receiver .. ":" .. name .. "("
  end
end

describe("the manual", function()
  it("has each name in tanto", function()
    assert_described(prose_of("lua-api", "tensors"), tanto, function(name, member)
      return "tanto." .. name .. (type(member) == "function" and "(" or "")
    end)
    assert_described(prose_of "lua-api", tanto.Platform, function(name)
      return "tanto.Platform." .. name .. "("
    end)
  end)

  it("has each op, with its own options", function()
    local op, text = require "tanto.dsl.op", prose_of "ops"
    for name, value in pairs(tanto.ops) do
      local signature = assert(text:match("`" .. name .. "(%b())`"), name)
      local options = op.describe(value).options
      for i = #op.COMMON_OPTIONS + 1, #options do
        assert(signature:find("[{,] " .. options[i] .. "[ ,]"), name .. " lacks " .. options[i])
      end
    end
  end)

  it("has each method of a tensor", function()
    assert_described(prose_of "tensors", getmetatable(tanto.ones {}), function(name, method)
      return method ~= tanto.ops[name] and name ~= "concat" and method_of "x"(name)
    end)
  end)

  it("has each method of a set of cores, and of a built program", function()
    local built = tanto.build { reader = function() end }
    assert_described(prose_of "lua-api", getmetatable(tanto.cores "1x1"), method_of "cores")
    assert_described(prose_of "lua-api", getmetatable(built), method_of "built")
  end)

  it("has each method of each host object", function()
    local text = prose_of "lua-api"
    for class in HOST_CLASSES:gmatch "%a+" do
      assert_described(text, debug.getregistry()["tanto." .. class].__index, function(name)
        local is_shared = name == "release" or name == "is_null"
        return method_of(is_shared and "handle" or RECEIVERS[class] or class:lower())(name)
      end)
    end
  end)
end)
