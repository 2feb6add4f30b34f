-- Walks the checked tree.
local tree = {}

local single = {
  "receiver",
  "condition",
  "operand",
  "source",
  "left",
  "right",
  "base",
  "index",
  "target",
  "yes",
  "no",
  "body",
  "step",
}

---@param node tanto.Node
---@param visit fun(child: tanto.Node)
function tree.each_child(node, visit)
  for i = 1, #single do
    local child = node[single[i]]
    if child then
      visit(child)
    end
  end
  local list = node.statements or node.arguments or node.items
  for i = 1, list and #list or 0 do
    visit(list[i])
  end
end

---@param node tanto.Node
---@param test fun(node: tanto.Node): any
---@return boolean # whether it holds for the node or for any below it
function tree.any(node, test)
  local found = test(node) and true or false
  tree.each_child(node, function(child)
    found = found or tree.any(child, test)
  end)
  return found
end

---@param node tanto.Node
---@return boolean # true only if the statement after it cannot be reached from it
function tree.always_jumps(node)
  while node and node.tag == "block" do
    node = node.statements[#node.statements]
  end
  return node ~= nil and (node.tag == "break" or node.tag == "continue" or node.tag == "return")
end

return tree
