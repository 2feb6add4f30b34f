/* The catalogue's rows, with their names and signatures taken apart. */
#ifndef LUA_KERNEL_METHODS_H
#define LUA_KERNEL_METHODS_H

#include "sim/api/catalogue.h"

typedef enum lk_type {
  LK_VOID,
  LK_UNSIGNED,
  LK_SIGNED,
  LK_WIDE,
  LK_BOOL,
  LK_FLOAT_BITS,
  LK_ELEMENT,
  LK_OBJECT,
} lk_type;

/* A receiver beside those of sim_arg_type. It passes no word. */
enum { LK_MATH = 1 << 5 };

typedef struct lk_method {
  const sim_primitive *row;
  const char *api, *name;
  unsigned receivers; /* none for a function */
  uint32_t count;
  struct lk_parameter {
    lk_type type;
    unsigned objects;
    const char *name;
    int name_bytes;
  } parameters[SIM_MAX_CALL_WORDS];
  lk_type result;
  const struct lk_method *overload; /* the next that differs only in its parameters */
} lk_method;

/* By a bit's position among the receivers. Ends with NULL. */
extern const char *const lk_object_names[];

/* Sorted by api and name, and ended by one without a row. NULL if there is no memory. */
const lk_method *lk_methods(void);
/* The first overload, or NULL. `receiver` is one bit, or 0. */
const lk_method *lk_find_method(const char *api, unsigned receiver, const char *name);

#endif
