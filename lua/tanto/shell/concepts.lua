-- The sections of docs/concepts.md, which is compiled in, as text for a terminal.
local expect = require "tanto.util.expect"
local prompt = require "tanto.prompt"
local wrap = require "tanto.shell.wrap"

---@class tanto.Concept
---@field title string
---@field markdown string
---@field terms string[] those that it defines, which it has in bold

local concepts = {}

---@param term string
---@return string # the same for "Tiles" and "tile", or for "cliff core" and "cliff-cores"
local function key_of(term)
  return (term:lower():gsub("[%s_-]+", " "):gsub("^the ", ""):gsub("s$", ""))
end

local sections = {} ---@type tanto.Concept[]
local by_title, by_term = {}, {} ---@type table<string, tanto.Concept>, table<string, tanto.Concept>
local page = prompt.sources()["docs/concepts.md"]
for title, markdown in page:gsub("\n## ", "\0"):gmatch "\0([^\n]+)([^\0]*)" do
  local section = { title = title, markdown = markdown, terms = {} }
  sections[#sections + 1], by_title[key_of(title)] = section, section
  for term in markdown:gmatch "%*%*(.-)%*%*" do
    table.insert(section.terms, term)
    by_term[key_of(term)] = section
  end
end

---@param markdown string
---@return string
local function plain(markdown)
  return (markdown:gsub("%[([^]]*)%]%b()", "%1"):gsub("%*%*", ""))
end

---@param markdown string
---@return string
local function table_text(markdown)
  local rows, widths = {}, {}
  for line in markdown:gsub("\n|[-|]+\n", "\n"):gsub("`", ""):gmatch "[^\n]+" do
    local row = {}
    for cell in line:gmatch "| ([^|]*) " do
      row[#row + 1] = cell
      widths[#row] = math.max(widths[#row] or 0, #cell)
    end
    rows[#rows + 1] = row
  end
  for i, row in ipairs(rows) do
    for column = 1, #row - 1 do
      row[column] = row[column] .. (" "):rep(widths[column] - #row[column])
    end
    rows[i] = "  " .. table.concat(row, "  ")
  end
  return table.concat(rows, "\n")
end

---@param markdown string a paragraph, a list or a table
---@return string
local function block_text(markdown)
  if markdown:find "^|" then
    return table_text(markdown)
  end
  local items = {}
  for item in plain(markdown):gsub("\n([%d.-]+ )", "\0%1"):gmatch "[^\0]+" do
    local bullet = item:match "^[%d.-]+ " or ""
    items[#items + 1] = wrap(item:sub(#bullet + 1), "  " .. bullet)
  end
  return table.concat(items, "\n")
end

---@param section tanto.Concept
---@return string
function concepts.text(section)
  local blocks, rest = { section.title }, section.markdown
  while rest:find "%S" do
    local drawing, after = rest:match "^%s*<!%-%- diagram %-%->\n```text\n(.-)\n```(.*)"
    local block
    if not drawing then
      block, after = (rest .. "\n\n"):match "^%s*(.-)\n\n(.*)"
    end
    blocks[#blocks + 1], rest = drawing or block_text(block), after
  end
  return table.concat(blocks, "\n\n")
end

---@param topic string
---@return tanto.Concept? # the section with that title, or else the one that defines the term
---@return boolean is_title
function concepts.find(topic)
  local key = key_of(topic)
  return by_title[key] or by_term[key], by_title[key] ~= nil
end

---@return string[]
function concepts.terms()
  return expect.keys(by_term)
end

---@return string
function concepts.index()
  local lines = { 'Give help one of these titles or terms, as in help "tiles and faces":', "" }
  for _, section in ipairs(sections) do
    lines[#lines + 1] = "  " .. section.title
    lines[#lines + 1] = wrap(table.concat(section.terms, ", "), "      ")
  end
  return table.concat(lines, "\n")
end

return concepts
