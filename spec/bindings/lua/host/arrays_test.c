/* Arrays and DLPack tensors, between a host and its scripts. */
#include <dlpack/dlpack.h>

#include "spec/support/script.h"

enum { HEIGHT = 33, WIDTH = 70, SIZE = HEIGHT * WIDTH };

/* Replaces the value on top of the stack by what the code returns for it. */
static void apply(lua_State *L, const char *code) {
  luaL_loadstring(L, code);
  lua_insert(L, -2);
  CHECK_OK(tanto_lua_pcall(L, 1, 1));
}

static void check_table(lua_State *L, const char *expected) {
  apply(L, "local x = ...\n"
           "return x:dtype() .. ' ' .. x:shape() .. ' ' .. table.concat(x:reshape { x:size() "
           "}:totable(), ',')");
  if (strcmp(lua_tostring(L, -1), expected) != 0) puts(lua_tostring(L, -1));
  CHECK(strcmp(lua_tostring(L, -1), expected) == 0);
  lua_pop(L, 1);
}

static void test_every_placement(lua_State *L) {
  static const struct {
    const char *code;
    bool is_on_device, is_in_l1, is_tiled, is_sharded;
  } places[] = {
      {"return ..."},
      {"return (...):to(tanto.default_device())", true},
      {"return (...):to(tanto.default_device(), { layout = 'tile', memory = 'l1' })", true, true,
       true},
      {"return (...):to(tanto.default_device(), { shard = { strategy = 'block', grid = '2x2' } })",
       true, true, false, true},
      {"local shard = { strategy = 'height', grid = '0-1,0' }\n"
       "return (...):to(tanto.default_device(), { memory = 'dram', shard = shard })",
       true, false, false, true},
  };
  static float in[SIZE], out[SIZE + 1];
  static int32_t whole[SIZE];
  for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
    for (int j = 0; j < SIZE; j++) in[j] = (float)j;
    CHECK_OK(tanto_lua_push_array(L, in, TANTO_FLOAT32, 2, (int64_t[]){HEIGHT, WIDTH}));
    memset(in, 0, sizeof in);
    apply(L, places[i].code);
    tanto_tensor_info info;
    CHECK_OK(tanto_lua_tensor_info(L, -1, &info));
    CHECK(info.dtype == TANTO_FLOAT32 && info.rank == 2 && info.size == SIZE);
    CHECK(info.shape[0] == HEIGHT && info.shape[1] == WIDTH);
    CHECK(!info.device == !places[i].is_on_device &&
          (info.memory == TANTO_L1) == places[i].is_in_l1);
    CHECK(info.is_tiled == places[i].is_tiled && info.is_sharded == places[i].is_sharded);
    out[SIZE] = -1;
    CHECK_OK(tanto_lua_read_array(L, -1, TANTO_FLOAT32, out, sizeof out));
    CHECK_OK(tanto_lua_read_array(L, 1, TANTO_INT32, whole, sizeof whole));
    DLManagedTensor *copy = tanto_lua_to_dlpack(L, -1);
    CHECK(copy && lua_gettop(L) == 1 && out[SIZE] == -1);
    lua_pop(L, 1);
    lua_gc(L, LUA_GCCOLLECT);
    const DLTensor *t = &copy->dl_tensor;
    CHECK(t->device.device_type == kDLCPU && t->dtype.code == kDLFloat && t->dtype.bits == 32);
    CHECK(t->ndim == 2 && t->shape[1] == WIDTH && t->strides[0] == WIDTH && t->strides[1] == 1);
    CHECK((uintptr_t)t->data % 256 == 0);
    for (int j = 0; j < SIZE; j++)
      CHECK(out[j] == (float)j && whole[j] == j && ((const float *)t->data)[j] == (float)j);
    copy->deleter(copy);
  }
}

static void test_formats(lua_State *L) {
  uint16_t bits[] = {0x3F80, 0xC040};
  CHECK_OK(tanto_lua_push_array(L, bits, TANTO_BFLOAT16, 1, (int64_t[]){2}));
  DLManagedTensor *copy = tanto_lua_to_dlpack(L, -1);
  CHECK(copy->dl_tensor.dtype.code == kDLBfloat && memcmp(copy->dl_tensor.data, bits, 4) == 0);
  check_table(L, "bfloat16 2 1.0,-3.0");
  CHECK_OK(tanto_lua_push_dlpack(L, copy));
  check_table(L, "bfloat16 2 1.0,-3.0");
  CHECK_OK(tanto_lua_push_array(L, (float[]){64, 0.25F}, TANTO_BFLOAT8_B, 1, (int64_t[]){2}));
  check_table(L, "bfloat8_b 2 64.0,0.0");
  CHECK_OK(tanto_lua_push_array(L, (uint8_t[]){200}, TANTO_UINT8, 0, NULL));
  check_table(L, "uint8 scalar 200");
  CHECK_OK(tanto_lua_push_array(L, NULL, TANTO_INT32, 2, (int64_t[]){3, 0}));
  CHECK_OK(tanto_lua_read_array(L, -1, TANTO_INT32, NULL, 0));
  check_table(L, "int32 3x0 ");
}

static void count_deletion(DLManagedTensor *managed) { ++*(int *)managed->manager_ctx; }

static void test_strides(lua_State *L) {
  int64_t values[] = {0, 1, 2, 3, 4, 5};
  int deletions = 0;
  DLManagedTensor m = {
      {values, {kDLCPU}, 2, {kDLInt, 64, 1}, (int64_t[]){2, 3}}, &deletions, count_deletion};
  CHECK_OK(tanto_lua_push_dlpack(L, &m));
  check_table(L, "int32 2x3 0,1,2,3,4,5");
  m.dl_tensor.strides = (int64_t[]){1, 2};
  CHECK_OK(tanto_lua_push_dlpack(L, &m));
  check_table(L, "int32 2x3 0,2,4,1,3,5");
  m.dl_tensor.strides = (int64_t[]){0, 1};
  CHECK_OK(tanto_lua_push_dlpack(L, &m));
  check_table(L, "int32 2x3 0,1,2,0,1,2");
  m.dl_tensor.strides = (int64_t[]){-3, -1};
  m.dl_tensor.byte_offset = 5 * sizeof *values;
  CHECK_OK(tanto_lua_push_dlpack(L, &m));
  check_table(L, "int32 2x3 5,4,3,2,1,0");
  CHECK_EQUAL(deletions, 4);

  values[0] = INT64_C(1) << 40;
  CHECK_EQUAL(tanto_lua_push_dlpack(L, &m), TANTO_BAD_ARGUMENT);
  CHECK(strstr(tanto_last_error()->message, "int32 cannot hold the 1099511627776 at (2, 3)"));
  m.dl_tensor.dtype.code = kDLComplex;
  CHECK_EQUAL(tanto_lua_push_dlpack(L, &m), TANTO_BAD_ARGUMENT);
  m.dl_tensor.dtype.code = kDLFloat;
  m.dl_tensor.device.device_type = kDLCUDA;
  CHECK_EQUAL(tanto_lua_push_dlpack(L, &m), TANTO_BAD_ARGUMENT);
  CHECK(deletions == 4 && lua_gettop(L) == 0);
}

static void test_narrow_dlpack_types_are_kept(lua_State *L) {
  uint16_t values[] = {0x3E00, 0xC100};
  DLManagedTensor m = {{values, {kDLCPU}, 1, {kDLFloat, 16, 1}, (int64_t[]){2}}};
  CHECK_OK(tanto_lua_push_dlpack(L, &m));
  DLManagedTensor *back = tanto_lua_to_dlpack(L, -1);
  CHECK(back->dl_tensor.dtype.code == kDLFloat && back->dl_tensor.dtype.bits == 16);
  CHECK(memcmp(back->dl_tensor.data, values, sizeof values) == 0);
  back->deleter(back);
  check_table(L, "float16 2 1.5,-2.5");
  m.dl_tensor.dtype = (DLDataType){kDLInt, 8, 1};
  m.dl_tensor.byte_offset = 2;
  CHECK_OK(tanto_lua_push_dlpack(L, &m));
  check_table(L, "int8 2 0,-63");
}

static void test_refusals(lua_State *L) {
  float out[4] = {0.5F};
  tanto_tensor_info info;
  CHECK_EQUAL(tanto_lua_push_array(L, out, TANTO_FLOAT32, 1, (int64_t[]){-1}), TANTO_BAD_ARGUMENT);
  CHECK_EQUAL(tanto_lua_push_array(L, out, TANTO_FLOAT32, 33, (int64_t[33]){0}),
              TANTO_BAD_ARGUMENT);
  CHECK_EQUAL(tanto_lua_push_array(L, NULL, TANTO_FLOAT32, 1, (int64_t[]){1}), TANTO_BAD_ARGUMENT);
  CHECK_EQUAL(tanto_lua_push_array(L, out, (tanto_data_format)99, 0, NULL), TANTO_BAD_ARGUMENT);
  CHECK_EQUAL(tanto_lua_read_array(L, -1, TANTO_FLOAT32, out, sizeof out), TANTO_BAD_ARGUMENT);
  CHECK_OK(tanto_lua_push_array(L, out, TANTO_FLOAT32, 1, (int64_t[]){4}));
  CHECK_EQUAL(tanto_lua_read_array(L, -1, TANTO_FLOAT32, out, sizeof out - 1), TANTO_BAD_ARGUMENT);
  CHECK(strstr(tanto_last_error()->message, "take 16 bytes as float32, but the array has 15"));
  CHECK_EQUAL(tanto_lua_read_array(L, -1, TANTO_INT32, out, sizeof out), TANTO_BAD_ARGUMENT);
  apply(L, "local x = ... x.dims = { 2 } return x");
  CHECK(!tanto_lua_to_dlpack(L, -1) && tanto_last_error()->code == TANTO_BAD_ARGUMENT);
  apply(L, "(...):release() return ...");
  CHECK_EQUAL(tanto_lua_tensor_info(L, -1, &info), TANTO_CLOSED);
  apply(L, "return { 1, 2 }");
  CHECK_EQUAL(tanto_lua_tensor_info(L, -1, &info), TANTO_BAD_ARGUMENT);
  CHECK(!tanto_lua_to_global(L, -1) && !tanto_lua_to_device(L, 7));
  apply(L, "return tanto.zeros { 32, 32 }:to(tanto.default_device())");
  CHECK(tanto_global_size(tanto_lua_to_global(L, -1)) == 1024 && !tanto_lua_to_queue(L, -1));
  apply(L, "return ... + 0");
  CHECK(!tanto_lua_to_global(L, -1) && strstr(tanto_last_error()->message, "tile"));
  CHECK(out[0] == 0.5F && lua_gettop(L) == 1);
}

int main(void) {
  lua_State *states[] = {open_state(NULL), open_sandbox(NULL, 0)};
  for (int i = 0; i < 2; i++) {
    test_every_placement(states[i]);
    test_formats(states[i]);
    test_strides(states[i]);
    test_narrow_dlpack_types_are_kept(states[i]);
    test_refusals(states[i]);
    lua_close(states[i]);
  }
}
