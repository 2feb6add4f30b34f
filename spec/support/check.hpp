// Assertions for the C++ tests. The tests of a folder are compiled as one file, so NAME_test.cpp
// calls its main function NAME_test. It returns 0.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <string>

[[noreturn]] inline void check_failed(const char *file, int line, const std::string &why) {
  std::fprintf(stderr, "%s:%d: %s\n", file, line, why.c_str());
  std::exit(EXIT_FAILURE);
}

// Returns the exception's text.
template <typename Action>
std::string check_throws(const char *file, int line, const std::string &text, Action action) {
  try {
    action();
  } catch (const std::exception &error) {
    std::string what = error.what();
    if (what.find(text) != std::string::npos) return what;
    check_failed(file, line, "expected '" + text + "' in: " + what);
  }
  check_failed(file, line, "expected an exception with '" + text + "'");
}

#define CHECK(...) ((__VA_ARGS__) ? (void)0 : check_failed(__FILE__, __LINE__, #__VA_ARGS__))
#define CHECK_THROWS(text, ...) check_throws(__FILE__, __LINE__, text, [&] { (void)(__VA_ARGS__); })
