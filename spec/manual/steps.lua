-- What a page's script does in place of the blocks that are not Lua. It runs in the page's process.
local steps = {}

local function quote(word)
  return "'" .. word:gsub("'", "'\\''") .. "'"
end

local VARIABLES = quote(os.getenv "HOME" .. "/../variables")

-- Each block starts in the home folder, with the variables that the blocks before it have set.
local function shell(commands)
  local script = ("touch %s; . %s; trap %s EXIT; set -a\n%s"):format(
    VARIABLES,
    VARIABLES,
    quote("export -p >" .. VARIABLES),
    commands
  )
  return os.execute("sh -ec " .. quote(script))
end

local function check(condition, message)
  return condition or error(message, 0)
end

function steps.run(commands)
  check(shell(commands), "a command failed")
end

function steps.run_to_failure(commands)
  check(not shell(commands), "the commands did not fail")
end

-- The machine is left as it is: the default prefix is ~/usr, and the workplace's `sudo` and
-- `apt-get` are stand-ins. `make test` runs one small file, since the whole suite would include
-- this page again.
function steps.run_in_checkout(commands)
  steps.run([[(
    cd "$CHECKOUT"
    PREFIX=~/usr SPEC=spec/layering_spec.lua
  ]] .. commands .. ")")
end

function steps.save(text, name)
  steps.run(("printf %%s %s | install -D -m 644 /dev/stdin %s"):format(quote(text), quote(name)))
end

-- The exit status does not count, since a transcript shows all that a reader would see.
function steps.type(command, input)
  shell(("printf %%s %s | {\n%s\n}"):format(quote(input), command))
end

function steps.raise(code, action)
  local ran, failure = pcall(action)
  check(not ran, "the block raised no error")
  print(failure)
  check(failure.code == code, "that error's code is not " .. code)
end

return steps
