// Assertions, which are always on, and the marks that only the watcher and the profiler read.
#pragma once

namespace _sim {
[[noreturn]] ALWI void fail(const char *what) {
  fail_assertion(uintptr_t(what));
  __builtin_unreachable();
}
} // namespace _sim

#define ASSERT(condition, ...) ((condition) ? void() : _sim::fail("ASSERT(" #condition ") failed"))

extern "C" ALWI void abort() { _sim::fail("the kernel called abort()"); }
extern "C" ALWI void __assert_func(const char *, int, const char *, const char *condition) {
  _sim::fail(condition);
}

#define WAYPOINT(...)
#define WATCHER_RING_BUFFER_PUSH(...)
#define DeviceZoneScopedN(...)
#define DeviceZoneScopedMainN(...)
#define DeviceZoneScopedSumN1(...)
#define DeviceZoneScopedSumN2(...)
#define DeviceTimestampedData(...)
#define DeviceRecordEvent(...)
