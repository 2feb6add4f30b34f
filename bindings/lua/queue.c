/* Queue, and the Request that a non-blocking call returns. */
#include "bindings/lua/context.h"
#include "bindings/lua/debugger.h"
#include "bindings/lua/report.h"
#include "bindings/lua/storage.h"

/* A request's user values. */
enum { MEMORY = 1, TARGET };

/* Of the finished request whose handle is at `index`. */
static int push_result(lua_State *L, int index, const tanto_request *request) {
  if (request->kind == HOST_WRITE) return 0;
  if (request->kind == HOST_LAUNCH) {
    bind_push_report(L, request);
  } else if (lua_getiuservalue(L, index, TARGET) == LUA_TNIL) {
    if (lua_getiuservalue(L, index, MEMORY) == LUA_TNIL) return 0; /* the host's own read */
    lua_pushlstring(L, (const char *)bind_storage_at(L, -1)->data, request->bytes);
  }
  return 1;
}

typedef struct order {
  tanto_queue *queue;
  tanto_program *program; /* or else: */
  tanto_global *global;   /* or else: */
  tanto_place place;
  bool is_part;
  uint64_t offset;
  const void *source; /* or else: */
  void *target;
  size_t bytes;
  bool blocking;
} order;

static tanto_status enqueue_write(const order *o, tanto_request **request) {
  if (!o->global)
    return tanto_queue_enqueue_write_at(o->queue, o->place, o->source, o->bytes, o->blocking,
                                        request);
  if (o->is_part)
    return tanto_queue_enqueue_write_part(o->queue, o->global, o->offset, o->source, o->bytes,
                                          o->blocking, request);
  return tanto_queue_enqueue_write(o->queue, o->global, o->source, o->bytes, o->blocking, request);
}

static tanto_status enqueue_read(const order *o, tanto_request **request) {
  if (!o->global)
    return tanto_queue_enqueue_read_at(o->queue, o->place, o->target, o->bytes, o->blocking,
                                       request);
  if (o->is_part)
    return tanto_queue_enqueue_read_part(o->queue, o->global, o->offset, o->target, o->bytes,
                                         o->blocking, request);
  return tanto_queue_enqueue_read(o->queue, o->global, o->target, o->bytes, o->blocking, request);
}

static tanto_status enqueue(const order *o, tanto_request **request) {
  if (o->program) return tanto_queue_enqueue_program(o->queue, o->program, o->blocking, request);
  return o->source ? enqueue_write(o, request) : enqueue_read(o, request);
}

static tanto_status enqueue_tracked(lua_State *L, const order *o, int handle,
                                    tanto_request **request) {
  int anchor = o->blocking ? LUA_NOREF : bind_prepare_pending(L, handle);
  if (o->program) bind_prepare_debugger(L);
  tanto_status status = BIND_AS_CALLER(L, enqueue(o, request));
  if (!o->blocking) bind_add_pending(L, *request, anchor);
  return status;
}

/* A tensor waits for its read before a `set`, with a handle of its own. */
static void announce_arrival(lua_State *L, int handle, tanto_request *request) {
  if (lua_getiuservalue(L, handle, TARGET) == LUA_TTABLE) {
    bind_push(L, &bind_request, request);
    lua_setfield(L, -2, "arrival");
  }
  lua_settop(L, handle);
}

/* The top of the stack has the host memory, or nil, and then the tensor to read into, or nil. */
static int submit(lua_State *L, const order *o) {
  tanto_request **request = bind_new(L, &bind_request);
  lua_insert(L, -3);
  lua_setiuservalue(L, -3, TARGET);
  lua_setiuservalue(L, -2, MEMORY);
  int handle = lua_gettop(L);
  tanto_status status = enqueue_tracked(L, o, handle, request);
  /* Only a launch that was refused can be tried again: one that ran has had its effects. */
  bool refused = status == TANTO_DENIED ||
                 (status == TANTO_L1_OVERFLOW && o->program && !host_program_fits(o->program));
  if (refused && bind_collect_after(L, status)) status = enqueue_tracked(L, o, handle, request);
  bind_check(L, status);
  if (!o->blocking) {
    announce_arrival(L, handle, *request);
    return 1;
  }
  bind_tidy_pending(L);
  int results = push_result(L, handle, *request);
  tanto_request_release(*request);
  *request = NULL;
  return results;
}

/* Pushes the storage of the host tensor at index 3. */
static bind_storage *push_storage(lua_State *L, const order *o, bool will_change,
                                  const char *wanted) {
  if (bind_is_storage(L, 3)) {
    lua_pushvalue(L, 3);
  } else {
    if (luaL_getmetafield(L, 3, "__storage") == LUA_TNIL)
      bind_wrong_type(L, 3, "the host data", wanted);
    lua_pushvalue(L, 3);
    lua_pushstring(L, sim_format_names[tanto_global_data_format(o->global)]);
    lua_pushstring(L, will_change ? "read" : o->blocking ? "write" : "later write");
    bind_push_tile(L, tanto_global_tile(o->global));
    lua_call(L, 4, 1);
  }
  return bind_storage_at(L, -1);
}

static order transfer_order(lua_State *L) {
  lua_settop(L, 4);
  return (order){.queue = bind_get(L, 1, &bind_queue),
                 .global = bind_get_rows(L, 2),
                 .blocking = bind_boolean(L, 4, "blocking", true)};
}

static int queue_enqueue_write(lua_State *L) {
  order o = transfer_order(L);
  if (lua_type(L, 3) == LUA_TSTRING) {
    lua_pushvalue(L, 3);
    o.source = lua_tolstring(L, 3, &o.bytes);
  } else {
    const bind_storage *storage = push_storage(L, &o, false, "a string or a tensor");
    o.source = storage->data;
    o.bytes = storage->bytes;
  }
  lua_pushnil(L);
  return submit(L, &o);
}

static int queue_enqueue_read(lua_State *L) {
  order o = transfer_order(L);
  bind_storage *storage = lua_isnil(L, 3) ? bind_new_storage(L, tanto_global_bytes(o.global))
                                          : push_storage(L, &o, true, "nil or a host tensor");
  o.target = storage->data;
  o.bytes = storage->bytes;
  lua_pushvalue(L, 3);
  return submit(L, &o);
}

static int write_string(lua_State *L, order o, int data) {
  if (lua_type(L, data) != LUA_TSTRING) bind_wrong_type(L, data, "the host data", "a string");
  o.source = lua_tolstring(L, data, &o.bytes);
  lua_pushvalue(L, data);
  lua_pushnil(L);
  return submit(L, &o);
}

static int read_string(lua_State *L, order o, int count, uint64_t most) {
  o.bytes = (size_t)bind_integer(L, count, "the number of bytes", 0, (lua_Integer)most);
  o.target = bind_new_storage(L, o.bytes)->data;
  lua_pushnil(L);
  return submit(L, &o);
}

/* (queue, global, offset, data or bytes, blocking) */
static order part_order(lua_State *L) {
  lua_settop(L, 5);
  order o = {.queue = bind_get(L, 1, &bind_queue), .is_part = true};
  o.global = bind_get_rows(L, 2);
  o.offset =
      (uint64_t)bind_integer(L, 3, "the offset", 0, (lua_Integer)tanto_global_bytes(o.global));
  o.blocking = bind_boolean(L, 5, "blocking", true);
  return o;
}

static int queue_enqueue_write_part(lua_State *L) { return write_string(L, part_order(L), 4); }

static int queue_enqueue_read_part(lua_State *L) {
  order o = part_order(L);
  return read_string(L, o, 4, tanto_global_bytes(o.global));
}

static tanto_place read_place(lua_State *L, int table) {
  static const char *const keys[] = {"memory", "x", "y", "address", NULL};
  bind_options(L, table, "the place", keys);
  tanto_place place = {0};
  lua_getfield(L, table, "memory");
  place.memory = (tanto_memory)bind_enum(L, -1, "the place's memory", host_memory_names);
  lua_getfield(L, table, "x");
  place.x = bind_u32(L, -1, "the place's x");
  if (lua_getfield(L, table, "y") != LUA_TNIL || place.memory == TANTO_L1)
    place.y = bind_u32(L, -1, "the place's y");
  lua_getfield(L, table, "address");
  place.address = bind_u32(L, -1, "the place's address");
  return place;
}

/* (queue, place, data or bytes, blocking) */
static order address_order(lua_State *L) {
  lua_settop(L, 4);
  order o = {.queue = bind_get(L, 1, &bind_queue)};
  o.place = read_place(L, 2);
  o.blocking = bind_boolean(L, 4, "blocking", true);
  return o;
}

static int queue_enqueue_write_at(lua_State *L) { return write_string(L, address_order(L), 3); }

static int queue_enqueue_read_at(lua_State *L) {
  order o = address_order(L);
  const sim_arch *arch = host_arch(o.queue);
  return read_string(L, o, 3, o.place.memory == TANTO_DRAM ? arch->bank_bytes : arch->l1_bytes);
}

static int queue_enqueue_program(lua_State *L) {
  bind_make_headroom(L);
  order o = {.queue = bind_get(L, 1, &bind_queue),
             .program = bind_get(L, 2, &bind_program),
             .blocking = bind_boolean(L, 3, "blocking", true)};
  bind_keep_device(&bind_context_of(L)->last_launched, tanto_queue_device(o.queue));
  lua_pushnil(L);
  lua_pushnil(L);
  return submit(L, &o);
}

static int queue_finish(lua_State *L) {
  tanto_queue *queue = bind_get(L, 1, &bind_queue);
  bind_check(L, BIND_AS_CALLER(L, tanto_queue_finish(queue)));
  bind_tidy_pending(L);
  return 0;
}

static int queue_cancel(lua_State *L) {
  host_queue_cancel_for(bind_get(L, 1, &bind_queue), bind_caller_of(L));
  return 0;
}

static int create_queue(lua_State *L) {
  tanto_device *device = bind_get(L, 1, &bind_device);
  uint32_t id = bind_u32(L, 2, "the queue's id");
  bind_no_options(L, 3, "Queue");
  bind_check(L, tanto_queue_create(device, id, bind_new(L, &bind_queue)));
  return 1;
}

BIND_OBJECT(queue, device)
BIND_INTEGER(queue, id)

static void describe_queue(lua_State *L, const void *object) {
  lua_pushinteger(L, tanto_queue_id(object));
}

static const luaL_Reg queue_methods[] = {
    BIND_METHOD(queue, device),
    BIND_METHOD(queue, id),
    BIND_METHOD(queue, enqueue_read),
    BIND_METHOD(queue, enqueue_write),
    BIND_METHOD(queue, enqueue_read_part),
    BIND_METHOD(queue, enqueue_write_part),
    BIND_METHOD(queue, enqueue_read_at),
    BIND_METHOD(queue, enqueue_write_at),
    BIND_METHOD(queue, enqueue_program),
    BIND_METHOD(queue, finish),
    BIND_METHOD(queue, cancel),
    {NULL},
};
const bind_class bind_queue = {"tanto.Queue", create_queue, queue_methods, describe_queue};

static int request_wait(lua_State *L) {
  tanto_request *request = bind_get(L, 1, &bind_request);
  bind_check(L, BIND_AS_CALLER(L, tanto_request_wait(request)));
  return push_result(L, 1, request);
}

BIND_GETTER(request, is_done, lua_pushboolean(L, tanto_request_is_done(self)))

static void describe_request(lua_State *L, const void *object) {
  const tanto_request *request = object;
  lua_pushstring(L,
                 tanto_request_is_done(request) ? tanto_status_name(request->status) : "pending");
}

static const luaL_Reg request_methods[] = {
    BIND_METHOD(request, wait), BIND_METHOD(request, is_done), {NULL}};
const bind_class bind_request = {"tanto.Request", NULL, request_methods, describe_request};
