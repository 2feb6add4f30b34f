// Logs to standard output. TT_LOGGER_LEVEL names the lowest level shown, which is info by default.
#pragma once

#include <string>

#include <tanto_metalium/format.hpp>

// clang-format off
#define TANTO_METALIUM_LOG_TYPES(X)                                                          \
  X(Always) X(Test) X(Timer) X(Device) X(Distributed) X(LLRuntime) X(Loader) X(BuildKernels) \
  X(RunningKernels) X(Verif) X(Op) X(Dispatch) X(Fabric) X(Metal) X(MetalTrace) X(TTNN)      \
  X(Inspector) X(UMD)
// clang-format on

namespace tt {

#define TANTO_METALIUM_LOG_TYPE(name) Log##name,
enum LogType { TANTO_METALIUM_LOG_TYPES(TANTO_METALIUM_LOG_TYPE) };
#undef TANTO_METALIUM_LOG_TYPE

} // namespace tt

namespace tanto::metalium {

enum class LogLevel { trace, debug, info, warning, error, critical, off };

bool is_logged(LogLevel level);
void write_log(LogLevel level, tt::LogType type, const char *file, int line,
               const std::string &message);

} // namespace tanto::metalium

#define TANTO_METALIUM_LOG(level, type, ...)                                              \
  (::tanto::metalium::is_logged(::tanto::metalium::LogLevel::level)                       \
       ? ::tanto::metalium::write_log(::tanto::metalium::LogLevel::level, type, __FILE__, \
                                      __LINE__, ::fmt::format(__VA_ARGS__))               \
       : void())

#define log_trace(type, ...) TANTO_METALIUM_LOG(trace, type, __VA_ARGS__)
#define log_debug(type, ...) TANTO_METALIUM_LOG(debug, type, __VA_ARGS__)
#define log_info(type, ...) TANTO_METALIUM_LOG(info, type, __VA_ARGS__)
#define log_warning(type, ...) TANTO_METALIUM_LOG(warning, type, __VA_ARGS__)
#define log_error(type, ...) TANTO_METALIUM_LOG(error, type, __VA_ARGS__)
#define log_critical(type, ...) TANTO_METALIUM_LOG(critical, type, __VA_ARGS__)
#define log_fatal(type, ...) TANTO_METALIUM_LOG(critical, type, __VA_ARGS__)
