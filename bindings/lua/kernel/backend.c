/* Kernels in the Lua format, as the host runtime sees them. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bindings/lua/kernel/image.h"
#include "src/base/meter.h"
#include "src/objects/kernel.h"

/* Takes over `image`. */
static tanto_status adopt(tanto_kernel *kernel, char *image, size_t bytes, bool is_chunk,
                          uint32_t line) {
  lk_code *code = image ? host_allocate(1, sizeof *code) : NULL;
  if (!code) {
    free(image);
    return host_fail(TANTO_OUT_OF_MEMORY, "no host memory for the kernel %s", kernel->path);
  }
  *code = (lk_code){.code = {&lk_code_class, 1, sizeof *code + bytes},
                    .image = image,
                    .end = image + bytes,
                    .first_line = line,
                    .is_chunk = is_chunk,
                    .options = &kernel->options,
                    .caller = host_caller_retain(host_current_caller)};
  for (; *image; image += strlen(image) + 1) code->files[code->file_count++] = image;
  code->body = image + 1;
  kernel->config.code = &code->code;
  kernel->file = code->files[0];
  kernel->line = line;
  kernel->no_args = host_args_new(0, 0);
  return kernel->no_args ? TANTO_OK : TANTO_OUT_OF_MEMORY;
}

/* As in Lua's own files, a first line that starts with "#" is skipped. */
static const char *skip_preamble(const char *text) {
  return *text == '#' ? text + strcspn(text, "\n") : text;
}

/* Lua names a byte that it refuses by its number alone. */
static const char *hint_for(const char *complaint) {
  static const char before[] = "near '<\\";
  const char *byte = strstr(complaint, before);
  if (!byte || strtoul(byte + strlen(before), NULL, 10) < 0x80) return "";
  return ": outside strings and comments Lua takes only ASCII, so look for a curly quote or a "
         "non-breaking space";
}

/* Lua starts its complaint with a shortened path and the line. */
static tanto_status report_syntax(const char *path, const char *complaint) {
  host_lua_message parts = host_split_lua_message(complaint);
  host_fail(TANTO_COMPILE, "%s:%u: %s%s", path, parts.line, parts.text, hint_for(complaint));
  sim_error_place(host_error(), path, parts.line);
  return TANTO_COMPILE;
}

static tanto_status compile(lua_State *L, const host_meter *meter, tanto_kernel *kernel,
                            const host_source *source) {
  char name[SIM_PATH_BYTES];
  snprintf(name, sizeof name, "@%s", source->path[0] ? source->path : "?");
  const char *text = skip_preamble(source->text);
  int status = luaL_loadbufferx(L, text, source->bytes - (size_t)(text - source->text), name, "t");
  if (status == LUA_ERRMEM) return host_meter_failure(meter, source->path);
  if (status != LUA_OK) return report_syntax(source->path, lua_tostring(L, -1));
  size_t bytes = 0;
  char *image = lk_dump(L, name + 1, &bytes);
  return adopt(kernel, image, bytes, true, 1);
}

static tanto_status load_text(tanto_kernel *kernel, const host_source *source) {
  host_meter meter = {0};
  host_meter_start(&meter);
  lua_State *L = lua_newstate(host_metered_allocate, &meter);
  tanto_status status =
      L ? compile(L, &meter, kernel, source) : host_meter_failure(&meter, source->path);
  if (L) lua_close(L);
  host_meter_stop(&meter);
  return status;
}

static tanto_status load_image(tanto_kernel *kernel, const host_source *source) {
  char *image = malloc(source->bytes);
  if (image) memcpy(image, source->text, source->bytes);
  uint32_t line;
  size_t bytes = source->bytes - sizeof line;
  memcpy(&line, source->text + bytes, sizeof line);
  return adopt(kernel, image, bytes, false, line);
}

/* What `k` has besides the catalogue's functions. */
static const char *const built_ins[] = {"core",   "math",    "llk",        "compute",   "physical",
                                        "params", "defines", "float_bits", "int_scale", NULL};

static tanto_status check_name(const tanto_arg *args, size_t position) {
  const char *name = args[position].name;
  if (sim_name_index(built_ins, name) >= 0 || sim_find_primitive(SIM_FOR_TANTO, 0, name))
    return host_fail(TANTO_BAD_ARGUMENT,
                     "an argument of a Lua kernel cannot be called '%s': it would hide k.%s", name,
                     name);
  for (size_t i = 0; i < position; i++)
    if (args[i].name && strcmp(args[i].name, name) == 0)
      return host_fail(TANTO_BAD_ARGUMENT, "'%s' is given twice", name);
  return TANTO_OK;
}

static lk_value value_of(const tanto_arg *arg) {
  if (arg->type == TANTO_ARG_FLOAT) return (lk_value){LK_A_FLOAT, .number = arg->number};
  if (arg->type != TANTO_ARG_INTEGER) return (lk_value){LK_AN_OBJECT};
  return (lk_value){arg->is_boolean ? LK_A_BOOLEAN : LK_AN_INTEGER, .integer = arg->integer};
}

static tanto_status fill(const tanto_kernel *kernel, const tanto_arg *args, size_t count,
                         host_args *list) {
  char *values = (char *)list->words, *names = values + count * sizeof(lk_value);
  for (size_t i = 0; i < count; i++) {
    lk_value value = value_of(&args[i]);
    memcpy(values + i * sizeof value, &value, sizeof value);
    const char *name = NULL;
    if (args[i].name) {
      HOST_TRY(check_name(args, i));
      size_t bytes = strlen(args[i].name) + 1;
      name = memcpy(names, args[i].name, bytes);
      names += bytes;
    }
    HOST_TRY(host_args_add_item(list, host_program_of(kernel), &args[i], name));
  }
  return TANTO_OK;
}

static tanto_status bind(const tanto_kernel *kernel, const tanto_arg *args, size_t count,
                         host_args **out) {
  if (count > SIM_MAX_ARG_WORDS)
    return host_fail(TANTO_BAD_ARGUMENT, "a kernel takes at most %d arguments", SIM_MAX_ARG_WORDS);
  size_t bytes = count * sizeof(lk_value);
  for (size_t i = 0; i < count; i++) bytes += args[i].name ? strlen(args[i].name) + 1 : 0;
  *out = host_args_new(count, sim_divide_up(bytes, sizeof(uint32_t)));
  if (!*out) return TANTO_OUT_OF_MEMORY;
  (*out)->sim.unasked = true;
  tanto_status status = fill(kernel, args, count, *out);
  if (status != TANTO_OK) host_args_release(*out);
  return status;
}

SIM_AT_LOAD static void enter_backend(void) {
  static const host_backend for_text = {.load = load_text, .bind = bind};
  host_backends[TANTO_FORMAT_LUA] = &for_text;
}

const host_backend lk_image_backend = {.load = load_image, .bind = bind};
