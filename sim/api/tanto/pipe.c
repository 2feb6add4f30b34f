/* Tanto's pipes: a circular buffer that moves a frame at a time. */
#include "sim/api/tanto/object.h"
#include "sim/chip/fault.h"

enum { RESERVE, PUSH, WAIT, POP };

static sim_step move_frame(sim_kernel *kernel, uint32_t *words) {
  static sim_step (*const calls[])(sim_kernel *, uint32_t, uint32_t) = {
      [RESERVE] = sim_cb_reserve_back,
      [PUSH] = sim_cb_push_back,
      [WAIT] = sim_cb_wait_front,
      [POP] = sim_cb_pop_front,
  };
  const sim_arg *pipe;
  SIM_TRY(sim_object(kernel, words[0], SIM_ARG_PIPE, &pipe));
  uint32_t pages = kernel->ports.of[pipe->index].frame_pages;
  return calls[kernel->primitive->variant](kernel, pipe->index, pages);
}

static sim_step set_frame(sim_kernel *kernel, uint32_t *words) {
  const sim_arg *pipe;
  SIM_TRY(sim_object(kernel, words[0], SIM_ARG_PIPE, &pipe));
  kernel->ports.of[pipe->index].frame_pages = words[1];
  return SIM_OK;
}

static const sim_primitive rows[] = {
    {"pipe.set_frame", "uint32 tiles", SIM_IN_ANY, set_frame,
     "Sets the number of tiles in a frame of this pipe, for the calling kernel only."},
    {"pipe.reserve_back", "", SIM_IN_ANY, move_frame,
     "Waits until the pipe has room for a frame, which becomes the write frame.", RESERVE},
    {"pipe.push_back", "", SIM_IN_ANY, move_frame,
     "Publishes the write frame to the kernel that reads the pipe.", PUSH},
    {"pipe.wait_front", "", SIM_IN_ANY, move_frame,
     "Waits until the pipe holds a whole frame, which becomes the read frame.", WAIT},
    {"pipe.pop_front", "", SIM_IN_ANY, move_frame,
     "Discards the read frame, so that its room can be written again.", POP},
};
SIM_GROUP(tanto_pipe) { SIM_ADD_ROWS(SIM_FOR_TANTO, rows); }
