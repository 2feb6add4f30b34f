-- The limits that bound the compiler's time and memory, whatever the source.
local fail = require("tanto.compiler.diagnostic").fail

local limits = {}

---@type table<string, { most: integer, rule: string }>
limits.all = {
  nesting = { most = 200, rule = "code may nest at most %d deep" },
  chain = { most = 2000, rule = "an expression or an else-if chain may be at most %d long" },
  macro_depth = { most = 200, rule = "macros may nest at most %d deep" },
  include_depth = { most = 64, rule = "includes may nest at most %d deep" },
  includes = { most = 4096, rule = "a kernel may use #include at most %d times" },
  source_bytes = { most = 8 << 20, rule = "a kernel and its includes may have at most %d bytes" },
  tokens = { most = 1 << 19, rule = "a kernel, with its macros, may have at most %d tokens" },
  token_bytes = { most = 4096, rule = "a name, number or string may have at most %d bytes" },
  constant_steps = { most = 1 << 21, rule = "constant expressions may take at most %d steps" },
  constant_depth = { most = 256, rule = "constexpr calls may nest at most %d deep" },
  object_bytes = { most = 1 << 18, rule = "an array or a struct may have at most %d bytes" },
  data_bytes = { most = 1 << 18, rule = "static data may take at most %d bytes" },
  stack_bytes = { most = 1 << 16, rule = "a function may take at most %d bytes of stack" },
  argument_words = { most = 341, rule = "a kernel's arguments may take at most %d words" },
  instructions = { most = 1 << 18, rule = "a kernel may have at most %d instructions" },
}

---@param at tanto.Place
---@param name string
---@param amount integer
function limits.check(at, name, amount)
  local limit = limits.all[name]
  if amount > limit.most then
    fail(at, limit.rule, limit.most)
  end
end

return limits
