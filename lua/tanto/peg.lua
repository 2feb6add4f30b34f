-- LPeg, tested once. It exports plain C names such as `match`, which a host's own can replace.
local found, lpeg = pcall(require, "lpeg")
if not found then
  error("tanto needs LPeg for Lua 5.4 (Debian's lua-lpeg): " .. tostring(lpeg), 0)
end

local ran, word = pcall(lpeg.match, lpeg.P "a" * lpeg.C(lpeg.R "bc" ^ 1), "abcd")
if not ran or word ~= "bc" then
  error(
    "LPeg does not work in this process: the host probably exports a C function of its own "
      .. "that LPeg also has, such as match or compile. Make it static, or hide it.",
    0
  )
end

return lpeg
