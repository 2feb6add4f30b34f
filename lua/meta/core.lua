---@meta tanto.core
-- What the C bindings provide.

---@alias tanto.Format "uint8"|"uint16"|"uint32"|"int32"|"float32"|"bfloat16"|"bfloat8_b"|"bfloat4_b"|"float16"|"int8"|string

---A counted reference to an object of the runtime. Two handles to the same object compare equal.
---@class tanto.Handle
---@field release fun(self: tanto.Handle) Drops this handle's reference, after which the handle cannot be used.
---@field is_null fun(self: tanto.Handle): boolean Returns whether this handle has been released.

---The owner of all devices. There is only one platform.
---@class tanto.Platform : tanto.Handle

---The sizes of DRAM or of L1. Each of the two consists of equal banks.
---@class tanto.MemoryMap
---@field bank_count integer The number of banks. L1 has one bank on each core.
---@field bank_bytes integer The size of each bank.
---@field base integer The first address that programs and buffers may use.
---@field alignment integer The alignment of a buffer's pages, in bytes.

---The sizes of a device's parts.
---@class tanto.Chip
---@field dram tanto.MemoryMap The sizes of its DRAM.
---@field l1 tanto.MemoryMap The sizes of its L1.
---@field noc_width integer The width of the NoC's grid, of which the cores are a part.
---@field noc_height integer The height of that grid.
---@field pipe_count integer How many circular buffers a core has.
---@field semaphore_count integer How many semaphores a core has.

---A place in one bank of DRAM or L1, whether or not a buffer lies there.
---@class tanto.Address
---@field memory "dram"|"l1" Which memory the bank belongs to.
---@field x integer The logical core's x for L1, or the number of the DRAM bank.
---@field y integer? The logical core's y. DRAM needs none.
---@field address integer The address within the bank, in bytes.

---A simulated chip.
---@class tanto.Device : tanto.Handle
---@field platform fun(self: tanto.Device): tanto.Platform Returns its platform.
---@field id fun(self: tanto.Device): integer? Returns its number, from 0 to 7, or nil for a private device.
---@field arch fun(self: tanto.Device): string Returns "wormhole" or "blackhole".
---@field dram_grid_size fun(self: tanto.Device): integer, integer Returns the number of DRAM banks, and 1.
---@field worker_grid_size fun(self: tanto.Device): integer, integer Returns the width and height of its grid of cores.
---Returns a logical core's coordinates on the NoC, of the kind that the setting `coordinates`
---names.
---@field worker_core_from_logical_core fun(self: tanto.Device, x: integer, y: integer): integer, integer
---@field chip fun(self: tanto.Device): tanto.Chip Returns the sizes of its memories and other parts.
---Returns where a bank is. For "l1" that is the logical core, and for "dram" the coordinates on the
---NoC.
---@field bank_core fun(self: tanto.Device, memory: "dram"|"l1", bank: integer): integer, integer
---Returns the lowest L1 address that any buffer occupies, or L1's size if there is no such buffer.
---@field l1_floor fun(self: tanto.Device): integer
---Chooses what happens when a kernel accesses memory that no buffer or pipe owns. It can be an
---"error" or a "warning", or the memory can be "usable".
---@field set_unowned fun(self: tanto.Device, memory: "dram"|"l1", rule: "error"|"warning"|"usable")
---@field free_l1_bytes fun(self: tanto.Device): integer Returns how many bytes of L1 each core has left for pipes and locals.
---@field dram_alignment fun(self: tanto.Device): integer Returns the alignment that reads from DRAM need, in bytes.
---@field close fun(self: tanto.Device) Closes the device for every handle to it.

---Kernels that are launched together, with the pipes, locals and semaphores that they use.
---@class tanto.Program : tanto.Handle
---@field device fun(self: tanto.Program): tanto.Device Returns its device.
---@field compile fun(self: tanto.Program) Compiles its Metal kernels now, so that its first launch need not.
---@field clear_args fun(self: tanto.Program) Clears its kernels' arguments, so that it no longer keeps their buffers alive.

---A set of a program's cores, held as a list of rectangles.
---@class tanto.Grid : tanto.Handle
---@field program fun(self: tanto.Grid): tanto.Program Returns its program.
---@field range_count fun(self: tanto.Grid): integer Returns how many rectangles it has.
---Returns the rectangle with that index, from 0, as a table of x_start, y_start, x_end and y_end.
---@field range_at fun(self: tanto.Grid, index: integer): table<string, integer>

---A paged buffer in DRAM or L1 that all cores can reach.
---@class tanto.Global : tanto.Handle
---@field device fun(self: tanto.Global): tanto.Device Returns its device.
---@field data_format fun(self: tanto.Global): tanto.Format Returns the format of its elements.
---@field size fun(self: tanto.Global): integer Returns how many elements it has.
---@field page_size fun(self: tanto.Global): integer Returns how many elements a page has.
---Returns the base-2 logarithm of the page size, or nil if that size is not a power of two.
---@field log2_page_size fun(self: tanto.Global): integer?
---@field bytes fun(self: tanto.Global): integer Returns its size in bytes, with the padding of its pages.
---Returns the height and width of its tiles, which apply if its elements are stored as tiles.
---@field tile fun(self: tanto.Global): integer[]
---@field page_bytes fun(self: tanto.Global): integer Returns the size of a page in bytes.
---@field address fun(self: tanto.Global): integer Returns its address, which is the same in each bank that holds a part of it.
---Returns the compile arguments that describe it to a Metal kernel's TensorAccessorArgs.
---@field accessor_args fun(self: tanto.Global): integer[]

---An array in each core's L1. It belongs to a program, or is persistent and belongs to the device.
---@class tanto.Local : tanto.Handle
---@field device fun(self: tanto.Local): tanto.Device Returns its device.
---@field program fun(self: tanto.Local): tanto.Program? Returns its program, or nil if it is persistent.
---@field grid fun(self: tanto.Local): tanto.Grid? Returns its cores, or nil if it is persistent.
---@field data_format fun(self: tanto.Local): tanto.Format Returns the format of its elements.
---@field size fun(self: tanto.Local): integer Returns how many elements it has on each core.
---@field scope fun(self: tanto.Local): "program"|"device" Returns "device" if it is persistent, and otherwise "program".
---@field address fun(self: tanto.Local): integer Returns its address in L1.

---A circular buffer in each core's L1, through which the core's kernels pass pages.
---@class tanto.Pipe : tanto.Handle
---@field program fun(self: tanto.Pipe): tanto.Program Returns its program.
---@field grid fun(self: tanto.Pipe): tanto.Grid Returns its cores.
---Returns "input" if it feeds the math kernel, "output" if it takes that kernel's results, and
---"intermed" if only that kernel uses it.
---@field kind fun(self: tanto.Pipe): "input"|"output"|"intermed"
---@field data_format fun(self: tanto.Pipe): tanto.Format Returns the format of its elements.
---@field size fun(self: tanto.Pipe): integer Returns how many pages it holds.
---@field frame_size fun(self: tanto.Pipe): integer Returns how many pages a push or a pop moves, until a kernel calls set_frame.
---@field index fun(self: tanto.Pipe): integer Returns the index of its circular buffer.
---@field tile fun(self: tanto.Pipe): integer[] Returns the height and width of its tiles.
---From the next launch on, makes the pipe use the memory of a local, a sharded tensor or a Global
---in L1. With nil, the pipe uses its own memory again.
---@field set_local fun(self: tanto.Pipe, memory: tanto.Local|tanto.Global|tanto.Tensor|nil)

---A 32-bit word in each core's L1, through which kernels signal each other.
---@class tanto.Semaphore : tanto.Handle
---@field program fun(self: tanto.Semaphore): tanto.Program Returns its program.
---@field grid fun(self: tanto.Semaphore): tanto.Grid Returns its cores.
---@field init_value fun(self: tanto.Semaphore): integer Returns the value that it has when a launch starts.
---@field id fun(self: tanto.Semaphore): integer Returns the number that a Metal kernel passes to get_semaphore.

---The code that the cores of a grid run as their reader, writer or math kernel.
---@class tanto.Kernel : tanto.Handle
---@field program fun(self: tanto.Kernel): tanto.Program Returns its program.
---@field grid fun(self: tanto.Kernel): tanto.Grid Returns its cores.
---@field kind fun(self: tanto.Kernel): "reader"|"writer"|"math" Returns which of a core's three kernels it is.
---@field format fun(self: tanto.Kernel): "tanto"|"metal"|"lua" Returns its language.
---@field path fun(self: tanto.Kernel): string Returns the path that it was given.
---@field compile_args fun(self: tanto.Kernel): table<integer|string, integer> Returns its compile arguments, listed and named.
---@field defines fun(self: tanto.Kernel): table<string, string> Returns its macros.
---Sets the runtime arguments on some of its cores. It takes those cores, and then a table of
---arguments, listed or named.
---@field set_args fun(self: tanto.Kernel, ...: any)

---A transfer or launch that was enqueued without blocking.
---@class tanto.Request : tanto.Handle
---Waits for the request to end, and returns or raises what the blocking call would have.
---@field wait fun(self: tanto.Request): any
---@field is_done fun(self: tanto.Request): boolean Returns whether the request has ended, in success or in failure.

---A queue runs transfers and launches in order. Each enqueue call waits for its work, unless
---`blocking` is false. It then returns a Request at once.
---@class tanto.Queue : tanto.Handle
---@field device fun(self: tanto.Queue): tanto.Device Returns its device.
---@field id fun(self: tanto.Queue): integer Returns its number, 0 or 1.
---Copies a global into the host tensor `into`. If that is nil, it returns the bytes as a string.
---@field enqueue_read fun(self: tanto.Queue, global: tanto.Global, into: any?, blocking: boolean?): any
---Copies a string or a host tensor into a global.
---@field enqueue_write fun(self: tanto.Queue, global: tanto.Global, data: any, blocking: boolean?): tanto.Request?
---Returns a part of a global's pages as a string. The offset and the length are in bytes.
---@field enqueue_read_part fun(self: tanto.Queue, global: tanto.Global, offset: integer, bytes: integer, blocking: boolean?): string|tanto.Request
---Copies a string into a global's pages at an offset in bytes, and leaves the rest as it is.
---@field enqueue_write_part fun(self: tanto.Queue, global: tanto.Global, offset: integer, data: string, blocking: boolean?): tanto.Request?
---Returns bytes of one bank as a string, starting at the place { memory, x, y, address }.
---@field enqueue_read_at fun(self: tanto.Queue, place: tanto.Address, bytes: integer, blocking: boolean?): string|tanto.Request
---Copies a string into one bank, at the place { memory, x, y, address }.
---@field enqueue_write_at fun(self: tanto.Queue, place: tanto.Address, data: string, blocking: boolean?): tanto.Request?
---Launches a program with its arguments as they are now, and returns the report.
---@field enqueue_program fun(self: tanto.Queue, program: tanto.Program, blocking: boolean?): tanto.Report|tanto.Request
---Waits for everything that is enqueued, and raises any failure that has not yet been reported.
---@field finish fun(self: tanto.Queue)
---@field cancel fun(self: tanto.Queue) Cancels this Lua state's requests.

---The object that a failed call raises. It prints as its message, and can be concatenated.
---@class tanto.Error
---@field code string The kind of failure, such as "deadlock". help "errors" lists the codes.
---@field message string The whole report.
---@field file string? The source file that has the mistake, if there is one.
---@field line integer? The line in that file.
---@field kernel string? The kernel that was running, if any: "reader", "writer" or "math".
---@field core { x: integer, y: integer }? The core on which that kernel ran.
---@field limit string? For the code "denied", the name of the host's limit that was reached.

---The names in the module `tanto` that are not functions.
---@class tanto.Module
---@field version string The library's version.
---@field ops table The ready-made ops, such as ops.matmul.
---@field Platform table A table with the function get_default, which returns the only platform.

---@class tanto.Core
---@field version string
---@field storage tanto.StorageFunctions
---@field raise fun(code: string, message: string)
---@field rethrow fun(caught: any): any
---@field settings fun(): table<string, any> the text of each
---@field configure fun(...: string) names and values, in turn
---@field now fun(): number Returns the time in seconds, on a clock that never jumps.
---@field json_escape fun(text: string): string Escapes a text for use inside a JSON string.
---@field Platform fun(): tanto.Platform Returns the only platform.
---Opens one of the devices 0 to 7, or returns another handle to it. Without an id, it returns the
---default device. The option `arch` chooses the chip.
---@field Device fun(platform: tanto.Platform, id: integer?, options: { arch: string? }?): tanto.Device
---@field Program fun(device: tanto.Device): tanto.Program Makes an empty program.
---Makes a set of a program's cores. After the program it takes one core's x and y, two corners, a
---list of ranges, or a string such as "0-7,0-3; 0,4".
---@field Grid fun(program: tanto.Program, ...: any): tanto.Grid
---Makes a buffer of `size` elements, in pages of 2^log2_page_size elements. Its options are
---page_bytes, row_size, tile, memory, shard and uninitialized.
---@field Global fun(device: tanto.Device, format: tanto.Format, size: integer, log2_page_size: integer?, options: table?): tanto.Global
---Makes an array in each core's L1. With the arguments (program, grid, format, size) it belongs to
---the program. With (device, format, size) it persists from launch to launch.
---@field Local fun(owner: tanto.Program|tanto.Device, ...: any): tanto.Local
---Makes an "input", "output" or "intermed" pipe that holds `size` tiles. Its options are index,
---page_bytes and tile.
---@field Pipe fun(program: tanto.Program, grid: tanto.Grid, kind: string, format: tanto.Format, size: integer, frame_size: integer, options: table?): tanto.Pipe
---Makes a semaphore on each core of the grid.
---@field Semaphore fun(program: tanto.Program, grid: tanto.Grid, init_value: integer): tanto.Semaphore
---Loads a kernel. Its `kind` is "reader", "writer" or "math", and its `format` is "tanto", "metal"
---or "lua". The options are source, folder, include_folders, noc, dynamic_noc, fp32_dst, full_sync,
---stateful, fidelity, approx, pack_precise, unpack_to_dest and ieee. help "kernel" explains them.
---@field Kernel fun(program: tanto.Program, grid: tanto.Grid, kind: string, format: string, path: any, compile_args: table?, defines: table?, options: table?): tanto.Kernel
---@field Queue fun(device: tanto.Device, id: integer): tanto.Queue Returns queue 0 or 1 of the device.
local core = {}

return core
