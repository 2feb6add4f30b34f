-- Ways to share work among cores.
local cores = require "tanto.cores"
local expect = require "tanto.expect"

local split = {}

---@class tanto.Share
---@field x integer
---@field y integer
---@field first integer the first unit of work, from 0
---@field count integer

---@class tanto.Split
---@field grid tanto.Cores what was offered
---@field shares tanto.Share[] one for each core that has work
---@field cores integer
---@field per_core integer
---@field per_cliff integer 0 if there is no cliff core
---@field all tanto.Cores
---@field full tanto.Cores
---@field cliff tanto.Cores
local Split = { __name = "tanto.Split" }

---A picture of the grid with each core's count. The cliff core is starred.
function Split:__tostring()
  local rows, cell = {}, #tostring(self.per_core) + 1
  local function draw(core, text)
    for y = #rows, core.y do
      rows[y + 1] = {}
    end
    local row = rows[core.y + 1]
    for x = #row, core.x - 1 do
      row[x + 1] = (" "):rep(cell + 1)
    end
    row[core.x + 1] = (" "):rep(cell + 1 - #text) .. text
  end
  for _, core in ipairs(self.grid.list) do
    draw(core, ". ")
  end
  local total = 0
  for _, share in ipairs(self.shares) do
    draw(share, share.count .. (share.count < self.per_core and "*" or " "))
    total = total + share.count
  end
  local lines = {
    ("%d blocks on %d of %d cores, %d each"):format(total, self.cores, #self.grid, self.per_core),
  }
  if self.per_cliff > 0 then
    lines[1] = ("%s, but %d on the cliff core (*)"):format(lines[1], self.per_cliff)
  end
  for _, row in ipairs(rows) do
    lines[#lines + 1] = table.concat(row):gsub(" +$", "")
  end
  return table.concat(lines, "\n")
end

---Equal runs of blocks, on as few cores as that takes, in row-major order. What is left over
---goes to the last of them, the cliff core.
---@param grid any
---@param blocks integer
---@return tanto.Split
function split.blocks(grid, blocks)
  grid, blocks = cores.of(grid), expect.integer(blocks, "the number of blocks", 0)
  if #grid == 0 and blocks > 0 then
    expect.fail("%d blocks cannot be split over an empty grid", blocks)
  end
  local per_core = blocks > 0 and (blocks + #grid - 1) // #grid or 0
  local shares = {}
  for first = 0, blocks - 1, math.max(per_core, 1) do
    local core = grid.list[#shares + 1]
    shares[#shares + 1] =
      { x = core.x, y = core.y, first = first, count = math.min(per_core, blocks - first) }
  end
  local full = blocks // math.max(per_core, 1)
  return setmetatable({
    grid = grid,
    shares = shares,
    cores = #shares,
    per_core = per_core,
    per_cliff = blocks - full * per_core,
    all = grid:slice(1, #shares),
    full = grid:slice(1, full),
    cliff = grid:slice(full + 1, #shares),
  }, Split)
end

return split
