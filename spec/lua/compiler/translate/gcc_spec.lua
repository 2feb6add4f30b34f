-- Metalium builds kernels with GCC and flags of its own, so a translation must be right under those.
local language = require "spec.support.language"
local programs = require "spec.support.programs"
local support = require "spec.support"

-- Stands for Metalium's header, with some of its macros.
local DATAFLOW_API = [[
  #pragma once
  #include <cstdint>
  #define _NOC_PARAMETERS_H_
  #define L1_ALIGNMENT 16
  #define NOC_INDEX 0
  #define NOC_MODE 0
  #define tt_l1_ptr
  extern uint32_t arguments[];
  template <typename T> T get_arg_val(int i) { return __builtin_bit_cast(T, arguments[i]); }
  template <bool> struct InterleavedAddrGen { uint32_t base, size; uint64_t get_noc_addr(uint32_t); };
  void noc_async_write(uint32_t, uint64_t, uint32_t), noc_async_write_barrier(), noc_async_full_barrier();
]]

-- The flags of tt_metal/jit_build/build.cpp, or stricter ones.
-- A pointer has 32 bits on a card, but not here.
local METALIUM_FLAGS = "-std=c++17 -O2 -ffast-math -fno-exceptions -Wall -Werror "
  .. "-Wno-unknown-pragmas -Wno-int-to-pointer-cast"

describe("a translation, under Metalium's compiler flags,", function()
  local function text_of(source)
    return language.translate(source, { kind = "writer" }).text
  end

  local function compile(folder, text, flags)
    folder:write("api/dataflow/dataflow_api.h", DATAFLOW_API)
    folder:write("k.cpp", text)
    local command = 'cd "$0" && "${CXX:-g++}" %s -I. k.cpp %s'
    return support.run { "sh", "-c", command:format(METALIUM_FLAGS, flags), folder.path }
  end

  it("draws no warning", function()
    local folder <close>, parts, start = support.folder(), {}, nil
    for i, program in ipairs(programs) do
      if not program.is_large and (not program.seed or program.seed % 4 == 3) then
        local entry =
          "void kernel(local<uint32> words, uint32 zero) { Output out = {words, 0}; test(out, zero); }"
        local text = text_of(language.preamble .. program.source .. entry)
        start = start
          or '#include "api/dataflow/dataflow_api.h"\n#include <algorithm>\n'
            .. text:match "^(.-)namespace translated"
        parts[#parts + 1] = ("namespace p%d { %s }"):format(
          i,
          text:match "namespace translated {.*"
        )
      end
    end
    local text = start .. table.concat(parts, "\n")
    assert.same({ "", 0 }, { compile(folder, text, "-S") })
    -- The programs would draw warnings, were it not for the pragmas.
    assert.matches(
      "sign-compare",
      (compile(folder, text:gsub("#pragma [^\n]*", ""), "-fsyntax-only")),
      1,
      true
    )
  end)

  it("converts to and from 16-bit floats as the host's compiler does", function()
    local folder <close> = support.folder()
    local text = text_of "float seen; void kernel(float x) { seen = float16(x) + bfloat16(x); }"
      .. [[
      uint32_t arguments[1];
      void noc_async_full_barrier() {}
      constexpr translated::bfloat16 coarse = translated::float16(1.75f + 0x1p-9f);
      static_assert(coarse.bits == 0x3FE0);
      #ifdef __aarch64__
      #define _Float16 __fp16
      #endif
      int main() {
        for (uint64_t i = 0; i < 1ull << 32; i += i % 3 ? 4095 : 4097) {
          uint32_t bits = i % 5 ? i : i & ~0xFFFu, bias = 0x7FFF + (bits >> 16 & 1);
          float x = __builtin_bit_cast(float, bits);
          if (x != x) continue;
          translated::float16 ours = x;
          _Float16 theirs = x;
          if (ours.bits != __builtin_bit_cast(uint16_t, theirs) || float(ours) != float(theirs)) return 1;
          if (translated::bfloat16(x).bits != (bits + bias) >> 16) return 2;
        }
      }
    ]]
    assert.same({ "", 0 }, { compile(folder, text, "-fno-fast-math -o k && ./k") })
  end)

  it("still sees a NaN in a reader or a writer", function()
    local folder <close> = support.folder()
    local text = text_of "float seen; void kernel(float x) { seen = x != x; }"
      .. [[
      uint32_t arguments[] = {0x7FC00000};
      void noc_async_full_barrier() {}
      int main() { kernel_main(); return translated::seen != 1; }
    ]]
    assert.same({ "", 0 }, { compile(folder, text, "-o k && ./k") })
  end)
end)
