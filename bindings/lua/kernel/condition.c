/* The conditions of m:map. In SFPI a comparison stands in its v_if, after the values that it
   chooses from, and which products fuse depends on that order. So a condition waits until it is
   used. */
#include "bindings/lua/kernel/map.h"

enum { MAX_DEPTH = 32 };

/* They lie at the end of the trace's room, and grow towards its nodes. */
typedef struct __attribute__((may_alias)) condition {
  uint8_t op, mod, depth;
  uint16_t left, right; /* operands for a COMPARE, and otherwise conditions */
  uint16_t mask;        /* 0 while it waits */
  sim_site site;
} condition;

_Static_assert(sizeof(condition) <= sizeof(sim_instruction), "a condition takes a node's room");

static condition *condition_at(lua_State *L, uint32_t place) {
  return (condition *)&lk_run_of(L)->map.nodes[place];
}

static uint16_t mask_at(lua_State *L, uint16_t place) {
  condition *c = condition_at(L, place);
  if (c->mask) return c->mask;
  if (c->op == SIM_I_COMPARE) return c->mask = lk_node(L, c->op, c->mod, c->left, c->right, 0);
  uint16_t left = mask_at(L, c->left), right = mask_at(L, c->right);
  return c->mask = lk_node(L, c->op, 0, c->op == SIM_I_OPPOSITE ? LK_UNREAD : left, right, 0);
}

uint16_t lk_mask_of(lua_State *L, lk_term holds) { return mask_at(L, holds.node); }

static int push_condition(lua_State *L, condition made) {
  uint16_t place = (uint16_t)--lk_room(L)->end;
  *condition_at(L, place) = made;
  return lk_push_vector(L, LK_CONDITION, place);
}

/* 0 for a function of ours, which is not worth the search. */
static sim_site site_of_caller(lua_State *L) {
  lua_Debug frame;
  if (!lua_getstack(L, 1, &frame) || !lua_getinfo(L, "l", &frame) || frame.currentline < 0)
    return 0;
  lk_note_site_from(L, 1);
  return lk_run_of(L)->kernel->site;
}

int lk_push_comparison(lua_State *L, uint8_t mod, uint16_t left, uint16_t right) {
  return push_condition(L,
                        (condition){SIM_I_COMPARE, mod, 1, left, right, .site = site_of_caller(L)});
}

/* Its operands stop waiting once they are deep, which bounds the recursion. */
static uint8_t depth_of(lua_State *L, lk_term operand) {
  const condition *c = condition_at(L, operand.node);
  if (c->depth == MAX_DEPTH) mask_at(L, operand.node);
  return c->mask ? 0 : c->depth;
}

int lk_push_logic(lua_State *L, sim_sfpu_opcode op, lk_term left, lk_term right) {
  uint8_t left_depth = depth_of(L, left), right_depth = depth_of(L, right);
  return push_condition(L, (condition){op, .depth = (uint8_t)(1 + sim_max(left_depth, right_depth)),
                                       left.node, right.node});
}

/* To Lua's own `if`, `and`, `or` and `not`, every condition is true. Only this can tell. */
void lk_check_conditions_used(lua_State *L) {
  lk_run *run = lk_run_of(L);
  for (uint32_t place = SIM_MAX_NODES; place-- > run->map.end;) {
    const condition *c = condition_at(L, place);
    if (c->mask) continue;
    lk_note_site(L);
    if (c->site) run->kernel->site = c->site;
    lk_stop(L, sim_fail(run->kernel, TANTO_BAD_ARGUMENT,
                        "this condition is never used. Lua's if, and, or and not cannot see its "
                        "lanes: choose with condition:where(a, b), and combine with &, | and ~"));
  }
}
