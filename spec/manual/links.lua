-- Finds the links that lead nowhere: to no file, or to no heading of a page.
local markdown = require "spec.support.markdown"
local support = require "spec.support"

local links = {}

local function prose_of(path)
  return select(2, markdown.parse(support.read(path)))
end

-- Code may look like a link.
local function without_code(text)
  return text:gsub("(`+)(.-)%1", function(_, code)
    return (code:gsub("[][<>]", ""))
  end)
end

-- GitHub keeps a heading's letters, digits, hyphens and underscores, and makes each space a hyphen.
local function slug(heading)
  local text = without_code(heading):gsub("(%b[])%b()", "%1"):gsub("%b<>", "")
  local kept = text:lower():gsub(utf8.charpattern, function(character)
    local is_accented = character >= "À" and character < "\u{2000}" and character ~= "×"
    return (is_accented or character:find "[%w _-]") and character or ""
  end)
  return (kept:gsub(" ", "-"))
end

local function anchors_of(path)
  local anchors, uses = {}, {}
  for heading in ("\n" .. prose_of(path)):gmatch "\n#+ +([^\n]*)" do
    local name = slug(heading)
    anchors[uses[name] and name .. "-" .. uses[name] or name] = true
    uses[name] = (uses[name] or 0) + 1
  end
  return anchors
end

-- The target is a path from the repository's root, with or without an #anchor.
function links.resolves(target)
  local path, anchor = target:match "^([^#]*)#?(.*)"
  local file <close> = io.open(path)
  return file ~= nil and (anchor == "" or path:find "%.md$" and anchors_of(path)[anchor] or false)
end

local FORMS = { "()%]%(([^%s)]+)", "\n()%[[^]\n]+%]: +(%S+)", '() src="(.-)"', '() href="(.-)"' }

-- Returns a list of the page's broken links, each as "PATH:LINE: what".
function links.faults(path)
  local prose, faults = without_code(prose_of(path)), {}
  for _, form in ipairs(FORMS) do
    for position, target in prose:gmatch(form) do
      local base = target:find "^#" and path or path:match "^.*/" or ""
      if not target:find "^%a+:" and not links.resolves(base .. target) then
        local _, newlines = prose:sub(1, position):gsub("\n", "")
        faults[#faults + 1] = ("%s:%d: %s leads nowhere"):format(path, newlines + 1, target)
      end
    end
  end
  return faults
end

return links
