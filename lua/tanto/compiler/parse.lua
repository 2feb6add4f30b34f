-- Recursive descent, from tokens to a syntax tree. Each part of the grammar adds to the parser.
local Parser = require "tanto.compiler.parse.cursor"
require "tanto.compiler.parse.declarations"
require "tanto.compiler.parse.expressions"
require "tanto.compiler.parse.statements"
require "tanto.compiler.parse.types"

---@param tokens tanto.Token[]
---@return tanto.Node
local function parse(tokens)
  local parser, declarations = Parser.new(tokens), {}
  while parser.token.kind ~= "end" do
    if not parser:accept ";" then
      declarations[#declarations + 1], parser.chain = parser:declaration "file", 0
    end
  end
  return { tag = "file", at = tokens[1], declarations = declarations, tokens = parser.tokens }
end

return parse
