-- Runs the launch here, and notes what each buffer holds before and after.
local buffers = require "tanto.export.buffers"
local core = require "tanto.core"
local expect = require "tanto.util.expect"

---@param trial string
---@param result string
---@param blank integer
---@return boolean # whether each byte is the result's, or was never written
local function is_part_of(trial, result, blank)
  for i = 1, trial == result and 0 or #trial do
    local byte = trial:byte(i)
    if byte ~= blank and byte ~= result:byte(i) then
      return false
    end
  end
  return true
end

---An output that already held its result would pass the check even if no kernel ran. If the launch
---gives that result from a blank buffer too, the project starts from the blank.
---@param suspect tanto.ExportedBuffer
---@param kept tanto.ExportedBuffer[]
---@param parts tanto.Parts
local function try_blank(suspect, kept, parts)
  local queue, blank = parts.queue, suspect.before:find "[^\0]" and 0 or 1
  local start, ends = string.char(blank):rep(#suspect.before), {}
  for _, buffer in ipairs(kept) do
    buffers.write(buffer, queue, buffer == suspect and start or assert(buffer.before))
  end
  ---@type boolean, any
  local ok, failure = pcall(queue.enqueue_program, queue, parts.program)
  for _, buffer in ipairs(kept) do
    ends[buffer] = buffers.read(buffer, queue)
    ok = ok and (buffer == suspect or ends[buffer] == buffer.after)
    buffers.write(buffer, queue, buffer.result)
  end
  if type(failure) == "table" and (failure.code == "cancelled" or failure.code == "denied") then
    core.rethrow(failure)
  elseif ok and ends[suspect] ~= start and is_part_of(ends[suspect], suspect.after, blank) then
    suspect.before, suspect.after = start, ends[suspect]
  end
end

---@param kept tanto.ExportedBuffer[]
---@return boolean
local function changes_any(kept)
  for _, buffer in ipairs(kept) do
    if buffer.before ~= buffer.after then
      return true
    end
  end
  return false
end

---@param plan tanto.Plan
---@return tanto.Report
return function(plan)
  local parts, kept = plan.parts, {}
  for _, buffer in ipairs(plan.buffers) do
    if not buffer.is_scratch and buffer.size > 0 then
      kept[#kept + 1] = buffer
      buffer.before = buffer.use ~= "fills" and buffers.read(buffer, parts.queue) or nil
    end
  end
  local report = parts.queue:enqueue_program(parts.program) --[[@as tanto.Report]]
  for _, buffer in ipairs(kept) do
    buffer.after = buffers.read(buffer, parts.queue)
    buffer.result = buffer.after
  end
  for _, buffer in ipairs(changes_any(kept) and {} or kept) do
    if buffer.use == "any" then
      try_blank(buffer, kept, parts)
    end
  end
  if not changes_any(kept) then
    expect.fail "the launch writes none of its tensors, so an export would have nothing to check"
  end
  return report
end
