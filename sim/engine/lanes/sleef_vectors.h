/* SLEEF's vector functions, as NAME_floats and NAME_doubles. Its finz family gives the same bits at
   every width. The including file defines FLOATS_NAME and DOUBLES_NAME. */
#include <sleef.h>

#define SLEEF_FLOATS(name, ulps) \
  SIM_INLINE floats name##_floats(floats x) { return FLOATS_NAME(name##f, ulps)(x); }
#define SLEEF_DOUBLES(name, ulps) \
  SIM_INLINE doubles name##_doubles(doubles x) { return DOUBLES_NAME(name##d, ulps)(x); }
#define SLEEF_FLOATS_2(name, ulps) \
  SIM_INLINE floats name##_floats(floats x, floats y) { return FLOATS_NAME(name##f, ulps)(x, y); }
