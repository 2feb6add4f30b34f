-- Many Metal kernels compiled as one, because the time to compile a short kernel hardly depends on
-- its length. Add every kernel before the first launch, or the bundle is compiled more than once.
-- A math kernel that names a thread, as PACK(...) does, or that uses SFPI changes how all of its
-- bundle is compiled.
local Bundle = {}
Bundle.__index = Bundle

-- Returns the number that selects this kernel, whose lines keep their numbers.
function Bundle:add(text)
  if not self.numbers[text] then
    local number = #self.kernels + 1
    local renamed = "__attribute__((noinline)) static void kernel_" .. number
    self.kernels[number] = "#line 1\n" .. text:gsub("void kernel_main", renamed)
    self.numbers[text] = number
  end
  return self.numbers[text]
end

function Bundle:source()
  local calls = {}
  for number = 1, #self.kernels do
    calls[number] = ("case %d: return kernel_%d();"):format(number, number)
  end
  return ("%s\nvoid kernel_main() { switch (get_arg_val<uint32_t>(%d)) { %s } }"):format(
    table.concat(self.kernels, "\n"),
    self.argument,
    table.concat(calls, " ")
  )
end

-- The runtime argument with this index selects the kernel to run.
return function(argument)
  return setmetatable({ argument = argument, kernels = {}, numbers = {} }, Bundle)
end
