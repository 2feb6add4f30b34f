-- Loads LPeg and checks that it works. It exports plain C names such as `match`, and a host's
-- function of the same name would replace them.

---`require` would try Lua files first, and so run any lpeg.lua in the current folder.
local function load_lpeg()
  local is_given = package.loaded.lpeg or package.preload.lpeg
  local library = not is_given and package.searchpath("lpeg", package.cpath)
  if library then
    package.loaded.lpeg = assert(package.loadlib(library, "luaopen_lpeg"))()
  end
  return require "lpeg"
end

local found, lpeg = pcall(load_lpeg)
if lpeg == "not enough memory" then
  error(lpeg, 0)
elseif not found then
  error("tanto needs LPeg for Lua 5.4 (Debian's lua-lpeg): " .. tostring(lpeg), 0)
end

local ran, word = pcall(lpeg.match, lpeg.P "a" * lpeg.C(lpeg.R "bc" ^ 1), "abcd")
if word == "not enough memory" then
  error(word, 0)
elseif not ran or word ~= "bc" then
  error(
    "LPeg does not work in this process: the host probably exports a C function of its own "
      .. "that LPeg also has, such as match or compile. Make it static, or hide it.",
    0
  )
end

local peg = setmetatable({}, { __index = lpeg })

---LPeg compiles a pattern at its first match, and keeps half of the code if memory runs out then.
---So a pattern that is kept must come through here, where that failure loses the pattern too.
---@generic T
---@param pattern T
---@return T
function peg.compiled(pattern)
  lpeg.match(pattern, "")
  return pattern
end

return peg
