/* What a compute kernel's text names: its three threads, and SFPI. */
#include "src/compile/metal/build.h"

static bool is(const char *word, size_t length, const char *name) {
  return length == strlen(name) && memcmp(word, name, length) == 0;
}

/* The last two count because each thread has its own end of a buffer's interface. */
static bool names_a_thread(const char *word, size_t length) {
  static const char *const words[] = {"UNPACK",
                                      "MATH",
                                      "PACK",
                                      "DPRINT_UNPACK",
                                      "DPRINT_MATH",
                                      "DPRINT_PACK",
                                      "get_local_cb_interface",
                                      "CB_PAGE_COUNT"};
  for (size_t i = 0; i < SIM_COUNT(words); i++)
    if (is(word, length, words[i])) return true;
  return false;
}

static bool starts_with(const char *word, const char *start) {
  return strncmp(word, start, strlen(start)) == 0;
}

static bool is_of_sfpi(const char *word, size_t length) {
  static const char *const words[] = {"vFloat",          "vInt",     "vUInt",       "dst_reg",
                                      "l_reg",           "sfpi",     "sfpi_inline", "lltt",
                                      "p_sfpu",          "SfpuType", "addr_mod_t",  "instrn_buffer",
                                      "INSTRUCTION_WORD"};
  static const char *const starts[] = {"TTI_",      "TT_SFP",    "TT_OP_",
                                       "TT_REPLAY", "TT_SETRWC", "TT_INCRWC",
                                       "TT_SETC16", "vConst",    "_llk_math_eltwise_"};
  for (size_t i = 0; i < SIM_COUNT(words); i++)
    if (is(word, length, words[i])) return true;
  for (size_t i = 0; i < SIM_COUNT(starts); i++)
    if (starts_with(word, starts[i])) return true;
  return false;
}

/* Where the comment or the literal that starts here ends; else, the next character. */
static const char *skip(const char *at, const char *end) {
  if (starts_with(at, "//")) return at + strcspn(at, "\r\n");
  if (starts_with(at, "/*")) {
    const char *close = strstr(at + 2, "*/");
    return close ? close + 2 : at + 2;
  }
  char quote = *at++;
  if (quote != '"' && quote != '\'') return at;
  while (at < end && *at != quote && *at != '\n' && *at != '\r') at += *at == '\\' ? 2 : 1;
  return at + 1;
}

unsigned metal_find_names(const char *at, const char *end) {
  unsigned names = 0;
  bool asks_if_defined = false;
  while (at < end) {
    /* A number may have quotes between its digits. */
    size_t length =
        strspn(at, *at >= '0' && *at <= '9' ? METAL_NAME_CHARACTERS "'" : METAL_NAME_CHARACTERS);
    if (length == 0) {
      at = skip(at, end);
      continue;
    }
    if (names_a_thread(at, length) || starts_with(at, "TRISC_") || starts_with(at, "UCK_CHLKC_") ||
        (is(at, length, "COMPILE_FOR_TRISC") && !asks_if_defined))
      names |= METAL_NAMES_THREADS;
    if (is_of_sfpi(at, length)) names |= METAL_NAMES_SFPI;
    asks_if_defined =
        is(at, length, "ifdef") || is(at, length, "ifndef") || is(at, length, "defined");
    at += length;
  }
  return names;
}
