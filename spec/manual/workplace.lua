-- Where a page runs: a temporary home folder with a checkout's build/ and examples/, in an
-- environment that finds the program, the module and the library as if they were installed.
local oracle = require "spec.support.oracle"
local support = require "spec.support"

local SETUP = [[
root=$1 build=$(realpath "$2") script=$3 python=$4
export CHECKOUT="$PWD" BUILD="$2" HOME="$root/home" PATH="$root/bin:$PATH"
export PKG_CONFIG_PATH="$build" LUA_CPATH="$build/?.so;;"
unset MAKELEVEL
mkdir -p "$root/bin" "$HOME/build"
cp -r examples "$HOME"
ln -s "$build"/*tanto* "$build/include" "$HOME/build"
ln -s "$build/tanto-lua" "$root/bin"
add_program() { printf '#!/bin/sh\n%s\n' "$2" | install /dev/stdin "$root/bin/$1"; }
add_program python3 "exec $python \"\$@\""
add_program sudo 'exec "$@"'
add_program apt-get 'echo "a test installs no package: run make setup first"; exit 1'

cd "$HOME"
exec timeout 200 tanto-lua "../$script"
]]

-- Runs Lua text there as a script with this name. Returns its output and its exit status.
return function(name, script)
  local root <close> = support.folder()
  root:write(name, script)
  return support.run { "sh", "-ec", SETUP, "sh", root.path, support.build, name, oracle.python }
end
