-- Every message of the compiler. In a source, "@" marks where the caret must point.
local language = require "spec.support.language"
local support = require "spec.support"
local tanto = require "tanto"

local function body(statements)
  return "void kernel(pipe<float> p, uint32 n) { " .. statements .. " }"
end
local function file(declarations)
  return declarations .. "\nvoid kernel() {}"
end
local MATH = { kind = "math" }

local cases = {
  -- Tokens
  { file "@/* open", "this comment is never closed" },
  { body "n = @\u{201C}1;", "this character (byte 0xE2) is allowed only in a comment or a string" },
  { body 'print(@"text);', "this string or character has no closing quote" },
  { body "n = @09;", "'09' is not a number" },
  { body "n = @1.2.3;", "'1.2.3' is not a number" },
  { body "n = @1uu;", "'1uu' is not a number" },
  { body "n = @0x;", "'0x' is not a number" },
  { body "n = @18446744073709551616;", "'18446744073709551616' does not fit in 64 bits" },
  { body "n = @0x1ffffffffffffffff;", "does not fit in 64 bits" },
  { body 'print(@"a\\.b");', "the escape '\\.' is not supported" },
  { body 'print(@"a\\ b");', "the escape '\\ ' is not supported" },
  { body 'print(@"\\8");', "the escape '\\8' is not supported" },
  { body 'print(@"\\q");', "the escape '\\q' is not supported" },
  { body "n = @'ab';", "'ab' is not one byte" },

  -- Directives and macros
  { file "#@define", "'define' needs a macro's name" },
  { file "#@ifdef 1\n#endif", "'ifdef' needs a macro's name" },
  {
    file "#define F@(a, a) a",
    "a macro's parameters must be different names, with commas and a ')'",
  },
  { file "#define F(a) @## a", "'##' needs a token on each side" },
  { file "#define F(a) @#b", "'#' needs a macro's parameter after it" },
  { file "#define F(a) a ## +\n@F(x)", "pasting 'x' and '+' does not give one token" },
  { file "#define F(a) a\n@F(1, 2)", "the macro F takes 1 argument, not 2" },
  { "#define F(a) a\n@F(1", "this use of the macro F has no ')'" },
  { file "#@else", "#else has no #if" },
  { file "#@endif", "#endif has no #if" },
  { file "#if 1\n#else\n#@elif 1\n#endif", "#elif cannot follow #else" },
  { file "#@if 1", "this condition has no #endif" },
  { file "#@if (1\n#endif", "this condition lacks a ')'" },
  { file "#if @defined(A\n#endif", "this condition lacks a ')'" },
  { file "#@if 1 +\n#endif", "this condition ends too soon" },
  { file "#if @1.5\n#endif", "expected an integer in this condition, but found '1.5'" },
  { file "#if 1 @2\n#endif", "the condition should end before '2'" },
  { file "#if 1 @/ 0\n#endif", "this divides by zero" },
  { file "#@error T is 100% wrong", "#error T is 100% wrong" },
  { file "#@line 4", "#line is not supported" },
  { file "#@pragma pack(1)", "#pragma pack(1) is not supported" },
  { file "#@include", '#include needs "a file" or <a file>' },
  {
    file "#include @<vector>",
    "there is no file <vector> beside this one or in the include folders",
  },
  { file "", "'1x' is not a macro's name", { defines = { ["1x"] = "2" } } },

  -- Syntax
  { body "n = 1@\nn = 2;", "expected ';' here" },
  { body "n = @;", "expected an expression, but found ';'" },
  { "void kernel() {@", "expected '}', but found the end of the file" },
  { body "uint32 @for;", "expected a name, but found 'for'" },
  { body "@uint33 x;", "there is no type 'uint33'" },
  { "void kernel(pipe<@T> p) {}", "there is no type 'T'" },
  { "void kernel(@pipe p) {}", "pipe needs an element type, as in pipe<float>" },
  { body "@long char c;", "these keywords do not form an integer type" },
  { body "n = (@struct { int a; })n;", "a type cannot be defined here" },
  { file "@template <class A> void f();", "'template' is not supported in Tanto kernels" },
  { file "@namespace a {}", "'namespace' is not supported in Tanto kernels" },
  { file "using @namespace std;", "'namespace' is not supported in Tanto kernels" },
  { file "@class A {};", "'class' is not supported in Tanto kernels" },
  { body "@goto end;", "'goto' is not supported in Tanto kernels" },
  { body "@volatile int x;", "'volatile' is not supported in Tanto kernels" },
  { body "int @*x;", "pointers are not supported in Tanto kernels" },
  { body "print(@&n);", "pointers are not supported" },
  { body "p@->pop_front();", "pointers are not supported" },
  { body "n = tt@::a;", "namespaces are not supported" },
  { body "auto f = @[] {};", "lambdas are not supported" },
  { body "@end: n = 1;", "labels are not supported" },
  { body "int @&&r = 1;", "rvalue references are not supported" },
  { body "int &r@[2];", "arrays of references are not supported" },
  { body "auto @[a, b] = n;", "structured bindings are not supported" },
  { body "for (int x @: n) {}", "range-based for loops are not supported" },
  { body "if (@int x = n) {}", "declarations in conditions are not supported" },
  { body "int f@();", "functions inside functions are not supported" },
  { file "void f(@...);", "variadic functions are not supported" },
  { file "auto f() @-> int;", "trailing return types are not supported" },
  { file "struct A @: B {};", "base classes are not supported" },
  { file "struct A { @A() {} };", "constructors and destructors are not supported" },
  { file "struct A { int f@(); };", "member functions are not supported" },
  { file "struct A { int a @: 3; };", "bit-fields are not supported" },
  { file "[[@noreturn]] void f();", "the attribute 'noreturn' is not supported" },
  { file "using @std::min;", "'using' can only name a type" },
  { body "@param<int> a;", "a param must be declared outside any function" },

  -- Names and types
  { body "int count; n = @cuont;", "there is no variable 'cuont': did you mean 'count'?" },
  { body "int @n;", "'n' is already declared, at k.cpp:1" },
  { body "n = @kernel;", "'kernel' is a function, not a value" },
  { body "enum E { one }; n = E::@two;", "there is no enumerator 'two'" },
  { body "struct S {}; n = @S::a;", "S is not an enum" },
  { file "struct S { @S inner; };", "the type 'S' is not defined yet" },
  {
    "void kernel(global<float, @3> g) {}",
    "3 is not a distribution: those are linear, block and cyclic",
  },
  {
    "void kernel(global<float, cyclic> g, local<float> l) { l.read(0, @g, 0, 8); }",
    "global<float32, cyclic> is transferred only by pages: pass read a page number before the offset",
  },
  { "void kernel(global<float, block> g) { global<float> h = @g; }", "global<float32, block>" },
  { "void kernel(pipe<@int16> p) {}", "int16 is not a data format: those are uint8, uint16" },
  { file "void f(@auto a) {}", "'auto' needs a value to take its type from" },
  { body "auto @a[2] = {1, 2};", "an array's type cannot be 'auto'" },
  { body "int a[2]; auto @b = a;", "'auto' cannot copy an array" },
  { body "auto a = @{1, 2};", "a list in braces has no type here" },
  { body "void @v;", "a variable cannot be of type void" },
  { body "math<float> @m[2];", "an array's element cannot be of type math<float32>" },
  { body "int a[@0];", "an array's length must be positive, not 0" },
  { body "int a[@2.0];", "an array's length must be an integer, not double" },
  { file "struct S { int a, @a; };", "there is already a member 'a'" },
  { file "struct S { static int @a; };", "a member cannot be static, a type or a reference" },
  { file "enum E : uint8 { a = 255, @b };", "'b' is 256, which uint8 cannot hold" },
  { file "enum E : @float {};", "an enum cannot be based on float" },
  { file "typedef int &@r;", "a typedef cannot be a reference or have an initializer" },
  { body "const int @a;", "'a' needs a value" },
  { body "static uint32 &@r = n;", "a reference cannot be static or constexpr" },
  { body "int a[2] = @n;", "an array's value must be a list in braces" },
  { body "int a[] = @{};", "this list cannot initialize a value of type int32[]" },
  { body "int a[1] = {1, @2};", "there are too many values for int32[1]" },
  { body "struct S { int a; } s = {.@b = 1};", "S has no member 'b'" },
  { body "struct S { int a, b; } s = {.b = 1, .@a = 2};", "members must be given in the order" },
  { body "int &r = @n;", "a reference to int32 cannot refer to uint32" },

  -- Expressions
  { body "n = @p;", "pipe<float32> cannot be used as uint32" },
  { body "enum class E { a }; n = E::@a;", "E cannot be used as uint32 without a cast" },
  { body "n = p @+ 1;", "'+' needs numbers, not pipe<float32> and int32" },
  { body "n = 1.f @% 2;", "'%' needs integers, not float and int32" },
  { body "n = @~1.f;", "'~' needs an integer, not float" },
  { body "n = p@[0];", "pipe<float32> is not an array: an object's elements are reached through" },
  { body "p.@pop_front;", "pipe<float32> has no member 'pop_front': a method needs its ()" },
  {
    body "@std::bit_cast<uint8>(n);",
    "std::bit_cast needs two numbers of one size, not uint8 and uint32",
  },
  { body "n = @sizeof(p);", "pipe<float32> has no size" },
  { body "int a[1], b[1]; (n @? a : b)[0];", "'?:' cannot choose between arrays" },
  { body "const uint32 c = n; @c++;", "this is constant, and cannot be changed" },
  { body "n @+ 1 = 2;", "this is not a variable, an element or a member, and cannot be changed" },
  { body "int a[1], b[1]; a @= b;", "int32[1] cannot be assigned to" },

  -- Constants
  { body "int a[@n];", "a constant is needed, but 'n' is known only at run time" },
  { file "constexpr int a = 1 @/ 0;", "a constant is needed, but this divides by zero" },
  { file "constexpr int a[1] = {1}, b = a@[1];", "but index 1 is outside an array of 1" },
  { file "int f() { return 1; } int a = @f();", "but f is not a constexpr function defined above" },
  { file "constexpr int f() {} int a = @f();", "but f ends without returning a value" },
  {
    file "constexpr int f() { @print(); return 1; } int a = f();",
    "but this happens only at run time",
  },
  { file "constexpr int f() { @assert(0); return 1; } int a = f();", "but this assertion fails" },
  { file "float a = @std::bit_cast<float>(-1);", "but this NaN's bits would be lost" },
  { file "static_assert@(1 + 1 == 3);", "the static assertion fails: 1 + 1 == 3" },
  { file 'static_assert@(false, "too " "wide");', "the static assertion fails: too wide" },

  -- Statements and functions
  { body "@break;", "'break' is not inside a loop" },
  { body "switch (n) { default: @continue; }", "'continue' is not inside a loop" },
  { body "switch (n) { case 1: @case 1:; }", "this switch already has the case 1" },
  { body "switch (n) { case 1: int a = 1; @default:; }", "this case skips the declaration of 'a'" },
  { body "switch (n) { { @case 1:; } }", "'case' must be directly inside the braces of a switch" },
  { file "int f() { @return; }", "f must return a value of type int32" },
  { file "int &@f();", "a function cannot return a reference or an array" },
  {
    file "void f(int); void @f(float);",
    "'f' has another signature above: overloading is not supported",
  },
  { file "void f() {} void @f() {}", "'f' is already defined" },
  { file "auto f() { return @f(); }", "f is called before a return statement has given" },
  { "void f(); void kernel() { @f(); }", "f is declared, but never defined" },
  { "void kernel() { @kernel(); }", "'kernel' is the entry point, and cannot be called" },
  { "void f(int a); void kernel() { @f(); }", "f takes 1 argument, not 0" },
  { body "@n();", "'n' is a variable, not a function" },
  { body "@read_barier();", "there is no function 'read_barier': did you mean 'read_barrier'?" },
  { body "n = @min(n, n);", "there is no function 'min': write std::min" },
  { body "n = @std::min(n, 1);", "std::min needs two numbers of one type, not uint32 and int32" },
  { body 'print(@"n = %d", n);', "print takes no format: it joins its arguments with spaces" },
  { body "print(@p);", "pipe<float32> cannot be printed: its method print(index) shows a tile" },

  -- Objects
  { body "p.@pushback();", "pipe<float32> has no method 'pushback': did you mean 'push_back'?" },
  { body "p.@set_frame();", "set_frame takes (tiles), not 0 arguments" },
  { body "p.set_frame(@1.5);", "'tiles' must be of type uint32, not double" },
  { body "p.read(0, @n, 0, 1);", "'src' must be of type global or local or pipe, not uint32" },
  {
    body "global<uint32> g; p.read(0, @g, 0, 1);",
    "a transfer cannot mix pipe<float32> and global<uint32>",
  },
  { body "pipe<bfloat8_b> b; @b.get(0);", "the elements of bfloat8_b share exponents" },
  { body "math<float> @m;", "a reader kernel cannot use math<float32>" },
  { "void kernel(semaphore @s) {}", "a math kernel cannot use semaphore", MATH },
  { body "@read_barrier();", "a math kernel cannot call read_barrier", MATH },
  {
    body "math<float> m; m.mul_scalar(0, @2);",
    "an integer for 'param' is taken as the bits of a float: to pass the number, write 2.0f",
    MATH,
  },
  {
    "void f() { math<float> @b; }\n" .. body "math<float> a; f();",
    "'b' needs DST, which the math object 'a' (k.cpp:2) holds until its scope ends",
    MATH,
  },
  {
    body "math<float> m; @tilize_block(p, 1, p);",
    "tilize_block needs DST, which the math object 'm'",
    MATH,
  },
  {
    body "{ math<float> a; } math<bfloat16> @b;",
    "math<bfloat16> and math<float32> cannot be in one kernel, since one needs a 16-bit DST",
    MATH,
  },

  -- The entry point and its params
  { "@int x;", "a kernel needs a function 'void kernel(...)'" },
  { "@", "a kernel needs a function 'void kernel(...)'" },
  { "void kernel(double @d) {}", "a kernel's argument cannot be of type double" },
  {
    "void kernel(int &@a) {}",
    "a kernel's argument needs a name, and cannot be a reference or have a default",
  },
  { file "param<@double> a;", "a param cannot be of type double" },
  { file "param<int> @a;", "no compile argument is given for 'a'" },
  { file "param<uint8> @a;", "'a' is uint8, which cannot hold 256", { params = { 256 } } },
  {
    "void @kernel() {}",
    "the kernel is given 1 compile argument in order, but has params for 0",
    { params = { 1 } },
  },
  {
    "param<int> rows; void @kernel() {}",
    "there is no param 'row': did you mean 'rows'?",
    { params = { 1, row = 2 } },
  },
}

describe("a compile error", function()
  local messages = {}

  for _, case in ipairs(cases) do
    local marked, text, options = table.unpack(case)
    it("says: " .. text, function()
      local message = language.refusal(marked:gsub("@", ""), options)
      messages[#messages + 1] = message
      assert.matches(text, message, 1, true)
      local before = marked:match "^(.-)@"
      if before then
        local line, column = select(2, before:gsub("\n", "")) + 1, #before:match "[^\n]*$" + 1
        assert.equal(("k.cpp:%d:%d:"):format(line, column), message:match "^%S+")
      end
    end)
  end

  it("of every kind is met by a case above", function()
    language.assert_all_said(messages, "find lua/tanto/compiler ! -path '*/translate*'", 100)
  end)

  it("shows the line with a caret, under tabs and wide characters too", function()
    assert.equal(
      "k.cpp:2:10: there is no variable 'x'\n  \t/* é */ x;\n  \t        ^",
      language.refusal "void kernel() {\r\n\t/* é */ x;\r\n}"
    )
  end)

  it("names UTF-16 as the cause, in a kernel of any format", function()
    local folder <close> = support.folder()
    for _, format in ipairs { "tanto", "metal", "lua" } do
      for _, text in ipairs { "\xFF\xFEv\0", "\xFE\xFF\0v" } do
        local path = folder:write("wide", text)
        local failure = support.fails("compile", function()
          tanto.launch { grid = "0,0", reader = { path, format = format } }
        end, "the file is UTF-16: save it as UTF-8")
        assert.same({ path, 1 }, { failure.file, failure.line })
      end
    end
  end)

  it("reaches the host with its file and line", function()
    local failure = support.fails("compile", function()
      support.rig().kernel("reader", "#define BAD(x) x + y\nvoid kernel() {\n  BAD(1);\n}")
    end, "there is no variable 'y'")
    assert.same({ "reader.cpp", 3 }, { failure.file, failure.line })
  end)
end)
