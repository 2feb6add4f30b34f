local support = require "spec.support"

describe("the public functions and methods", function()
  it("give a result or one of our errors, whatever they are given", function()
    local folder <close> = support.folder()
    local command =
      'program=$(realpath "$1") && cd "$2" && "$program" "$OLDPWD/spec/support/misuse.lua"'
    local output, status = support.run { "sh", "-c", command, "sh", support.program, folder.path }
    assert(status == 0, output)
    assert(tonumber(output:match "of (%d+) functions") > 200, output)
  end)
end)
