/* SLEEF's vector functions, as NAME_floats and NAME_doubles. Its own header declares them only
   when the whole file is built for their instruction set. The finz family gives the same bits at
   every width. The including file defines FLOATS_NAME and DOUBLES_NAME. */
#define SLEEF_UNARY(type, ours, theirs) \
  TARGET type theirs(type x);           \
  INLINE type ours(type x) { return theirs(x); }

#define SLEEF_FLOATS(name, ulps) SLEEF_UNARY(floats, name##_floats, FLOATS_NAME(name##f, ulps))
#define SLEEF_DOUBLES(name, ulps) SLEEF_UNARY(doubles, name##_doubles, DOUBLES_NAME(name##d, ulps))
#define SLEEF_FLOATS_2(name, ulps)                              \
  TARGET floats FLOATS_NAME(name##f, ulps)(floats x, floats y); \
  INLINE floats name##_floats(floats x, floats y) { return FLOATS_NAME(name##f, ulps)(x, y); }
