-- Reads Markdown: its fenced blocks, and the prose around them.
local markdown = {}

-- Returns the blocks, and the text with the blocks' lines left empty. A block has its `language`,
-- its `text` and the `line` of its opening fence. If the line before that is the comment
-- <!-- MARK --> or <!-- MARK: DETAIL -->, the block has a `mark` and a `detail` too.
function markdown.parse(text)
  local blocks, prose, before = {}, {}, ""
  local open, margin, fence
  for line in text:gsub("[^\n]$", "%0\n"):gmatch "([^\n]*)\n" do
    local was_open = open
    if not open then
      local language
      margin, fence, language = line:match "^([%s>]*)([`~][`~][`~]+)%s*([^%s`]*)[^`]*$"
      if fence then
        open = { language = language, line = #prose + 1, text = "" }
        open.mark, open.detail = before:match "^[%s>]*<!%-%- ([%w_-]+):? ?(.-) %-%->$"
      end
    elseif line:find("^[%s>]*" .. fence .. "+%s*$") then
      blocks[#blocks + 1], open = open, nil
    else
      open.text = open.text .. line:sub(#margin + 1) .. "\n"
    end
    prose[#prose + 1], before = (open or was_open) and "" or line, line
  end
  assert(not open, open and ("the fence on line %d is never closed"):format(open.line))
  return blocks, table.concat(prose, "\n")
end

return markdown
