#include "sim/api/threads.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "sim/api/catalogue.h"
#include "sim/compute/state.h"

enum { U = 1 << SIM_UNPACK, M = 1 << SIM_MATH, P = 1 << SIM_PACK, ALL = SIM_COMPUTE_THREADS };

/* Names are the shell's patterns, and the first that fits decides. Of the calls that are not here,
   the SFPU's are the math thread's, and the rest take all three. */
static const struct {
  sim_share share;
  const char *names;
} calls[] = {
    {{SIM_JOINT, U},
     "cb_wait_front cb_pop_front untilize_uninit unpack_* llk_unpack_* tanto_unpack_init "
     "tilize_uninit_no_pack"},
    {{SIM_JOINT, M},
     "tile_regs_acquire tile_regs_commit *_math llk_math_* tanto_math_init init_prng_seed "
     "transpose_wh_dest_init_short reset_lane_mode report_dst_width reduce_slots read_dst_word"},
    {{SIM_JOINT, U, P}, "tilize_uninit"},
    {{SIM_JOINT, P, M}, "pack_untilize_dest_init"},
    {{SIM_JOINT, U | M, P}, "tilize_init tilize_uninit_with_dt"},
    {{SIM_JOINT, ALL}, "pack_untilize_init pack_untilize_block transpose_wh_init unary_bcast_init"},
    {{SIM_JOINT, P},
     "cb_reserve_back cb_push_back tile_regs_wait tile_regs_release pack_* llk_pack_* "
     "tanto_pack_* reduce_uninit"},
    {{SIM_JOINT, U | M},
     "reconfig_* copy_* transpose_* *bcast* *_tiles *_tiles_init mm_*_short matmul_block "
     "reduce_tile reduce_block_max_row tilize_tile untilize_init"},
    {{SIM_JOINT, M | P}, "acquire_dst release_dst tanto_compute_init"},
    /* These serve the simulator, and no thread. */
    {{SIM_JOINT, 0}, "print_* set_stateful get_local_cb_interface"},
    {{SIM_OPEN, ALL}, "cb_pages_*"},
    {{SIM_MAIL, ALL}, "mailbox_*"},
    {{SIM_FAILS, ALL}, "fail_assertion"},
    {{SIM_OPEN, U}, "get_read_ptr"},
    {{SIM_OPEN, P}, "get_write_ptr"},
    {{SIM_ANSWERS, ALL},
     "__* get_*arg_* get_*_xy is_own_core get_cb_pages get_page_size get_semaphore"},
    {{SIM_COPIES, ALL}, "memcpy memmove"},
    {{SIM_FILLS, ALL}, "memset"},
    {{SIM_COMPARES, ALL}, "memcmp"},
};

/* As CALL.PARAMETER. Any other is read by all of its call's threads. */
static const struct {
  uint8_t readers;
  const char *names;
} parameters[] = {
    {U, "*.tile *.tile_? *.scaler_tile *.first *.in_index *.row *.kt *.within_faces *.face_rows "
        "*.faces copy_*.transpose llk_unpack_A_init.* tilize*_init.block matmul_tiles.? "
        "reduce_init.in "
        "reduce_init.scaler reduce_block_max_row.in reduce_block_max_row.scaler *tilize_block.in "
        "binary_dest_reuse_tiles_init.in get_tile_address.* read_tile_value.*"},
    {M, "*.idst *.acc_to_dest"},
    {P, "*.out *.out_index *.block_c_index *.rows *.columns"},
    {U | M, "*.transpose *.ct *.rt"},
};
static const char inputs[] = "*.in *.a *.b *.cb *.old *.scaler";

static bool is_among(const char *name, const char *patterns) {
  for (size_t length; *patterns; patterns += length + (patterns[length] == ' ')) {
    char pattern[64];
    length = strcspn(patterns, " ");
    snprintf(pattern, sizeof pattern, "%.*s", (int)length, patterns);
    if (fnmatch(pattern, name, 0) == 0) return true;
  }
  return false;
}

static sim_share find_share(const sim_primitive *row) {
  if (row->sfpu || row->traces) return (sim_share){SIM_JOINT, M};
  size_t call = 0;
  while (call < SIM_COUNT(calls) && !is_among(row->name, calls[call].names)) call++;
  sim_share share = call < SIM_COUNT(calls) ? calls[call].share : (sim_share){SIM_JOINT, ALL};
  for (uint32_t i = 0; i < row->parameter_count; i++) {
    char name[96];
    snprintf(name, sizeof name, "%s.%s", row->name, row->parameters[i].name);
    for (size_t n = 0; n < SIM_COUNT(parameters) && !share.readers[i]; n++)
      if (is_among(name, parameters[n].names)) share.readers[i] = parameters[n].readers;
    if (share.readers[i] || !is_among(name, inputs)) continue;
    share.readers[i] = U | M;
    share.inputs |= 1U << i;
  }
  return share;
}

sim_share sim_shares[SIM_MAX_PRIMITIVES];
static const sim_primitive *reduce_init;

static void find_shares(void) {
  SIM_EACH_PRIMITIVE(row)
    if (row->api != SIM_FOR_TANTO && row->kinds & SIM_IN_MATH)
      sim_shares[row->number] = find_share(row);
  reduce_init = sim_find_primitive(SIM_FOR_METAL, 0, "reduce_init");
}

void sim_find_shares(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, find_shares);
}

unsigned sim_threads_in(const sim_kernel *kernel, const sim_primitive *primitive,
                        const uint32_t *words) {
  const sim_share *share = sim_share_of(primitive);
  /* A kernel may prepare a reduction again without the pack thread, whose mask stays. */
  if (primitive == reduce_init && words[1] < SIM_COUNT(sim_reduced_parts) &&
      kernel->core->compute->inits.pack.mask == sim_reduced_parts[words[1]])
    return U | M;
  bool has_more = share->more_on_blackhole && strcmp(kernel->chip->arch->name, "blackhole") == 0;
  return share->threads | (has_more ? share->more_on_blackhole : 0);
}
