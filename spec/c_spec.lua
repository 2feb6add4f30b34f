local support = require "spec.support"

describe("the C test", function()
  for name in support.run({ "ls", "spec/c" }):gmatch "(%S+_test)%.c\n" do
    it(name, function()
      local output, status = support.run { support.build .. "/spec/c/" .. name }
      assert(status == 0, output)
    end)
  end
end)
