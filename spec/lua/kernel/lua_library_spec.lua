-- A Lua kernel has our own pattern matcher and table functions, which must agree with Lua's.
local lua_kernel = require "spec.support.lua_kernel"
local support = require "spec.support"
local tanto = require "tanto"

-- stylua: ignore
local ITEMS = {
  "a", "b", ".", "%a", "%d", "%s", "%S", "%.", "[ab]", "[^a]", "[%d-]", "[]]", "[a-c]", "^", "$", "]",
  "()", "%b()", "%f[%w]", "%f[^a]", "\0", "*",
}
local REPEATS = { "", "", "", "*", "+", "-", "?" }
local LETTERS = { "a", "a", "b", "c", "1", " ", "(", ")", ".", "]", "^", "$", "\0", "*" }

local function pick(list)
  return list[math.random(#list)]
end

local function some(most, make)
  local parts = {}
  for i = 1, math.random(0, most) do
    parts[i] = make()
  end
  return table.concat(parts)
end

local function item()
  return pick(ITEMS) .. pick(REPEATS)
end

local function any_case()
  local pattern = some(2, item)
  if math.random(2) == 1 then
    pattern = ("%s(%s)%s%s"):format(pattern, some(2, item), some(1, item), pick { "", "%1", "(.)" })
  end
  local text = some(12, function()
    return pick(LETTERS)
  end)
  return { text, pattern, math.random(-3, 14), pick { "<%0>", "%1", "%%", "" }, math.random(0, 4) }
end

local function outcomes(text, pattern, start, template, most)
  local words = {}
  local function note(...)
    for i = 1, select("#", ...) do
      words[#words + 1] = tostring((select(i, ...)))
    end
    words[#words + 1] = "|"
  end
  note(text:find(pattern))
  note(text:find(pattern, start))
  note(text:find(pattern:sub(1, 2), start, true))
  note(text:match(pattern, start))
  for first, second in text:gmatch(pattern, start) do
    note(first, second)
  end
  note(text:gsub(pattern, template))
  note(text:gsub(pattern, { a = "A", b = false, [2] = 7 }, most))
  note(text:gsub(pattern, note))
  return table.concat(words, ",")
end

describe("a Lua kernel's patterns", function()
  it("give what Lua's own give, on seeded cases", function()
    math.randomseed(1)
    finally(math.randomseed)
    local cases = {}
    for i = 1, 3000 do
      cases[i] = any_case()
      cases[i].wanted = outcomes(table.unpack(cases[i]))
    end
    tanto.launch {
      reader = function()
        for _, case in ipairs(cases) do
          local found = outcomes(table.unpack(case))
          assert(found == case.wanted, ("%q on %q: %q"):format(case[2], case[1], found))
        end
      end,
    }
  end)

  it("take long texts", function()
    local function body()
      local count = 0
      for _ in ("12,"):rep(6000):gmatch "%d+" do
        count = count + 1
      end
      local long = ("ab "):rep(100000)
      return {
        #(" x"):rep(120):match "^%s*(.-)%s*$",
        count,
        #long:match "(.*)b",
        long:find("c", 1, true) or 0,
        long:rep(2):gsub(".", string.upper) == ("AB "):rep(200000) and 1 or 0,
      }
    end
    assert.same({ 239, 6000, 299998, 0, 1 }, lua_kernel.results(body))
  end)

  it("refuse what Lua's own refuse, in its words", function()
    for _, pattern in ipairs { "a%", "[a", "(a", "a)", "(a)%2", "a%f", "a%b(", ("()"):rep(33) } do
      local ok, complaint = pcall(string.match, "aa", pattern)
      assert.is_false(ok, pattern)
      support.fails("assertion", function()
        tanto.launch {
          reader = function()
            return ("aa"):match(pattern)
          end,
        }
      end, complaint)
    end
  end)
end)

describe("a Lua kernel", function()
  it("has the same random numbers in each run", function()
    local function body()
      return { math.random(1 << 30), math.random(1 << 30) }
    end
    assert.same(lua_kernel.results(body), lua_kernel.results(body))
  end)

  it("has table functions that agree with Lua's own", function()
    local function body()
      local out = {}
      for size = 0, 20 do
        local list = {}
        for i = 1, size do
          table.insert(list, i * 7 % #("x"):rep(i) + 1, i * 37 % 11)
          table.insert(list, i * 5 % 13)
        end
        local sum = (table.remove(list) or 0) + (table.remove(list, size // 2 + 1) or 0) * 3
        table.move(list, 1, size // 2, 2)
        table.move(list, 2, size // 2, 1)
        local before = table.concat(list, ",")
        table.sort(list, size % 2 == 0 and function(a, b)
          return a > b
        end or nil)
        for digits in (before .. ";" .. table.concat(list, "-", 1, #list)):gmatch "%d+" do
          sum = (sum * 31 + tonumber(digits)) % 1000003
        end
        out[size + 1] = sum
      end
      return out
    end
    assert.same(body(), lua_kernel.results(body))
  end)
end)
