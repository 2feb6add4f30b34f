/* The methods that reach the elements of a local or a pipe without the NoC, and global.size. */
#include "sim/api/tanto/object.h"
#include "sim/chip/fault.h"
#include "sim/chip/l1.h"

static sim_step element_at(sim_kernel *kernel, const uint32_t *words, sim_side side,
                           sim_stretch *element) {
  return sim_own_stretch(kernel, words[0], side, words[1], 1, element);
}

static sim_step get(sim_kernel *kernel, uint32_t *words) {
  sim_stretch element;
  SIM_TRY(element_at(kernel, words, SIM_READ_FRAME, &element));
  SIM_TRY(sim_l1_load(kernel, (uint32_t)element.start, element.bytes, &words[0]));
  uint32_t spare = sim_is_signed(element.format) ? 32 - 8 * element.bytes : 0;
  words[0] = (uint32_t)((int32_t)(words[0] << spare) >> spare);
  return SIM_OK;
}

static sim_step set(sim_kernel *kernel, uint32_t *words) {
  sim_stretch element;
  SIM_TRY(element_at(kernel, words, SIM_WRITE_FRAME, &element));
  return sim_l1_store(kernel, (uint32_t)element.start, element.bytes, words[2]);
}

static sim_step copy(sim_kernel *kernel, uint32_t *words) {
  sim_stretch to, from;
  SIM_TRY(sim_own_stretch(kernel, words[0], SIM_WRITE_FRAME, words[1], words[4], &to));
  SIM_TRY(sim_own_stretch(kernel, words[2], SIM_READ_FRAME, words[3], words[4], &from));
  SIM_TRY(sim_check_same_format(kernel, &to, &from));
  return sim_l1_copy(kernel, (uint32_t)to.start, (uint32_t)from.start, to.bytes);
}

static sim_step size(sim_kernel *kernel, uint32_t *words) {
  const sim_arg *global;
  SIM_TRY(sim_object(kernel, words[0], SIM_ARG_GLOBAL, &global));
  words[0] = (uint32_t)sim_buffer_elements_in(global->buffer, global->buffer->logical_bytes);
  return SIM_OK;
}

static sim_step extent(sim_kernel *kernel, uint32_t *words) {
  const sim_arg *local;
  SIM_TRY(sim_object(kernel, words[0], SIM_ARG_LOCAL, &local));
  const sim_buffer *buffer = local->buffer;
  bool has_elements =
      sim_is_on_core(kernel->chip, local, kernel->core->index) && !sim_is_block(buffer->format);
  words[0] = buffer->address;
  words[1] = has_elements ? (uint32_t)sim_buffer_elements_in(buffer, buffer->logical_bytes) : 0;
  return SIM_OK;
}

static const sim_primitive rows[] = {
    {"global.size", "-> uint32", SIM_IN_ANY, size,
     "Returns the number of elements in the buffer, including any that pad a tensor to whole "
     "tiles."},
    {"pipe|local.get", "uint32 index -> element", SIM_IN_ANY, get,
     "Returns element `index` of a local, or of a pipe's read frame.", .indexes = true},
    {"pipe|local.set", "uint32 index, element value", SIM_IN_DATAFLOW, set,
     "Stores `value` in element `index` of a local, or of a pipe's write frame.", .indexes = true},
    {"pipe|local.copy", "uint32 dst_offset, local|pipe src, uint32 src_offset, uint32 count",
     SIM_IN_DATAFLOW, copy,
     "Copies `count` elements from `src` into this object. It does not use the NoC, so it needs no "
     "barrier and no alignment."},
};
SIM_GROUP(tanto_element) {
  SIM_ADD_ROWS(SIM_FOR_TANTO, rows);
  add(SIM_FOR_COMPILERS,
      (sim_primitive){
          "tanto_extent", "local object -> uint64", SIM_IN_DATAFLOW, extent,
          "Returns a local's address, and the number of elements that this core can index."});
}
