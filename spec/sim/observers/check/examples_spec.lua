local support = require "spec.support"

describe("under strict, the example", function()
  -- The sanitizers would take most of a minute over the whole networks, whose ops other specs run.
  local listing = "ls examples/*.lua"
    .. (support.sanitized and " | grep -Ev 'resnet18|llama'" or "")
  for path in support.output_of({ "sh", "-c", listing }):gmatch "[^\n]+" do
    it(path .. " is clean", function()
      local output = support.output_of { support.program, "--check", "strict", path }
      assert.no_matches("warning:", output)
    end)
  end
end)
