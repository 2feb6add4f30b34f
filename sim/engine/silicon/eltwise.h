/* Sums and products of two tiles, element by element. */

/* The smaller operand is rounded to the larger one's last place. Source B's zero flags may be off,
   and then its denormals count. */
SIM_INLINE term sum_of(const adder *fpu, ints a, ints b, bool keeps_zeroes) {
  ints exponent_a = exponent_of(a), exponent_b = exponent_of(b), top = most(exponent_a, exponent_b);
  mask has_a = exponent_a > fpu->zero_of_sources;
  mask has_b = keeps_zeroes ? size_of(b) != fpu->zero_of_sources << FRACTION_BITS
                            : exponent_b > fpu->zero_of_sources;
  ints sum = negated_if(a >> 31, aligned(significand_of(a) << 1 & has_a, top - exponent_a)) +
             negated_if(b >> 31, aligned(significand_of(b) << 1 & has_b, top - exponent_b));
  if (fpu->is_wide) top = pick(top > fpu->zero_of_sources, top, every(fpu->exponent_of_zero));
  return (term){shifted_up(sum, TERM_SHIFT), top};
}

SIM_INLINE term product_of(const adder *fpu, ints a, ints b, uint32_t phase, bool keeps_zeroes) {
  ints exponent = exponent_of(a) + exponent_of(b) - (127 + descent_of(phase));
  mask counts = (exponent > fpu->lowest) & (exponent_of(a) > fpu->zero_of_sources);
  if (!keeps_zeroes) counts &= exponent_of(b) > fpu->zero_of_sources;
  /* Both factors fit the low half of a lane, where multiplying is quicker. */
  ints product = (ints)((shorts)part_of_a(significand_of(a), has_next_of_a(phase)) *
                        (shorts)part_of_b(significand_of(b), has_next_of_b(phase)));
  return (term){negated_if((a ^ b) >> 31, product << TERM_SHIFT) & counts,
                pick(counts, exponent, every(exponent_of_zero(fpu, phase)))};
}

SIM_INLINE void eltwise_in(sim_target to, sim_fpu_op op, const sim_tile *a, const sim_tile *b,
                           const silicon_fpu *setup, bool is_wide) {
  const adder fpu = adder_of(setup, is_wide);
  const bool keeps_zeroes = setup->keeps_zeroes;
  const int32_t sign = op == SIM_SUB ? INT32_MIN : 0;
  for (uint32_t phase = 0; phase < (op == SIM_MUL ? setup->phases : 1); phase++, to.empty = false) {
    EACH_VECTOR(i) {
      ints x = load_ints(a, i), y = load_ints(b, i);
      term one = op == SIM_MUL ? product_of(&fpu, x, y, phase, keeps_zeroes)
                               : sum_of(&fpu, x, y ^ sign, keeps_zeroes);
      if (to.empty) x = accumulated(&fpu, NULL, &one, 1);
      else x = accumulated(&fpu, (const ints[]){load_ints(to.tile, i)}, &one, 1);
      store_ints(to.tile, i, x);
    }
  }
}

static void eltwise(sim_target to, sim_fpu_op op, const sim_tile *a, const sim_tile *b,
                    const silicon_fpu *fpu) {
  if (fpu->precision == TANTO_FLOAT32) eltwise_in(to, op, a, b, fpu, true);
  else eltwise_in(to, op, a, b, fpu, false);
}
