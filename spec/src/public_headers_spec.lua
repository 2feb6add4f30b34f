-- The manual gives every function of the public headers, with the header's own signature.
local support = require "spec.support"

local function one_line(text)
  return (text:gsub("%s+", " "))
end

local manual = one_line(support.read "docs/c-api.md" .. support.read "docs/embedding.md")

local function exported_signatures()
  local preprocess = "cc -E -P -Isim -Isrc $(pkg-config --cflags lua5.4) bindings/tanto_lua.h"
  local headers = support.output_of { "sh", "-c", preprocess }
  local signatures = {}
  for signature in one_line(headers):gmatch 'visibility%("default"%)%)%) (.-);' do
    signatures[#signatures + 1] = signature:gsub("_Bool", "bool")
  end
  return signatures
end

-- The functions that every class has stand in the manual once, as those of CLASS.
local function for_any_class(signature)
  local class = signature:match "tanto_(%l+) %*"
  local is_described = class and manual:find("| `" .. class .. "` |", 1, true)
  return is_described and signature:gsub("_" .. class, "_CLASS") or signature
end

describe("the manual of the public headers", function()
  local signatures = exported_signatures()

  it("has the signature of every function", function()
    local missing = {}
    for _, signature in ipairs(signatures) do
      local is_given = manual:find("`" .. signature .. "`", 1, true)
        or manual:find("`" .. for_any_class(signature) .. "`", 1, true)
      missing[#missing + 1] = not is_given and signature or nil
    end
    assert(#signatures > 150)
    assert.same({}, missing)
  end)

  it("has no signature that the headers lack", function()
    local known, unknown, count = {}, {}, 0
    for _, signature in ipairs(signatures) do
      known[signature], known[for_any_class(signature)] = true, true
    end
    for signature in manual:gmatch "`(%l[%w_ ]* %**tanto_[%w_]+%b())`" do
      unknown[#unknown + 1] = not known[signature] and signature or nil
      count = count + 1
    end
    assert(count > 100)
    assert.same({}, unknown)
  end)
end)
