// Each class's constructors, getters and shared ownership.
#include <type_traits>

#include "spec/bindings/cpp/rig.hpp"

template <typename Class, typename Use> static void check_sharing(const Class &object, Use use) {
  static_assert(std::is_nothrow_move_constructible_v<Class> &&
                std::is_nothrow_move_assignable_v<Class>);
  Class empty, copy = object;
  CHECK(empty.is_null() && copy.c_handle() == object.c_handle());
  CHECK_THROWS("null", use(empty));
  Class moved = std::move(copy);
  CHECK(copy.is_null() && moved.c_handle() == object.c_handle()); // NOLINT(*-use-after-move,*.Move)
  copy = moved;
  moved = empty;
  CHECK(moved.is_null() && !copy.is_null());
  empty = std::move(copy);
  CHECK(copy.is_null()); // NOLINT(*-use-after-move,*.Move)
  use(empty);
}

static void test_sharing() {
  Rig rig;
  auto device = [](const auto &object) { return object.device(); };
  auto grid = [](const auto &object) { return object.grid(); };
  check_sharing(Platform::get_default(), [](const Platform &p) { return Device(p, 0); });
  check_sharing(rig.device, [](const Device &d) { return d.id(); });
  check_sharing(rig.program, device);
  check_sharing(rig.queue, device);
  check_sharing(rig.grid, [](const Grid &g) { return g.program(); });
  check_sharing(Global(rig.device, DataFormat::UINT8, 1, 10), device);
  check_sharing(Local(rig.program, rig.grid, DataFormat::UINT8, 1), grid);
  check_sharing(Pipe(rig.program, rig.grid, PipeKind::INPUT, DataFormat::UINT16, 1, 1), grid);
  check_sharing(Semaphore(rig.program, rig.grid, 0), grid);
  check_sharing(rig.kernel(KernelKind::MATH, "void kernel() {}"),
                [](const Kernel &k) { return k.defines(); });
}

static void test_a_part_keeps_its_program() {
  Semaphore semaphore;
  {
    Program program(Device(Platform::get_default(), 3));
    semaphore = Semaphore(program, Grid(program, 1, 2), 7);
  }
  CHECK(semaphore.init_value() == 7 && semaphore.grid().range_at(0).y_end == 2);
  CHECK(semaphore.program().device().id() == 3);
}

// Wormhole's workers start at (1,1), and skip column 5 and row 6.
static void test_device() {
  Device device(Platform::get_default(), 0);
  CHECK(device.id() == 0 && device.platform().c_handle() == Platform::get_default().c_handle());
  uint32_t x = 0, y = 0;
  device.dram_grid_size(x, y);
  CHECK(x == 12 && y == 1);
  device.worker_grid_size(x, y);
  CHECK(x == 8 && y == 8);
  device.worker_core_from_logical_core(4, 1, x, y);
  CHECK(x == 6 && y == 2);
  CHECK_THROWS("bad_argument", device.worker_core_from_logical_core(8, 0, x, y));
  CHECK_THROWS("no device 8", Device(Platform::get_default(), 8));
  CHECK(Queue(device, 1).id() == 1 && Queue(device, 1).device().c_handle() == device.c_handle());
  CHECK_THROWS("no queue 2", Queue(device, 2));
  device.close();
  CHECK_THROWS("closed", Program(device));
  CHECK(Program(Device(Platform::get_default(), 0)).device().c_handle() != device.c_handle());
}

static bool equals(Range a, Range b) {
  return a.x_start == b.x_start && a.y_start == b.y_start && a.x_end == b.x_end &&
         a.y_end == b.y_end;
}

static void test_grid() {
  Rig rig;
  CHECK(equals(Grid(rig.program, 1, 2).range_at(0), {1, 2, 1, 2}));
  CHECK(equals(Grid(rig.program, 1, 2, 3, 4).range_at(0), {1, 2, 3, 4}));
  Grid grid(rig.program, {{0, 0, 7, 0}, {0, 1, 2, 5}});
  CHECK(grid.range_count() == 2 && equals(grid.range_at(1), {0, 1, 2, 5}));
  CHECK(grid.program().c_handle() == rig.program.c_handle());
  CHECK_THROWS("no range 2", grid.range_at(2));
  CHECK_THROWS("negative", grid.range_at(-1));
  CHECK_THROWS("two ranges", Grid(rig.program, {{0, 0, 1, 1}, {1, 1, 2, 2}}));
}

static void test_global() {
  Rig rig;
  const std::map<DataFormat, uint32_t> element_bytes = {{DataFormat::UINT8, 1},
                                                        {DataFormat::UINT16, 2},
                                                        {DataFormat::UINT32, 4},
                                                        {DataFormat::FLOAT32, 4},
                                                        {DataFormat::BFLOAT16, 2}};
  for (auto [format, bytes] : element_bytes) {
    Global global(rig.device, format, 1000, 8);
    CHECK(global.data_format() == format && global.size() == 1000);
    CHECK(global.page_size() == 256 && global.log2_page_size() == 8);
    CHECK(global.page_bytes() == 256 * bytes && global.bytes() == 1024 * bytes);
  }
  CHECK_THROWS("DataFormat", Global(rig.device, DataFormat(50), 1, 8));
}

static void test_a_global_of_the_c_api() {
  Rig rig;
  tanto_global *made = nullptr;
  tanto_global_options options = {.page_bytes = 96};
  CHECK(tanto_global_create_with(rig.device.c_handle(), TANTO_INT32, 24, &options, &made) ==
        TANTO_OK);
  Global global(made);
  tanto_global_release(made);
  CHECK(global.page_size() == 24);
  CHECK_THROWS("power of two", global.log2_page_size());
  CHECK(global.data_format() == DataFormat::INT32);
}

static void test_local() {
  Rig rig;
  Local local(rig.program, rig.grid, DataFormat::FLOAT32, 48);
  CHECK(local.data_format() == DataFormat::FLOAT32 && local.size() == 48);
  CHECK(local.scope() == LocalScope::PROGRAM && local.grid().c_handle() == rig.grid.c_handle());
  CHECK(local.program().c_handle() == rig.program.c_handle());
  Local kept(rig.device, DataFormat::UINT16, 16);
  CHECK(kept.scope() == LocalScope::DEVICE && kept.program().is_null() && kept.grid().is_null());
  CHECK(kept.device().c_handle() == rig.device.c_handle());
  try {
    Local huge(rig.program, rig.grid, DataFormat::FLOAT32, 1 << 20);
    CHECK(false);
  } catch (const Error &error) {
    CHECK(error.code() == TANTO_L1_OVERFLOW);
  }
}

static void test_pipe() {
  Rig rig;
  for (PipeKind kind : {PipeKind::INPUT, PipeKind::OUTPUT, PipeKind::INTERMED}) {
    Pipe pipe(rig.program, rig.grid, kind, DataFormat::BFLOAT16, 6, 3);
    CHECK(pipe.kind() == kind && pipe.data_format() == DataFormat::BFLOAT16);
    CHECK(pipe.size() == 6 && pipe.frame_size() == 3);
    CHECK(pipe.program().c_handle() == rig.program.c_handle());
    CHECK_THROWS("null", pipe.set_local(Local()));
    CHECK_THROWS("takes", pipe.set_local(Local(rig.program, rig.grid, DataFormat::BFLOAT16, 32)));
  }
}

static void test_kernel() {
  Rig rig;
  write_file("k.cpp", "param<uint32> n;\nvoid kernel(global<T> x) {}\n");
  Kernel kernel(rig.program, rig.grid, KernelKind::WRITER, KernelFormat::TANTO, "k.cpp", {5},
                {{"T", "uint32"}});
  CHECK(kernel.kind() == KernelKind::WRITER && kernel.format() == KernelFormat::TANTO);
  CHECK(kernel.path() == "k.cpp" && kernel.compile_args() == std::vector<uint32_t>{5});
  CHECK(kernel.defines().size() == 1 && kernel.defines().at("T") == "uint32");
  CHECK(kernel.program().c_handle() == rig.program.c_handle());
  CHECK_THROWS("null", kernel.set_args(rig.grid, {Global()}));
  CHECK_THROWS("bad_argument", kernel.set_args(rig.grid, {1U}));
  CHECK_THROWS("not in its grid", kernel.set_args(1, 0, {}));
  CHECK_THROWS("reader.cpp:2", rig.kernel(KernelKind::READER, "void kernel() {\n  nothing();\n}"));
  CHECK_THROWS("no kernel 'absent.cpp'", Kernel(rig.program, rig.grid, KernelKind::MATH,
                                                KernelFormat::METAL, "absent.cpp", {}, {}));
}

extern "C" int objects_test() try {
  Scratch scratch;
  test_sharing();
  test_a_part_keeps_its_program();
  test_device();
  test_grid();
  test_global();
  test_a_global_of_the_c_api();
  test_local();
  test_pipe();
  test_kernel();
  return 0;
} catch (const std::exception &error) {
  check_failed(__FILE__, __LINE__, error.what());
}
