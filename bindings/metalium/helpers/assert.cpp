#include <tt_stl/assert.hpp>

void tanto::metalium::throw_at(const char *file, int line, const char *macro, const char *condition,
                               const std::string &message) {
  std::string text = fmt::format("{} @ {}:{}: {}", macro, file, line, condition);
  throw std::runtime_error(message.empty() ? text : text + "\ninfo:\n" + message);
}
