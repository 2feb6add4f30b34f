-- What becomes of users' files and output when a run goes wrong.
local support = require "spec.support"

local LAUNCH = "ops.exp(tanto.zeros { 32, 32 })"

-- Runs shell text in the folder, with the program as $T.
local function shell(folder, text)
  local command = 'T=$(realpath "$1") && cd "$2" && ' .. text
  return (support.run { "bash", "-c", command, "bash", support.program, folder.path })
end

describe("a trace and a page", function()
  -- The folder's files and how the two start, and then the command's output and status.
  local function after(command)
    local folder <close> = support.folder()
    local output = shell(folder, "echo old >t.json; echo old >r.html; " .. command .. "; echo $?")
    return shell(folder, "ls -A; head -qc 3 t.json r.html"), output
  end
  local function assert_untouched(command, said)
    local files, output = after(command)
    assert.equal("r.html\nt.json\noldold", files)
    assert.matches(said, output)
  end
  local RECORD = "$T --trace t.json --report r.html "

  it("stay as they were if nothing is launched", function()
    local script = " -e '" .. LAUNCH .. "'"
    assert_untouched(RECORD .. "typo.lua", "typo%.lua")
    assert_untouched(RECORD .. "-e 'x ='", "unexpected symbol")
    assert_untouched(RECORD .. "--check nonsense -e ''", "'nonsense'")
    assert_untouched("$T --trace t.json --report missing/r.html" .. script, "cannot write missing/")
    assert_untouched("$T --trace t.json --report ./t.json" .. script, "different files")
  end)

  it("cannot be the script", function()
    local folder <close> = support.folder()
    local output = shell(folder, "echo 'x = 1' >script; $T --trace script script; cat script")
    assert.matches("would overwrite the script.*x = 1\n$", output)
  end)

  it("stay as they were if a signal ends the run, and no draft is left", function()
    for signal, number in pairs { KILL = 9, TERM = 15, HUP = 1 } do
      local kill = ('os.execute "kill -%s $PPID" while true do end'):format(signal)
      -- Under nohup, the run would inherit an ignored SIGHUP and never end.
      local command = ("env --default-signal %s -e '%s %s'"):format(RECORD, LAUNCH, kill)
      assert_untouched(command, 128 + number .. "\n$")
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
