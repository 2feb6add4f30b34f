// What the tests of the C++ host API share.
#pragma once

#include <unistd.h>

#include <filesystem>

#include "bindings/cpp/tanto.hpp"
#include "spec/support/check.hpp"

using namespace ronin::tanto::host;

// Kernels are files, so a test works in a folder of its own, which goes with this object.
class Scratch {
public:
  Scratch() : path_(std::filesystem::temp_directory_path() / "tanto-XXXXXX") {
    CHECK(mkdtemp(path_.data()) && chdir(path_.c_str()) == 0);
  }
  ~Scratch() { std::filesystem::remove_all(path_); }

private:
  std::string path_;
};

inline std::string write_file(const std::string &path, const std::string &text) {
  std::ofstream(path) << text;
  return path;
}

inline std::string read_file(const std::string &path) {
  std::ifstream file(path);
  return {std::istreambuf_iterator<char>(file), {}};
}

inline bool contains(const std::string &text, const std::string &part) {
  return text.find(part) != std::string::npos;
}

// A program on the first core of device 0.
struct Rig {
  Device device{Platform::get_default(), 0};
  Queue queue{device, 0};
  Program program{device};
  Grid grid{program, 0, 0};

  Kernel kernel(KernelKind kind, const std::string &source,
                KernelFormat format = KernelFormat::TANTO) const {
    static const char *const names[] = {"reader.cpp", "writer.cpp", "math.cpp"};
    return Kernel(program, grid, kind, format, write_file(names[int(kind)], source), {}, {});
  }
};

// Its launch fails at reader.cpp:2.
struct FailingRig : Rig {
  FailingRig() {
    kernel(KernelKind::READER, "void kernel(uint32 n) {\n  assert(n == 0);\n}\n")
        .set_args(grid, {1U});
  }
};
