-- What the Metalium layer adds to a launch.
local measure = require "bench.measure"

for _, side in ipairs { 1, 8 } do
  local host =
    assert(io.popen(("%s/bench/hosts/metalium %d"):format(os.getenv "TANTO_BUILD", side)))
  local layer, plain = host:read("n", "n")
  assert(host:close())
  measure.report({
    name = ("a Metalium launch on %dx%d cores"):format(side, side),
    baseline_name = "the same in C",
    target = 1.1,
  }, layer, plain)
end
