---@meta tanto.core
-- What the C bindings provide.

---@alias tanto.Format "uint8"|"uint16"|"uint32"|"int32"|"float32"|"bfloat16"|"bfloat8_b"|string

---@class tanto.Handle
---@field release fun(self: tanto.Handle) Drops this handle's reference.
---@field is_null fun(self: tanto.Handle): boolean

---@class tanto.Platform : tanto.Handle

---@class tanto.Device : tanto.Handle
---@field platform fun(self: tanto.Device): tanto.Platform
---@field id fun(self: tanto.Device): integer
---@field arch fun(self: tanto.Device): string
---@field dram_grid_size fun(self: tanto.Device): integer, integer
---@field worker_grid_size fun(self: tanto.Device): integer, integer
---@field worker_core_from_logical_core fun(self: tanto.Device, x: integer, y: integer): integer, integer
---@field free_l1_bytes fun(self: tanto.Device): integer What each core has for pipes and locals.
---@field dram_alignment fun(self: tanto.Device): integer Of DRAM reads, in bytes.
---@field close fun(self: tanto.Device) Closes it for every handle.

---@class tanto.Program : tanto.Handle
---@field device fun(self: tanto.Program): tanto.Device
---@field clear_args fun(self: tanto.Program) Lets go of the buffers in its kernels' arguments.

---@class tanto.Grid : tanto.Handle
---@field program fun(self: tanto.Grid): tanto.Program
---@field range_count fun(self: tanto.Grid): integer
---@field range_at fun(self: tanto.Grid, index: integer): table<string, integer>

---@class tanto.Global : tanto.Handle
---@field device fun(self: tanto.Global): tanto.Device
---@field data_format fun(self: tanto.Global): tanto.Format
---@field size fun(self: tanto.Global): integer
---@field page_size fun(self: tanto.Global): integer
---@field log2_page_size fun(self: tanto.Global): integer?
---@field bytes fun(self: tanto.Global): integer
---@field page_bytes fun(self: tanto.Global): integer
---@field address fun(self: tanto.Global): integer

---@class tanto.Local : tanto.Handle
---@field device fun(self: tanto.Local): tanto.Device
---@field program fun(self: tanto.Local): tanto.Program?
---@field grid fun(self: tanto.Local): tanto.Grid?
---@field data_format fun(self: tanto.Local): tanto.Format
---@field size fun(self: tanto.Local): integer
---@field scope fun(self: tanto.Local): "program"|"device"
---@field address fun(self: tanto.Local): integer

---@class tanto.Pipe : tanto.Handle
---@field program fun(self: tanto.Pipe): tanto.Program
---@field grid fun(self: tanto.Pipe): tanto.Grid
---@field kind fun(self: tanto.Pipe): "input"|"output"|"intermed"
---@field data_format fun(self: tanto.Pipe): tanto.Format
---@field size fun(self: tanto.Pipe): integer
---@field frame_size fun(self: tanto.Pipe): integer
---@field index fun(self: tanto.Pipe): integer
---@field set_local fun(self: tanto.Pipe, memory: tanto.Local|tanto.Global|tanto.Tensor|nil)

---@class tanto.Semaphore : tanto.Handle
---@field program fun(self: tanto.Semaphore): tanto.Program
---@field grid fun(self: tanto.Semaphore): tanto.Grid
---@field init_value fun(self: tanto.Semaphore): integer

---@class tanto.Kernel : tanto.Handle
---@field program fun(self: tanto.Kernel): tanto.Program
---@field grid fun(self: tanto.Kernel): tanto.Grid
---@field kind fun(self: tanto.Kernel): "reader"|"writer"|"math"
---@field format fun(self: tanto.Kernel): "tanto"|"metal"|"lua"
---@field path fun(self: tanto.Kernel): string
---@field compile_args fun(self: tanto.Kernel): table<integer|string, integer>
---@field defines fun(self: tanto.Kernel): table<string, string>
---@field set_args fun(self: tanto.Kernel, ...: any) The cores, then a table of arguments.

---@class tanto.Request : tanto.Handle
---@field wait fun(self: tanto.Request): any Gives what the blocking call would have.
---@field is_done fun(self: tanto.Request): boolean

---@class tanto.Queue : tanto.Handle
---@field device fun(self: tanto.Queue): tanto.Device
---@field id fun(self: tanto.Queue): integer
---@field enqueue_read fun(self: tanto.Queue, global: tanto.Global, into: any?, blocking: boolean?): any
---@field enqueue_write fun(self: tanto.Queue, global: tanto.Global, data: any, blocking: boolean?): tanto.Request?
---@field enqueue_program fun(self: tanto.Queue, program: tanto.Program, blocking: boolean?): tanto.Report|tanto.Request
---@field finish fun(self: tanto.Queue)
---@field cancel fun(self: tanto.Queue) Stops this Lua state's requests.

---@class tanto.Core
---@field version string
---@field storage tanto.StorageFunctions
---@field Error table the metatable of errors
---@field raise fun(code: string, message: string)
---@field configure fun(name: string, value: string)
---@field now fun(): number Seconds on a clock that never jumps.
---@field Platform fun(): tanto.Platform
---@field Device fun(platform: tanto.Platform, id: integer): tanto.Device
---@field Program fun(device: tanto.Device): tanto.Program
---@field Grid fun(program: tanto.Program, ...: any): tanto.Grid
---@field Global fun(device: tanto.Device, format: tanto.Format, size: integer, log2_page_size: integer?, options: table?): tanto.Global
---@field Local fun(owner: tanto.Program|tanto.Device, ...: any): tanto.Local
---@field Pipe fun(program: tanto.Program, grid: tanto.Grid, kind: string, format: tanto.Format, size: integer, frame_size: integer, options: table?): tanto.Pipe
---@field Semaphore fun(program: tanto.Program, grid: tanto.Grid, init_value: integer): tanto.Semaphore
---@field Kernel fun(program: tanto.Program, grid: tanto.Grid, kind: string, format: string, path: any, compile_args: table?, defines: table?, options: table?): tanto.Kernel
---@field Queue fun(device: tanto.Device, id: integer): tanto.Queue
local core = {}

return core
