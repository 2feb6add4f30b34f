/* The Tanto host API, on a simulated Tenstorrent chip. docs/c-api.md describes every function.

   Handles are counted references. A `_create` call gives the caller one, and `_release` drops it.
   A handle that a getter returns is borrowed: retain it to keep it longer than its source.
   A call that can fail returns a status, and leaves its report for tanto_last_error(). Getters
   cannot fail, and need a live handle. Any thread may make any call. */
#ifndef TANTO_H
#define TANTO_H

#include "tanto_types.h"

#ifdef __cplusplus
extern "C" {
#endif

#define TANTO_API __attribute__((visibility("default")))
#define TANTO_VERSION "0.2.0"

/* The version of the running library. TANTO_VERSION is the version of this header. */
TANTO_API const char *tanto_version(void);

typedef struct tanto_platform tanto_platform;
typedef struct tanto_device tanto_device;
typedef struct tanto_program tanto_program;
typedef struct tanto_grid tanto_grid;
typedef struct tanto_global tanto_global;
typedef struct tanto_local tanto_local;
typedef struct tanto_pipe tanto_pipe;
typedef struct tanto_semaphore tanto_semaphore;
typedef struct tanto_kernel tanto_kernel;
typedef struct tanto_queue tanto_queue;
typedef struct tanto_request tanto_request;

/* tanto_CLASS_retain returns its argument. Both accept NULL. */
#define TANTO_COUNTED(name)                                            \
  TANTO_API tanto_##name *tanto_##name##_retain(tanto_##name *handle); \
  TANTO_API void tanto_##name##_release(tanto_##name *handle)
TANTO_COUNTED(platform);
TANTO_COUNTED(device);
TANTO_COUNTED(program);
TANTO_COUNTED(grid);
TANTO_COUNTED(global);
TANTO_COUNTED(local);
TANTO_COUNTED(pipe);
TANTO_COUNTED(semaphore);
TANTO_COUNTED(kernel);
TANTO_COUNTED(queue);
TANTO_COUNTED(request);
#undef TANTO_COUNTED

/* Ends the library's threads and frees all that it keeps for the process, so that a leak checker
   finds nothing. Devices that are still open are closed. It is refused while a Lua state has tanto
   open, and no other call may be under way. The library can be used again afterwards. It writes
   the files of TANTO_TRACE and TANTO_REPORT, and returns TANTO_IO if it cannot. */
TANTO_API tanto_status tanto_shutdown(void);

/* Errors and settings */

typedef struct tanto_error {
  tanto_status code;
  const char *message; /* the whole report, starting with the code's name */
  const char *file;    /* NULL when no source is to blame */
  uint32_t line;
  const char *kernel;      /* "reader", "writer" or "math"; NULL when no kernel was running */
  uint32_t core_x, core_y; /* logical */
  const char *limit; /* for TANTO_DENIED, the one that was met, such as "memory_bytes"; else NULL */
} tanto_error;

/* The calling thread's last failure. Never NULL, and valid until its next one. */
TANTO_API const tanto_error *tanto_last_error(void);
TANTO_API const char *tanto_status_name(tanto_status status);

/* Changes a setting for the C host, and for each Lua state that has not set its own. The value is
   text, as in the variable TANTO_NAME. */
TANTO_API tanto_status tanto_configure(const char *name, const char *value);

/* Callbacks. None may make a call that blocks, or use a Lua state. */

typedef struct tanto_progress {
  double seconds; /* since the launch started */
  uint32_t cores, cores_done;
  bool ended; /* the wait is over: this call is the last */
} tanto_progress;

/* A callback's second argument is valid only during the call. */
typedef struct tanto_callbacks {
  /* Calls of these two never overlap if they have the same `data`. A kernel's output arrives on a
     thread of the device before the launch is done, and a sandboxed script's on its own thread. */
  void (*print)(void *data, const char *line); /* a kernel's is "(x,y) kind: text"; no line end */
  void (*warning)(void *data, const tanto_error *warning);
  /* On a thread that waits for a launch, about 20 times a second. */
  void (*progress)(void *data, const tanto_progress *progress);
  void *data;
  TANTO_RESERVED(8);
} tanto_callbacks;

/* Applies to the launches that are enqueued from now on. The struct is copied. NULL removes the
   callbacks. */
TANTO_API tanto_status tanto_set_callbacks(const tanto_callbacks *callbacks);

/* Limits on a script: see tanto_lua_set_limits. */

typedef enum tanto_file_access { TANTO_FILE_READ, TANTO_FILE_WRITE } tanto_file_access;

typedef struct tanto_limits {
  double launch_seconds; /* for each launch, from its start; 0: no limit */
  uint64_t memory_bytes; /* of tensors, device buffers and programs together; 0: no limit, but 1 GiB
                            in a sandbox */
  /* Runs on the script's thread, and gets an absolute path without links or "..". NULL allows every
     file, except in a sandbox, where it allows none. */
  bool (*allow_file)(void *data, const char *path, tanto_file_access access);
  void *data;
  bool allow_compiler;  /* clang, for Metal kernels */
  bool allow_close;     /* of the device */
  bool allow_configure; /* also memory by address, and tanto_device_set_unowned */
  TANTO_RESERVED(8);
} tanto_limits;

/* Platform and Device */

TANTO_API tanto_platform *tanto_platform_get_default(void);

/* The ids are 0 to 7. A private device takes none of them, and only its own handles reach it. */
enum { TANTO_MAX_DEVICES = 8 };
#define TANTO_PRIVATE_DEVICE UINT32_MAX

typedef struct tanto_device_options {
  const char *arch; /* NULL: an open device's own arch, or else the setting `arch` */
  TANTO_RESERVED(8);
} tanto_device_options;

/* While a device is open, its id gives another handle to it. */
TANTO_API tanto_status tanto_device_create(tanto_platform *platform, uint32_t id,
                                           tanto_device **out);
TANTO_API tanto_status tanto_device_create_with(tanto_platform *platform, uint32_t id,
                                                const tanto_device_options *options,
                                                tanto_device **out);
TANTO_API tanto_platform *tanto_device_platform(const tanto_device *device);
TANTO_API uint32_t tanto_device_id(const tanto_device *device);
TANTO_API const char *tanto_device_arch(const tanto_device *device);
TANTO_API void tanto_device_dram_grid_size(const tanto_device *device, uint32_t *x, uint32_t *y);
TANTO_API void tanto_device_worker_grid_size(const tanto_device *device, uint32_t *x, uint32_t *y);
TANTO_API tanto_status tanto_device_worker_core_from_logical_core(const tanto_device *device,
                                                                  uint32_t logical_x,
                                                                  uint32_t logical_y,
                                                                  uint32_t *worker_x,
                                                                  uint32_t *worker_y);
/* Closes the device for every handle, and cancels its requests. Handles must still be released. */
TANTO_API tanto_status tanto_device_close(tanto_device *device);

/* A device's memories. Each is a set of equal banks: L1 has one on each core. */

typedef enum tanto_memory { TANTO_DRAM, TANTO_L1 } tanto_memory;

typedef struct tanto_memory_map {
  uint32_t bank_count, bank_bytes;
  uint32_t base;      /* the first address that programs and buffers may use */
  uint32_t alignment; /* of a buffer's pages */
} tanto_memory_map;

/* The library owns it, and may add fields at its end. */
typedef struct tanto_chip {
  tanto_memory_map dram, l1;
  uint32_t noc_width, noc_height;
  uint32_t pipe_count, semaphore_count; /* on each core */
} tanto_chip;

TANTO_API const tanto_chip *tanto_device_chip(const tanto_device *device);
/* Gives a bank's position: a logical core for L1, or a place on the NoC for DRAM. */
TANTO_API tanto_status tanto_device_bank_core(const tanto_device *device, tanto_memory memory,
                                              uint32_t bank, uint32_t *x, uint32_t *y);
/* The lowest L1 address that a buffer takes, or L1's size. Programs must fit below it. */
TANTO_API uint32_t tanto_device_l1_floor(const tanto_device *device);

/* What happens when a kernel touches memory, from `base` up, that no buffer or pipe owns. */
typedef enum tanto_unowned {
  TANTO_UNOWNED_ERROR, /* the default */
  TANTO_UNOWNED_WARNING,
  TANTO_UNOWNED_USABLE /* for hosts that choose addresses. A write by address sets this rule */
} tanto_unowned;

TANTO_API tanto_status tanto_device_set_unowned(tanto_device *device, tanto_memory memory,
                                                tanto_unowned rule);

/* Program. It owns its grids, pipes, semaphores, kernels and locals: a handle to any of them is a
   reference to the program. */

TANTO_API tanto_status tanto_program_create(tanto_device *device, tanto_program **out);
TANTO_API tanto_device *tanto_program_device(const tanto_program *program);
/* Compiles its Metal kernels now, which its first launch would otherwise do. */
TANTO_API tanto_status tanto_program_compile(tanto_program *program);
/* Removes every kernel's arguments, and so drops their references to buffers. */
TANTO_API tanto_status tanto_program_clear_args(tanto_program *program);

/* Grid */

/* Logical coordinates, both ends included. */
typedef struct tanto_range {
  uint32_t x_start, y_start, x_end, y_end;
} tanto_range;

/* The ranges must not overlap. There may be none. */
TANTO_API tanto_status tanto_grid_create(tanto_program *program, const tanto_range *ranges,
                                         size_t range_count, tanto_grid **out);
TANTO_API tanto_program *tanto_grid_program(const tanto_grid *grid);
TANTO_API size_t tanto_grid_range_count(const tanto_grid *grid);
TANTO_API tanto_status tanto_grid_range_at(const tanto_grid *grid, size_t index,
                                           tanto_range *range);

/* Global */

typedef enum tanto_shard_strategy {
  TANTO_HEIGHT_SHARDED,
  TANTO_WIDTH_SHARDED,
  TANTO_BLOCK_SHARDED,
  TANTO_ORDERED_SHARDED /* shards of any shape, row by row, go to the cores in the grid's order */
} tanto_shard_strategy;
typedef enum tanto_orientation { TANTO_ROW_MAJOR, TANTO_COL_MAJOR } tanto_orientation;

typedef struct tanto_shard {
  tanto_shard_strategy strategy;
  tanto_orientation orientation;
  const tanto_range *ranges;
  size_t range_count;
  uint32_t height, width; /* in pages */
  TANTO_RESERVED(4);
} tanto_shard;

/* A tile is 1, 2, 4, 8, 16 or 32 high, and 16 or 32 wide. Two zeroes stand for 32x32. */
typedef struct tanto_tile {
  uint32_t height, width;
} tanto_tile;

typedef struct tanto_global_options {
  uint32_t page_bytes; /* any whole number of elements */
  uint32_t row_size;   /* elements in a row of pages, whose last may be part padding; 0: a page */
  tanto_memory memory;
  const tanto_shard *shard; /* NULL: interleaved. In DRAM, core (x,0) is bank x */
  bool uninitialized;       /* DRAM starts as zeroes unless this is set. L1 is never cleared */
  uint64_t : 0;
  tanto_tile tile; /* the shape of its tiles, if it holds tiles */
  TANTO_RESERVED(7);
} tanto_global_options;

TANTO_API tanto_status tanto_global_create(tanto_device *device, tanto_data_format format,
                                           uint32_t size, uint32_t log2_page_size,
                                           tanto_global **out);
TANTO_API tanto_status tanto_global_create_with(tanto_device *device, tanto_data_format format,
                                                uint32_t size, const tanto_global_options *options,
                                                tanto_global **out);
TANTO_API tanto_device *tanto_global_device(const tanto_global *global);
TANTO_API tanto_data_format tanto_global_data_format(const tanto_global *global);
TANTO_API uint32_t tanto_global_size(const tanto_global *global);
TANTO_API uint32_t tanto_global_page_size(const tanto_global *global);
/* -1 if the page size is no power of two. */
TANTO_API int tanto_global_log2_page_size(const tanto_global *global);
TANTO_API uint64_t tanto_global_bytes(const tanto_global *global);
TANTO_API uint32_t tanto_global_page_bytes(const tanto_global *global);
TANTO_API uint32_t tanto_global_address(const tanto_global *global);
TANTO_API tanto_tile tanto_global_tile(const tanto_global *global);
/* The compile arguments for a Metal kernel's TensorAccessorArgs. Returns their number. */
enum { TANTO_MAX_ACCESSOR_ARGS = 128 };
TANTO_API size_t tanto_global_accessor_args(const tanto_global *global,
                                            uint32_t words[TANTO_MAX_ACCESSOR_ARGS]);

/* Local */

typedef enum tanto_scope { TANTO_PROGRAM_SCOPE, TANTO_DEVICE_SCOPE } tanto_scope;

TANTO_API tanto_status tanto_local_create(tanto_program *program, tanto_grid *grid,
                                          tanto_data_format format, uint32_t size,
                                          tanto_local **out);
/* A local on all cores that keeps its contents from launch to launch. */
TANTO_API tanto_status tanto_local_create_persistent(tanto_device *device, tanto_data_format format,
                                                     uint32_t size, tanto_local **out);
TANTO_API tanto_device *tanto_local_device(const tanto_local *local);
/* These two are NULL for a persistent local. */
TANTO_API tanto_program *tanto_local_program(const tanto_local *local);
TANTO_API tanto_grid *tanto_local_grid(const tanto_local *local);
TANTO_API tanto_data_format tanto_local_data_format(const tanto_local *local);
TANTO_API uint32_t tanto_local_size(const tanto_local *local);
TANTO_API tanto_scope tanto_local_scope(const tanto_local *local);
TANTO_API uint32_t tanto_local_address(const tanto_local *local);

/* Pipe. Sizes are in pages, and a page is a tile unless the options say otherwise. */

typedef struct tanto_pipe_options {
  bool has_index;
  uint32_t index;      /* of its circular buffer */
  uint32_t page_bytes; /* 0: a tile */
  uint64_t : 0;
  tanto_tile tile;
  TANTO_RESERVED(7);
} tanto_pipe_options;

TANTO_API tanto_status tanto_pipe_create(tanto_program *program, tanto_grid *grid,
                                         tanto_pipe_kind kind, tanto_data_format format,
                                         uint32_t size, uint32_t frame_size, tanto_pipe **out);
TANTO_API tanto_status tanto_pipe_create_with(tanto_program *program, tanto_grid *grid,
                                              tanto_pipe_kind kind, tanto_data_format format,
                                              uint32_t size, uint32_t frame_size,
                                              const tanto_pipe_options *options, tanto_pipe **out);
TANTO_API tanto_program *tanto_pipe_program(const tanto_pipe *pipe);
TANTO_API tanto_grid *tanto_pipe_grid(const tanto_pipe *pipe);
TANTO_API tanto_pipe_kind tanto_pipe_get_kind(const tanto_pipe *pipe);
TANTO_API tanto_data_format tanto_pipe_data_format(const tanto_pipe *pipe);
TANTO_API uint32_t tanto_pipe_size(const tanto_pipe *pipe);
TANTO_API uint32_t tanto_pipe_frame_size(const tanto_pipe *pipe);
TANTO_API uint32_t tanto_pipe_index(const tanto_pipe *pipe);
TANTO_API tanto_tile tanto_pipe_tile(const tanto_pipe *pipe);
/* From the next launch on, the pipe lies over a local, or over each core's part of a global in L1.
   That memory must have the pipe's format, or uint8, which stands for untyped memory. NULL gives
   the pipe its own memory again. */
TANTO_API tanto_status tanto_pipe_set_local(tanto_pipe *pipe, tanto_local *local);
TANTO_API tanto_status tanto_pipe_set_shards(tanto_pipe *pipe, tanto_global *global);

/* Semaphore */

TANTO_API tanto_status tanto_semaphore_create(tanto_program *program, tanto_grid *grid,
                                              uint32_t init_value, tanto_semaphore **out);
TANTO_API tanto_program *tanto_semaphore_program(const tanto_semaphore *semaphore);
TANTO_API tanto_grid *tanto_semaphore_grid(const tanto_semaphore *semaphore);
TANTO_API uint32_t tanto_semaphore_init_value(const tanto_semaphore *semaphore);
/* The id that a Metal kernel passes to get_semaphore: the lowest that was free on all its cores. */
TANTO_API uint32_t tanto_semaphore_id(const tanto_semaphore *semaphore);

/* Kernel */

typedef enum tanto_kernel_format {
  TANTO_FORMAT_TANTO,
  TANTO_FORMAT_METAL,
  TANTO_FORMAT_LUA
} tanto_kernel_format;

typedef enum tanto_noc { TANTO_DEFAULT_NOC, TANTO_NOC_0, TANTO_NOC_1 } tanto_noc;

/* How many passes the FPU makes over the mantissas that it multiplies. The default is four. */
typedef enum tanto_fidelity {
  TANTO_DEFAULT_FIDELITY,
  TANTO_LOFI,
  TANTO_HIFI2,
  TANTO_HIFI3,
  TANTO_HIFI4
} tanto_fidelity;

typedef struct tanto_define {
  const char *name, *value;
} tanto_define;

typedef struct tanto_named_arg {
  const char *name;
  uint32_t value;
} tanto_named_arg;

/* Every field is optional. The library copies everything that the fields point to. */
typedef struct tanto_kernel_options {
  const uint32_t *compile_args;
  size_t compile_arg_count;
  const tanto_define *defines;
  size_t define_count;
  const tanto_named_arg *named_args; /* compile arguments by name */
  size_t named_arg_count;
  const char *const *include_folders;
  size_t include_folder_count;
  const char *source;  /* the kernel's text; the path then only names it in reports */
  size_t source_bytes; /* 0: up to its NUL */
  const char *folder;  /* tried first for a relative path */
  tanto_noc noc;
  bool fp32_dst, full_sync;
  bool stateful;           /* make a math kernel's missing inits, and list them as warnings */
  uint64_t unpack_to_dest; /* a set of pipes: each has the bit of its tanto_pipe_index */
  tanto_fidelity fidelity;
  bool approx, pack_precise;
  bool dynamic_noc; /* a Metal reader or writer shares its NoCs with the other, as DM_DYNAMIC_NOC */
  bool ieee;        /* a math kernel keeps to IEEE numerics, whatever the setting `numerics` is */
  bool metalium_names; /* messages call the kernel RISCV_1, RISCV_0 or compute */
  TANTO_RESERVED(13);
} tanto_kernel_options;

typedef enum tanto_arg_type {
  TANTO_ARG_INTEGER,
  TANTO_ARG_FLOAT,
  TANTO_ARG_GLOBAL,
  TANTO_ARG_LOCAL,
  TANTO_ARG_PIPE,
  TANTO_ARG_SEMAPHORE
} tanto_arg_type;

/* Such as {TANTO_ARG_PIPE, .pipe = rows}, or {TANTO_ARG_INTEGER, .integer = 4, .name = "n"}. */
typedef struct tanto_arg {
  tanto_arg_type type;
  union {
    int64_t integer;
    double number;
    tanto_global *global;
    tanto_local *local;
    tanto_pipe *pipe;
    tanto_semaphore *semaphore;
  };
  /* With NULL, the argument goes to the first parameter that no name takes. A Metal kernel takes
     only the name "common", which marks a common runtime argument. */
  const char *name;
  bool address_only; /* a Metal kernel gets this global as one word, as it does a tensor */
  bool is_boolean;   /* an integer that a Lua kernel sees as true or false */
  TANTO_RESERVED(1);
} tanto_arg;

TANTO_API tanto_status tanto_kernel_create(tanto_program *program, tanto_grid *grid,
                                           tanto_kernel_kind kind, tanto_kernel_format format,
                                           const char *path, const tanto_kernel_options *options,
                                           tanto_kernel **out);
TANTO_API tanto_program *tanto_kernel_program(const tanto_kernel *kernel);
TANTO_API tanto_grid *tanto_kernel_grid(const tanto_kernel *kernel);
TANTO_API tanto_kernel_kind tanto_kernel_get_kind(const tanto_kernel *kernel);
TANTO_API tanto_kernel_format tanto_kernel_get_format(const tanto_kernel *kernel);
TANTO_API const char *tanto_kernel_path(const tanto_kernel *kernel);
TANTO_API const uint32_t *tanto_kernel_compile_args(const tanto_kernel *kernel, size_t *count);
TANTO_API const tanto_define *tanto_kernel_defines(const tanto_kernel *kernel, size_t *count);
/* For any part of the kernel's grid. A launch uses the arguments as they were when enqueued. */
TANTO_API tanto_status tanto_kernel_set_args(tanto_kernel *kernel, const tanto_grid *grid,
                                             const tanto_arg *args, size_t count);
TANTO_API tanto_status tanto_kernel_set_args_range(tanto_kernel *kernel, tanto_range range,
                                                   const tanto_arg *args, size_t count);
TANTO_API tanto_status tanto_kernel_set_args_core(tanto_kernel *kernel, uint32_t x, uint32_t y,
                                                  const tanto_arg *args, size_t count);

/* Queue. Requests run in order, on a thread of the queue's. A failed non-blocking request drops
   those behind it, until the next blocking call on the queue returns its error.

   `request` may be NULL. Otherwise a call that succeeds stores a reference there.
   A host array must last until its request is done. Its length is anything from the global's
   size in elements to its bytes(); the rest of a write is zeroed. */

TANTO_API tanto_status tanto_queue_create(tanto_device *device, uint32_t id, tanto_queue **out);
TANTO_API tanto_device *tanto_queue_device(const tanto_queue *queue);
TANTO_API uint32_t tanto_queue_id(const tanto_queue *queue);
TANTO_API tanto_status tanto_queue_enqueue_read(tanto_queue *queue, tanto_global *global, void *dst,
                                                size_t bytes, bool blocking,
                                                tanto_request **request);
TANTO_API tanto_status tanto_queue_enqueue_write(tanto_queue *queue, tanto_global *global,
                                                 const void *src, size_t bytes, bool blocking,
                                                 tanto_request **request);
/* These two move exactly `bytes`, from `offset` bytes into the global's pages. */
TANTO_API tanto_status tanto_queue_enqueue_read_part(tanto_queue *queue, tanto_global *global,
                                                     uint64_t offset, void *dst, size_t bytes,
                                                     bool blocking, tanto_request **request);
TANTO_API tanto_status tanto_queue_enqueue_write_part(tanto_queue *queue, tanto_global *global,
                                                      uint64_t offset, const void *src,
                                                      size_t bytes, bool blocking,
                                                      tanto_request **request);

/* An address in one bank. A read may start anywhere, and a write at `base` or above. */
typedef struct tanto_place {
  tanto_memory memory;
  uint32_t x, y; /* the logical core. In DRAM, x is the bank and y is 0 */
  uint32_t address;
} tanto_place;

TANTO_API tanto_status tanto_queue_enqueue_read_at(tanto_queue *queue, tanto_place place, void *dst,
                                                   size_t bytes, bool blocking,
                                                   tanto_request **request);
TANTO_API tanto_status tanto_queue_enqueue_write_at(tanto_queue *queue, tanto_place place,
                                                    const void *src, size_t bytes, bool blocking,
                                                    tanto_request **request);
TANTO_API tanto_status tanto_queue_enqueue_program(tanto_queue *queue, tanto_program *program,
                                                   bool blocking, tanto_request **request);
TANTO_API tanto_status tanto_queue_finish(tanto_queue *queue);
/* Ends the running and the waiting requests with TANTO_CANCELLED. Does not block. */
TANTO_API tanto_status tanto_queue_cancel(tanto_queue *queue);

TANTO_API bool tanto_request_is_done(const tanto_request *request);
TANTO_API tanto_status tanto_request_wait(tanto_request *request);
/* Waits for at most `seconds`, and returns whether the request is done. If it is,
   tanto_request_wait returns its outcome at once. If not, the request keeps running. */
TANTO_API bool tanto_request_wait_for(tanto_request *request, double seconds);
/* Stops or drops this one request, with TANTO_CANCELLED. Does not block. */
TANTO_API tanto_status tanto_request_cancel(tanto_request *request);
/* NULL unless the request is a launch that has succeeded. It lasts as long as the request. */
TANTO_API const tanto_report *tanto_request_report(const tanto_request *request);

#ifdef __cplusplus
}
#endif

#endif
