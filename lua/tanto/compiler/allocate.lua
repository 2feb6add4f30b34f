-- Linear-scan register allocation. When registers run out, the least used value goes to the stack.

-- A routine saves the ones that it uses. The remaining registers hold arguments and scratch values.
local REGISTERS = { 3, 4, 8, 9, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31 }
local LAPS_PER_LOOP = 8.0

---@class tanto.Interval
---@field operand tanto.Operand
---@field first integer
---@field last integer
---@field weight number
---@field loop { first: integer, last: integer }? the last loop that it must outlast

---@param code tanto.Instruction[]
---@return tanto.Interval[] # in order of their starts
local function find_intervals(code)
  local intervals, by_operand, loops = {}, {}, {}

  local function touch(operand, position, weight)
    if not operand or operand.constant then
      return
    end
    local interval = by_operand[operand]
    if not interval then
      interval = { operand = operand, first = position, weight = 0 }
      by_operand[operand], intervals[#intervals + 1] = interval, interval
    end
    interval.last, interval.weight = position, interval.weight + (weight or LAPS_PER_LOOP ^ #loops)
    -- A value from before a loop is needed again in its next iteration.
    for depth = #loops, 1, -1 do
      if loops[depth].first < interval.first then
        break
      end
      interval.loop = loops[depth]
    end
  end

  for position, instruction in ipairs(code) do
    if instruction.op == "loop" then
      loops[#loops + 1] = { first = position }
    elseif instruction.op == "end_loop" then
      table.remove(loops).last = position
    end
    touch(instruction.a, position)
    touch(instruction.b, position)
    touch(instruction.seldom, position, 0)
    for _, argument in ipairs(instruction.arguments or {}) do
      touch(argument, position)
    end
    touch(instruction.result, position)
    touch(instruction.high, position)
  end
  for _, interval in ipairs(intervals) do
    interval.last = math.max(interval.last, interval.loop and interval.loop.last or 0)
  end
  return intervals
end

---Gives stack slots to the values that have no register. Values that never overlap share a slot.
---@param intervals tanto.Interval[]
---@return integer # how many slots
local function spill(intervals)
  local count, free, freed_at, position = 0, {}, {}, 0
  for _, interval in ipairs(intervals) do
    for passed = position, interval.first - 1 do
      for _, slot in ipairs(freed_at[passed] or {}) do
        free[#free + 1] = slot
      end
    end
    position = interval.first
    if not interval.operand.register then
      interval.operand.slot = table.remove(free) or count
      count = math.max(count, interval.operand.slot + 1)
      freed_at[interval.last] = freed_at[interval.last] or {}
      table.insert(freed_at[interval.last], interval.operand.slot)
    end
  end
  return count
end

---@param routine tanto.Routine
local function allocate(routine)
  local holders = {} ---@type tanto.Interval[]
  local intervals = find_intervals(routine.code)
  for _, interval in ipairs(intervals) do
    local choice, loser = nil, interval ---@type integer?, tanto.Interval?
    for i = 1, #REGISTERS do
      local holder = holders[i]
      if not holder or holder.last <= interval.first then
        choice, loser = i, nil
        break
      elseif loser and holder.weight < loser.weight then
        choice, loser = i, holder
      end
    end
    if loser then
      loser.operand.register = nil
    end
    if choice then
      holders[choice], interval.operand.register = interval, REGISTERS[choice]
    end
  end
  routine.slots = spill(intervals)
  routine.saved = table.move(REGISTERS, 1, #holders, 1, {})
end

return allocate
