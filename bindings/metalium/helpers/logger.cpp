#include <tt-logger/tt-logger.hpp>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <strings.h>

namespace tanto::metalium {
namespace {

#define NAME(name) #name,
constexpr const char *type_names[] = {TANTO_METALIUM_LOG_TYPES(NAME)};
constexpr const char *level_names[] = {"trace", "debug",    "info", "warning",
                                       "error", "critical", "off"};

LogLevel lowest_level() {
  const char *name = std::getenv("TT_LOGGER_LEVEL");
  if (!name) return LogLevel::info;
  if (strcasecmp(name, "warn") == 0) return LogLevel::warning;
  if (strcasecmp(name, "fatal") == 0) return LogLevel::critical;
  for (size_t level = 0; level < std::size(level_names); level++)
    if (strcasecmp(name, level_names[level]) == 0) return static_cast<LogLevel>(level);
  return LogLevel::info;
}

} // namespace

bool is_logged(LogLevel level) {
  static const LogLevel lowest = lowest_level();
  return level >= lowest;
}

void write_log(LogLevel level, tt::LogType type, const char *file, int line,
               const std::string &message) {
  fmt::print("{:<8} | {:>15} | {} ({}:{})\n", level_names[static_cast<int>(level)],
             type_names[type], message, std::filesystem::path(file).filename().string(), line);
  std::fflush(stdout);
}

} // namespace tanto::metalium
