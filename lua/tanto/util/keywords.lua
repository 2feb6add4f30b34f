-- The words that a Tanto kernel cannot use as names.
local keywords = {}

---@param words string
---@return table<string, boolean>
function keywords.set_of(words)
  local set = {}
  for word in words:gmatch "%S+" do
    set[word] = true
  end
  return set
end

keywords.supported = keywords.set_of [[
  auto bool break case char const constexpr continue default do double else enum false float for if
  inline int long return short signed sizeof static static_assert static_cast struct switch true
  typedef unsigned using void while
]]

keywords.unsupported = keywords.set_of [[
  __asm__ __attribute__ alignas alignof asm catch class co_await co_return co_yield concept
  const_cast consteval constinit decltype delete dynamic_cast explicit export extern friend
  goto mutable namespace new noexcept nullptr operator private protected public register
  reinterpret_cast requires template this thread_local throw try typeid typename union virtual
  volatile wchar_t
]]

keywords.operators = {
  ["and"] = "&&",
  ["or"] = "||",
  ["not"] = "!",
  xor = "^",
  bitand = "&",
  bitor = "|",
  compl = "~",
  not_eq = "!=",
}

return keywords
