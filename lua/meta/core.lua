---@meta tanto.core
-- What the C bindings provide.

---@alias tanto.Format "uint8"|"uint16"|"uint32"|"int32"|"float32"|"bfloat16"|"bfloat8_b"|"bfloat4_b"|"float16"|"int8"|string

---A counted reference to an object of the runtime. Handles to one object are equal.
---@class tanto.Handle
---@field release fun(self: tanto.Handle) Drops this handle's reference.
---@field is_null fun(self: tanto.Handle): boolean Whether this handle was released.

---What devices belong to. There is one.
---@class tanto.Platform : tanto.Handle

---One of a chip's two memories, which is a set of equal banks.
---@class tanto.MemoryMap
---@field bank_count integer L1 has one bank on each core.
---@field bank_bytes integer The size of each.
---@field base integer The first address that programs and buffers may use.
---@field alignment integer Of a buffer's pages, in bytes.

---The sizes of a device's parts.
---@class tanto.Chip
---@field dram tanto.MemoryMap Its DRAM.
---@field l1 tanto.MemoryMap Its L1.
---@field noc_width integer The width of the NoC's grid, of which the cores are a part.
---@field noc_height integer The height of that grid.
---@field pipe_count integer How many circular buffers a core has.
---@field semaphore_count integer How many semaphores a core has.

---An address in one bank, whatever owns it.
---@class tanto.Address
---@field memory "dram"|"l1" Which memory the bank belongs to.
---@field x integer The logical core's x, or the DRAM bank.
---@field y integer? The logical core's y. DRAM needs none.
---@field address integer Where in the bank.

---A simulated chip.
---@class tanto.Device : tanto.Handle
---@field platform fun(self: tanto.Device): tanto.Platform Its platform.
---@field id fun(self: tanto.Device): integer? Its number, from 0 to 7, or nil for a private device.
---@field arch fun(self: tanto.Device): string "wormhole" or "blackhole".
---@field dram_grid_size fun(self: tanto.Device): integer, integer The number of DRAM banks, and 1.
---@field worker_grid_size fun(self: tanto.Device): integer, integer The width and height of its grid of cores.
---A core's coordinates on the NoC, of the kind that the setting `coordinates` names.
---@field worker_core_from_logical_core fun(self: tanto.Device, x: integer, y: integer): integer, integer
---@field chip fun(self: tanto.Device): tanto.Chip The sizes of its memories and other parts.
---Where a bank of interleaved buffers is: the logical core for "l1", and the place on the NoC for "dram".
---@field bank_core fun(self: tanto.Device, memory: "dram"|"l1", bank: integer): integer, integer
---@field l1_floor fun(self: tanto.Device): integer The lowest L1 address that a buffer takes, or L1's size.
---Says what happens when a kernel touches memory that no buffer or pipe owns: "error", "warning" or "usable".
---@field set_unowned fun(self: tanto.Device, memory: "dram"|"l1", rule: "error"|"warning"|"usable")
---@field free_l1_bytes fun(self: tanto.Device): integer What each core has for pipes and locals.
---@field dram_alignment fun(self: tanto.Device): integer Of DRAM reads, in bytes.
---@field close fun(self: tanto.Device) Closes it for every handle.

---Kernels, and the pipes, locals and semaphores that they use, for launching together.
---@class tanto.Program : tanto.Handle
---@field device fun(self: tanto.Program): tanto.Device Its device.
---@field compile fun(self: tanto.Program) Compiles its Metal kernels now, and not at its first launch.
---@field clear_args fun(self: tanto.Program) Lets go of the buffers in its kernels' arguments.

---A set of a program's cores, as rectangles.
---@class tanto.Grid : tanto.Handle
---@field program fun(self: tanto.Grid): tanto.Program Its program.
---@field range_count fun(self: tanto.Grid): integer How many rectangles it has.
---A rectangle, counting from 0: x_start, y_start, x_end and y_end.
---@field range_at fun(self: tanto.Grid, index: integer): table<string, integer>

---A paged buffer in DRAM or L1 that all cores can reach.
---@class tanto.Global : tanto.Handle
---@field device fun(self: tanto.Global): tanto.Device Its device.
---@field data_format fun(self: tanto.Global): tanto.Format The format of its elements.
---@field size fun(self: tanto.Global): integer How many elements it has.
---@field page_size fun(self: tanto.Global): integer How many elements a page has.
---@field log2_page_size fun(self: tanto.Global): integer? The page size's logarithm, or nil if that is no power of two.
---@field bytes fun(self: tanto.Global): integer Its size in bytes, with the padding of its pages.
---@field tile fun(self: tanto.Global): integer[] The height and width of its tiles, if its elements lie in tiles.
---@field page_bytes fun(self: tanto.Global): integer A page's size in bytes.
---@field address fun(self: tanto.Global): integer Where it starts, in each bank or core that holds a part.
---@field accessor_args fun(self: tanto.Global): integer[] The compile arguments that describe it to a Metal kernel's TensorAccessorArgs.

---An array in each core's L1.
---@class tanto.Local : tanto.Handle
---@field device fun(self: tanto.Local): tanto.Device Its device.
---@field program fun(self: tanto.Local): tanto.Program? Its program, or nil if it is persistent.
---@field grid fun(self: tanto.Local): tanto.Grid? Its cores, or nil if it is persistent.
---@field data_format fun(self: tanto.Local): tanto.Format The format of its elements.
---@field size fun(self: tanto.Local): integer How many elements it has on each core.
---@field scope fun(self: tanto.Local): "program"|"device" Whether it belongs to a program, or persists on the device.
---@field address fun(self: tanto.Local): integer Where it starts in L1.

---A circular buffer in each core's L1, by which its kernels pass pages.
---@class tanto.Pipe : tanto.Handle
---@field program fun(self: tanto.Pipe): tanto.Program Its program.
---@field grid fun(self: tanto.Pipe): tanto.Grid Its cores.
---Whether it feeds the math kernel, takes its results, or stays within it.
---@field kind fun(self: tanto.Pipe): "input"|"output"|"intermed"
---@field data_format fun(self: tanto.Pipe): tanto.Format The format of its elements.
---@field size fun(self: tanto.Pipe): integer How many pages it holds.
---@field frame_size fun(self: tanto.Pipe): integer How many pages a push or a pop moves at first.
---@field index fun(self: tanto.Pipe): integer The number of its circular buffer.
---@field tile fun(self: tanto.Pipe): integer[] The height and width of its tiles.
---Lays it over a local, a sharded tensor or a Global in L1 from the next launch on, or for nil over its own memory.
---@field set_local fun(self: tanto.Pipe, memory: tanto.Local|tanto.Global|tanto.Tensor|nil)

---A word in each core's L1, by which kernels signal each other.
---@class tanto.Semaphore : tanto.Handle
---@field program fun(self: tanto.Semaphore): tanto.Program Its program.
---@field grid fun(self: tanto.Semaphore): tanto.Grid Its cores.
---@field init_value fun(self: tanto.Semaphore): integer Its value when a launch starts.
---@field id fun(self: tanto.Semaphore): integer What a Metal kernel passes to get_semaphore.

---The code that the cores of a grid run as their reader, writer or math kernel.
---@class tanto.Kernel : tanto.Handle
---@field program fun(self: tanto.Kernel): tanto.Program Its program.
---@field grid fun(self: tanto.Kernel): tanto.Grid Its cores.
---@field kind fun(self: tanto.Kernel): "reader"|"writer"|"math" Which of a core's three kernels it is.
---@field format fun(self: tanto.Kernel): "tanto"|"metal"|"lua" Its language.
---@field path fun(self: tanto.Kernel): string The path that it was given.
---@field compile_args fun(self: tanto.Kernel): table<integer|string, integer> Its compile arguments, listed and named.
---@field defines fun(self: tanto.Kernel): table<string, string> Its macros.
---Takes some of its cores, and then a table of their arguments, listed or named.
---@field set_args fun(self: tanto.Kernel, ...: any)

---A transfer or launch that was enqueued without blocking.
---@class tanto.Request : tanto.Handle
---@field wait fun(self: tanto.Request): any Gives what the blocking call would have.
---@field is_done fun(self: tanto.Request): boolean Whether it has ended, well or not.

---Runs transfers and launches in order. Calls block unless `blocking` is false, when they give a Request.
---@class tanto.Queue : tanto.Handle
---@field device fun(self: tanto.Queue): tanto.Device Its device.
---@field id fun(self: tanto.Queue): integer Its number, 0 or 1.
---Copies a global into a host tensor, or for nil into a new string.
---@field enqueue_read fun(self: tanto.Queue, global: tanto.Global, into: any?, blocking: boolean?): any
---Copies a string or a host tensor into a global.
---@field enqueue_write fun(self: tanto.Queue, global: tanto.Global, data: any, blocking: boolean?): tanto.Request?
---Gives so many bytes of a global's pages, from an offset in bytes, as a string.
---@field enqueue_read_part fun(self: tanto.Queue, global: tanto.Global, offset: integer, bytes: integer, blocking: boolean?): string|tanto.Request
---Copies a string into a global's pages at an offset in bytes, and leaves the rest as it is.
---@field enqueue_write_part fun(self: tanto.Queue, global: tanto.Global, offset: integer, data: string, blocking: boolean?): tanto.Request?
---Gives so many bytes of one bank as a string, from the place { memory, x, y, address }.
---@field enqueue_read_at fun(self: tanto.Queue, place: tanto.Address, bytes: integer, blocking: boolean?): string|tanto.Request
---Copies a string into one bank, at the place { memory, x, y, address }.
---@field enqueue_write_at fun(self: tanto.Queue, place: tanto.Address, data: string, blocking: boolean?): tanto.Request?
---Launches a program with its arguments as they are now, and gives the report.
---@field enqueue_program fun(self: tanto.Queue, program: tanto.Program, blocking: boolean?): tanto.Report|tanto.Request
---@field finish fun(self: tanto.Queue) Waits for all that is enqueued, and raises a failure that nobody has collected.
---@field cancel fun(self: tanto.Queue) Stops this Lua state's requests.

---What a failed call raises. It prints as its message, and can be concatenated.
---@class tanto.Error
---@field code string The kind of failure, such as "deadlock".
---@field message string The whole report.
---@field file string? The source to blame, if any.
---@field line integer? The line in that file.
---@field kernel string? "reader", "writer" or "math", if one was running.
---@field core { x: integer, y: integer }? Where that kernel ran.

---The names in the module `tanto` that are not functions.
---@class tanto.Module
---@field version string The library's version.
---@field ops table The op library.
---@field Platform table Has get_default, which gives the one platform.

---@class tanto.Core
---@field version string
---@field storage tanto.StorageFunctions
---@field raise fun(code: string, message: string)
---@field rethrow fun(caught: any): any
---@field settings fun(): table<string, any> the text of each
---@field configure fun(...: string) names and values, in turn
---@field now fun(): number Seconds on a clock that never jumps.
---@field json_escape fun(text: string): string Gives the inside of a JSON string.
---@field Platform fun(): tanto.Platform Gives the one platform.
---Opens one of the devices 0 to 7, or gives another handle to it. Without an id, it is the default device. Options: arch.
---@field Device fun(platform: tanto.Platform, id: integer?, options: { arch: string? }?): tanto.Device
---@field Program fun(device: tanto.Device): tanto.Program Makes an empty program.
---Makes a grid of x and y, two corners, a list of ranges, or a string such as "0-7,0-3; 0,4".
---@field Grid fun(program: tanto.Program, ...: any): tanto.Grid
---Makes a buffer of `size` elements. Options: page_bytes, row_size, tile, memory, shard, uninitialized.
---@field Global fun(device: tanto.Device, format: tanto.Format, size: integer, log2_page_size: integer?, options: table?): tanto.Global
---Makes an array in L1, from (program, grid, format, size), or from (device, format, size) to persist.
---@field Local fun(owner: tanto.Program|tanto.Device, ...: any): tanto.Local
---Makes an "input", "output" or "intermed" pipe of `size` tiles. Options: index, page_bytes.
---@field Pipe fun(program: tanto.Program, grid: tanto.Grid, kind: string, format: tanto.Format, size: integer, frame_size: integer, options: table?): tanto.Pipe
---Makes a semaphore on each core of the grid.
---@field Semaphore fun(program: tanto.Program, grid: tanto.Grid, init_value: integer): tanto.Semaphore
---Loads a "reader", "writer" or "math" kernel in the "tanto", "metal" or "lua" format. Options: source, folder, include_folders, noc, dynamic_noc, fp32_dst, full_sync, stateful, fidelity, approx, pack_precise, unpack_to_dest, ieee.
---@field Kernel fun(program: tanto.Program, grid: tanto.Grid, kind: string, format: string, path: any, compile_args: table?, defines: table?, options: table?): tanto.Kernel
---@field Queue fun(device: tanto.Device, id: integer): tanto.Queue Gives queue 0 or 1 of the device.
local core = {}

return core
