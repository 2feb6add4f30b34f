-- Inputs and pieces of work that several benchmarks share.
local tanto = require "tanto"

local work = {}

---A script's text, which expects `tanto` to be loaded.
work.FIRST_RESULT = [[
  local x = tanto.rand { 32, 32 }
  assert(tanto.ops.tilize_untilize(x):equal(x))
]]

---@param shape integer[]
---@param layout "row_major"|"tile"
---@param seed integer? 1 by default
---@return tanto.Tensor # random bfloat16 values on the default device
function work.on_device(shape, layout, seed)
  local host <close> = tanto.rand(shape, { dtype = "bfloat16", seed = seed or 1 })
  return host:to(tanto.default_device(), { layout = layout })
end

---@param op fun(...): tanto.Tensor
---@return fun() # calls the op with the other arguments, and releases its result
function work.calling(op, ...)
  local arguments = table.pack(...)
  return function()
    op(table.unpack(arguments, 1, arguments.n)):release()
  end
end

local function metal(path, params, args)
  return { path, format = "metal", params = params, args = args }
end

---@param code string|function the path of a Metal math kernel, or a Lua one
---@param x tanto.Tensor of 4096x4096, in tiles
---@param y tanto.Tensor
---@return fun() # runs that kernel from x to y, between the reader and the writer of examples/metal
function work.through_math(code, x, y)
  local math_kernel = type(code) == "function" and { code }
    or metal(code, { "tiles", "results" }, { "count" })
  math_kernel.fp32_dst = x:dtype() == "float32"
  local function mover(name, pipe, tensor, argument)
    local path = "examples/metal/" .. name .. ".cpp"
    return metal(path, { pipe, tensor:accessor_args() }, { argument, "first", "count" })
  end
  local program = tanto.build {
    split = tanto.split_work("8x8", 128 * 128),
    args = { x = x, y = y },
    pipes = { tiles = { "input" }, results = { "output" } },
    reader = mover("reader", "tiles", x, "x"),
    math = math_kernel,
    writer = mover("writer", "results", y, "y"),
  }
  return function()
    program:run { x = x, y = y }
  end
end

return work
