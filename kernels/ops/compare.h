// Comparisons of the slots a and b, into a. The SFPU can only test against 0, so they test a - b.
#pragma once

#if IS_FLOAT
// Equal infinities have no difference. They alone have a sum that is infinite then, which sets c.
#define SUBTRACT_NOTING_INFINITIES \
  m.copy_dst(c, a);                \
  m.add_dst(c, b);                 \
  m.isinf(c);                      \
  m.sub_dst(a, b);                 \
  m.copy_dst(b, a);                \
  m.isnan(b);                      \
  m.mul_dst(c, b)
#define COMPARE_lt \
  m.sub_dst(a, b); \
  m.ltz(a)
#define COMPARE_gt \
  m.sub_dst(a, b); \
  m.gtz(a)
#define COMPARE_eq            \
  SUBTRACT_NOTING_INFINITIES; \
  m.eqz(a);                   \
  m.add_dst(a, c)
#define COMPARE_ne            \
  SUBTRACT_NOTING_INFINITIES; \
  m.nez(a);                   \
  m.sub_dst(a, c)
#define COMPARE_le            \
  SUBTRACT_NOTING_INFINITIES; \
  m.lez(a);                   \
  m.add_dst(a, c)
#define COMPARE_ge            \
  SUBTRACT_NOTING_INFINITIES; \
  m.gez(a);                   \
  m.add_dst(a, c)
#else
// A difference of integers wraps, so only its being 0 tells anything.
#define COMPARE_eq \
  m.sub_dst(a, b); \
  m.eqz(a)
#define COMPARE_ne \
  m.sub_dst(a, b); \
  m.nez(a)
#define COMPARE_le \
  m.max_dst(a, b); \
  COMPARE_eq
#define COMPARE_gt \
  m.max_dst(a, b); \
  COMPARE_ne
#define COMPARE_ge \
  m.min_dst(a, b); \
  COMPARE_eq
#define COMPARE_lt \
  m.min_dst(a, b); \
  COMPARE_ne
#endif
