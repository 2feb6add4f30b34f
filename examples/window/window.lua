-- window(x, starts, shape, { fill = }) is the part of x that begins at `starts`, counted from 0.
-- Inside x that is a slice, and where it reaches beyond x it pads. A row of each must fit L1.
local tanto = require "tanto"

return tanto.op(function(input, starts, shape, options)
  assert(#starts == #input:shape() and #shape == #starts, "the ranks differ")
  -- Whatever the input's placement, these rows each start a page, where the NoC can reach them.
  local x = tanto.ops.tilize_untilize(input, { cores = options.cores })
  local y, width = options.output(shape, x:dtype()), shape[#shape]
  local filler = tanto.full({ width }, options.fill or 0, { dtype = x:dtype() }):to(options.device)
  return {
    split = tanto.split_work(options.grid, y:size() // width),
    locals = { x_row = x:shape()[#shape], y_row = width, blank = width },
    args = { x = x, y = y, filler = filler },
    reader = "window.cpp",
    defines = {
      T = x:dtype(),
      X_DIMS = table.concat(x:shape(), ","),
      Y_DIMS = table.concat(shape, ","),
      STARTS = table.concat(starts, ","),
    },
    scratch = { x, filler },
  }
end, { name = "window", options = { "fill" } })
