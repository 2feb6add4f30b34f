// The macros that assert, throw and log.
#include <tt_stl/assert.hpp>

#include "spec/support/check.hpp"

static void failures_say_where_and_why() {
  int line = __LINE__ + 1;
  std::string text = CHECK_THROWS("1 > 2\ninfo:\nat 7", TT_FATAL(1 > 2, "at {}", 7));
  CHECK(text.find(fmt::format("messages_test.cpp:{}:", line)) != std::string::npos);
  CHECK_THROWS("TT_ASSERT", TT_ASSERT(line < 0));
  CHECK_THROWS("no core", TT_THROW("no {}", "core"));
}

static void logs_from_the_chosen_level() {
  setenv("TT_LOGGER_LEVEL", "Warning", 1);
  int formatted = 0;
  log_info(tt::LogTest, "hidden {}", formatted += 1);
  log_warning(tt::LogTest, "shown {}", formatted += 2);
  CHECK(formatted == 2);
  log_trace(tt::LogTest, "hidden {}", formatted += 4);
  log_debug(tt::LogTest, "hidden {}", formatted += 8);
  log_error(tt::LogTest, "shown {}", formatted += 16);
  log_critical(tt::LogTest, "shown {}", formatted += 32);
  log_fatal(tt::LogTest, "shown {}", formatted += 64);
  CHECK(formatted == 2 + 16 + 32 + 64);
}

extern "C" int messages_test() {
  failures_say_where_and_why();
  logs_from_the_chosen_level();
  return 0;
}
