// Transfers, launches and their failures.
#include <numeric>

#include "spec/bindings/cpp/rig.hpp"

using Words = std::vector<uint32_t>;

static Words read_words(const Rig &rig, const Global &global) {
  Words words(global.bytes() / sizeof(uint32_t));
  rig.queue.enqueue_read(global, words.data(), true);
  return words;
}

// The launch ahead of it would delay a write that was only queued.
static void test_a_write_takes_its_data_and_padding_at_the_call() {
  Rig rig;
  rig.kernel(KernelKind::READER, "void kernel(local<uint32> a) {\n"
                                 "  for (uint32 i = 0; i < 1000000; i++) a.set(0, i);\n}")
      .set_args(rig.grid, {Local(rig.program, rig.grid, DataFormat::UINT32, 8)});
  Global global(rig.device, DataFormat::UINT32, 300, 8);
  Words expected(512);
  std::iota(expected.begin(), expected.end(), 1);
  Words data = expected;
  rig.queue.enqueue_program(rig.program, false);
  rig.queue.enqueue_write(global, data.data(), false);
  data.assign(512, 0);
  rig.queue.enqueue_read(global, data.data(), false);
  rig.queue.finish();
  CHECK(data == expected);
}

// Ronin's Metal kernels take a page's bytes for a cyclic global, and their logarithm for a linear
// one.
static void test_ronins_distributions() {
  Rig rig;
  Global cyclic(rig.device, DataFormat::UINT32, GlobalDist::CYCLIC, 14 * 3072, 3072);
  Global near(rig.device, DataFormat::UINT32, false, 64, 3);
  CHECK(cyclic.dist() == GlobalDist::CYCLIC && cyclic.page_bytes() == 12288 && !near.is_dram());
  Words words(cyclic.size());
  std::iota(words.begin(), words.end(), 0);
  rig.queue.enqueue_write(cyclic, words.data(), true);
  rig.kernel(KernelKind::READER, R"(
      #include "tanto/dataflow.h"
      void kernel_main() {
        auto word = [](int i) { return get_arg_val<uint32>(i); };
        noc_async_read_cyclic_dram(word(4), word(0), word(1), 13, 32, 256);
        noc_async_read_barrier();
        noc_async_write_global_l1(word(4), word(2), word(3), 0, 256);
        noc_async_write_barrier();
      })",
             KernelFormat::METAL)
      .set_args(rig.grid, {cyclic, near, Local(rig.program, rig.grid, DataFormat::UINT32, 64)});
  rig.queue.enqueue_program(rig.program, true);
  Words moved = read_words(rig, near);
  CHECK(moved[0] == 13 * 3072 + 8 && moved[63] == 13 * 3072 + 71);
}

// The writer finds in the local what the reader put in the pipe.
static void test_each_kind_of_argument() {
  Rig rig;
  Grid row(rig.program, 0, 0, 3, 0);
  Global out(rig.device, DataFormat::UINT32, 32, 3);
  Local local(rig.program, row, DataFormat::UINT32, 1024);
  Pipe pipe(rig.program, row, PipeKind::INPUT, DataFormat::UINT32, 1, 1);
  pipe.set_local(local);
  write_file("reader.cpp", "param<uint32> scale;\n"
                           "void kernel(pipe<T> p, semaphore s, uint32 n) {\n"
                           "  s.wait(9); p.reserve_back();\n"
                           "  for (uint32 i = 0; i < 8; i++) p.set(i, n * scale);\n"
                           "  p.push_back();\n}");
  write_file("writer.cpp", "void kernel(pipe<T> p, local<T> a, global<T> out, uint32 at) {\n"
                           "  p.wait_front(); a.write(0, out, at, 8);\n"
                           "  write_barrier(); p.pop_front();\n}");
  Kernel reader(rig.program, row, KernelKind::READER, KernelFormat::TANTO, "reader.cpp", {10},
                {{"T", "uint32"}});
  Kernel writer(rig.program, row, KernelKind::WRITER, KernelFormat::TANTO, "writer.cpp", {},
                {{"T", "uint32"}});
  Semaphore nine(rig.program, row, 9);
  reader.set_args(row, {pipe, nine, 1U});
  reader.set_args(1, 0, 2, 0, {pipe, nine, 2U});
  for (uint32_t x = 0; x < 4; x++) writer.set_args(x, 0, {pipe, local, out, 8 * x});
  rig.queue.enqueue_program(rig.program, true);
  Words words = read_words(rig, out);
  CHECK(words[0] == 10 && words[8] == 20 && words[16] == 20 && words[31] == 10);
}

static void test_metal_kernels_get_ronins_nocs(KernelFormat declared) {
  Rig rig;
  for (auto [kind, noc] : {std::pair{KernelKind::READER, 1U}, {KernelKind::WRITER, 0U}}) {
    Kernel kernel = rig.kernel(kind,
                               "#include \"dataflow_api.h\"\n"
                               "void kernel(uint32_t noc) { ASSERT(noc_index == noc); }\n"
                               "  void kernel_main() { kernel(get_arg_val<uint32_t>(0)); }\n",
                               declared);
    CHECK(kernel.format() == declared);
    kernel.set_args(rig.grid, {1 - noc});
    CHECK_THROWS(kernel.path() + ":2", rig.queue.enqueue_program(rig.program, true));
    kernel.set_args(rig.grid, {noc});
    rig.queue.enqueue_program(rig.program, true);
  }
}

static void test_the_next_wait_throws_a_failure() {
  FailingRig rig;
  Global global(rig.device, DataFormat::UINT32, 8, 3);
  Words words(8);
  CHECK_THROWS("reader.cpp:2", rig.queue.enqueue_program(rig.program, true));
  rig.queue.enqueue_program(rig.program, false);
  CHECK_THROWS("reader.cpp:2", Queue(rig.device, 0).finish());
  rig.queue.enqueue_program(rig.program, false);
  CHECK_THROWS("reader.cpp:2", rig.queue.enqueue_write(global, words.data(), false));
  rig.queue.enqueue_program(rig.program, false);
  CHECK_THROWS("reader.cpp:2", read_words(rig, global));
  rig.queue.finish();
  Queue(rig.device, 1).enqueue_program(rig.program, false);
  CHECK_THROWS("reader.cpp:2", rig.device.close());
  CHECK_THROWS("closed", rig.queue.finish());
}

static void test_closing_waits() {
  Rig rig;
  Global global(rig.device, DataFormat::UINT32, 1 << 20, 10);
  Words sevens(1 << 20, 7), words(1 << 20);
  rig.queue.enqueue_write(global, sevens.data(), true);
  rig.queue.enqueue_read(global, words.data(), false);
  rig.device.close();
  CHECK(words == sevens);
}

extern "C" int queue_test() try {
  Scratch scratch;
  test_a_write_takes_its_data_and_padding_at_the_call();
  test_each_kind_of_argument();
  test_ronins_distributions();
  test_metal_kernels_get_ronins_nocs(KernelFormat::METAL);
  test_metal_kernels_get_ronins_nocs(KernelFormat::TANTO);
  test_the_next_wait_throws_a_failure();
  test_closing_waits();
  return 0;
} catch (const std::exception &error) {
  check_failed(__FILE__, __LINE__, error.what());
}
