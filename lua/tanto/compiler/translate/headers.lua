-- What a translation starts with: the headers that its names call for, and its pragmas.
local ops = require("tanto.tables").sfpu_ops

-- By header, the names that need it. The headers of the SFPU's ops come from `sfpu_ops`.
local NAMES = {
  ["<algorithm>"] = "min max",
  ["<cstring>"] = "memmove",
  ["<type_traits>"] = "conditional_t",
  ["<utility>"] = "swap",
  ['"api/debug/assert.h"'] = "ASSERT",
  ['"api/debug/dprint.h"'] = "DPRINT",
  ['"api/debug/dprint_tensix.h"'] = "dprint_tensix_dest_reg",
  ["add_int_sfpu.h"] = "add_int_tile",
  ["bcast.h"] = "add_tiles_bcast sub_tiles_bcast mul_tiles_bcast",
  ["binary_bitwise_sfpu.h"] = "bitwise_and_binary_tile",
  ["binary_max_min.h"] = "binary_max_int32_tile binary_min_int32_tile",
  ["copy_dest_values.h"] = "copy_dest_values",
  ["eltwise_binary.h"] = "add_tiles sub_tiles mul_tiles",
  ["eltwise_unary/binop_with_scalar.h"] = "add_unary_tile_int32",
  ["eltwise_unary/comp.h"] = "unary_ge_tile unary_gt_tile",
  ["eltwise_unary/left_shift.h"] = "left_shift_tile",
  ["eltwise_unary/rsub.h"] = "rsub_unary_int32_tile",
  ["matmul.h"] = "matmul_tiles",
  ["mul_int_sfpu.h"] = "mul_int_tile",
  ["pack_untilize.h"] = "pack_untilize_dest pack_untilize_block",
  ["reduce.h"] = "reduce_tile reduce_uninit",
  ["sub_int_sfpu.h"] = "sub_int_tile rsub_int_tile",
  ["tile_move_copy.h"] = "copy_tile",
  ["tilize.h"] = "tilize_block",
  ["transpose_wh.h"] = "transpose_wh_tile",
  ["transpose_wh_dest.h"] = "transpose_wh_dest",
  ["untilize.h"] = "untilize_block",
}

---@type table<string, string>
local header_of = {}
for header, names in pairs(NAMES) do
  for name in names:gmatch "%S+" do
    header_of[name] = header
  end
end
for _, op in ipairs(ops) do
  if op.header then
    header_of[op.metal], header_of[op.init] = op.header, op.header
  end
end

-- Metalium builds with -Wall -Werror. These are the warnings that a valid Tanto kernel can draw
-- from GCC. The first, `pragmas`, lets an older GCC skip the names that it does not know.
local WARNINGS = [[
  pragmas aggressive-loop-optimizations array-bounds bool-compare bool-operation char-subscripts
  dangling-reference div-by-zero enum-compare infinite-recursion init-self int-in-bool-context
  logical-not-parentheses maybe-uninitialized narrowing overflow parentheses return-type
  sequence-point shift-count-negative shift-count-overflow shift-negative-value shift-overflow
  sign-compare strict-overflow stringop-overflow switch switch-bool switch-outside-range
  switch-unreachable tautological-compare uninitialized unused-but-set-variable unused-function
  unused-local-typedefs unused-result unused-value unused-variable xor-used-as-pow
]]

local headers = {}

---@param names table<string, boolean> those in the code
---@param kind string
---@return string
function headers.includes(names, kind)
  local set, lines = { ["<cstdint>"] = true }, {}
  for name in pairs(names) do
    set[header_of[name] or "<cstdint>"] = true
  end
  set[kind == "math" and '"compute_kernel_api.h"' or '"api/dataflow/dataflow_api.h"'] = true
  set["common.h"] = kind == "math" or nil
  for header in pairs(set) do
    local is_whole = header:find '^["<]'
    if kind == "math" or is_whole then
      lines[#lines + 1] = is_whole and header or '"compute_kernel_api/' .. header .. '"'
    end
  end
  table.sort(lines, function(a, b)
    return a:gsub("^<", " ") < b:gsub("^<", " ")
  end)
  -- reduce.h takes its templates' defaults from two macros, which must exist.
  local defaults = set["reduce.h"]
    and "#define REDUCE_OP PoolType::SUM\n#define REDUCE_DIM ReduceDim::REDUCE_ROW\n\n"
  return (defaults or "") .. "#include " .. table.concat(lines, "\n#include ")
end

---@param names table<string, boolean> those in the code
---@param kind string
---@return string
function headers.pragmas(names, kind)
  local lines = {
    "// Metalium makes errors of warnings about code that Tanto allows.",
    "#ifdef __clang__",
    '#pragma clang diagnostic ignored "-Weverything"',
    "#else",
  }
  for warning in WARNINGS:gmatch "%S+" do
    lines[#lines + 1] = ('#pragma GCC diagnostic ignored "-W%s"'):format(warning)
  end
  -- In a math kernel, this could keep the LLK's functions from being inlined.
  if kind ~= "math" and (names.float or names.double) then
    lines[#lines + 1] =
      '#pragma GCC optimize("no-fast-math")  // which would assume that no float is NaN'
  end
  lines[#lines + 1] = "#endif"
  return table.concat(lines, "\n")
end

return headers
