/* Assertions for the C tests. A test is a program that exits with 0; tools/run-specs runs each. */
#pragma once

#include <stdio.h>
#include <stdlib.h>

#include "tanto.h"

static inline void check_equal(long long actual, long long expected, const char *text,
                               const char *file, int line) {
  if (actual == expected) return;
  fprintf(stderr, "%s:%d: %s is %lld, not %lld\nthe last error: %s\n", file, line, text, actual,
          expected, tanto_last_error()->message);
  exit(EXIT_FAILURE);
}

#define CHECK_EQUAL(actual, expected) \
  check_equal((long long)(actual), (long long)(expected), #actual, __FILE__, __LINE__)
#define CHECK(condition) CHECK_EQUAL(!!(condition), 1)
#define CHECK_OK(call) CHECK_EQUAL(call, TANTO_OK)
