local complete = require "tanto.shell.complete"
local declarations = require "tanto.shell.declarations"
local help = require "tanto.shell.help"
local tanto = require "tanto"

describe("help", function()
  local function check(lacking, name, topic)
    local text = help.text(topic)
    local prose = text:gsub("\n    .*", ""):match "\n  .*" or ""
    if not (prose .. "\n"):find "%.%s" then
      lacking[#lacking + 1] = name
    end
  end

  it("has a sentence for each name in tanto and its tables, by value and by name", function()
    local lacking = {}
    local function walk(path, names)
      for name, value in pairs(names) do
        if type(value) == "table" then
          walk(path .. "." .. name, value)
        else
          check(lacking, path .. "." .. name, path .. "." .. name)
          check(lacking, path .. "." .. name, type(value) == "function" and value or name)
        end
      end
    end
    walk("tanto", tanto)
    assert.same({}, lacking)
  end)

  it("has a sentence for each method of each object", function()
    local device = tanto.default_device()
    local y = tanto.ops.tilize_untilize(tanto.ones { 32, 32 })
    local built = tanto.build { reader = { source = "void kernel() {}" } }
    local objects = { y, y:report(), tanto.cores "2x2", tanto.split_blocks("2x2", 4), built }
    local classes = {}
    for _, object in ipairs(objects) do
      classes[getmetatable(object).__name] = complete.members(object)
    end
    for name, metatable in pairs(debug.getregistry()) do
      if type(name) == "string" and name:find "^tanto%." and rawget(metatable, "__metatable") then
        classes[name] = type(metatable.__index) == "table" and metatable.__index or nil
      end
    end
    for _, hidden in ipairs { "tanto.Counts", "tanto.Debugger", "tanto.Recorder", "tanto.Remains" } do
      classes[hidden] = nil
    end
    assert.truthy(classes[getmetatable(device).__name].close)

    local lacking = {}
    for class, members in pairs(classes) do
      for name, member in pairs(members) do
        if type(member) == "function" and not name:find "^_" then
          check(lacking, class .. ":" .. name, class .. ":" .. name)
          check(lacking, class .. ":" .. name, member)
        end
      end
    end
    for class, declaration in pairs(declarations.classes) do
      for name, member in pairs(declaration.is_public and declaration.members or {}) do
        if member.parameters and member.text == "" then
          lacking[#lacking + 1] = class .. ":" .. name
        end
      end
    end
    assert.same({}, lacking)
  end)

  it("gives a function's parameters and result", function()
    assert.matches(
      "^tanto.Semaphore%(program, grid, init_value%)\n  Makes a semaphore .*"
        .. "init_value +integer\n  Returns tanto.Semaphore$",
      help.text(tanto.Semaphore)
    )
    assert.matches("tanto.launch(spec)\n", help.text(tanto.launch), 1, true)
    assert.matches("tanto.arange(...)\n", help.text(tanto.arange), 1, true)
  end)

  it("lists an object's methods, and knows the kernels' primitives and the settings", function()
    assert.matches("\n +worker_grid_size +The width", help.text(tanto.default_device()))
    assert.matches("read_barrier.*kernels\n  %u", help.text "read_barrier")
    assert.matches("arch +wormhole or blackhole", help.text(tanto.configure))
  end)

  it("says when it has nothing, and suggests a near name", function()
    assert.equal("there is no help on 'lanch'; did you mean 'launch'?", help.text "lanch")
    assert.matches("no help on this function", help.text(print))
    assert.matches("no help on this nil", help.text(nil))
  end)
end)
