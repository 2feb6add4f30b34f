// What a whole process prints and writes. The test runs itself once for each host.
#include <sys/wait.h>

#include "spec/bindings/cpp/rig.hpp"

struct Output {
  std::string out, err;
};

static void prints_and_warns() {
  CHECK(tanto_configure("check", "strict") == TANTO_OK);
  CHECK(tanto_configure("allow", "missing_barrier") == TANTO_OK);
  Rig rig;
  rig.kernel(KernelKind::READER, "void kernel(local<uint32> a, global<uint32> x) {\n"
                                 "  print(\"hello\", 4);\n  a.read(0, x, 0, 8);\n}")
      .set_args(rig.grid, {Local(rig.program, rig.grid, DataFormat::UINT32, 8),
                           Global(rig.device, DataFormat::UINT32, 8, 3)});
  rig.queue.enqueue_program(rig.program, true);
}

static void never_waits() {
  FailingRig rig;
  rig.queue.enqueue_program(rig.program, false);
}

static void fails_on_both_queues() {
  FailingRig rig;
  for (uint32_t id : {0, 1}) Queue(rig.device, id).enqueue_program(rig.program, false);
  CHECK_THROWS("reader.cpp:2", rig.device.close());
}

static void forks() {
  Rig rig;
  rig.queue.finish();
  pid_t child = fork();
  if (child == 0) std::exit(EXIT_SUCCESS);
  int status = -1;
  CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static void launches_twice() {
  for (uint32_t id : {0, 1}) {
    Program program(Device(Platform::get_default(), id));
    Grid grid(program, 0, 0);
    Kernel idle(program, grid, KernelKind::READER, KernelFormat::TANTO,
                write_file("idle.cpp", "void kernel() { read_barrier(); }"), {}, {});
    Queue(program.device(), 0).enqueue_program(program, false);
  }
}

static const std::map<std::string, void (*)()> hosts = {
    {"prints_and_warns", prints_and_warns},
    {"never_waits", never_waits},
    {"fails_on_both_queues", fails_on_both_queues},
    {"forks", forks},
    {"launches_twice", launches_twice}};

static Output run(const std::string &host, const std::string &variables = "") {
  std::string self = std::filesystem::read_symlink("/proc/self/exe");
  int status = std::system((variables + " '" + self + "' " + host + " >out 2>err").c_str());
  if (status != 0) check_failed(__FILE__, __LINE__, host + " failed: " + read_file("err"));
  return {read_file("out"), read_file("err")};
}

static void test_hosts() {
  Scratch scratch;
  Output output = run("prints_and_warns");
  CHECK(output.out == "(0,0) reader: hello 4\n");
  CHECK(contains(output.err, "warning: missing_barrier") && contains(output.err, "reader.cpp:4"));
  for (const char *host : {"never_waits", "fails_on_both_queues"}) {
    output = run(host);
    CHECK(contains(output.err, "nobody waited") && contains(output.err, "reader.cpp:2"));
  }
  CHECK(run("forks", "ASAN_OPTIONS=detect_leaks=0").err.empty());
  CHECK(run("launches_twice", "TANTO_TRACE=t.json TANTO_REPORT=p.html").err.empty());
  CHECK(contains(read_file("t.json"), "\"launch 2\""));
  CHECK(contains(read_file("p.html"), "\"total\":2"));
}

extern "C" int process_test(int argc, char **argv) try {
  if (argc > 1) hosts.at(argv[1])();
  else test_hosts();
  return 0;
} catch (const std::exception &error) {
  check_failed(__FILE__, __LINE__, error.what());
}
