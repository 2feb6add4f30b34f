// What the layer throws. Metalium's own exceptions are std::runtime_error too.
#pragma once

#include <tanto.h>

#include <stdexcept>
#include <string>

namespace tanto::metalium {

// what() is the whole report. That of a finding names the kernel's file and line.
class Error : public std::runtime_error {
public:
  Error(tanto_status code, const std::string &report, std::string file = {}, uint32_t line = 0)
      : std::runtime_error(report), code_(code), file_(std::move(file)), line_(line) {}

  tanto_status code() const { return code_; }
  // Empty when no source is to blame.
  const std::string &file() const { return file_; }
  uint32_t line() const { return line_; }

private:
  tanto_status code_;
  std::string file_;
  uint32_t line_;
};

// The program asks for something that a card has and the simulator lacks.
class Unsupported : public Error {
public:
  explicit Unsupported(const std::string &what)
      : Error(TANTO_BAD_ARGUMENT, "unsupported: the simulator does not have " + what) {}
};

} // namespace tanto::metalium
