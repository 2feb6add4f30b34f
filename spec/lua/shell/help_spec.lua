local complete = require "tanto.shell.complete"
local declarations = require "tanto.shell.declarations"
local help = require "tanto.shell.help"
local prompt = require "tanto.prompt"
local support = require "spec.support"
local tanto = require "tanto"

local function unwrapped(topic)
  return (help.text(topic):gsub("%s+", " "))
end

describe("help", function()
  -- Adds `name` to the list `lacking`, unless the topic's help has a sentence of its own.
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
        .. "init_value +integer\n  Result: tanto.Semaphore$",
      help.text(tanto.Semaphore)
    )
    assert.matches("tanto.launch(spec)\n", help.text(tanto.launch), 1, true)
    assert.matches("tanto.arange(...)\n", help.text(tanto.arange), 1, true)
  end)

  it("lists an object's methods, and knows the kernels' primitives", function()
    assert.matches("\n +worker_grid_size +Returns the width", help.text(tanto.default_device()))
    assert.matches("read_barrier.*kernels\n  %u", help.text "read_barrier")
  end)

  for topic, expected in pairs {
    sum = "Its options are cores, out, layout, memory, shard, dim, keepdim%.",
    ["tanto.launch"] = " pipes The pipes by name",
    k = " tile_index Returns the offset",
    ["k.count"] = "^k%.count: integer How many units",
    ["k.read_barrier"] = "in Tanto and Lua kernels",
    pipe = '^tanto%.PipeTable .* constant A value .*back .*wait_front.*help "pipes and frames"%.$',
    front = "pops it when the scope ends",
    frames = "2 by default",
    shard = " strategy ",
    ["cliff-cores"] = "^Splits and cliff cores ",
  } do
    it("knows " .. topic, function()
      assert.matches(expected, unwrapped(topic))
    end)
  end

  it("leaves out the fields that are not public", function()
    assert.matches("\n    results ", help.text "Seen")
    assert.no_matches("package", help.text "Seen")
    assert.no_matches("\n    taps ", help.text "Seen")
  end)

  it("gives the options of a user's op", function()
    local op = tanto.op(function(_, _, _) end, { name = "scale", options = { "eps" } })
    assert.matches("^scale\n  An op that takes 2 inputs.*shard, eps%.", help.text(op))
  end)

  it("explains each setting, and no other", function()
    local names = {}
    for _, setting in ipairs(prompt.settings) do
      names[setting.name] = declarations.classes["tanto.Settings"].members[setting.name]
      assert.matches("Settings%." .. setting.name .. ": %S+\n  %u", help.text(setting.name))
      assert.matches("\n    " .. setting.name .. " +%u", help.text(tanto.configure))
    end
    assert.same(names, declarations.classes["tanto.Settings"].members)
  end)

  it("explains each code of TANTO_STATUS_MAP, and no other", function()
    local map = support.read("sim/tanto_types.h"):match "define TANTO_STATUS_MAP(.-)\n\n"
    local explained, listing = {}, help.text "errors"
    for code in map:gmatch "X%([%u%d_]+, ([%w_]+)%)" do
      explained[code] = declarations.classes["tanto.ErrorCodes"].members[code]
      assert.matches("^The error code " .. code .. "\n  %u", help.text(code))
      assert.matches("\n    " .. code .. " +%u", listing)
    end
    assert.same(explained, declarations.classes["tanto.ErrorCodes"].members)
  end)

  it("prints each section of concepts.md whole, and finds it by each term in bold", function()
    local page, index = support.read "docs/concepts.md" .. "\n## ", help.text "concepts"
    local function letters(text)
      return (text:gsub("%W", ""))
    end
    local sections = 0
    for title, start in page:gmatch "\n## ([^\n]+)()" do
      local body, text = page:match("^(.-)\n## ", start), help.text(title)
      local words = body:gsub("%]%b()", ""):gsub("<!%-%- diagram %-%->\n```text", "")
      assert.matches(letters(title .. words), letters(text), 1, true)
      assert.matches("\n  " .. title .. "\n", index, 1, true)
      for line in text:gmatch "[^\n]+" do
        assert(#line <= 80 and not line:find "%*%*" and not line:find "^%s*|.*|.*`", line)
      end
      for term in body:gmatch "%*%*(.-)%*%*" do
        assert.matches(title:lower(), help.text(term):lower(), 1, true, term)
      end
      sections = sections + 1
    end
    assert(sections >= 10)
  end)

  it("says when it has nothing, and suggests a near name", function()
    assert.equal("there is no help on 'lanch'; did you mean 'launch'?", help.text "lanch")
    assert.matches("did you mean 'scaler'", help.text "skaler")
    assert.matches("did you mean 'deadlock'", help.text "deadlok")
    assert.matches("no help on this function", help.text(print))
    assert.matches("no help on this nil", help.text(nil))
  end)
end)
