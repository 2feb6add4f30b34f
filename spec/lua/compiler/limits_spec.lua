-- No source can take the compiler unbounded time or memory.
local language = require "spec.support.language"
local limits = require "tanto.compiler.limits"

local function body(statements)
  return "void kernel(uint32 n) {" .. statements .. "}"
end

-- Repeats `format`, with "@" counting from 1 and "$" from 0.
local function numbered(count, format)
  local parts = {}
  for i = 1, count do
    parts[i] = format:gsub("@", i):gsub("%$", i - 1)
  end
  return table.concat(parts)
end

describe("the compiler's limits", function()
  local doubling = "#define M0 1+\n" .. numbered(40, "#define M@ M$ M$\n")
  local cases = {
    { "nesting", "parentheses", body("n = " .. ("("):rep(5000) .. "1;") },
    { "nesting", "blocks", body(("{"):rep(5000)) },
    { "nesting", "signs", body("n = " .. ("- "):rep(5000) .. "1;") },
    { "nesting", "braces", body("int a = " .. ("{"):rep(5000)) },
    { "nesting", "element types", body(("pipe<"):rep(5000)) },
    { "nesting", "a condition", "#if " .. ("("):rep(5000) },
    { "nesting", "structs in structs", "struct S0 {};" .. numbered(300, "struct S@ { S$ s; };") },
    { "chain", "a sum", body("n = n" .. ("+n"):rep(5000) .. ";") },
    { "chain", "assignments", body(("n="):rep(5000) .. "1;") },
    { "chain", "else-ifs", body(("if (n) n++; else "):rep(5000) .. ";") },
    { "macro_depth", "a chain of macros", numbered(300, "#define M$ M@\n") .. "M0" },
    { "macro_depth", "macro calls", "#define F(x) x\n" .. ("F("):rep(250) .. (")"):rep(250) },
    { "tokens", "macros that double", doubling .. "M40" },
    {
      "token_bytes",
      "pastes that double",
      "#define P(x) x##x\n#define Q(x) P(x)\n" .. ("Q("):rep(40) .. "a" .. (")"):rep(40),
    },
    { "include_depth", "a file that includes itself", '#include "k.cpp"' },
    { "includes", "many includes", ('#include "empty.h"\n'):rep(5000) },
    { "source_bytes", "large includes", ('#include "large.h"\n'):rep(9) },
    {
      "constant_steps",
      "an endless constexpr loop",
      "constexpr int f() { for (;;); } int a = f();",
    },
    {
      "constant_depth",
      "endless constexpr recursion",
      "constexpr int f() { return f(); } int a = f();",
    },
    { "object_bytes", "an array", "int a[1ull << 62];" },
    { "data_bytes", "static arrays", "int a[60000], b[60000];" .. body "a[n] = b[n];" },
    { "stack_bytes", "an array on the stack", body "int a[20000];" },
    {
      "argument_words",
      "arguments",
      "void kernel(" .. numbered(171, "uint64 a@, ") .. "int z) {}",
    },
    {
      "instructions",
      "copies of a long default",
      "void f(int a = 0" .. ("+std::min(1,int(1.f/0<1/0))"):rep(200) .. ") {}" .. body(
        ("f();"):rep(500)
      ),
    },
  }
  local files = { ["empty.h"] = "", ["large.h"] = (" "):rep(1 << 20) }
  for _, case in ipairs(cases) do
    local limit = limits.all[case[1]]
    it("stop " .. case[2], function()
      local message = language.refusal(case[3], { files = files })
      assert.matches(limit.rule:format(limit.most), message, 1, true)
    end)
  end

  it("admit code just inside them", function()
    local sum = "zero" .. ("+1"):rep(1990)
    local nested = ("("):rep(190) .. "7" .. (")"):rep(190)
    local branches = numbered(1900, "if (zero + 1900 == @) put(out, @); else ")
    assert.same(
      { 1990, 7, 1900 },
      language.results(("put(out, %s); put(out, %s); %s;"):format(sum, nested, branches))
    )
  end)

  it("leave a constexpr call that is too deep to fold to run time", function()
    local deep = "constexpr int depth(int n) { return n ? depth(n - 1) + 1 : 0; }"
    assert.same({ 1000 }, language.results("put(out, depth(1000));", deep))
  end)
end)

-- Work is counted in Lua instructions, which unlike time are the same on every machine.
describe("the compiler's work grows linearly with", function()
  local shapes = {
    statements = function(count)
      return body(numbered(count, "uint32 v@ = n * @; if (v@ > 9) n += v@;\n"))
    end,
    ["live variables"] = function(count)
      return body(
        numbered(count, "uint32 v@ = n + @;") .. "while (n) {" .. numbered(count, "n ^= v@;") .. "}"
      )
    end,
    functions = function(count)
      return "int f0(int a) { return a; }"
        .. numbered(count, "int f@(int a) { return f$(a); }\n")
        .. body("f" .. count .. "(n);")
    end,
    ["macros and constants"] = function(count)
      return "const int c0 = 1;"
        .. numbered(count, "\n#define M@(x) x + c$\nconst int c@ = M@(1);")
        .. body ""
    end,
    ["cases and tables"] = function(count)
      local table = "const int t[] = {" .. numbered(count, "@,") .. "};"
      return table
        .. body("switch (n) {" .. numbered(count, "case @: n = t[n] + t[$]; break;") .. "}")
    end,
  }
  local function work(source)
    local thousands = 0
    debug.sethook(function()
      thousands = thousands + 1
    end, "", 1000)
    language.compile(source)
    debug.sethook()
    return thousands
  end
  for name, shape in pairs(shapes) do
    it(name, function()
      local ratio = work(shape(800)) / work(shape(100))
      assert(ratio > 6 and ratio < 9, "8 times the source took this many times the work: " .. ratio)
    end)
  end
end)
