/* Arrays between a host and its scripts. Each is a copy, so neither side can reach the other's. */
#include <dlpack/dlpack.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "bindings/lua/host/call.h"
#include "bindings/lua/storage.h"
#include "tanto_lua.h"

#define EXCHANGE "tanto.tensor.exchange"

/* DLPack's codes, as the kinds in a .npy header's types. Later releases have 6 for bool. */
static const char kinds[] = {
    [kDLInt] = 'i', [kDLUInt] = 'u', [kDLFloat] = 'f', [kDLBfloat] = 'B', [6] = 'b'};

static size_t element_bytes(tanto_data_format format) {
  return (size_t)(sim_formats[format].host_type[2] - '0');
}

typedef struct arrival {
  const void *data;
  int rank;
  const int64_t *shape, *strides; /* in elements; NULL: row-major */
  char type[8];
  const char *dtype; /* NULL: the nearest */
} arrival;

static int push_tensor(lua_State *L) {
  const arrival *in = lua_touserdata(L, 1);
  if (in->rank < 0 || in->rank > TANTO_MAX_RANK || (in->rank > 0 && !in->shape))
    bind_raise(L, TANTO_BAD_ARGUMENT, "an array needs a shape of 0 to %d dimensions",
               TANTO_MAX_RANK);
  bind_push_function(L, EXCHANGE, "from_array");
  bind_push_function(L, EXCHANGE, "shape");
  lua_createtable(L, in->rank, 0);
  for (int d = 0; d < in->rank; d++) {
    lua_pushinteger(L, in->shape[d]);
    lua_rawseti(L, -2, d + 1);
  }
  lua_call(L, 1, 1);
  bind_view view = {in->data, (size_t)(in->type[2] - '0'), (size_t)in->rank};
  size_t size = 1;
  for (int d = in->rank; d-- > 0; size *= view.dims[d]) {
    view.dims[d] = (size_t)in->shape[d];
    view.strides[d] = (in->strides ? (size_t)in->strides[d] : size) * view.width;
  }
  if (size > 0 && !in->data) bind_raise(L, TANTO_BAD_ARGUMENT, "the array's data is NULL");
  bind_push_gathered(L, &view);
  lua_pushstring(L, in->type);
  lua_pushstring(L, in->dtype);
  lua_call(L, 4, 1);
  return 1;
}

tanto_status tanto_lua_push_array(lua_State *L, const void *data, tanto_data_format format,
                                  int rank, const int64_t *shape) {
  HOST_TRY(host_check_enum("format", sim_format_names, format));
  arrival in = {data, rank, shape, .dtype = sim_format_names[format]};
  snprintf(in.type, sizeof in.type, "%s", sim_formats[format].host_type);
  return bind_call(L, push_tensor, &in, 0, 1);
}

static bool is_a_number(DLDataType type) {
  char kind = type.code < sizeof kinds ? kinds[type.code] : 0;
  bool is_whole = type.bits >= 8 && type.bits <= 64 && (type.bits & (type.bits - 1)) == 0;
  return kind && is_whole && type.lanes == 1 && (kind != 'f' || type.bits > 8) &&
         (kind != 'B' || type.bits == 16) && (kind != 'b' || type.bits == 8);
}

tanto_status tanto_lua_push_dlpack(lua_State *L, DLManagedTensor *managed) {
  HOST_NEED(managed);
  const DLTensor *t = &managed->dl_tensor;
  DLDeviceType place = t->device.device_type;
  if (place != kDLCPU && place != kDLCUDAHost && place != kDLROCMHost)
    return host_fail(TANTO_BAD_ARGUMENT,
                     "the DLPack tensor is on a device of type %d: move it to the CPU first",
                     place);
  if (!is_a_number(t->dtype))
    return host_fail(TANTO_BAD_ARGUMENT,
                     "no dtype holds the DLPack type of code %u, %u bits and %u lanes",
                     t->dtype.code, t->dtype.bits, t->dtype.lanes);
  arrival in = {t->data ? (const char *)t->data + t->byte_offset : NULL, t->ndim, t->shape,
                t->strides};
  snprintf(in.type, sizeof in.type, "<%c%d", kinds[t->dtype.code], t->dtype.bits / 8);
  HOST_TRY(bind_call(L, push_tensor, &in, 0, 1));
  if (managed->deleter) managed->deleter(managed);
  return TANTO_OK;
}

/* The tensor is at 2. A script can change its fields, so each value from Lua is checked. */
static void read_info(lua_State *L, tanto_tensor_info *info) {
  enum { DTYPE = 3, SHAPE, BUFFER, IS_TILED };
  bind_push_function(L, EXCHANGE, "describe");
  lua_pushvalue(L, 2);
  lua_call(L, 1, 4);
  *info = (tanto_tensor_info){
      .dtype = (tanto_data_format)bind_enum(L, DTYPE, "the dtype", sim_format_names),
      .rank = (int)sim_min(lua_rawlen(L, SHAPE), TANTO_MAX_RANK),
      .size = 1,
      .is_tiled = lua_toboolean(L, IS_TILED)};
  for (int d = 0; d < info->rank; d++, lua_pop(L, 1)) {
    lua_rawgeti(L, SHAPE, d + 1);
    info->shape[d] = bind_u32(L, -1, "a dimension");
    info->size *= (uint64_t)info->shape[d];
  }
  if (lua_isnil(L, BUFFER)) return;
  const tanto_global *global = bind_get(L, BUFFER, &bind_global);
  info->device = tanto_global_device(global);
  info->memory = global->buffer->placement == SIM_IN_DRAM ? TANTO_DRAM : TANTO_L1;
  info->is_sharded = sim_buffer_is_sharded(global->buffer);
  if (info->is_tiled) info->tile = tanto_global_tile(global);
}

static const bind_storage *read_elements(lua_State *L, uint64_t size, tanto_data_format format) {
  bind_push_function(L, EXCHANGE, "elements");
  lua_pushvalue(L, 2);
  lua_pushstring(L, sim_format_names[format]);
  lua_call(L, 2, 1);
  const bind_storage *rows = bind_storage_at(L, -1);
  if (rows->bytes / element_bytes(format) != size)
    bind_raise(L, TANTO_BAD_ARGUMENT, "the tensor's shape is not that of its elements");
  return rows;
}

static int describe(lua_State *L) {
  read_info(L, lua_touserdata(L, 1));
  return 0;
}

tanto_status tanto_lua_tensor_info(lua_State *L, int index, tanto_tensor_info *info) {
  HOST_NEED(info);
  return bind_call(L, describe, info, index, 0);
}

typedef struct departure {
  tanto_data_format format;
  void *out;
  size_t room;
} departure;

static int copy_out(lua_State *L) {
  const departure *to = lua_touserdata(L, 1);
  tanto_tensor_info info;
  read_info(L, &info);
  uint64_t bytes = info.size * element_bytes(to->format);
  if (bytes > to->room)
    bind_raise(L, TANTO_BAD_ARGUMENT,
               "the tensor's %" PRIu64 " elements take %" PRIu64
               " bytes as %s, but the array has %zu",
               info.size, bytes, sim_format_names[to->format], to->room);
  const bind_storage *rows = read_elements(L, info.size, to->format);
  if (bytes > 0) memcpy(to->out, rows->data, bytes);
  return 0;
}

tanto_status tanto_lua_read_array(lua_State *L, int index, tanto_data_format format, void *out,
                                  size_t bytes) {
  if (bytes > 0) HOST_NEED(out);
  HOST_TRY(host_check_enum("format", sim_format_names, format));
  return bind_call(L, copy_out, &(departure){format, out, bytes}, index, 0);
}

/* One block. DLPack wants the data on a boundary of 256 bytes. */
typedef struct exported {
  DLManagedTensor managed;
  int64_t shape[TANTO_MAX_RANK], strides[TANTO_MAX_RANK];
  _Alignas(256) uint8_t data[];
} exported;

static void delete_exported(DLManagedTensor *managed) { free(managed); }

static int export(lua_State *L) {
  exported **out = lua_touserdata(L, 1);
  tanto_tensor_info info;
  read_info(L, &info);
  const bind_storage *rows = read_elements(L, info.size, info.dtype);
  exported *e =
      aligned_alloc(_Alignof(exported), sim_round_up(sizeof *e + rows->bytes, _Alignof(exported)));
  if (!e) bind_raise(L, TANTO_OUT_OF_MEMORY, "the host has no memory for %zu bytes", rows->bytes);
  const char *type = sim_formats[info.dtype].host_type,
             *kind = memchr(kinds, type[1], sizeof kinds);
  DLDataType dtype = {(uint8_t)(kind - kinds), (uint8_t)(8 * element_bytes(info.dtype)), 1};
  e->managed = (DLManagedTensor){{e->data, {kDLCPU, 0}, info.rank, dtype, e->shape, e->strides},
                                 .deleter = delete_exported};
  int64_t stride = 1;
  for (int d = info.rank; d-- > 0; stride *= info.shape[d]) {
    e->shape[d] = info.shape[d];
    e->strides[d] = stride;
  }
  memcpy(e->data, rows->data, rows->bytes);
  *out = e;
  return 0;
}

DLManagedTensor *tanto_lua_to_dlpack(lua_State *L, int index) {
  exported *e = NULL;
  if (bind_call(L, export, &e, index, 0) == TANTO_OK) return &e->managed;
  free(e);
  return NULL;
}
