-- The module `tanto`: its public names, and nothing else.
local core = require "tanto.core"
local convert = require "tanto.dsl.convert"
local cores = require "tanto.util.cores"
local create = require "tanto.tensor.create"
local custom = require "tanto.ops.custom"
local debugging = require "tanto.shell.debug"
local device = require "tanto.util.device"
local explore = require "tanto.dsl.explore"
local export = require "tanto.export"
local inspect = require "tanto.report.inspect"
local launch = require "tanto.dsl.launch"
local llk = require "tanto.dsl.llk"
local record = require "tanto.report.record"
local settings = require "tanto.util.settings"
local split = require "tanto.dsl.split"
local sweep = require "tanto.report.sweep"
local tensor = require "tanto.tensor"
local tensor_files = require "tanto.tensor.files"
require "tanto.report"
require "tanto.tensor.compare"
require "tanto.tensor.elements"
require "tanto.tensor.exchange"
require "tanto.tensor.show"
local ops = require "tanto.ops" -- last, since no op takes the place of a tensor's own method

local tanto = {
  version = core.version,
  clock = core.now,
  configure = settings.configure,
  settings = settings.current,

  Platform = { get_default = core.Platform },
  Device = core.Device,
  Program = core.Program,
  Grid = core.Grid,
  Global = core.Global,
  Local = core.Local,
  Pipe = core.Pipe,
  Semaphore = core.Semaphore,
  Kernel = core.Kernel,
  Queue = core.Queue,
  default_device = device.default,

  launch = launch.launch,
  build = launch.build,
  export = export.export,
  op = custom.op,
  explore = explore.explore,
  cores = cores.of,
  split_blocks = split.blocks,
  split_blocks_2d = split.blocks_2d,
  split_work = split.work,
  split_shards = split.shards,
  float_bits = convert.float_bits,
  int_scale = convert.int_scale,
  tile_count = convert.tile_count,
  tile_index = convert.tile_index,

  tensor = create.tensor,
  zeros = create.zeros,
  ones = create.ones,
  full = create.full,
  arange = create.arange,
  rand = create.rand,
  randn = create.randn,
  empty_like = create.empty_like,
  from_bytes = create.from_bytes,
  from_global = create.from_global,
  load = tensor_files.load,
  save = tensor_files.save,

  debug = debugging.debug,
  inspect = inspect.last_failure,
  record = record.start,
  sweep = sweep.run,

  ops = ops,
  llk = llk,
}

-- After `return tanto.f(...)`, an error still has its line, and a kernel is found beside the script.
for _, functions in ipairs { tanto, llk, tensor.Tensor } do
  core.dsl.keep_callers(functions)
end

return tanto
