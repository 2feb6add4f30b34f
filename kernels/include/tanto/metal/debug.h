// Assertions, which are always on, and the marks that only the watcher and the profiler read.
#pragma once

namespace _sim {
[[noreturn]] ALWI void fail(const char *what) {
  fail_assertion(uintptr_t(what));
  __builtin_unreachable();
}
} // namespace _sim

#define ASSERT(condition, ...) ((condition) ? void() : _sim::fail("ASSERT(" #condition ") failed"))

#define ASSERT_ENABLED 1
#define WATCHER_ASSERT_ENABLED 0
#define LIGHTWEIGHT_ASSERT_ENABLED 1

extern "C" ALWI void abort() { _sim::fail("the kernel called abort()"); }
extern "C" ALWI void __assert_func(const char *, int, const char *, const char *condition) {
  _sim::fail(condition);
}

#define WAYPOINT(...)
#define PAUSE()
#define LOG_LEN(...)
#define LOG_READ_LEN_FROM_STATE(...)
#define LOG_WRITE_LEN_FROM_STATE(...)
#define WATCHER_RING_BUFFER_PUSH(...)
#define DeviceZoneScopedN(...)
#define DeviceZoneScopedMainN(...)
#define DeviceZoneScopedMainChildN(...)
#define DeviceZoneSetCounter(...)
#define DeviceZoneScopedSumN1(...)
#define DeviceZoneScopedSumN2(...)
#define DeviceTimestampedData(...)
#define DeviceRecordEvent(...)
#define RECORD_NOC_EVENT(...)
#define RECORD_NOC_EVENT_WITH_ADDR(...)
#define RECORD_NOC_EVENT_WITH_ID(...)
