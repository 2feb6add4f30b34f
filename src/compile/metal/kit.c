#include "src/compile/metal/kit.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sim/chip/registers.h"
#include "src/base/embedded.h"
#include "src/compile/metal/generate.h"

#define HEADERS "kernels/include"

/* A walk over the kit's sources, which hashes them and, given a folder, puts them there. */
typedef struct walk {
  const char *folder;
  uint64_t hash;
} walk;

/* Frees the text. */
static tanto_status visit(walk *w, const char *name, metal_bytes *text) {
  tanto_status status = metal_check(text);
  w->hash =
      XXH3_64bits_withSeed(text->at, text->size, XXH3_64bits_withSeed(name, strlen(name), w->hash));
  if (status == TANTO_OK && w->folder) {
    metal_path path = metal_join(w->folder, name);
    metal_bytes present = {0};
    if (!metal_read(path.text, &present) || present.size != text->size ||
        memcmp(present.at, text->at, text->size) != 0)
      status = metal_write(path.text, text);
    metal_free(&present);
  }
  metal_free(text);
  return status;
}

static void add_target(metal_bytes *text, const char *target, const char *path, const char *name) {
  if (strcmp(target, "nothing") == 0) return;
  if (strcmp(target, "upstream") == 0)
    metal_print(text, "#if __has_include_next(<%s>)\n#include_next <%s>\n#endif\n", path, path);
  else if (target[strlen(target) - 1] == '/')
    metal_print(
        text,
        "#ifdef TANTO_CHECKOUT\n#include <tanto/checkout/math_thread.h>\n#include <%s%s>\n#endif\n",
        target, name);
  else metal_print(text, "#include <%s>\n", target);
}

typedef struct word_list {
  const char *at[16];
  size_t count;
} word_list;

static tanto_status visit_alias(walk *w, const word_list *targets, const char *folder,
                                const char *name) {
  metal_path path = metal_join(folder, name);
  metal_bytes text = {0};
  metal_print(&text, "\n");
  for (size_t i = 0; i < targets->count; i++) add_target(&text, targets->at[i], path.text, name);
  return visit(w, path.text, &text);
}

/* The table's first lines give its format. */
static tanto_status visit_aliases(walk *w, char *table) {
  word_list targets = {0}, folders = {0};
  char *lines, *words;
  for (char *line = strtok_r(table, "\n", &lines); line; line = strtok_r(NULL, "\n", &lines)) {
    char kind = line[0];
    word_list *list = kind == '=' ? &targets : kind == '/' ? &folders : NULL;
    if (list) list->count = 0;
    for (char *word = strtok_r(line + 1, " ", &words); word; word = strtok_r(NULL, " ", &words)) {
      if (list && list->count < SIM_COUNT(list->at)) list->at[list->count++] = word;
      for (size_t i = 0; kind == ' ' && i < folders.count; i++)
        HOST_TRY(visit_alias(w, &targets, folders.at[i], word));
    }
  }
  return TANTO_OK;
}

static tanto_status visit_embedded(walk *w, const char *name, const host_embedded *file) {
  metal_bytes text = {0};
  metal_add(&text, file->text, file->bytes);
  if (!w->folder || text.failed || strcmp(name, "aliases.txt") != 0) return visit(w, name, &text);
  tanto_status status = visit_aliases(w, text.at);
  metal_free(&text);
  return status;
}

static void add_constants(metal_bytes *text) {
  metal_print(text, "namespace _sim {\nconstexpr uint32_t REGISTERS_BASE = %u, CLOCK = %u;\n",
              SIM_REGISTERS_BASE, SIM_CLOCK_ADDRESS);
#define ADD_PART(name, bit) metal_print(text, "constexpr uint32_t COMMAND_" #name " = " #bit ";\n");
  SIM_COMMAND_PARTS(ADD_PART)
  metal_print(text, "}\n");
}

static tanto_status visit_all(walk *w) {
  for (const host_embedded *file = host_embedded_files; file->path; file++) {
    const char *name = metal_within(HEADERS, file->path);
    if (name) HOST_TRY(visit_embedded(w, name, file));
  }
  metal_bytes text = {0};
  metal_generate_declarations(&text);
  add_constants(&text);
  HOST_TRY(visit(w, "tanto/metal/primitives.h", &text));
  metal_generate_words(&text);
  HOST_TRY(visit(w, "tanto/sfpi/words.h", &text));
  metal_generate_stubs(&text);
  return visit(w, "tanto/metal/primitives.s", &text);
}

tanto_status metal_kit_identity(uint64_t *identity) {
  static _Atomic uint64_t known;
  if (known == 0) {
    walk w = {.hash = metal_hash_flags(0)};
    HOST_TRY(visit_all(&w));
    known = w.hash;
  }
  *identity = known;
  return TANTO_OK;
}

static const struct product {
  const char *name, *source, *language;
} products[] = {
    {METAL_KIT_PRECOMPILED, "tanto/metal/standard.h", "-xc++-header"},
    {METAL_KIT_RUNTIME, "tanto/metal/start.s", "-xassembler"},
};

static tanto_status make_product(const char *kit, const metal_tools *tools,
                                 const struct product *product) {
  metal_bytes command = {0}, output = {0};
  metal_add_clang(&command, tools, kit);
  metal_add_string(&command, "-c");
  metal_add_string(&command, "-g0");
  metal_add_string(&command, "-o%s/%s", kit, product->name);
  metal_add_string(&command, "%s", product->language);
  metal_add_string(&command, "%s/%s", kit, product->source);
  tanto_status status = metal_run(&command, "/dev/null", &output);
  if (status == TANTO_COMPILE)
    sim_text_add(&host_error()->message, " to build for riscv32, which Metal kernels need:\n%s",
                 output.at ? output.at : "");
  metal_free(&output);
  return status;
}

/* In pieces, since fresh memory for all of a precompiled header takes longer than hashing it. */
static uint64_t hash_file(const char *path, uint64_t hash) {
  int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file < 0) return hash;
  char piece[1 << 14];
  struct stat about;
  bool is_regular = fstat(file, &about) == 0 && S_ISREG(about.st_mode);
  for (ssize_t got; is_regular && (got = read(file, piece, sizeof piece)) > 0;)
    hash = XXH3_64bits_withSeed(piece, (size_t)got, hash);
  close(file);
  return hash;
}

/* An empty file, named for a hash of the products. It exists only if they are undamaged. */
static metal_path seal_of(const char *kit) {
  uint64_t hash = 0;
  for (size_t i = 0; i < SIM_COUNT(products); i++)
    hash = hash_file(metal_join(kit, products[i].name).text, hash);
  char name[32];
  snprintf(name, sizeof name, "seal-%016" PRIx64, hash);
  return metal_join(kit, name);
}

/* What `metal_kit_pack` gave when the library was built. The program that calls it has none. */
extern const char metal_packed_kit[] __attribute__((weak));

/* A pack is the kit's name, and then each product after its size. */
static bool unpack_product(const char *kit, size_t index) {
  const char *name = strrchr(kit, '/') + 1, *at = metal_packed_kit;
  if (!at || strcmp(at, name) != 0) return false;
  size_t size = strlen(name) + 1;
  for (size_t i = 0; i <= index; i++, at += sizeof size) {
    at += size;
    memcpy(&size, at, sizeof size);
  }
  metal_path path = metal_join(kit, products[index].name);
  return metal_write(path.text, &(metal_bytes){(char *)at, size}) == TANTO_OK;
}

tanto_status metal_kit_pack(const char *kit, metal_bytes *pack) {
  metal_add_string(pack, "%s", strrchr(kit, '/') + 1);
  for (size_t i = 0; i < SIM_COUNT(products); i++) {
    metal_bytes content = {0};
    pack->failed |= !metal_read(metal_join(kit, products[i].name).text, &content);
    metal_add(pack, &content.size, sizeof content.size);
    metal_add(pack, content.at, content.size);
    metal_free(&content);
  }
  return metal_check(pack);
}

static tanto_status fill(const char *kit, const metal_tools *tools) {
  HOST_TRY(visit_all(&(walk){kit}));
  if (access(seal_of(kit).text, F_OK) == 0) return TANTO_OK;
  for (size_t i = 0; i < SIM_COUNT(products); i++)
    if (!unpack_product(kit, i)) HOST_TRY(make_product(kit, tools, &products[i]));
  return metal_write(seal_of(kit).text, &(metal_bytes){0});
}

tanto_status metal_kit_prepare(const char *cache, const metal_tools *tools, metal_path *kit) {
  uint64_t identity;
  HOST_TRY(metal_kit_identity(&identity));
  identity ^= tools->identity;
  /* A precompiled header remembers where the standard ones were. */
  const char *folders[] = {tools->cxx_headers.text, tools->c_headers.text, tools->own_headers.text};
  for (size_t i = 0; i < SIM_COUNT(folders); i++)
    identity = XXH3_64bits_withSeed(folders[i], strlen(folders[i]), identity);
  char name[32];
  snprintf(name, sizeof name, "kit-%016" PRIx64, identity);
  *kit = metal_join(cache, name);
  int folder = metal_make_folders(kit->text) ? open(kit->text, O_RDONLY | O_CLOEXEC) : -1;
  if (folder < 0) return host_fail(TANTO_IO, "cannot make %s: %s", kit->text, strerror(errno));
  while (flock(folder, LOCK_EX) != 0 && errno == EINTR) {}
  futimens(folder, NULL);
  tanto_status status = fill(kit->text, tools);
  flock(folder, LOCK_UN);
  close(folder);
  return status;
}
