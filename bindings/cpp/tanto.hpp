// The Tanto host API for C++17, as its specification declares it, on a simulated Tenstorrent chip.
// Copies of an object share its implementation. Every failure is thrown as an Error.
#ifndef TANTO_HPP
#define TANTO_HPP

#include <pthread.h>
#include <tanto.h>

#include <cstdint>
#include <cstdio>
#include <exception>
#include <fstream>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

namespace ronin::tanto::host {

enum class DataFormat {
  UINT8,
  UINT16,
  UINT32,
  FLOAT32,
  BFLOAT16,
  INT32,
  BFLOAT8_B,
  BFLOAT4_B,
  FLOAT16,
  INT8
};
enum class GlobalDist { LINEAR, BLOCK, CYCLIC };
enum class LocalScope { DEVICE, PROGRAM };
enum class PipeKind { INPUT = TANTO_INPUT, OUTPUT = TANTO_OUTPUT, INTERMED = TANTO_INTERMED };
enum class KernelKind { READER = TANTO_READER, WRITER = TANTO_WRITER, MATH = TANTO_MATH };
enum class KernelFormat { METAL, TANTO };

// Logical coordinates, both ends included.
struct Range {
  uint32_t x_start, y_start, x_end, y_end;
};

// what() is the whole report. That of a finding has the kernel's file and line.
class Error : public std::runtime_error {
public:
  Error(const char *message, tanto_status code = TANTO_BAD_ARGUMENT)
      : std::runtime_error(message), code_(code) {}

  tanto_status code() const noexcept { return code_; }

private:
  tanto_status code_;
};

namespace detail {

inline void check(tanto_status status) {
  if (status != TANTO_OK) throw Error(tanto_last_error()->message, status);
}

// In the order of DataFormat.
inline constexpr tanto_data_format formats[] = {
    TANTO_UINT8, TANTO_UINT16,    TANTO_UINT32,    TANTO_FLOAT32, TANTO_BFLOAT16,
    TANTO_INT32, TANTO_BFLOAT8_B, TANTO_BFLOAT4_B, TANTO_FLOAT16, TANTO_INT8};

inline tanto_data_format to_c(DataFormat format) {
  if (size_t(format) < std::size(formats)) return formats[size_t(format)];
  throw Error("bad_argument: there is no such DataFormat");
}

// Each 16 elements of a block format also have an exponent's byte.
inline uint64_t bytes_of(tanto_data_format format, uint64_t count) {
#define TANTO_BYTES_OF_16(upper, lower, kind, bits, ...) 2 * (bits) + (#kind[0] == 'B'),
  static constexpr uint32_t bytes_of_16[] = {TANTO_FORMAT_MAP(TANTO_BYTES_OF_16)};
#undef TANTO_BYTES_OF_16
  return count * bytes_of_16[format] / 16;
}

inline DataFormat from_c(tanto_data_format format) {
  for (size_t i = 0; i < std::size(formats); i++)
    if (formats[i] == format) return DataFormat(i);
  throw Error("bad_argument: DataFormat has no name for this buffer's format");
}

template <typename Object, Object *(*retain)(Object *), void (*release)(Object *)> class Handle {
public:
  Handle() = default;
  // Shares an object of the C API, which may be NULL.
  explicit Handle(Object *object) {
    if (object) object_.reset(retain(object), release);
  }

  bool is_null() const { return !object_; }

  // Lends the object to the C API.
  Object *c_handle() const {
    if (!object_) throw Error("bad_argument: the object is null: it owns no implementation");
    return object_.get();
  }

protected:
  template <typename Create, typename... Args> void create(Create call, Args... args) {
    Object *object = nullptr;
    check(call(args..., &object));
    object_.reset(object, release);
  }

private:
  std::shared_ptr<Object> object_;
};

// What the process has once. It prints the kernels' output, and it keeps each queue until its
// device closes or the process exits, so that no request fails unseen.
class Process {
public:
  Process() noexcept {
    tanto_callbacks callbacks{};
    callbacks.print = [](void *, const char *line) {
      std::puts(line);
      std::fflush(stdout);
    };
    callbacks.warning = [](void *, const tanto_error *warning) { warn("", warning->message); };
    tanto_set_callbacks(&callbacks);
    pthread_atfork(nullptr, nullptr, [] { is_forked_ = true; });
  }

  ~Process() {
    if (is_forked_) return; // the queues' threads stayed with the parent
    for (tanto_queue *queue : queues_) {
      if (!finishes(queue)) warn_of_lost_failure();
      tanto_queue_release(queue);
    }
  }

  void keep(tanto_queue *queue) {
    std::lock_guard lock(mutex_);
    if (queues_.insert(queue).second) tanto_queue_retain(queue);
  }

  // Closing alone would cancel the requests that still wait.
  void close(tanto_device *device) {
    std::exception_ptr failure;
    while (tanto_queue *queue = take_queue_of(device)) {
      if (!finishes(queue)) {
        const tanto_error *error = tanto_last_error();
        if (failure) warn_of_lost_failure();
        else failure = std::make_exception_ptr(Error(error->message, error->code));
      }
      tanto_queue_release(queue);
    }
    check(tanto_device_close(device));
    if (failure) std::rethrow_exception(failure);
  }

private:
  static void warn(const char *preface, const char *message) {
    std::fflush(stdout);
    std::fprintf(stderr, "warning: %s%s\n", preface, message);
  }

  static void warn_of_lost_failure() {
    warn("a request failed, and nobody waited for it: ", tanto_last_error()->message);
  }

  // The host may have closed the device through the C API.
  static bool finishes(tanto_queue *queue) {
    tanto_status status = tanto_queue_finish(queue);
    return status == TANTO_OK || status == TANTO_CLOSED;
  }

  tanto_queue *take_queue_of(const tanto_device *device) {
    std::lock_guard lock(mutex_);
    for (tanto_queue *queue : queues_)
      if (tanto_queue_device(queue) == device) return queues_.extract(queue).value();
    return nullptr;
  }

  static inline bool is_forked_ = false;
  std::mutex mutex_;
  std::set<tanto_queue *> queues_;
};

// It is made before main, so a host's own tanto_set_callbacks wins, and it outlives the host's
// static objects.
inline Process process;

inline bool has_metal_entry(const char *path) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    line.erase(0, line.find_first_not_of(" \t\xEF\xBB\xBF")); // indentation, or a byte order mark
    if (line.rfind("void kernel_main", 0) == 0 || line.rfind("void MAIN", 0) == 0) return true;
  }
  return false;
}

} // namespace detail

#define TANTO_HANDLE(name) \
  detail::Handle<tanto_##name, tanto_##name##_retain, tanto_##name##_release>

class Platform : public TANTO_HANDLE(platform) {
public:
  using Handle::Handle;

  static Platform get_default() { return Platform(tanto_platform_get_default()); }
};

class Device : public TANTO_HANDLE(device) {
public:
  using Handle::Handle;
  Device() = default;
  explicit Device(const Platform &platform, uint32_t id) {
    create(tanto_device_create, platform.c_handle(), id);
  }

  Platform platform() const { return Platform(tanto_device_platform(c_handle())); }
  uint32_t id() const { return tanto_device_id(c_handle()); }

  void dram_grid_size(uint32_t &x, uint32_t &y) const {
    tanto_device_dram_grid_size(c_handle(), &x, &y);
  }

  void worker_grid_size(uint32_t &x, uint32_t &y) const {
    tanto_device_worker_grid_size(c_handle(), &x, &y);
  }

  void worker_core_from_logical_core(uint32_t logical_x, uint32_t logical_y, uint32_t &worker_x,
                                     uint32_t &worker_y) const {
    detail::check(tanto_device_worker_core_from_logical_core(c_handle(), logical_x, logical_y,
                                                             &worker_x, &worker_y));
  }

  // Waits for its queues first. If a request has failed, it closes the device and then throws.
  void close() { detail::process.close(c_handle()); }
};

class Program : public TANTO_HANDLE(program) {
public:
  using Handle::Handle;
  Program() = default;
  explicit Program(const Device &device) { create(tanto_program_create, device.c_handle()); }

  Device device() const { return Device(tanto_program_device(c_handle())); }
};

class Grid : public TANTO_HANDLE(grid) {
public:
  using Handle::Handle;
  Grid() = default;
  explicit Grid(const Program &program, uint32_t x, uint32_t y) : Grid(program, x, y, x, y) {}
  explicit Grid(const Program &program, uint32_t x_start, uint32_t y_start, uint32_t x_end,
                uint32_t y_end)
      : Grid(program, {Range{x_start, y_start, x_end, y_end}}) {}
  explicit Grid(const Program &program, const std::vector<Range> &ranges) {
    std::vector<tanto_range> list;
    list.reserve(ranges.size());
    for (const Range &r : ranges) list.push_back({r.x_start, r.y_start, r.x_end, r.y_end});
    create(tanto_grid_create, program.c_handle(), list.data(), list.size());
  }

  Program program() const { return Program(tanto_grid_program(c_handle())); }
  int range_count() const { return int(tanto_grid_range_count(c_handle())); }

  Range range_at(int index) const {
    if (index < 0) throw Error("bad_argument: a range's index cannot be negative");
    tanto_range r;
    detail::check(tanto_grid_range_at(c_handle(), size_t(index), &r));
    return {r.x_start, r.y_start, r.x_end, r.y_end};
  }
};

class Global : public TANTO_HANDLE(global) {
public:
  using Handle::Handle;
  Global() = default;
  explicit Global(const Device &device, DataFormat data_format, uint32_t size,
                  uint32_t log2_page_size) {
    create(tanto_global_create, device.c_handle(), detail::to_c(data_format), size, log2_page_size);
  }
  explicit Global(const Device &device, DataFormat data_format, bool is_dram, uint32_t size,
                  uint32_t log2_page_size)
      : is_dram_(is_dram) {
    create_paged(device, data_format, size, log2_page_size < 32 ? 1U << log2_page_size : 0);
  }
  // As in Ronin's host, a linear one made in this way is in L1.
  explicit Global(const Device &device, DataFormat data_format, GlobalDist dist, uint32_t size,
                  uint32_t page_size)
      : dist_(dist), is_dram_(dist != GlobalDist::LINEAR) {
    if (dist == GlobalDist::LINEAR && (page_size & (page_size - 1)))
      throw Error("bad_argument: a linear global's page size must be a power of two");
    if (dist != GlobalDist::LINEAR && (page_size == 0 || page_size % 1024 || size % page_size))
      throw Error("bad_argument: a distributed global's size must be a multiple of its page size, "
                  "and its page size a multiple of 1024");
    create_paged(device, data_format, size, page_size);
  }

  GlobalDist dist() const { return c_handle(), dist_; }
  bool is_dram() const { return c_handle(), is_dram_; }
  Device device() const { return Device(tanto_global_device(c_handle())); }
  DataFormat data_format() const { return detail::from_c(tanto_global_data_format(c_handle())); }
  uint32_t size() const { return tanto_global_size(c_handle()); }
  uint32_t page_size() const { return tanto_global_page_size(c_handle()); }
  uint32_t page_bytes() const { return tanto_global_page_bytes(c_handle()); }

  uint32_t log2_page_size() const {
    int log2 = tanto_global_log2_page_size(c_handle());
    if (log2 < 0) throw Error("bad_argument: the global's page size is not a power of two");
    return uint32_t(log2);
  }

  uint32_t bytes() const {
    uint64_t count = tanto_global_bytes(c_handle());
    if (count > UINT32_MAX) throw Error("bad_argument: the global's size in bytes exceeds 32 bits");
    return uint32_t(count);
  }

private:
  void create_paged(const Device &device, DataFormat data_format, uint32_t size,
                    uint32_t page_size) {
    uint64_t bytes = detail::bytes_of(detail::to_c(data_format), page_size);
    tanto_global_options options{};
    options.page_bytes = bytes > UINT32_MAX ? UINT32_MAX : uint32_t(bytes);
    options.memory = is_dram_ ? TANTO_DRAM : TANTO_L1;
    create(tanto_global_create_with, device.c_handle(), detail::to_c(data_format), size, &options);
  }

  GlobalDist dist_ = GlobalDist::LINEAR;
  bool is_dram_ = true;
};

class Local : public TANTO_HANDLE(local) {
public:
  using Handle::Handle;
  Local() = default;
  explicit Local(const Program &program, const Grid &grid, DataFormat data_format, uint32_t size) {
    create(tanto_local_create, program.c_handle(), grid.c_handle(), detail::to_c(data_format),
           size);
  }
  // On all cores. It keeps its contents from launch to launch, and has a null program and grid.
  explicit Local(const Device &device, DataFormat data_format, uint32_t size) {
    create(tanto_local_create_persistent, device.c_handle(), detail::to_c(data_format), size);
  }

  Device device() const { return Device(tanto_local_device(c_handle())); }
  Program program() const { return Program(tanto_local_program(c_handle())); }
  Grid grid() const { return Grid(tanto_local_grid(c_handle())); }
  DataFormat data_format() const { return detail::from_c(tanto_local_data_format(c_handle())); }
  uint32_t size() const { return tanto_local_size(c_handle()); }

  LocalScope scope() const {
    return tanto_local_scope(c_handle()) == TANTO_DEVICE_SCOPE ? LocalScope::DEVICE
                                                               : LocalScope::PROGRAM;
  }
};

class Pipe : public TANTO_HANDLE(pipe) {
public:
  using Handle::Handle;
  Pipe() = default;
  explicit Pipe(const Program &program, const Grid &grid, PipeKind kind, DataFormat data_format,
                uint32_t size, uint32_t frame_size) {
    create(tanto_pipe_create, program.c_handle(), grid.c_handle(), tanto_pipe_kind(kind),
           detail::to_c(data_format), size, frame_size);
  }

  Program program() const { return Program(tanto_pipe_program(c_handle())); }
  Grid grid() const { return Grid(tanto_pipe_grid(c_handle())); }
  PipeKind kind() const { return PipeKind(tanto_pipe_get_kind(c_handle())); }
  DataFormat data_format() const { return detail::from_c(tanto_pipe_data_format(c_handle())); }
  uint32_t size() const { return tanto_pipe_size(c_handle()); }
  uint32_t frame_size() const { return tanto_pipe_frame_size(c_handle()); }

  void set_local(const Local &local) const {
    detail::check(tanto_pipe_set_local(c_handle(), local.c_handle()));
  }
};

class Semaphore : public TANTO_HANDLE(semaphore) {
public:
  using Handle::Handle;
  Semaphore() = default;
  explicit Semaphore(const Program &program, const Grid &grid, uint32_t init_value) {
    create(tanto_semaphore_create, program.c_handle(), grid.c_handle(), init_value);
  }

  Program program() const { return Program(tanto_semaphore_program(c_handle())); }
  Grid grid() const { return Grid(tanto_semaphore_grid(c_handle())); }
  uint32_t init_value() const { return tanto_semaphore_init_value(c_handle()); }
};

using KernelArg = std::variant<uint32_t, Global, Local, Pipe, Semaphore>;

class Kernel : public TANTO_HANDLE(kernel) {
public:
  Kernel() = default;
  explicit Kernel(const Program &program, const Grid &grid, KernelKind kind, KernelFormat format,
                  const std::string &path, const std::vector<uint32_t> &compile_args,
                  const std::map<std::string, std::string> &defines)
      : given_(std::make_shared<Given>(Given{format, compile_args, defines})) {
    std::vector<tanto_define> macros;
    macros.reserve(defines.size());
    for (const auto &[name, value] : defines) macros.push_back({name.c_str(), value.c_str()});
    tanto_kernel_options options{};
    options.compile_args = compile_args.data();
    options.compile_arg_count = compile_args.size();
    options.defines = macros.data();
    options.define_count = macros.size();
    // As in Ronin's host. Its programs order the corners of their multicasts to suit.
    if (kind == KernelKind::READER) options.noc = TANTO_NOC_1;
    if (kind == KernelKind::WRITER) options.noc = TANTO_NOC_0;
    create(load, program.c_handle(), grid.c_handle(), kind, format, path.c_str(), &options);
  }

  Program program() const { return Program(tanto_kernel_program(c_handle())); }
  Grid grid() const { return Grid(tanto_kernel_grid(c_handle())); }
  KernelKind kind() const { return KernelKind(tanto_kernel_get_kind(c_handle())); }
  KernelFormat format() const { return given().format; }
  std::string path() const { return tanto_kernel_path(c_handle()); }
  const std::vector<uint32_t> &compile_args() const { return given().compile_args; }
  const std::map<std::string, std::string> &defines() const { return given().defines; }

  void set_args(uint32_t x, uint32_t y, const std::vector<KernelArg> &args) const {
    set_args(x, y, x, y, args);
  }

  void set_args(uint32_t x_start, uint32_t y_start, uint32_t x_end, uint32_t y_end,
                const std::vector<KernelArg> &args) const {
    std::vector<tanto_arg> list = to_c(args);
    detail::check(tanto_kernel_set_args_range(c_handle(), {x_start, y_start, x_end, y_end},
                                              list.data(), list.size()));
  }

  void set_args(const Grid &grid, const std::vector<KernelArg> &args) const {
    std::vector<tanto_arg> list = to_c(args);
    detail::check(tanto_kernel_set_args(c_handle(), grid.c_handle(), list.data(), list.size()));
  }

private:
  struct Given {
    KernelFormat format;
    std::vector<uint32_t> compile_args;
    std::map<std::string, std::string> defines;
  };

  const Given &given() const {
    c_handle(); // refuses a null kernel
    return *given_;
  }

  // Ronin's host takes every file as Metal, so some programs say TANTO of one that is not.
  static tanto_status load(tanto_program *program, tanto_grid *grid, KernelKind kind,
                           KernelFormat format, const char *path,
                           const tanto_kernel_options *options, tanto_kernel **out) {
    auto load_as = [&](tanto_kernel_format language) {
      return tanto_kernel_create(program, grid, tanto_kernel_kind(kind), language, path, options,
                                 out);
    };
    if (format == KernelFormat::METAL) return load_as(TANTO_FORMAT_METAL);
    tanto_status status = load_as(TANTO_FORMAT_TANTO);
    const char *blamed = status == TANTO_COMPILE ? tanto_last_error()->file : nullptr;
    return blamed && detail::has_metal_entry(blamed) ? load_as(TANTO_FORMAT_METAL) : status;
  }

  std::vector<tanto_arg> to_c(const std::vector<KernelArg> &args) const {
    std::vector<tanto_arg> list;
    bool is_metal = tanto_kernel_get_format(c_handle()) == TANTO_FORMAT_METAL;
    for (const KernelArg &arg : args) {
      std::visit([&](const auto &value) { assign(list.emplace_back(), value); }, arg);
      // Ronin's Metal kernels take these as an address and a page size too.
      const Global *global = is_metal ? std::get_if<Global>(&arg) : nullptr;
      if (!global || (global->is_dram() && global->dist() == GlobalDist::LINEAR)) continue;
      list.back().address_only = true;
      assign(list.emplace_back(), global->is_dram()
                                      ? global->page_bytes()
                                      : uint32_t(__builtin_ctz(global->page_bytes())));
    }
    return list;
  }

  static void assign(tanto_arg &arg, uint32_t value) {
    arg.type = TANTO_ARG_INTEGER;
    arg.integer = value;
  }

  static void assign(tanto_arg &arg, const Global &value) {
    arg.type = TANTO_ARG_GLOBAL;
    arg.global = value.c_handle();
  }

  static void assign(tanto_arg &arg, const Local &value) {
    arg.type = TANTO_ARG_LOCAL;
    arg.local = value.c_handle();
  }

  static void assign(tanto_arg &arg, const Pipe &value) {
    arg.type = TANTO_ARG_PIPE;
    arg.pipe = value.c_handle();
  }

  static void assign(tanto_arg &arg, const Semaphore &value) {
    arg.type = TANTO_ARG_SEMAPHORE;
    arg.semaphore = value.c_handle();
  }

  std::shared_ptr<const Given> given_;
};

// A transfer moves the global's bytes(), with the padding of its last page. The failure of a
// non-blocking request is thrown by the next call that waits for the queue.
class Queue : public TANTO_HANDLE(queue) {
public:
  Queue() = default;
  explicit Queue(const Device &device, uint32_t id) {
    create(tanto_queue_create, device.c_handle(), id);
    detail::process.keep(c_handle());
  }

  Device device() const { return Device(tanto_queue_device(c_handle())); }
  uint32_t id() const { return tanto_queue_id(c_handle()); }

  void enqueue_read(const Global &global, void *dst, bool blocking) const {
    tanto_global *from = global.c_handle();
    detail::check(tanto_queue_enqueue_read(c_handle(), from, dst, tanto_global_bytes(from),
                                           blocking, nullptr));
  }

  // It always waits: Metalium copies the data during the call, so hosts free it straight after.
  void enqueue_write(const Global &global, const void *src, bool /* blocking */) const {
    tanto_global *to = global.c_handle();
    detail::check(
        tanto_queue_enqueue_write(c_handle(), to, src, tanto_global_bytes(to), true, nullptr));
  }

  void enqueue_program(const Program &program, bool blocking) const {
    detail::check(tanto_queue_enqueue_program(c_handle(), program.c_handle(), blocking, nullptr));
  }

  void finish() const { detail::check(tanto_queue_finish(c_handle())); }
};

#undef TANTO_HANDLE

} // namespace ronin::tanto::host

#endif
