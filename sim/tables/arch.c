#include "sim/tables/arch.h"

#include "sim/base/error.h"

const char *const sim_arch_names[] = {"wormhole", "blackhole", NULL};

/* What TT-Metalium keeps of each L1 for all of a program's code. */
enum { PROGRAM_BYTES = 69 << 10 };

/* l1_bank_core is TT-Metalium's order of L1 banks: libstdc++'s std::shuffle with seed 0. */
const sim_arch sim_archs[] = {
    {
        .name = "wormhole",
        .noc_size = {10, 12},
        .grid_width = 8,
        .grid_height = 8,
        .worker_x = {1, 2, 3, 4, 6, 7, 8, 9},
        .worker_y = {1, 2, 3, 4, 5, 7, 8, 9},
        .translated_origin = 18,
        .dram_banks = 12,
        .bank_bytes = 1U << 30,
        // clang-format off
        .bank_xy = {{0, 11}, {0, 1}, {0, 5}, {0, 7}, {5, 1}, {5, 11},
                    {5, 2}, {5, 9}, {5, 8}, {5, 3}, {5, 5}, {5, 7}},
        // clang-format on
        .dram_align = 32,
        .l1_bytes = 1499136,
        .l1_base = 105536,
        .cb_count = 32,
        .code_bytes = {16 << 10, PROGRAM_BYTES, PROGRAM_BYTES},
        .ram_bytes = {4 << 10, 4 << 10, 2 << 10},
        .has_timing_model = true,
        .has_silicon_numerics = true,
        .l1_bank_core = {33, 36, 12, 18, 6,  31, 3,  21, 42, 37, 19, 62, 27, 39, 10, 38,
                         46, 53, 40, 15, 8,  28, 11, 61, 25, 20, 34, 44, 63, 30, 16, 13,
                         59, 5,  0,  9,  14, 7,  2,  24, 17, 52, 29, 51, 50, 49, 43, 60,
                         57, 56, 26, 45, 4,  47, 35, 54, 23, 58, 41, 22, 55, 32, 48, 1},
    },
    {
        .name = "blackhole",
        .noc_size = {17, 12},
        .grid_width = 13,
        .grid_height = 10,
        .worker_x = {1, 2, 3, 4, 5, 6, 7, 10, 11, 12, 13, 14, 15},
        .worker_y = {2, 3, 4, 5, 6, 7, 8, 9, 10, 11},
        .dram_banks = 8,
        .bank_bytes = 4278190080U,
        .bank_xy = {{0, 0}, {0, 2}, {0, 9}, {0, 5}, {9, 0}, {9, 2}, {9, 9}, {9, 5}},
        .dram_align = 64,
        .l1_bytes = 1572864,
        .l1_base = 111424,
        .cb_count = 64,
        .code_bytes = {PROGRAM_BYTES, PROGRAM_BYTES, PROGRAM_BYTES},
        .ram_bytes = {8 << 10, 8 << 10, 4 << 10},
        .l1_bank_core = {33,  85,  125, 110, 90,  31,  86,  71,  101, 37,  19,  122, 27,  108, 10,
                         38,  72,  53,  126, 15,  8,   78,  11,  94,  25,  80,  34,  97,  63,  30,
                         16,  73,  59,  5,   82,  9,   14,  118, 2,   100, 124, 52,  116, 51,  79,
                         105, 98,  60,  89,  74,  96,  45,  95,  87,  129, 113, 70,  92,  41,  22,
                         93,  32,  48,  1,   120, 128, 3,   12,  50,  75,  23,  114, 83,  13,  91,
                         55,  76,  104, 28,  68,  99,  0,   81,  46,  61,  36,  65,  47,  57,  88,
                         123, 121, 58,  69,  84,  4,   115, 107, 43,  20,  77,  42,  49,  21,  119,
                         102, 29,  117, 39,  17,  18,  112, 54,  111, 103, 26,  106, 44,  7,   24,
                         109, 56,  62,  6,   64,  67,  40,  66,  127, 35},
    },
};

static int position(const uint8_t *list, uint32_t count, uint32_t value) {
  for (uint32_t i = 0; i < count; i++)
    if (list[i] == value) return (int)i;
  return -1;
}

sim_xy sim_translated_xy(const sim_arch *arch, uint32_t core) {
  uint32_t origin = arch->translated_origin;
  sim_xy logical = sim_logical_xy(arch, core);
  return origin ? (sim_xy){origin + logical.x, origin + logical.y} : sim_physical_xy(arch, core);
}

sim_xy sim_untranslate(const sim_arch *arch, sim_xy place) {
  uint32_t origin = arch->translated_origin, x = place.x - origin, y = place.y - origin;
  if (origin && x < arch->grid_width) place.x = arch->worker_x[x];
  if (origin && y < arch->grid_height) place.y = arch->worker_y[y];
  return place;
}

int sim_core_at(const sim_arch *arch, sim_xy place) {
  sim_xy physical = sim_untranslate(arch, place);
  int x = position(arch->worker_x, arch->grid_width, physical.x);
  int y = position(arch->worker_y, arch->grid_height, physical.y);
  return x < 0 || y < 0 ? -1 : y * (int)arch->grid_width + x;
}

uint32_t sim_cores_next(const sim_cores *set, uint32_t from) {
  for (; from < SIM_MAX_CORES; from = (from | 63) + 1) {
    uint64_t rest = set->words[from / 64] >> from % 64;
    if (rest) return from + (uint32_t)__builtin_ctzll(rest);
  }
  return SIM_MAX_CORES;
}

uint32_t sim_cores_first_shared(const sim_cores *set, const sim_cores *other) {
  sim_cores both = *set;
  for (size_t i = 0; i < SIM_COUNT(both.words); i++) both.words[i] &= other->words[i];
  return sim_cores_next(&both, 0);
}

uint32_t sim_cores_first_outside(const sim_cores *set, const sim_cores *other) {
  sim_cores rest = *set;
  for (size_t i = 0; i < SIM_COUNT(rest.words); i++) rest.words[i] &= ~other->words[i];
  return sim_cores_next(&rest, 0);
}
