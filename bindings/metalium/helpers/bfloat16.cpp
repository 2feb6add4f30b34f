#include <tt-metalium/bfloat16.hpp>

static uint16_t bits_of(bfloat16 value) { return std::bit_cast<uint16_t>(value); }

static bool report_difference(float a, float b) {
  std::cout << a << " differs from " << b << " by " << std::abs(a - b) << '\n';
  return false;
}

std::ostream &operator<<(std::ostream &stream, const bfloat16 &value) {
  return stream << bits_of(value);
}

bool operator==(const std::vector<bfloat16> &a, const std::vector<bfloat16> &b) {
  return std::ranges::equal(a, b, {}, bits_of, bits_of);
}

uint32_t pack_two_bfloat16_into_uint32(std::pair<bfloat16, bfloat16> values) {
  return uint32_t{bits_of(values.second)} << 16 | bits_of(values.first);
}

std::vector<uint32_t> pack_bfloat16_vec_into_uint32_vec(const std::vector<bfloat16> &values) {
  TT_FATAL(values.size() % 2 == 0, "{} values do not fill whole words", values.size());
  std::vector<uint32_t> words(values.size() / 2);
  for (size_t i = 0; i < words.size(); i++)
    words[i] = pack_two_bfloat16_into_uint32({values[2 * i], values[2 * i + 1]});
  return words;
}

std::vector<bfloat16>
unpack_uint32_vec_into_bfloat16_vec(const std::vector<uint32_t> &words,
                                    const std::function<bfloat16(const bfloat16 &)> &transform) {
  std::vector<bfloat16> values(words.size() * 2);
  for (size_t i = 0; i < values.size(); i++)
    values[i] =
        transform(std::bit_cast<bfloat16>(static_cast<uint16_t>(words[i / 2] >> i % 2 * 16)));
  return values;
}

std::vector<bfloat16> create_random_vector_of_bfloat16_native(size_t num_bytes, float range,
                                                              int seed, float offset) {
  std::mt19937 engine(seed);
  std::uniform_real_distribution<float> uniform(0, range);
  std::vector<bfloat16> values(num_bytes / sizeof(bfloat16));
  std::ranges::generate(values, [&] { return uniform(engine) + offset; });
  return values;
}

std::vector<uint32_t> create_random_vector_of_bfloat16(size_t num_bytes, int range, int seed,
                                                       float offset) {
  return pack_bfloat16_vec_into_uint32_vec(
      create_random_vector_of_bfloat16_native(num_bytes / 4 * 4, range, seed, offset));
}

std::vector<uint32_t> create_constant_vector_of_bfloat16(size_t num_bytes, float value) {
  if (num_bytes < 8) return {bits_of(value)};
  return std::vector(num_bytes / 4, pack_two_bfloat16_into_uint32({value, value}));
}

std::vector<bfloat16> create_identity_matrix(int rows, int columns, int num_ones) {
  std::vector<bfloat16> matrix(rows * columns);
  for (int i = 0; i < num_ones; i++) matrix.at(i * (columns + 1)) = 1;
  return matrix;
}

// Compares the text with six decimals, from a's first significant character. A sign is one.
bool equal_within_n_sig_figs(float a, float b, int figures) {
  std::string first = std::to_string(a), second = std::to_string(b);
  for (size_t i = first.find_first_not_of("0."); i < std::min(first.size(), second.size()); i++) {
    if (first[i] != second[i]) return report_difference(a, b);
    if (first[i] != '.' && --figures == 0) break;
  }
  return true;
}

bool is_close(float a, float b, float rtol, float atol) {
  float tolerance = std::fmax(atol, rtol * std::fmax(std::abs(a), std::abs(b)));
  return std::abs(a - b) <= tolerance || report_difference(a, b);
}
