/* Damaged executables: each is loaded, or refused as a compile error. */
#include <elf.h>

#include "sim/rv32/hart.h"
#include "spec/support/fuzz.h"
#include "src/compile/metal/binary.h"

typedef struct executable {
  Elf32_Ehdr header;
  Elf32_Phdr segments[2];
  uint32_t code[4], data[4];
} executable;

static const executable sound = {
    .header = {.e_ident = {0x7F, 'E', 'L', 'F', ELFCLASS32, ELFDATA2LSB},
               .e_type = ET_EXEC,
               .e_machine = EM_RISCV,
               .e_entry = RV32_CODE_BASE,
               .e_phoff = offsetof(executable, segments),
               .e_phentsize = sizeof(Elf32_Phdr),
               .e_phnum = 2},
    .segments = {{PT_LOAD, offsetof(executable, code), RV32_CODE_BASE, .p_filesz = 16,
                  .p_memsz = 16},
                 {PT_LOAD, offsetof(executable, data), RV32_DATA_BASE, .p_filesz = 16,
                  .p_memsz = 64}},
    .code = {0x8067},
};

static long loaded, refused;

static tanto_status load(const void *bytes, size_t size) {
  /* An exact copy, so that ASan sees a read past its end. */
  metal_bytes elf = {malloc(size + !size), size};
  memcpy(elf.at, bytes, size);
  metal_binary binary = {0};
  metal_add_string(&binary.parts[METAL_FILES], "k.cpp");
  sim_code *code = NULL;
  tanto_status status = metal_binary_read_elf(&binary, &elf, "k.cpp");
  if (status == TANTO_OK) status = metal_binary_load(&binary, &code);
  sim_code_release(code);
  metal_binary_free(&binary);
  free(elf.at);
  return status;
}

static void damage_and_load(void) {
  static const uint32_t edges[] = {
      0, 1, 0x7FFFFFFF, 0xFFFFFFF0, 0xFFFFFFFF, RV32_CODE_BASE, RV32_DATA_BASE, sizeof sound};
  uint8_t bytes[sizeof sound];
  memcpy(bytes, &sound, sizeof sound);
  for (uint32_t changes = 1 + draw(4); changes > 0; changes--) {
    if (draw(2)) bytes[draw(sizeof bytes)] = (uint8_t)draw(256);
    else memcpy(bytes + 4 * draw(sizeof bytes / 4), &edges[draw(SIM_COUNT(edges))], 4);
  }
  tanto_status status = load(bytes, draw(8) ? sizeof bytes : draw(sizeof bytes));
  CHECK(status == TANTO_OK || status == TANTO_COMPILE);
  ++*(status == TANTO_OK ? &loaded : &refused);
}

int main(void) {
  CHECK_OK(load(&sound, sizeof sound));
  fuzz(50000, damage_and_load);
  CHECK(loaded > 1000 && refused > 1000);
  return 0;
}
