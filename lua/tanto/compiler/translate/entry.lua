-- How the translated kernel gets its arguments, and the comment that tells the host about them.
local diagnostic = require "tanto.compiler.diagnostic"
local suggest = require "tanto.compiler.suggest"

---@class tanto.Entry
---@field lines string[] that start the kernel
---@field comment string[]

---@type table<string, { text: string, words: string[] }>
local forms = {
  integer = { text = "get_arg_val<uint32_t>(#)", words = { "" } },
  wide = { text = "wide_argument(#)", words = { "its low word", "its high word" } },
  float = { text = "get_arg_val<float>(#)", words = { "its bits" } },
  pipe = {
    text = "pipe_argument(#)",
    words = { "its circular buffer's index", "its frame size, in pages" },
  },
  ["local"] = { text = "get_arg_val<uint32_t>(#)", words = { "its L1 address" } },
  semaphore = { text = "get_semaphore(get_arg_val<uint32_t>(#))", words = { "its id" } },
  global = {
    text = "{get_arg_val<uint32_t>(#), get_arg_val<uint32_t>(#), %s}",
    words = { "its address", "its page size, in bytes" },
  },
  accessor = {
    text = "{get_arg_val<uint32_t>(#), get_arg_val<uint32_t>(#), %s, get_arg_val<uint32_t>(#)}",
    words = {
      "its address",
      "its page size, in bytes",
      "its width if row-major and sharded, else 0",
    },
  },
}

---@param kernel tanto.Node
---@param names string[]
---@return table<string, boolean>
local function accessor_set(kernel, names)
  local globals, set = {}, {}
  for _, parameter in ipairs(kernel.parameters) do
    globals[parameter.name] = parameter.type.kind == "global" or nil
  end
  for _, name in ipairs(names) do
    set[name] = globals[name]
      or diagnostic.fail(kernel.at, "the kernel has no global '%s'%s", name, suggest(name, globals))
  end
  return set
end

---@param printer tanto.Printer
---@param used tanto.Usage
---@param accessors string[] the globals that are not plain interleaved DRAM
---@return tanto.Entry
local function entry(printer, used, accessors)
  local kernel = used.functions[1]
  local lines, runtime, compile, plain = {}, {}, {}, { in_dram = {}, in_l1 = {} }
  local has_accessor, first = accessor_set(kernel, accessors), "0"
  for _, parameter in ipairs(kernel.parameters) do
    local type, name = parameter.type, parameter.name
    local form, index, finder =
      forms[type.bits == 64 and "wide" or type.kind],
      #runtime - 1,
      type.in_l1 and "in_l1" or "in_dram"
    if has_accessor[name] then
      form = forms.accessor
      local offset = ("accessor_%d_"):format(#compile)
      lines[#lines + 1] = ("constexpr uint32_t %s = %s;"):format(offset, first)
      finder, compile[#compile + 1] = ("by_accessor<%s>"):format(offset), name
      first = ("TensorAccessorArgs<%s>().next_compile_time_args_offset()"):format(offset)
    elseif type.kind == "global" then
      table.insert(plain[finder], name)
    end
    local text = form.text:format(finder):gsub("#", function()
      index = index + 1
      return index
    end)
    local spelled = printer:type_name(type)
    text = type.underlying and ("%s(%s)"):format(spelled, text) or text
    lines[#lines + 1] = ("%s %s = %s;"):format(spelled, printer.identifier(name), text)
    for _, word in ipairs(form.words) do
      local row = "  %2d  %s %s%s"
      runtime[#runtime + 1] =
        row:format(#runtime, type.name, name, word ~= "" and ": " .. word or "")
    end
    if type.kind == "global" and used.called.size then
      lines[#lines + 1] = ("%s.size = get_arg_val<uint32_t>(%d);"):format(
        printer.identifier(name),
        #runtime
      )
      runtime[#runtime + 1] = ("  %2d  %s %s: its size, in elements"):format(
        #runtime,
        type.name,
        name
      )
    end
  end

  local comment =
    { runtime[1] and "Runtime arguments:" or "Runtime arguments: none.", table.unpack(runtime) }
  comment[#comment + 1] = compile[1]
      and "Compile arguments: the TensorAccessorArgs (accessor_args()) of " .. table.concat(
        compile,
        ", then "
      ) .. "."
    or "Compile arguments: none."
  for _, memory in ipairs { "DRAM", "L1" } do
    local names = plain["in_" .. memory:lower()]
    comment[#comment + 1] = names[1]
      and ("Must be interleaved in %s: %s."):format(memory, table.concat(names, ", "))
  end
  return { lines = lines, comment = comment }
end

return entry
