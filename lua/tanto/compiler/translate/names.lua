-- Spells the kernel's names so that none is a macro on a card, or hides what the translation uses.
-- The kernel has a namespace of its own, so Metalium's other global names do no harm.
local helpers = require "tanto.compiler.translate.helpers"

-- Metalium and the C library have some 5,000 macros. All start with "_", with two capitals, or with
-- a capital and a digit or "_", apart from these and the profiler's.
local OTHER_MACROS = [[
  MakeString SrcLocNameToHash Stringize assert consume_discard dprint_cfg_reg dprint_cfg_reg_field
  errno fpclassify get_compile_time_arg_val getter_helper isfinite isgreater isgreaterequal isinf
  isless islessequal islessgreater isnan isnormal isunordered math_errhandling offsetof sfpi_inline
  signbit stderr stdin stdout tt_l1_ptr tt_reg_ptr v_and v_block v_else v_elseif v_endblock v_endif
  v_if va_arg va_copy va_end va_start
]]
local MACRO_PATTERNS = { "^%u[%u%d_]", "^Device%u", "^Tracy%u", "PerfCounters$" }

-- What the printer itself writes, what DPRINT and ASSERT become, and keywords that Tanto lacks.
local OWN_NAMES = [[
  get_arg_val get_semaphore compute_kernel_hw_startup tile_regs_acquire tile_regs_commit
  tile_regs_release tile_regs_wait DstSync Scale TensorAccessorArgs kernel_main std typeof
  int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t char8_t char16_t char32_t
  DebugPrinter assert_and_hang
]]

local always = {}
for name in (OTHER_MACROS .. OWN_NAMES):gmatch "%S+" do
  always[name] = true
end
for _, helper in ipairs(helpers) do
  always[helper.name] = true
end

---@param calls tanto.Node[] with their steps
---@return table<string, boolean> # the functions, templates and enums that those name
local function named_by(calls)
  local names = setmetatable({}, { __index = always })
  for _, call in ipairs(calls) do
    local texts = { table.unpack(call.metal.lines) }
    for _, need in ipairs(call.metal.needs) do
      texts[#texts + 1] = (need.init or "") .. " " .. (need.uninit or "")
    end
    for name in table.concat(texts, " "):gmatch "([%a_][%w_]*)[(<:]" do
      names[name] = true
    end
  end
  return names
end

---A name that could collide gets a "_" appended, and so does a name that already ends with "_". The
---translator's own variables, such as `slot_`, therefore never clash with the kernel's names.
---@param calls tanto.Node[]
---@return fun(name: string): string
local function speller(calls)
  local taken = named_by(calls)
  return function(name)
    local collides = taken[name] or name:find "_$"
    for _, pattern in ipairs(MACRO_PATTERNS) do
      collides = collides or name:find(pattern)
    end
    if name:find "^_" or name:find "^own_" then
      return "own_" .. name .. (name:find "_$" and "_" or "")
    end
    return collides and name .. "_" or name
  end
end

return speller
