-- tanto-lua in a real pseudo-terminal: a tmux server of the test's own types and reads the screen.
local support = require "spec.support"

local PATIENCE_SECONDS = 60

local Terminal = {}
Terminal.__index = Terminal

function Terminal:tmux(...)
  return support.output_of { "tmux", "-u", "-f", "/dev/null", "-S", self.socket, ... }
end

-- Starts the program with `home` as its home folder, and more variables such as "NO_COLOR=1".
function Terminal.open(home, ...)
  local self = setmetatable({ folder = support.folder() }, Terminal)
  self.socket = self.folder.path .. "/tmux"
  local words = { "new-session", "-d", "-x", "120", "-y", "100", "env", "-u", "NO_COLOR" }
  for _, word in ipairs { "-u", "TANTO_HISTORY", "HOME=" .. home, ... } do
    words[#words + 1] = word
  end
  -- The shell reports the exit status, and keeps the screen until the server ends.
  local script = 'trap : INT; "$0"; echo "status $?"; exec cat'
  table.move({ "sh", "-c", script, support.program }, 1, 4, #words + 1, words)
  self:tmux(table.unpack(words))
  self:await "\n>$"
  return self
end

function Terminal:__close()
  local _ <close> = self.folder
  self:tmux "kill-server"
end

-- With "-e", colours show as escape sequences.
function Terminal:screen(...)
  return (self:tmux("capture-pane", "-p", ...):gsub("%s+$", ""))
end

-- Returns the screen once it matches the pattern.
function Terminal:await(pattern)
  local deadline = os.time() + PATIENCE_SECONDS
  while true do
    local screen = self:screen()
    if screen:find(pattern) then
      return screen
    end
    assert(os.time() < deadline, ("the screen never showed %q:\n%s"):format(pattern, screen))
    support.run { "sleep", "0.02" }
  end
end

-- Presses keys by tmux's names for them, such as "Tab" and "C-c".
function Terminal:press(...)
  self:tmux("send-keys", ...)
end

function Terminal:type(text)
  self:tmux("send-keys", "-l", "--", text)
end

function Terminal:enter(line)
  self:type(line .. "\r")
end

return Terminal
