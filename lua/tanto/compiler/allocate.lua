-- Linear-scan register allocation. When registers run out, the least used value goes to the stack.

-- A routine saves those that it uses. Arguments and scratch values have the others.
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

  local function touch(operand, position)
    if not operand or operand.constant then
      return
    end
    local interval = by_operand[operand]
    if not interval then
      interval = { operand = operand, first = position, weight = 0 }
      by_operand[operand], intervals[#intervals + 1] = interval, interval
    end
    interval.last, interval.weight = position, interval.weight + LAPS_PER_LOOP ^ #loops
    -- A value from before a loop is needed again on its next lap.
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
    for _, argument in ipairs(instruction.arguments or {}) do
      touch(argument, position)
    end
    touch(instruction.result, position)
  end
  for _, interval in ipairs(intervals) do
    interval.last = math.max(interval.last, interval.loop and interval.loop.last or 0)
  end
  return intervals
end

---@param routine tanto.Routine
local function allocate(routine)
  local holders = {} ---@type tanto.Interval[]
  for _, interval in ipairs(find_intervals(routine.code)) do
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
      loser.operand.register, loser.operand.slot = nil, routine.slots
      routine.slots = routine.slots + 1
    end
    if choice then
      holders[choice], interval.operand.register = interval, REGISTERS[choice]
    end
  end
  routine.saved = table.move(REGISTERS, 1, #holders, 1, {})
end

return allocate
