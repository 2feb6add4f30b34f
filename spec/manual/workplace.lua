-- Where a page runs: a temporary home folder with a checkout's build/ and examples/, in an
-- environment that finds the program, the module and the library as if they were installed.
local oracle = require "spec.support.oracle"
local support = require "spec.support"

local SETUP = [[
root=$1 build=$(realpath "$2") script=$3 python=$4
export CHECKOUT="$PWD" BUILD="$2" HOME="$root/home" PATH="$root/bin:$PATH"
export PKG_CONFIG_PATH="$build" LUA_CPATH="$build/?.so;;"
unset MAKEFLAGS MAKELEVEL
mkdir -p "$root/bin" "$HOME/build"
cp -r examples "$HOME"
ln -s "$build"/*tanto* "$build/include" "$HOME/build"
ln -s "$build/tanto-lua" "$root/bin"

# wrap NAME COMMAND: the page's NAME runs the command, which must not find the wrapper again.
wrap() {
  printf '#!/bin/sh\nPATH=${PATH#*"%s":} exec %s "$@"\n' "$root/bin" "$2" >"$root/bin/$1"
  chmod +x "$root/bin/$1"
}
wrap python3 "$python"

# Only a program that was linked with the sanitizers can load a sanitized library.
if [ -n "${TANTO_SANITIZE:-}" ]; then
  ln -s "$build/tanto-lua" "$root/bin/lua5.4"
  wrap cc "cc -fsanitize=$TANTO_SANITIZE"
  wrap c++ "c++ -fsanitize=$TANTO_SANITIZE"
fi

cd "$HOME"
exec timeout 200 tanto-lua "../$script"
]]

-- Runs Lua text there as a script with this name. Returns its output and its exit status.
return function(name, script)
  local root <close> = support.folder()
  root:write(name, script)
  return support.run { "sh", "-ec", SETUP, "sh", root.path, support.build, name, oracle.python }
end
