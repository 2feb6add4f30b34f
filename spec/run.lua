-- Runs busted inside the tanto-lua program, so that a sanitized build tests itself.
package.path = "./?.lua;" .. package.path
table.move({ "--output=spec/support/tally.lua", "--no-auto-insulate" }, 1, 2, #arg + 1, arg)
require "busted.runner" { standalone = false }
