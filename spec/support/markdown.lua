-- The fenced blocks of a Markdown page. A comment on the line before a block says how to test it:
--   <!-- fails: CODE -->   it raises this error
--   <!-- output -->        the blocks before it print this, but for spaces and line numbers
--   <!-- file: PATH -->    it is that file's text
local markdown = {}

function markdown.read(path)
  local file <close> = assert(io.open(path, "rb"))
  return file:read "a"
end

function markdown.blocks(path)
  local blocks, number, before, open = {}, 0, "", nil
  for line in markdown.read(path):gmatch "([^\n]*)\n" do
    number = number + 1
    if open and line:match "^%s*```" then
      blocks[#blocks + 1], open = open, nil
    elseif open then
      open.text = open.text .. line .. "\n"
    elseif line:match "^%s*```" then
      open = { language = line:match "```(%w*)", line = number + 1, text = "" }
      open.mark, open.detail = before:match "^<!%-%- (%a+):? ?(.-) %-%->$"
    end
    before = line
  end
  return blocks
end

-- One script of the page's Lua blocks, each on its own lines, with what the prompt has loaded.
function markdown.script(path)
  local text, line = [[local tanto = require "tanto" local ops = tanto.ops ]], 1
  for _, block in ipairs(markdown.blocks(path)) do
    if block.language == "lua" and block.mark ~= "file" then
      local head, tail = "", ""
      if block.mark == "fails" then
        head = "do local _, failure = pcall(function() "
        tail = ("end) print(failure) assert(failure.code == %q) end"):format(block.detail)
      end
      text = text .. ("\n"):rep(block.line - line) .. ";" .. head .. block.text .. tail
      line = block.line + select(2, block.text:gsub("\n", ""))
    end
  end
  return text
end

return markdown
