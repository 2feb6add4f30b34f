// A compute kernel is built with the code of all three threads: so what they keep for themselves,
// SFPI and LLK calls, is compiled, and refused. One that names a thread is also built for each,
// with TANTO_THREAD as that one's number. sim/rv32/leader.h says how the four run.
#pragma once

#ifdef TANTO_THREAD
#undef COMPILE_FOR_TRISC
#define COMPILE_FOR_TRISC TANTO_THREAD
#endif

#if !defined(TANTO_THREAD) || TANTO_THREAD == 0
#define TRISC_UNPACK 1
#define UCK_CHLKC_UNPACK 1
#define UNPACK(...) __VA_ARGS__
#else
#define UNPACK(...)
#endif

#if !defined(TANTO_THREAD) || TANTO_THREAD == 1
#define TRISC_MATH 1
#define UCK_CHLKC_MATH 1
#define MATH(...) __VA_ARGS__
#else
#define MATH(...)
#endif

#if !defined(TANTO_THREAD) || TANTO_THREAD == 2
#define TRISC_PACK 1
#define UCK_CHLKC_PACK 1
#define PACK(...) __VA_ARGS__
#else
#define PACK(...)
#endif

#include <tanto/metal/common.h>

#ifndef TANTO_THREAD
// Each thread has mailboxes of its own, so a call must know which of the macros above enclose it.
// TANTO_THREADS is expanded anew by each enclosing macro. Within MATH's expansion the name MATH is
// not expanded again, and so it calls the function. Elsewhere MATH(0) is 0.
constexpr uint32_t(UNPACK)(int) { return 1 << ckernel::UnpackThreadId; }
constexpr uint32_t(MATH)(int) { return 1 << ckernel::MathThreadId; }
constexpr uint32_t(PACK)(int) { return 1 << ckernel::PackThreadId; }
constexpr auto TANTO_THREADS_AGAIN() {
  return [] { return 0; };
}
#define TANTO_NOTHING()
#define TANTO_THREADS_AGAIN() TANTO_THREADS
#define TANTO_THREADS() UNPACK(0) | MATH(0) | PACK(0) | TANTO_THREADS_AGAIN TANTO_NOTHING()()()
#define mailbox_read(...) mailbox_read(__VA_ARGS__, TANTO_THREADS())
#define mailbox_write(...) mailbox_write(__VA_ARGS__, TANTO_THREADS())
#endif
