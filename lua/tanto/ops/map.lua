-- The op whose math is the caller's function, in a Lua kernel.
local common = require "tanto.ops.common"
local core = require "tanto.core"
local dtypes = require "tanto.tensor.dtypes"
local expect = require "tanto.util.expect"
local op = require "tanto.dsl.op"
local tensor = require "tanto.tensor"
local unary = require "tanto.ops.unary"

-- stylua: ignore
local FORMATS = { float = dtypes.of.float32.number, integer = dtypes.of.int32.number, unsigned = dtypes.of.uint32.number }

---A 16-bit store truncates. This makes it round to nearest even, as the other ops do, and keep NaN.
---@param y any a vector of floats
local function rounded(y)
  local bits = y:bits()
  return y:isnan():where(0x7FC00000, bits + (bits >> 16 & 1) + 0x7FFF):as_float()
end

---The same walk as kernels/ops/unary.cpp.
---@param f function
---@param job { dst: string, to: integer, has_floats: boolean, must_keep_kind: boolean, to_rows: boolean }
---@return fun(k: any)
local function kernel_for(f, job)
  return function(k)
    local kind -- of the result, once f has run
    local function convert(x, row, column)
      local y = f(x, row, column)
      y = type(y) == "number" and x:fill(job.has_floats and y * 1.0 or y) or y
      if getmetatable(y) ~= "vector" then
        local hint = type(y) == "boolean" and ": for ==, write x:eq(y)" or ""
        error(("map's function must return a vector or a number, not %s%s"):format(y, hint))
      end
      y = job.has_floats and y:to_float() or y:kind() == "condition" and y:to_int() or y
      kind = y:kind()
      if kind == "float" and job.must_keep_kind then
        error "map's function gives floats for integers: return y:to_int(), or give map a dtype"
      end
      return job.dst == "bfloat16" and rounded(y) or y
    end
    local input, output, left, right, chunk = k.input, k.output, k.left, k.right, k.chunk
    for _ = k.top, k.bottom - 1 do
      for column = left, right - 1, chunk do
        local tiles = math.min(chunk, right - column)
        local m <close> = k.math(job.dst)
        if k.shard_width > 0 then
          input:set_frame(column + chunk < right and chunk or left + k.shard_width - column)
        end
        input:wait_front()
        for slot = 0, tiles - 1 do
          m:copy(input, slot, slot)
          if kind then
            m:map_again(slot)
          else
            m:map(slot, convert)
          end
          if job.dst ~= "bfloat16" and FORMATS[kind] ~= job.to then
            m:typecast(slot, FORMATS[kind], job.to)
          end
        end
        input:pop_front()
        output:reserve_back()
        if job.to_rows then
          m:pack_untilize(tiles, output)
        end
        for slot = 0, job.to_rows and -1 or tiles - 1 do
          m:pack(slot, output)
        end
        output:push_back()
      end
    end
  end
end

return op.new(function(x, f, options)
  local from = common.plain(tensor.check(x, "the input").format)
  local to = dtypes.check(options.dtype, from)
  if type(f) ~= "function" then
    expect.refuse(f, "the second input", "a function")
  elseif select(2, core.dsl.return_place(f)) < 0 then
    expect.fail "this op takes a function of vectors, such as function(x) return x:exp() end, and no C function"
  elseif dtypes.of[to].block then
    expect.fail("this op cannot give %s: typecast its result", to)
  end
  local dst = from == "bfloat16" and to == "bfloat16" and "bfloat16" or "float32"
  local parameters, _, takes_any = core.dsl.describe(f)
  local work = { steps = {}, words = {}, format = to, dst = dst }
  work.needs_tiles = parameters > 1 or takes_any
  local plan = unary.plan_steps(x, work, options)
  plan.math = kernel_for(f, {
    dst = dst,
    to = dtypes.of[to].number,
    has_floats = dtypes.of[to].float,
    must_keep_kind = not dtypes.of[to].float and options.dtype == nil,
    to_rows = plan.defines.TO_ROWS == 1,
  })
  return plan
end, { name = "map", options = { "dtype" }, upload = false })
