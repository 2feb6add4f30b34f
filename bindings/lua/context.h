/* What each Lua state keeps: its limits, its devices, and the requests that it has under way. */
#pragma once

#include "bindings/lua/binding.h"
#include "src/launch/queue.h"

typedef struct bind_context {
  host_caller *caller; /* NULL once the state is closing */
  host_charge charge;  /* for the tokens of bind_push_charge, some of which may be gone */
  uint64_t charged_when_collected;
  uint32_t l1_depth_when_collected; /* see bind_collect_above */
  struct bind_pending {
    tanto_request *request;
    int anchor; /* a registry reference to the memory that it uses */
    uint64_t number;
  } * pending;
  size_t pending_count, pending_capacity;
  uint64_t requests_made;

  tanto_device *only_device;    /* NULL if it may use any */
  tanto_device *last_launched;  /* these two are references */
  struct bind_sandbox *sandbox; /* NULL in a state of the host's own */

  /* See stopping.h. */
  lua_Hook hook; /* ours, if the state has one */
  int hook_mask;
  unsigned call_depth, stop_events;
  sim_error stop;
} bind_context;

void bind_open_context(lua_State *L);
bind_context *bind_context_of(lua_State *L);
/* Raises if the state is closing. */
host_caller *bind_caller_of(lua_State *L);

/* The callbacks to which the state's output goes. */
tanto_callbacks bind_callbacks(lua_State *L);
/* Makes `*kept` a reference to the device, or NULL. */
void bind_keep_device(tanto_device **kept, tanto_device *device);
/* Confines the state to a new private device. It does not raise. */
tanto_status bind_open_private_device(bind_context *context);
/* Pushes the table that has the bytes of each token of bind_push_charge. */
void bind_push_charges(lua_State *L);

/* garbage.c */

/* Collects all garbage, and so frees the buffers that only garbage held. It does not raise. */
void bind_collect(lua_State *L);
/* Counts memory that Lua owns against the state's limit, or raises. Pushes a token: the bytes
   count until the token is collected. */
void bind_push_charge(lua_State *L, uint64_t bytes);
/* Collects if memory is getting short. A launch needs this first, because its Lua kernels take
   memory too, and cannot collect the script's garbage. */
void bind_make_headroom(lua_State *L);
/* Whether bind_make_headroom would collect, with `more` bytes charged. */
bool bind_lacks_headroom(const bind_context *context, uint64_t more);

/* pending.c */

/* Before a non-blocking request: makes room to track it, and anchors the value at `index`. */
int bind_prepare_pending(lua_State *L, int index);
/* After the request, without raising. `request` is NULL if it was refused. */
void bind_add_pending(lua_State *L, tanto_request *request, int anchor);
/* Forgets the requests that are done, except a failure that nobody has collected. */
void bind_prune_pending(lua_State *L);
/* Prunes, unless there are many requests and most of them are not done. */
void bind_tidy_pending(lua_State *L);

/* Cancels the requests made since the mark, and discards their failures. Neither raises. */
uint64_t bind_mark_pending(lua_State *L);
void bind_abandon_pending(lua_State *L, uint64_t mark);
/* The same for the requests whose callbacks have this data. */
void bind_abandon_pending_for(lua_State *L, const void *data);

/* Waits for all the state's requests, cancelling those that take longer than `seconds`. Each
   failure that nobody collected goes to `complain`. */
void bind_drain(lua_State *L, double seconds, void (*complain)(lua_State *L, const char *message));
