/* The FPU's adder, which is the last stage of every sum and product. */

/* A signed number with 10 fraction bits, which is not normalised. `bits` has it shifted up by
   TERM_SHIFT: to float32's 23 fraction bits, and one more by which to round. */
typedef struct term {
  ints bits, exponent;
} term;
enum { TERM_SHIFT = 14 };

/* The FPU's set-up, in the form that the loops need. Exponents are biased as float32's are. */
typedef struct adder {
  bool is_wide;
  int dropped_bits;     /* of a float32, in a 16-bit DST */
  int lowest, highest;  /* the exponents just outside DST's range */
  int32_t overflow;     /* what a greater size becomes */
  int zero_of_sources;  /* the exponent that means 0 */
  int exponent_of_zero; /* that a term of 0 has in the first phase */
} adder;

SIM_INLINE adder adder_of(const silicon_fpu *fpu, bool is_wide) {
  adder of = {is_wide, 16, 0, 255, INFINITE};
  if (!is_wide && fpu->precision == TANTO_FLOAT16)
    of = (adder){false, 13, SILICON_FLOAT16_BIAS, SILICON_FLOAT16_BIAS + 32, FLOAT16_MOST};
  of.zero_of_sources = fpu->has_float16 ? SILICON_FLOAT16_BIAS : 0;
  of.exponent_of_zero = fpu->has_float16 ? 2 * SILICON_FLOAT16_BIAS - 127 : 0;
  return of;
}

/* Halves `doubled`, and then so many times more, to nearest with ties upwards. */
SIM_INLINE ints aligned(ints doubled, ints places) {
  return (shifted_down(doubled, places) + 1) >> 1;
}

SIM_INLINE ints addend(const adder *fpu, ints doubled, ints places) {
  return fpu->is_wide ? aligned(doubled, places) : rounded_off(aligned(doubled, places), 13);
}

/* The host's conversion normalises the sum. A last bit that is set sends its ties away from 0. */
SIM_INLINE ints normalised(const adder *fpu, ints sum, ints exponent) {
  ints size = absolute(sum);
  /* A hardware bug miscounts the leading ones of -1. */
  if (fpu->is_wide) size = pick(sum == -1, every(1 << 27), size);
  ints doubled = size + size - (fpu->is_wide ? size >= 1 << 24 : every(0));
  ints bits = (ints) __builtin_convertvector(doubled, floats);
  if (!fpu->is_wide) bits = rounded_off(bits, fpu->dropped_bits);
  exponent += (bits >> FRACTION_BITS) - (127 + FRACTION_BITS + 1);
  bits = pick(exponent >= fpu->highest, every(fpu->overflow),
              shifted_up(exponent, FRACTION_BITS) | (bits & FRACTION));
  return (sign_of(sum) | bits) & (exponent > fpu->lowest) & (size != 0);
}

/* Adds the terms onto `held`, or onto nothing if that is NULL. */
SIM_INLINE ints accumulated(const adder *fpu, const ints *held, const term *terms, int count) {
  ints top = count > 1 ? most(terms[0].exponent, terms[1].exponent) : terms[0].exponent;
  if (!held && count == 1) return normalised(fpu, terms[0].bits >> 1, top);
  ints sum = {0};
  if (held) {
    ints exponent = exponent_of(*held);
    ints doubled = (((*held & FRACTION) | 1 << FRACTION_BITS) << 1) & (exponent != 0);
    top = most(top, exponent);
    sum = negated_if(*held >> 31, addend(fpu, doubled, top - exponent));
  }
  for (int i = 0; i < count; i++) sum += addend(fpu, terms[i].bits, top - terms[i].exponent);
  return normalised(fpu, sum, top);
}

/* A source's 11 bits, with the leading 1. */
SIM_INLINE ints significand_of(ints x) { return (x >> 13 & 0x3FF) | 0x400; }

/* The multipliers take 5 bits of source A and 7 of source B: the first, or else the next. */
SIM_INLINE ints part_of_a(ints significand, bool next) {
  return next ? significand >> 1 & 31 : significand >> 6;
}
SIM_INLINE ints part_of_b(ints significand, bool next) {
  return next ? (significand & 15) << 3 : significand >> 4;
}
SIM_INLINE bool has_next_of_a(uint32_t phase) { return phase & 1; }
SIM_INLINE bool has_next_of_b(uint32_t phase) { return phase & 2; }
/* How much lower the exponent of a phase's products is. */
SIM_INLINE int descent_of(uint32_t phase) {
  return 5 * has_next_of_a(phase) + 7 * has_next_of_b(phase);
}
SIM_INLINE int exponent_of_zero(const adder *fpu, uint32_t phase) {
  return fpu->exponent_of_zero ? fpu->exponent_of_zero - descent_of(phase) : 0;
}
