-- matmul and linear.
local broadcast = require "tanto.ops.broadcast"
local combine = require "tanto.ops.combine"
local common = require "tanto.ops.common"
local expect = require "tanto.util.expect"
local layout = require "tanto.ops.layout"
local op = require "tanto.dsl.op"
local product = require "tanto.ops.product"
local reduce = require "tanto.ops.reduce"
local rows = require "tanto.ops.rows"
local shape = require "tanto.tensor.shape"
local tensor = require "tanto.tensor"
local unary = require "tanto.ops.unary"

local SUMS, RESULTS = { "float32", "bfloat16" }, { "float32", "bfloat16", "float16" }

local matmul = {}

---@param a tanto.Tensor
---@param b tanto.Tensor
---@param options tanto.OpOptions
---@return string # the result's
function matmul.format(a, b, options)
  return expect.one_of(
    options.dtype or common.shared_format { a, b },
    "the result's dtype",
    RESULTS
  )
end

---As in NumPy, a vector is a row on the left and a column on the right, and the result drops that.
---@param a tanto.Tensor
---@param b tanto.Tensor
---@return integer[] matrices of the result
---@return integer[] dims
local function result_dims(a, b)
  local left, right = shape.text(a.dims), shape.text(b.dims)
  local columns, inner = a.dims[#a.dims], b.dims[math.max(1, #b.dims - 1)]
  if not (columns and inner) then
    expect.fail("this op takes vectors, matrices or stacks of them, not %s and %s", left, right)
  elseif columns ~= inner then
    expect.fail("%s has %d columns, but %s has %d rows", left, columns, right, inner)
  end
  local matrices = broadcast.dims(#a.dims == 1 and { 1, inner } or a.dims, b.dims, 2)
  matrices[#matrices] = #b.dims == 1 and 1 or b.dims[#b.dims]
  local dims = table.move(matrices, 1, #matrices - 2, 1, {})
  dims[#dims + 1] = #a.dims > 1 and matrices[#matrices - 1] or nil
  dims[#dims + 1] = #b.dims > 1 and matrices[#matrices] or nil
  return shape.check(matrices), dims
end

---@param job table a tanto.Product, but for its result and with its operands as they were given
---@param dims integer[] of the result, which has the elements of `job.dims`
---@param format string
---@param options tanto.OpOptions
---@return table|tanto.Tensor
local function multiply(job, dims, format, options)
  local inner, own = job.a_dims[#job.a_dims], shape.geometry(dims)
  local wanted = layout.tiles_unless_narrow(options, dims, { job.a, job.b })
  local rank = #job.a_dims
  if rank > 2 and #job.b.dims <= 2 and job.a_dims[rank - 1] < 32 and not rows.is_tiled(job.a) then
    local height = shape.size(job.a_dims, 1, rank - 1) -- as one matrix, the stack has less padding
    job.a_dims, job.dims = { height, inner }, { height, job.dims[rank] }
    job.a = rows.view(layout.input(job.a, "row_major", options), job.a_dims, options)
  end
  job.accumulate = expect.one_of(options.accumulate or "float32", "accumulate", SUMS)
  job.a, job.b = product.operand(job.a, inner, options), product.operand(job.b, inner, options)
  local g = shape.geometry(job.dims)
  if wanted == "row_major" or own.height == g.height and own.width == g.width then
    job.y = layout.output(dims, format, wanted, options)
    return product.plan(job, options)
  end
  options.layout = wanted
  job.y = layout.output(dims, format, "row_major", options)
  return layout.deliver(common.run(product.plan(job, options)), options)
end

---In tiles, all but a thousandth of the products of two vectors would be of padding.
---@param a tanto.Tensor
---@param b tanto.Tensor
---@param format string
---@param options tanto.OpOptions
---@return tanto.Tensor
local function dot(a, b, format, options)
  local here = { cores = options.cores }
  local products <close> = combine.mul(unary.widened(a, "float32", options), b, here)
  local sum <close> = reduce.sum(products, here)
  return unary.typecast(sum, format, common.handed_on(options))
end

matmul.matmul = op.new(function(a, b, options)
  local format =
    matmul.format(common.floats(a, "operand 1"), common.floats(b, "operand 2"), options)
  local matrices, dims = result_dims(a, b)
  if #dims == 0 and rows.avoids_tiles(a) and not (options.accumulate or options.fidelity) then
    return dot(a, b, format, options)
  end
  local job = { a = a, b = b, a_dims = a.dims, dims = matrices, is_transposed = #b.dims == 1 }
  return multiply(job, dims, format, options)
end, { name = "matmul", options = { "dtype", "accumulate", "fidelity" }, upload = false })

matmul.linear = op.new(function(x, weight, options)
  common.floats(x)
  local format, dims = matmul.format(x, common.floats(weight, "the weight"), options), x:shape()
  if #weight.dims ~= 2 or weight.dims[2] ~= dims[#dims] then
    local text = "this op takes [..., inputs] and a weight of [outputs, inputs], not %s and %s"
    expect.fail(text, tensor.text(x), tensor.text(weight))
  end
  common.check_vector(options.bias, weight.dims[1], "bias")
  dims[#dims] = weight.dims[1]
  local job =
    { a = x, b = weight, a_dims = x.dims, dims = dims, is_transposed = true, bias = options.bias }
  return multiply(job, dims, format, options)
end, { name = "linear", options = { "bias", "dtype", "accumulate", "fidelity" }, upload = false })

return matmul
