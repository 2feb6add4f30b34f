-- What becomes of users' files and output when a run goes wrong.
local support = require "spec.support"

local LAUNCH = "ops.exp(tanto.zeros { 32, 32 })"

-- Runs shell text in the folder, with the program as $T.
local function shell(folder, text)
  local command = 'T=$(realpath "$1") && cd "$2" && ' .. text
  return (support.run { "bash", "-c", command, "bash", support.program, folder.path })
end

describe("a trace and a page", function()
  local function after(command)
    local folder <close> = support.folder()
    shell(folder, "echo old >t.json; echo old >r.html; " .. command)
    return shell(folder, "ls -A; head -qc 3 t.json r.html")
  end
  local OLD, RECORD = "r.html\nt.json\noldold", "$T --trace t.json --report r.html "

  it("stay as they were if nothing is launched", function()
    assert.equal(OLD, after(RECORD .. "typo.lua"))
    assert.equal(OLD, after(RECORD .. "-e 'x ='"))
    assert.equal(OLD, after(RECORD .. "--check nonsense -e ''"))
    assert.equal(OLD, after("$T --trace t.json --report missing/r.html -e '" .. LAUNCH .. "'"))
    assert.equal(OLD, after("$T --trace t.json --report ./t.json -e '" .. LAUNCH .. "'"))
  end)

  it("cannot be the script", function()
    local folder <close> = support.folder()
    local output = shell(folder, "echo 'x = 1' >script; $T --trace script script; cat script")
    assert.matches("would overwrite the script.*x = 1\n$", output)
  end)

  it("stay as they were if a signal ends the run, and no draft is left", function()
    for _, signal in ipairs { "KILL", "TERM", "HUP" } do
      local kill = ('os.execute "kill -%s $PPID" while true do end'):format(signal)
      -- Under nohup, the run would inherit an ignored SIGHUP and never end.
      assert.equal(OLD, after(("env --default-signal %s -e '%s %s'"):format(RECORD, LAUNCH, kill)))
    end
  end)

  it("are replaced by whole ones otherwise", function()
    assert.equal(
      'r.html\nt.json\n{"d<!d',
      after(RECORD .. "-e '" .. LAUNCH .. " os.exit(3)'"):lower()
    )
  end)
end)

describe("a saved file", function()
  local SAVE = [[$T -e 'print "before" tanto.ones { 1 }:save "%s" print "after"']]

  it("goes to the open descriptor that its path stands for", function()
    for _, path in ipairs { "/dev/stdout", "/dev/fd/1", "/proc/thread-self/fd/3", "link" } do
      local folder <close> = support.folder()
      local command = "ln -s /dev/stdout link; { echo old; %s 3>&1; echo last; } >log; cat log"
      local log = shell(folder, command:format(SAVE:format(path)))
      assert.matches("^old\nbefore\n\x93NUMPY.*after\nlast\n$", log)
    end
  end)

  it("is added to what another process has open", function()
    local folder <close> = support.folder()
    local save = SAVE:format "/proc/'$$'/fd/3"
    local log = shell(folder, "exec 3>>log; echo old >&3; " .. save .. " 3>&- >out; cat log")
    assert.matches("^old\n\x93NUMPY", log)
  end)

  it("is not made under the name of a folder", function()
    local folder <close> = support.folder()
    assert.matches("cannot write new/: No such file", shell(folder, SAVE:format "new/"))
    assert.equal("", shell(folder, "ls -A"))
  end)

  it("goes through links, even one that dangles, and keeps its mode", function()
    local folder <close> = support.folder()
    shell(folder, "mkdir d; ln -s d/second first; ln -s ../target d/second; ln -s loop loop")
    shell(folder, SAVE:format "first" .. "; chmod 600 target; " .. SAVE:format "first")
    assert.matches("Too many levels", shell(folder, SAVE:format "loop"))
    assert.equal(
      "symbolic link\nsymbolic link\nsymbolic link\n600 132\n",
      shell(folder, "stat -c %F first d/second loop; stat -c '%a %s' target")
    )
  end)

  it("is an error, and no signal, when its reader has left", function()
    local folder <close> = support.folder()
    local save = [[io.stderr:write(select(2, pcall(x.save, x, "/dev/stdout")).message)]]
    local output = shell(folder, ("$T -e 'x = tanto.ones { 1 << 20 } %s' | true"):format(save))
    assert.equal("io: cannot write /dev/stdout: Broken pipe", output)
  end)
end)

describe("output that cannot be written", function()
  it("fails the run, however it ends", function()
    local folder <close> = support.folder()
    local warns =
      [[tanto.configure { allow = "assertion" } tanto.launch { reader = { source = "void kernel() { assert(false); }" } }]]
    for _, words in ipairs {
      "-e 'print(1)'",
      "-e 'io.write(1) os.exit(0)'",
      "--help",
      "llk --help",
      "--json -e '" .. warns .. "'",
    } do
      assert.matches(
        "could not be written\n1\n$",
        shell(folder, "$T " .. words .. " >/dev/full; echo $?")
      )
    end
  end)

  it("stops a kernel that prints", function()
    local folder <close> = support.folder()
    for _, reader in ipairs {
      [[{ source = "void kernel() { for (;;) print(1); }" }]],
      [[{ format = "metal", source = "void kernel_main() { for (;;) DPRINT << 1 << ENDL(); }" }]],
      [[function() while true do print(1) end end]],
    } do
      local output =
        shell(folder, ("$T -e 'tanto.launch { reader = %s }' | head -1"):format(reader))
      assert.matches("io: cannot write standard output: Broken pipe", output)
    end
  end)
end)

describe("the current folder", function()
  it("gets no cache from a relative XDG_CACHE_HOME", function()
    local folder <close> = support.folder()
    local launch =
      [[tanto.launch { reader = { format = "metal", source = "void kernel_main() {}" } }]]
    shell(
      folder,
      ([[env -u TANTO_CACHE_DIR HOME="$PWD/home" XDG_CACHE_HOME=here $T -e '%s']]):format(launch)
    )
    assert.equal("home\nmetal\n", shell(folder, "ls; ls home/.cache/tanto"))
  end)

  it("has no say in which LPeg is used", function()
    local folder <close> = support.folder()
    folder:write("lpeg.lua", "print 'mine ran' os.exit(1)")
    assert.equal("1.0\n", shell(folder, "$T -e 'print(" .. LAUNCH .. ":get(1, 1))'"))
  end)
end)

-- Stock Lua cannot load a module that was built with a sanitizer.
if not support.sanitized then
  describe("under stock Lua", function()
    local function lua(code, cpath)
      local module = support.build .. "/?.so;"
      return support.run { "env", "LUA_CPATH=" .. module .. (cpath or ";"), "lua5.4", "-e", code }
    end

    it("a failure that nobody collected is told once, however the script ends", function()
      for _, ending in ipairs { "", "os.exit(0)", "os.exit(0, true)" } do
        local output = lua(
          [[
          local tanto = require "tanto"
          local built = tanto.build { reader = { source = "void kernel() { assert(false); }" } }
          tanto.Queue(tanto.default_device(), 0):enqueue_program(built.program, false) ]]
            .. ending
        )
        assert.equal(1, select(2, output:gsub("nobody waited for it: assertion", "")), output)
      end
    end)

    it("the compiler uses the LPeg of the host's package.cpath", function()
      local code = [[package.cpath = package.cpath .. ";%s"
        local tanto = require "tanto" print((tanto.ones { 1 } + 1):get(1))]]
      assert.equal("2.0\n", (lua(code:format(package.searchpath("lpeg", package.cpath)), "")))
    end)

    it("a hook runs inside a long loop on the host, as Ctrl-C's must", function()
      local output = lua [[
        local tanto = require "tanto"
        debug.sethook(function()
          local caller = debug.getinfo(3, "n")
          if caller and caller.name == "normal" then error "heard" end
        end, "c")
        print(pcall(tanto.randn, { 1 << 20 }))]]
      assert.matches("^false.*heard", output)
    end)
  end)
end
