/* Program, Grid and Semaphore. */
#include "bindings/lua/binding.h"

static int create_program(lua_State *L) {
  tanto_device *device = bind_get(L, 1, &bind_device);
  bind_no_options(L, 2, "Program");
  tanto_program **program = bind_new(L, &bind_program);
  BIND_ALLOCATE(L, tanto_program_create(device, program));
  bind_urge_collector(L, sizeof(tanto_program));
  return 1;
}

BIND_OBJECT(program, device)

static int program_compile(lua_State *L) {
  tanto_program *program = bind_get(L, 1, &bind_program);
  bind_check(L, BIND_AS_CALLER(L, tanto_program_compile(program)));
  return 0;
}

static int program_clear_args(lua_State *L) {
  bind_check(L, tanto_program_clear_args(bind_get(L, 1, &bind_program)));
  return 0;
}

static const luaL_Reg program_methods[] = {BIND_METHOD(program, device),
                                           BIND_METHOD(program, compile),
                                           BIND_METHOD(program, clear_args),
                                           {NULL}};
const bind_class bind_program = {"tanto.Program", create_program, program_methods};

static int create_grid(lua_State *L) {
  tanto_program *program = bind_get(L, 1, &bind_program);
  bind_ranges ranges;
  bind_read_ranges(L, 2, lua_gettop(L), &ranges);
  tanto_grid **grid = bind_new(L, &bind_grid);
  BIND_ALLOCATE(L, tanto_grid_create(program, ranges.at, ranges.count, grid));
  return 1;
}

BIND_OBJECT(grid, program)
BIND_INTEGER(grid, range_count)

static int grid_range_at(lua_State *L) {
  static const char *const names[] = {"x_start", "y_start", "x_end", "y_end"};
  const tanto_grid *grid = bind_get(L, 1, &bind_grid);
  tanto_range range;
  bind_check(L, tanto_grid_range_at(grid, bind_u32(L, 2, "the range's index"), &range));
  const uint32_t values[] = {range.x_start, range.y_start, range.x_end, range.y_end};
  lua_createtable(L, 0, 4);
  for (int i = 0; i < 4; i++) {
    lua_pushinteger(L, values[i]);
    lua_setfield(L, -2, names[i]);
  }
  return 1;
}

static void describe_grid(lua_State *L, const void *object) {
  bind_push_function(L, "tanto.util.cores", "of");
  bind_push(L, &bind_grid, object);
  lua_call(L, 1, 1);
  luaL_tolstring(L, -1, NULL);
}

static const luaL_Reg grid_methods[] = {BIND_METHOD(grid, program),
                                        BIND_METHOD(grid, range_count),
                                        BIND_METHOD(grid, range_at),
                                        {NULL}};
const bind_class bind_grid = {"tanto.Grid", create_grid, grid_methods, describe_grid};

static int create_semaphore(lua_State *L) {
  tanto_program *program = bind_get(L, 1, &bind_program);
  tanto_grid *grid = bind_get(L, 2, &bind_grid);
  uint32_t value = bind_u32(L, 3, "the initial value");
  bind_no_options(L, 4, "Semaphore");
  tanto_semaphore **semaphore = bind_new(L, &bind_semaphore);
  BIND_ALLOCATE(L, tanto_semaphore_create(program, grid, value, semaphore));
  return 1;
}

BIND_OBJECT(semaphore, program)
BIND_OBJECT(semaphore, grid)
BIND_INTEGER(semaphore, init_value)
BIND_INTEGER(semaphore, id)

static void describe_semaphore(lua_State *L, const void *object) {
  lua_pushfstring(L, "starts at %I", (lua_Integer)tanto_semaphore_init_value(object));
}

static const luaL_Reg semaphore_methods[] = {BIND_METHOD(semaphore, program),
                                             BIND_METHOD(semaphore, grid),
                                             BIND_METHOD(semaphore, init_value),
                                             BIND_METHOD(semaphore, id),
                                             {NULL}};
const bind_class bind_semaphore = {"tanto.Semaphore", create_semaphore, semaphore_methods,
                                   describe_semaphore};
