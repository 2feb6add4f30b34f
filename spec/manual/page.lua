-- Tests every fenced block of a Markdown page. The blocks run from top to bottom as one Lua script,
-- which has the page's line numbers. A comment on the line before a block is its mark:
--
--   no mark                A `lua` block is part of the script. An `sh` block runs with `sh -e`.
--   <!-- fails: CODE -->   The Lua block raises this error, and its message counts as output.
--   <!-- fails -->         The `sh` block ends with a status other than 0.
--   <!-- checkout -->      The `sh` block runs in the checkout, as steps.run_in_checkout describes.
--   <!-- output -->        This is all that the last block, or the last few, printed.
--   <!-- prompt -->        A transcript. A line after "$ " is a command, and the lines after its
--                          prompts are its input. With no command, it continues the last
--                          transcript that had none, in `tanto-lua -i`.
--   <!-- save: NAME -->    The block is written to this file, which a later block must name.
--   <!-- file: PATH -->    The block is this file of the repository.
--   <!-- from: PATH -->    The block is an excerpt of this file of the repository.
--   <!-- diagram -->       The `text` block is a drawing.
--
-- The page of findings also has the marks `finding` and `report`, which the sanitizer's
-- docs_spec.lua tests.
local markdown = require "spec.support.markdown"
local run_in_workplace = require "spec.manual.workplace"
local shown = require "spec.manual.shown"
local support = require "spec.support"

local PROLOGUE = [[io.stdout:setvbuf "no" ]]
  .. [[package.path = package.path .. ";" .. os.getenv "CHECKOUT" .. "/?.lua;" ]]
  .. [[.. os.getenv "CHECKOUT" .. "/?/init.lua" ]]
  .. [[local _STEPS = require "spec.manual.steps" ]]
local END_OF_BLOCK = "\30"

-- The call is on one line, whatever the arguments hold.
local function step(name, ...)
  local call = ("_STEPS.%s(%s)"):format(name, ("%q"):rep(select("#", ...), ", "):format(...))
  return (call:gsub("\\\n", "\\n"))
end

local function difference(block, printed)
  return ("the page shows\n%s\nbut the output is\n%s"):format(block.text, printed)
end

-- Each kind of block may have `code`, which gives its part of the script, and `fault`, which
-- says what is wrong with it once the script has run. Both get the block and all the page's blocks.
-- A key is a mark, a language, or both.
local KINDS = { ["diagram text"] = {}, ["diagram "] = {} }

KINDS[" lua"] = {
  code = function(block)
    return "\n" .. block.text
  end,
}

KINDS["fails lua"] = {
  code = function(block)
    return ("_STEPS.raise(%q, function()\n%send)"):format(block.detail, block.text)
  end,
}

for key, name in pairs {
  [" sh"] = "run",
  ["fails sh"] = "run_to_failure",
  ["checkout sh"] = "run_in_checkout",
  save = "save",
} do
  KINDS[key] = {
    code = function(block)
      return step(name, block.text, block.detail or "")
    end,
  }
end

function KINDS.save.fault(block, blocks)
  local name = block.detail:match "[^/]*$"
  local module = name:match "(.*)%.lua$"
  local implied = name == "CMakeLists.txt" and "cmake " or module and module .. '"' or name
  for _, later in ipairs(blocks) do
    local may_use = later.line > block.line and later.kind.code
    if may_use and (later.text:find(name, 1, true) or later.text:find(implied, 1, true)) then
      return nil
    end
  end
  return "no later block uses " .. block.detail
end

KINDS.output = {
  fault = function(block, blocks)
    local printed, nearest = "", nil
    for i = block.index - 1, 1, -1 do
      printed = blocks[i].printed .. printed
      nearest = nearest or printed:find "%S" and printed
      if nearest and shown.is_output(block.text, printed) then
        return nil
      end
    end
    return difference(block, nearest or "empty")
  end,
}

KINDS.file = {
  fault = function(block)
    return support.read(block.detail) ~= block.text and "this differs from " .. block.detail
  end,
}

KINDS.from = {
  fault = function(block)
    local is_excerpt = shown.is_excerpt(block.text, support.read(block.detail))
    return not is_excerpt and "this is not in " .. block.detail
  end,
}

-- Returns a transcript's commands, each with its input, and what they print. Input is not echoed.
local function read_transcript(block, blocks)
  local text = block.text
  if not text:find "^%$ " then
    for i = block.index - 1, 1, -1 do
      local is_continued = blocks[i].mark == "prompt" and not blocks[i].text:find "^%$ "
      text = is_continued and blocks[i].text .. text or text
    end
    text = "$ tanto-lua -i 2>&1 | tail -n +2\n" .. text
  end
  local commands, printed = {}, ""
  for line in text:gmatch "(.-)\n" do
    local prompt, typed = (line .. " "):match "^(%S+) (.-) ?$"
    if prompt == "$" then
      commands[#commands + 1], line = { text = typed, input = "" }, ""
    elseif prompt == ">" or prompt == ">>" or prompt == "(tanto)" then
      commands[#commands].input, line = commands[#commands].input .. typed .. "\n", prompt
    end
    printed = printed .. line .. "\n"
  end
  return commands, printed
end

KINDS.prompt = {
  code = function(block, blocks)
    local calls = {}
    for i, command in ipairs((read_transcript(block, blocks))) do
      calls[i] = step("type", command.text, command.input)
    end
    return table.concat(calls, " ")
  end,
  fault = function(block, blocks)
    local _, expected = read_transcript(block, blocks)
    -- The last prompt meets the end of the input, and the others lack the echo of a newline.
    local printed = block.printed:gsub("> \n$", ""):gsub("%(tanto%) ", "%0\n")
    return not shown.is_output(expected, printed) and difference(block, printed)
  end,
}

local UNTESTED = {
  fault = function()
    return "nothing tests this block: spec/manual/page.lua lists the marks"
  end,
}

local function kind_of(block, path)
  local mark = block.mark or ""
  local key = mark .. " " .. block.language
  if path:find "/findings%.md$" and (key == "finding diff" or key == "report text") then
    return {}
  end
  return KINDS[key] or KINDS[mark] or UNTESTED
end

local function script_of(blocks)
  local script = PROLOGUE
  for _, block in ipairs(blocks) do
    local _, newlines = script:gsub("\n", "")
    script = script
      .. ("\n"):rep(block.line - 1 - newlines)
      .. (block.kind.code and block.kind.code(block, blocks) or "")
      .. (" ;io.stdout:write %q;"):format(END_OF_BLOCK)
  end
  return script
end

-- Returns a list of what is wrong with the page, each as "PATH:LINE: what".
return function(path)
  local blocks, faults = markdown.parse(support.read(path)), {}
  for i, block in ipairs(blocks) do
    block.index, block.kind = i, kind_of(block, path)
  end

  local output, status = run_in_workplace(path:match "[^/]*$", script_of(blocks))
  local next_output, rest =
    output:gmatch("(.-)" .. END_OF_BLOCK), output:gsub("^.*" .. END_OF_BLOCK, "")
  for _, block in ipairs(blocks) do
    block.printed = next_output()
    local fault = not block.printed and "the page stopped here:\n" .. rest
      or block.kind.fault and block.kind.fault(block, blocks)
    faults[#faults + 1] = fault and ("%s:%d: %s"):format(path, block.line, fault) or nil
    if not block.printed then
      return faults
    end
  end
  faults[#faults + 1] = status ~= 0 and ("%s: the page failed at its end:\n%s"):format(path, rest)
    or nil
  return faults
end
