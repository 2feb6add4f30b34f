-- What the translator asks of a card's DST, and what it refuses because a card cannot do it.
local language = require "spec.support.language"
local translate = require "tanto.compiler.translate"

describe("the translator", function()
  local function translation(parameters, body, options)
    local source = ("void kernel(%s, uint32 n) {\n%s\n}"):format(parameters, body)
    return translate(language.request(source, { kind = "math" }), {}, options)
  end

  local messages = {}

  -- In a body, "@" marks where the caret must point. Its case has the type of the pipe `a`, and a
  -- part of the message.
  for body, case in pairs {
    ["math<int32> m; m.@add(a, b, 0, 0, 0);"] = { "int32", "add cannot mix int32 and bfloat16" },
    ["math<int32> m; m.copy(a, 0, 0); m.copy(b, 0, 1); m.@add_dst(0, 1);"] = {
      "int32",
      "one of these slots holds integers and the other floats",
    },
    ["math<float> m; m.fill(0, 1.f); m.@typecast(0, 4, 9);"] = { "float", "no conversion to int8" },
    ["math<bfloat16> m; m.@copy(a, 0, 0);"] = { "int32", "keeps int32 only in a 32-bit DST" },
    ["math<uint16> m; m.copy(a, 0, 0); m.@typecast(0, 1, 3);"] = {
      "uint16",
      "keeps int32 only in a 32-bit DST",
    },
    ["math<float> @m; m.fill(8, 1.f);"] = { "float", "DST has at most 8 slots" },
    ["math<int32> m; m.@add_bcast_rows(a, a, 0, 0, 0);"] = { "int32", "cannot broadcast a row" },
    ["math<int32> m; m.@matmul(a, a, 0, 0, 0, false);"] = { "int32", "matmul takes floats" },
    ["math<int32> m; m.copy(a, 0, 0); m.@exp(0);"] = { "int32", "this slot holds integers" },
    ["math<int32> m; m.@copy(a, 0, 0);"] = { "int8", "a sign and a magnitude" },
    ["math<float> m; m.@copy(a, 0, 0); m.pack(0, b);"] = { "float16", "both float16 and bfloat16" },
    ["@untilize_block(a, n, a);"] = { "uint32", "the number of tiles is a constant" },
    ["@tilize_block(a, 1, b);"] = { "int32", "cannot convert int32 to bfloat16" },
    ["math<float> m; m.@typecast(0, n, 1);"] = {
      "float",
      "the formats of a typecast must be constants",
    },
    ["math<float> m; m.fill(7, 1.f); m.@asin(7);"] = { "float", "needs 2 spare DST slots" },
    ["uint32 @table[512] = {}; a.set_frame(table[n]);"] = { "float", "'table' has 2048 bytes" },
  } do
    it("refuses " .. body, function()
      local parameters = ("pipe<%s> a, pipe<bfloat16> b"):format(case[1])
      local _, failure = translation(parameters, (body:gsub("@", "")))
      assert.matches(("k.cpp:2:%d: "):format((body:find "@")), failure.message, 1, true)
      assert.matches(case[2], failure.message, 1, true)
      messages[#messages + 1] = failure.message
    end)
  end

  it("has no refusal that the cases above do not meet", function()
    -- command_spec.lua meets that of entry.lua, which is about an option.
    language.assert_all_said(messages, "find lua/tanto/compiler/translate* ! -name entry.lua", 16)
  end)

  it("asks for full sync only if a section has too few spare slots", function()
    local body = "{ math<float> m; m.fill(n, 1.f); } math<float> m; m.fill(%s, 1.f); m.asin(0);"
    assert.is_false(translation("pipe<float> a", body:format(1)).full_sync)
    assert.is_true(translation("pipe<float> a", body:format(2)).full_sync)
    assert.is_true(translation("pipe<float> a", body:format "n").full_sync)
    local _, failure = translation("pipe<float> a", body:format "n", { full_sync = true })
    assert.matches("asin needs 2 spare DST slots", failure.message, 1, true)
  end)

  it("needs no spare slot to convert what no later call reads", function()
    local body = "math<uint8> m; m.copy(a, 0, n); m.add_dst(0, n); m.pack(n, a); m.pack(0, a); %s"
    assert.is_true(translation("pipe<uint8> a", body:format "").fp32_dst)
    local _, failure = translation("pipe<uint8> a", body:format "m.add_dst(1, n);")
    assert.matches("pack needs %d spare DST slot", failure.message)
  end)

  it("sends the float32 pipes that are only copied straight to DST", function()
    local result = translation(
      "pipe<float> a, pipe<float> b, pipe<float> c",
      "math<float> m; pipe<float> same = a; m.copy(same, 0, 0); m.copy(b, 0, 1); m.add(b, b, 0, 0, 2); m.pack(0, c);"
    )
    assert.same({ "a" }, result.unpack_to_dest)
    assert.matches("// Note: on a card, copy keeps 10 bits", result.text, 1, true)
  end)

  it("gives DST 32 bits where a card's 16 would hold float16, or could not hold uint8", function()
    local body = "math<%s> m; m.copy(a, 0, 0); m.pack(0, a);"
    assert.is_false(translation("pipe<float> a, pipe<bfloat16> b", body:format "bfloat16").fp32_dst)
    assert.is_true(translation("pipe<float> a", body:format "bfloat16").fp32_dst)
    assert.is_true(translation("pipe<uint8> a", body:format "uint8").fp32_dst)
  end)
end)
